"""Rows that lie far from their own segment, and the column that puts each there."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from ...compute.kernels.gaps import by_count
from ...em.queries import evaluate, impute
from ...model.arrays import Labels, Matrix, Vector
from ...model.mixture import Mixture
from .model import Scored

MOST_LISTED = 500
_COLUMNS = ("row", "cluster", "column", "value", "expected", "deviations")
_ODDS = 20  # by which a row's other cells must prefer another segment, to be held against that


def unusual_rows(scored: Scored) -> pd.DataFrame:
    """Rows so far out that Gaussian segments of this size would hardly hold one. The worst first.

    `expected` is what the row's other cells suggest for `column`, and `deviations` is how far
    `value` lies from that. `row` counts the data rows from 1. At most MOST_LISTED are listed,
    and `attrs["count"]` counts all.
    """
    model, table = scored.model, scored.table
    oddness = np.full(len(scored.labels), -np.inf)
    for at, values, _ in model.blocks(table):
        for k in range(model.k):
            if (held := scored.labels[at] == k).any():
                oddness[at[held]] = _oddness(model.outlines.select([k]), values[held])
    limit = -NormalDist().inv_cdf(min(1e-3, 0.5 / len(oddness)))
    odd = np.flatnonzero(oddness > limit)
    odd = odd[np.argsort(-oddness[odd], kind="stable")]

    found = []
    for at, values, _ in model.blocks(table, odd[:MOST_LISTED]):
        oddest = oddest_columns(model.outlines, values).tolist()
        for row, cells, j in zip(at.tolist(), values, oddest, strict=True):
            k = int(scored.labels[row])
            expected, deviations = _expectation(model.outlines, k, cells, j)
            feature = model.features[j]
            value, expected = feature.to_file(np.array([cells[j], expected]))
            found.append((row + 1, k + 1, feature.name, value, expected, deviations))
    listed = pd.DataFrame(found, columns=_COLUMNS)
    listed.attrs["count"] = len(odd)
    return listed


def _whitened_precision(covariance: np.ndarray) -> tuple[np.ndarray, Vector]:
    """The inverse of the correlations, and the deviations: units cannot spoil this inverse."""
    scale = np.sqrt(covariance.diagonal())
    return np.linalg.inv(covariance / np.outer(scale, scale)), scale


def _oddness(gaussian: Mixture, rows: np.ndarray) -> Vector:
    """The squared Mahalanobis distance as a normal deviate (Wilson and Hilferty's cube root)."""
    freedom = (~np.isnan(rows)).sum(axis=1)
    precision, scale = _whitened_precision(gaussian.covariances[0])
    # Filling a gap with its expectation leaves the distance of the other cells as it is.
    gaps = ((impute(gaussian, rows) - gaussian.means[0]) / scale).clip(-1e100, 1e100)
    squared, spread = (gaps @ precision * gaps).sum(axis=1), 2 / (9 * freedom)
    return (np.cbrt(squared / freedom) - 1 + spread) / np.sqrt(spread)


def _expectation(segments: Mixture, own: int, cells: Vector, j: int) -> tuple[float, float]:
    """What the other cells predict for cell j, and by how many deviations it misses that."""
    others = np.where(np.arange(len(cells)) == j, np.nan, cells)[None]
    k = own
    if not np.isnan(others).all():  # the odd cell may have put the row in the wrong segment
        shares = evaluate(segments, others, probabilities=True).probabilities
        assert shares is not None
        if shares[0].max() > _ODDS * shares[0, own]:
            k = int(shares[0].argmax())
    gaussian = segments.select([k])
    expected = impute(gaussian, others)[0, j]
    present = np.flatnonzero(~np.isnan(cells))
    precision, scale = _whitened_precision(gaussian.matrices[0][np.ix_(present, present)])
    spread = (scale / np.sqrt(precision.diagonal()))[present.searchsorted(j)]
    return expected, (cells[j] - expected) / spread


def oddest_columns(mixture: Mixture, rows: Matrix) -> Labels:
    """For each row, the column without which its other cells are likeliest.

    Every component competes for every column, since a bad cell can put a row in the wrong one.
    """
    held = mixture.select(np.flatnonzero(mixture.weights))
    parts = []
    for weight, mean, covariance in zip(held.weights, held.means, held.matrices, strict=True):
        precision, scale = _whitened_precision(covariance)
        summit = np.log(weight) + np.linalg.slogdet(precision)[1] / 2 - np.log(scale).sum()
        parts.append((weight, summit, mean, scale, precision))

    oddest, absent = np.zeros(len(rows), dtype=np.intp), np.isnan(rows)
    for at in by_count(absent, ~absent.all(axis=1)):
        block, missing = rows[at], absent[at]
        best, usual_spread = np.full(block.shape, -np.inf), np.zeros(block.shape)
        for weight, summit, mean, scale, precision in parts:
            gaps = ((block - mean) / scale).clip(-1e100, 1e100)
            heights, spread = _without_each(precision, gaps, missing)
            np.maximum(best, heights + (summit + np.log(scale)), out=best)
            usual_spread += weight * scale * spread
        # Densities that lack different columns have different units. This makes them alike.
        oddest[at] = np.where(missing, -np.inf, best - np.log(usual_spread)).argmax(axis=1)
    return oddest


def _without_each(precision: Matrix, gaps: Matrix, missing: np.ndarray) -> tuple[Matrix, Matrix]:
    """Per cell, the log density of the others, less a constant, and its own spread given them.

    One product serves all the columns. The rows must lack equally many cells.
    """
    gaps = np.where(missing, 0, gaps)
    pulls, stiffness, shrinkage = gaps @ precision, precision.diagonal(), 0.0
    if missing.any():  # the precision of the known cells is a Schur complement
        absent = missing.nonzero()[1].reshape(len(gaps), -1)
        among, across = precision[absent[:, :, None], absent[:, None]], precision[absent]
        slopes = np.linalg.inv(among) @ across
        pulls -= np.einsum("nm,nmd->nd", np.take_along_axis(pulls, absent, axis=1), slopes)
        # A cell's spread given others is at most its own, which is 1 here.
        stiffness = (stiffness - np.einsum("nmd,nmd->nd", across, slopes)).clip(1)
        shrinkage = np.linalg.slogdet(among)[1][:, None]
    squared = np.einsum("nd,nd->n", gaps, pulls)[:, None] - pulls**2 / stiffness
    return -(squared + np.log(stiffness) + shrinkage) / 2, stiffness**-0.5

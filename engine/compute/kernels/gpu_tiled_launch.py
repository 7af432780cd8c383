"""The host's side of the tiled GPU kernels. Their grids depend on the shape alone."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from ...model.arrays import Labels, Matrix, Vector
from ...model.moments import Moments, Rule, Scorer, Verdicts
from .sums import moments_from_sums, sums_shape

PATH = "tiled"
ROWS, BAND, PATCH = 4, 8, 6  # the sides of a thread's tiles
THREADS = 128
TABLE_CELLS = 1 << 26  # 512 MB
ADDING_THREADS = 132 * 768  # whole waves on an H100
_LEAST_LANE_ROWS = 32


@cache
def _kernels(diagonal: bool) -> Any:
    from . import gpu_tiled

    return gpu_tiled.specialised(diagonal)


def _grid(threads: int) -> tuple[int, int]:
    return -(-threads // THREADS), THREADS


@cache
def _banded(width: int) -> Labels:
    """Where a factor's cells are, in the order read: band by band, and there column by column.

    The rows that fill up the last band lead to a zero after the factor's end.
    """
    places = np.full((width + BAND, width), width * width)
    places[:width] = np.arange(width * width).reshape(width, width)
    return np.concatenate(
        [places[top : top + BAND, : top + BAND].T.ravel() for top in range(0, width, BAND)]
    )


def _parameters(scorer: Scorer) -> Vector:
    """Constants, means and factors scaled by √½, with the components side by side."""
    components, width = scorer.means.shape
    factors = scorer.factors.reshape(components, -1).T
    if not scorer.diagonal:
        factors = np.vstack([factors, np.zeros(components)])[_banded(width)]
    return np.vstack([scorer.constants, scorer.means.T, factors * 0.5**0.5]).ravel()


@cache
def _corners(depth: int, side: int) -> Labels:
    """Of the patches that cover the upper triangle of a component's raw sums."""
    return PATCH * np.column_stack(np.triu_indices(-(-depth // PATCH), m=-(-side // PATCH)))


def _runs(n_rows: int, components: int) -> Iterator[slice]:
    size = max(1, TABLE_CELLS // components)
    return (slice(start, start + size) for start in range(0, n_rows, size))


def _shares(
    cupy: Any, rows: Matrix, weights: Any, scorer: Scorer, parameters: Any, rule: Rule, draws: Any
) -> tuple[Any, Any, Any]:
    """The table of weighted shares, the labels, and each row's likelihood and entropy."""
    (n_rows, width), components = rows.shape, len(scorer.means)
    kernels = _kernels(scorer.diagonal)
    table, terms = cupy.empty(n_rows * components), cupy.empty((2, n_rows))
    labels = cupy.empty(n_rows, np.int64)
    kernels.score[_grid(-(-n_rows // ROWS) * components)](rows.ravel(), parameters, width, table)
    # An array that is not given is never read, so any other can stand in for it.
    kernels.share[_grid(n_rows)](
        table,
        parameters if weights is None else weights,
        parameters if draws is None else cupy.asarray(draws),
        int(weights is not None),
        int(rule),
        labels,
        terms.ravel(),
    )
    return table, labels, terms


def summarize(
    cupy: Any, rows: Matrix, weights: Any, scorer: Scorer, rule: Rule, draws: Vector | None
) -> Moments:
    shape, parameters = sums_shape(scorer), cupy.asarray(_parameters(scorer))
    corners, sums, totals = cupy.asarray(_corners(*shape[1:])), [], []
    jobs = shape[0] * len(corners)
    for run in _runs(len(rows), shape[0]):
        own_weights, own_draws = (None if each is None else each[run] for each in (weights, draws))
        table, _, terms = _shares(cupy, rows[run], own_weights, scorer, parameters, rule, own_draws)
        lanes = max(1, min(ADDING_THREADS // jobs, len(rows[run]) // _LEAST_LANE_ROWS))
        partial = cupy.zeros((lanes, *shape))
        _kernels(scorer.diagonal).add[_grid(lanes * jobs)](
            rows[run].ravel(), table, parameters, corners, partial
        )
        sums.append(partial.sum(axis=0).get())
        totals.append([float(terms[0].sum()), float(terms[1].sum())])
    return moments_from_sums(np.array(sums), np.array(totals), scorer)


def evaluate(cupy: Any, rows: Matrix, scorer: Scorer, probabilities: bool) -> Verdicts:
    parameters, whole = cupy.asarray(_parameters(scorer)), []
    for run in _runs(len(rows), len(scorer.means)):
        table, labels, terms = _shares(cupy, rows[run], None, scorer, parameters, Rule.SOFT, None)
        shares = table.get().reshape(len(labels), -1) if probabilities else None
        whole.append((labels.get(), terms[0].get(), shares))
    labels, log_density, tables = zip(*whole, strict=True)
    return Verdicts(
        np.concatenate(labels),
        np.concatenate(log_density),
        np.concatenate(tables) if probabilities else None,
    )

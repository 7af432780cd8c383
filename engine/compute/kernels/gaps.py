"""The exact E-step on rows with missing cells: the fused kernel's, or else the textbook's.

The textbook takes one pattern of gaps at a time. It scores the rows on their observed columns, and
carries the moments over to the missing ones by each component's regression.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...model.arrays import Labels, Matrix, Stack, Vector
from ...model.mixture import as_matrices
from ...model.moments import Moments, Rule, Scorer, Verdicts
from .. import jit
from ..scoring import LOG_2PI
from . import cpu, reference

_PATTERN_SECONDS = 2e-4
_BATCH_CELLS = 1 << 17


def by_pattern(rows: Matrix) -> Labels:
    """An order that puts rows with the same gaps together, which is the fastest for this kernel."""
    return np.lexsort(np.packbits(np.isnan(rows), axis=1).T)


def by_count(missing: np.ndarray, wanted: np.ndarray) -> Iterator[Labels]:
    """The wanted rows in batches with equally many gaps, small enough for a matrix each."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[wanted]).tolist():
        alike = np.flatnonzero(wanted & (counts == count))
        size = max(1, _BATCH_CELLS // (missing.shape[1] * (count + 1)))
        yield from np.split(alike, range(size, len(alike), size))


def _compiled(rows: Matrix) -> bool:
    return jit.use_compiled(
        _PATTERN_SECONDS * min(len(rows), 2.0 ** min(rows.shape[1], 50)) + 2e-8 * rows.size
    )


def summarize(
    rows: Matrix, weights: Vector | None, scorer: Scorer, rule: Rule, draws: Vector | None
) -> Moments:
    if _compiled(rows):
        return cpu.summarize(rows, weights, scorer, rule, draws, gaps=True)
    parts = []
    for at, observed, marginal, gain, leftover in _patterns(rows, scorer):
        own = (None if values is None else values[at] for values in (weights, draws))
        seen = reference.summarize(observed, next(own), marginal, rule, next(own))
        means = scorer.means + (gain @ (seen.means - marginal.means)[:, :, None])[:, :, 0]
        scatter = gain @ seen.scatter @ gain.swapaxes(1, 2) + seen.counts[:, None, None] * leftover
        parts.append(Moments(seen.counts, means, scatter, seen.log_likelihood, seen.entropy))
    return sum(parts[1:], parts[0]).in_layout(scorer.diagonal)


def evaluate(rows: Matrix, scorer: Scorer, probabilities: bool) -> Verdicts:
    if _compiled(rows):
        return cpu.evaluate(rows, scorer, probabilities, gaps=True)
    table, log_density = np.empty((len(scorer.means), len(rows))), np.empty(len(rows))
    for at, observed, marginal, _, _ in _patterns(rows, scorer):
        table[:, at], log_density[at] = reference.e_step(observed, marginal)
    return Verdicts(table.argmax(axis=0), log_density, table.T if probabilities else None)


def impute(rows: Matrix, scorer: Scorer) -> Matrix:
    """Each missing cell's expectation, given the rest of its row."""
    shares = evaluate(rows, scorer, True).probabilities
    assert shares is not None
    missing, filled, factors = np.isnan(rows), rows.copy(), as_matrices(scorer.factors)
    for at in by_count(missing, missing.any(axis=1)):
        lost = np.nonzero(missing[at])[1].reshape(len(at), -1)
        filled[at[:, None], lost] = sum(
            share[:, None] * _expected(rows[at], lost, mean, factor)
            for share, mean, factor in zip(shares[at].T, scorer.means, factors, strict=True)
        )
    return filled


def _expected(rows: Matrix, lost: Labels, mean: Vector, factor: Matrix) -> Matrix:
    """The lost cells that bring each row nearest to a Gaussian's mean, by least squares."""
    is_first = np.r_[True, (lost[1:] != lost[:-1]).any(axis=1)]  # of a run with the same gaps
    axes, upper = np.linalg.qr(factor.T[lost[is_first]].mT)
    solvers = (np.linalg.inv(upper) @ axes.mT)[np.cumsum(is_first) - 1]
    whitened = np.where(np.isnan(rows), 0, rows - mean) @ factor.T
    return mean[lost] - np.einsum("nmd,nd->nm", solvers, whitened)


def _patterns(rows: Matrix, scorer: Scorer) -> Iterator[tuple[slice, Matrix, Scorer, Stack, Stack]]:
    """For each run of rows with the same gaps: where it is, its observed cells, the scorer for
    those, the regression of all columns on them, and the covariance that this leaves."""
    missing, factors = np.isnan(rows), as_matrices(scorer.factors)
    changes = (missing[1:] != missing[:-1]).any(axis=1)
    changes[4095::4096] = True  # keeps the working arrays small
    edges = [0, *(np.flatnonzero(changes) + 1), len(rows)]
    for start, stop in pairwise(edges):
        lost, seen = np.flatnonzero(missing[start]), np.flatnonzero(~missing[start])
        # With the missing columns first, the triangle of a QR factorisation splits the density
        # into that of the observed cells and that of the missing ones given them.
        upper, m = np.asarray(np.linalg.qr(factors[:, :, [*lost, *seen]], mode="r")), len(lost)
        root = np.linalg.inv(upper[:, :m, :m])
        bonus = np.linalg.slogdet(root)[1] + 0.5 * m * LOG_2PI
        gain, leftover = np.zeros((*scorer.means.shape, len(seen))), np.zeros(factors.shape)
        gain[:, seen], gain[:, lost] = np.eye(len(seen)), -root @ upper[:, :m, m:]
        leftover[:, lost[:, None], lost] = root @ root.swapaxes(1, 2)
        marginal = Scorer(scorer.constants + bonus, scorer.means[:, seen], upper[:, m:, m:])
        yield slice(start, stop), rows[start:stop, seen], marginal, gain, leftover

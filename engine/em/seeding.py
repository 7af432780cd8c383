"""Choosing rows to serve as first centres."""

import math

import numpy as np

from ..compute.jit import compiled, inlined
from ..compute.memory import MemorySource
from ..compute.source import Source
from ..model.arrays import Matrix, Vector
from ..model.notices import InputError
from .samples import MOST_ROWS, fair_sample, weights_of

_FEWEST_ROWS, _ROWS_PER_CENTRE = 1500, 40


def count_distinct(source: Source, enough: int) -> int:
    """The number of distinct rows, or some number of at least `enough`."""
    if source.profile.distinct.max() >= enough:
        return enough
    return len(np.unique(filled(source.sample(MOST_ROWS)), axis=0))


def require_distinct(source: Source, components: int) -> None:
    if not source.profile.distinct.all():
        columns = np.flatnonzero(np.isnan(source.sample(MOST_ROWS).rows).all(axis=0))
        if len(columns):
            raise InputError("empty_columns", columns=(columns + 1).tolist())
    if (distinct := count_distinct(source, components)) < components:
        raise InputError("too_few_distinct", k=components, distinct=distinct)


def are_levels(source: Source, components: int) -> bool:
    """Asking for as many components as there are distinct rows says that these are exact levels.

    Taken for rounding, they would blur into one another, and components would coincide.
    """
    could_repeat = 1 < components < source.total_weight
    return could_repeat and count_distinct(source, components + 1) == components


def filled(sample: MemorySource) -> Matrix:
    """The rows with column means in their gaps, which is good enough to place a start."""
    if not len(sample.incomplete):
        return sample.rows
    missing = np.isnan(sample.rows)
    weights = weights_of(sample)
    means = weights @ np.where(missing, 0.0, sample.rows) / np.maximum(weights @ ~missing, 1e-300)
    return np.where(missing, means, sample.rows)


def spread_centres(
    source: Source, components: int, metric: Vector | Matrix, rng: np.random.Generator
) -> Matrix:
    """Greedy k-means++. Distances are taken after multiplying by `metric`, diagonal or dense."""
    trials = rng.random((components, 2 + int(math.log(components))))
    for size in (max(_FEWEST_ROWS, _ROWS_PER_CENTRE * components), MOST_ROWS):
        sample = fair_sample(source, size, int(rng.integers(1 << 32)))
        rows = filled(sample)
        points = (rows - rows[0]) * metric if metric.ndim == 1 else (rows - rows[0]) @ metric.T
        weights = weights_of(sample)
        chosen = _greedy_seeds(np.ascontiguousarray(points.T), weights, trials).astype(np.intp)
        # A small sample of much-repeated rows may hold too few distinct ones.
        if chosen.min() >= 0:
            break
    return rows[chosen]


def random_rows(source: Source, components: int, rng: np.random.Generator) -> Matrix:
    """Rows drawn by weight, no two alike."""
    for size in (max(_FEWEST_ROWS, _ROWS_PER_CENTRE * components), MOST_ROWS):
        sample = fair_sample(source, size, int(rng.integers(1 << 32)))
        arrival = rng.exponential(size=sample.n_rows) / weights_of(sample)
        rows = filled(sample)[np.argsort(arrival)]
        if len(np.unique(rows[:components], axis=0)) < components:
            rows = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
        if len(rows) >= components:
            break
    return rows[:components]


@inlined
def _squared_distances(columns: Matrix, row: int) -> Vector:
    distances = np.zeros(columns.shape[1])
    for d in range(len(columns)):
        distances += (columns[d] - columns[d, row]) ** 2
    return distances


@compiled
def _greedy_seeds(columns: Matrix, weights: Vector, trials: Matrix) -> Vector:
    """For each centre, draw a few rows by squared distance and keep the one that helps most."""
    points = np.ascontiguousarray(columns)
    chosen, nearest = np.full(len(trials), -1.0), np.full(len(weights), np.inf)
    for k in range(len(trials)):
        odds = np.cumsum(weights * nearest) if k else np.cumsum(weights)
        if not odds[-1] > 0:
            break
        least, best = np.inf, nearest
        for draw in trials[k, : trials.shape[1] if k else 1]:
            row = min(int(np.searchsorted(odds, draw * odds[-1], side="right")), len(odds) - 1)
            closer = np.minimum(nearest, _squared_distances(points, row))
            cost = (closer * weights).sum()
            if cost < least:
                least, best, chosen[k] = cost, closer, row
        nearest = best
    return chosen

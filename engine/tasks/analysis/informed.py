"""The rows with gaps that can still tell components apart.

A row that lacks the deciding columns belongs to each component a little, and is filled in between
them. Counted as evidence, a few such rows would join any two groups.
"""

from itertools import combinations

import numpy as np

from ...compute.memory import MemorySource
from ...em.queries import impute
from ...em.samples import weights_of
from ...model.arrays import Matrix, Vector
from ...model.mixture import Mixture

_ENOUGH = 0.9  # of what the best tenth of the rows can tell
_SLIGHT = 0.005  # of a component's rows, or of a row


def informed(group: Mixture, held: MemorySource) -> MemorySource:
    if not len(held.incomplete):
        return held
    return held.take(np.flatnonzero(_is_informed(group, held.rows)))


def shared_rows(mixture: Mixture, sample: MemorySource, shares: Matrix) -> tuple[Matrix, Vector]:
    """The rows that two components would share if no cell were missing, and each one's size."""
    weighed = shares * weights_of(sample)[:, None]
    shared, sizes = shares.T @ weighed, weighed.sum(axis=0)
    for a, b in combinations(range(len(shared)), 2) if len(sample.incomplete) else ():
        if shared[a, b] > _SLIGHT * max(1.0, min(sizes[a], sizes[b])):
            near = np.flatnonzero(shares[:, a] + shares[:, b] > _SLIGHT)
            kept = near[_is_informed(mixture.select([a, b]), sample.rows[near])]
            part = weighed[np.ix_(kept, [a, b])].sum() / (sizes[a] + sizes[b])
            shared[a, b] = shared[b, a] = shares[kept, a] @ weighed[kept, b] / (part or 1.0)
    return shared, sizes


def _is_informed(group: Mixture, rows: Matrix) -> np.ndarray:
    """By the squared Mahalanobis distance between the means, in the columns that a row has."""
    within = np.tensordot(group.weights, group.matrices, 1)
    noise = Mixture(np.ones(1), np.zeros((1, group.n_columns)), within[None])
    told = np.zeros(len(rows))
    for gap in group.means[1:] - group.means[0]:
        told += impute(noise, np.where(np.isnan(rows), np.nan, gap)) @ np.linalg.solve(within, gap)
    return told >= _ENOUGH * np.quantile(told.clip(0), 0.9, method="lower") - 1e-12

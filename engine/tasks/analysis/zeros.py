"""Skewed columns that are often zero, such as spending or rainfall."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ...em.queries import evaluate
from ...model.arrays import Labels, Matrix
from ...model.mixture import Mixture
from .cleaning import stands_apart
from .merging import membership
from .rescaling import best_root, is_piled

Flags = NDArray[np.bool_]

_SURE = 0.8
_TOGETHER = 0.6  # of the way from what chance gives to all that could
_FEWEST_ROWS, _LEAST_SHARE = 10, 0.01


def piled_zeros(rows: Matrix) -> Flags:
    """Marks the cells that pile up on the least value of a column with a long upper tail."""
    zeros = np.zeros(rows.shape, bool)
    for j, column in enumerate(rows.T):
        values = column[~np.isnan(column)]
        rest = values[values > (least := values.min(initial=np.inf))]
        if is_piled(len(values) - len(rest), len(values)) and best_root(rest):
            zeros[:, j] = (column == least) & (np.median(rest) < rest.mean())
    return zeros


def placed(mixture: Mixture, groups: Labels, rows: Matrix, zeros: Flags) -> Labels:
    """Each row's group by its other cells. Where they leave doubt, a zero is a very low value."""
    shares = evaluate(mixture, rows, probabilities=True).probabilities
    assert shares is not None
    shares = shares @ membership(groups)
    as_low = evaluate(mixture, np.where(zeros, np.fmin.reduce(rows), rows)).labels
    return np.where(shares.max(axis=1) > _SURE, shares.argmax(axis=1), groups[as_low])


def parted(groups: Labels, rows: Matrix, zeros: Flags, most: int) -> Labels:
    """Zeros part the groups further where they come together in several columns, or stand apart."""
    piles = {j: zeros[:, j] for j in np.flatnonzero(zeros.any(axis=0))}
    together = np.zeros(len(rows), bool)
    for one, other in combinations(piles.values(), 2):
        chance, possible = one.mean() * other.mean(), min(one.mean(), other.mean())
        if (one & other).mean() > chance + _TOGETHER * (possible - chance):
            together |= one & other
    apart = [pile for j, pile in piles.items() if stands_apart(rows[:, j])]
    for marks in ([together, *apart], [together]):
        if (finer := crossed(groups, *marks)).max() < most:
            return finer
    return groups


def crossed(first: Labels, *others: np.ndarray) -> Labels:
    """A number for each combination. A rare one joins the commonest with the same `first`."""
    both = np.unique(np.column_stack([first, *others]), axis=0, return_inverse=True)[1]
    rare = np.bincount(both)[both] < max(_FEWEST_ROWS, _LEAST_SHARE * len(both))
    for label in np.unique(first):
        both[rare & (first == label)] = np.bincount(both[first == label]).argmax()
    return np.unique(both, return_inverse=True)[1]

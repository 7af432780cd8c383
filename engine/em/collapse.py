"""Telling a collapsed fit, whose likelihood is an artefact, from one with a small real group."""

import math

import numpy as np

from ..compute.memory import MemorySource
from ..compute.scoring import scorer_of
from ..compute.source import Source
from ..model.arrays import Labels, Vector
from ..model.mixture import Mixture
from ..model.notices import Notice
from .families import Family
from .steps import Problem

_FAR = 9.0  # standard deviations beyond an ordinary row, at which a few rows are their own group
_NEAR_FLOOR = 2.0  # a real group whose deviation is one rounding step has three times the floor
_MUCH_WIDER = 25.0
# Clipping a component this many deviations out heaps up under a hundredth of its rows.
_TAIL, _MORE_THAN_A_TAIL = 2.75, 0.1
_GLIMPSED_ROWS = 2000


def find_flaw(problem: Problem, mixture: Mixture) -> Notice | None:
    """Why this fit must win no restart and no comparison of models, if there is a reason."""
    source, family = problem.source, problem.family
    if problem.recipe.frozen_sigma:
        return None
    # However little a row weighs, it is still a row.
    total, width = max(source.total_weight, source.n_counted), source.n_columns
    if not (family.diagonal or family.n_factors) and total <= width:
        return Notice("too_few_rows", rows=round(total), columns=width)
    if mixture.n_components == 1:
        return None
    if mixture.floored and not family.exact_floor:
        return Notice("floor_breaks_family", family=family.code)
    if problem.recipe.algorithm == "variational":
        return None  # its prior rules out spikes, and it empties components on purpose
    rows = mixture.weights * total
    if (tiny := _unsupported(mixture, rows, family, _worth(source, family))) is not None:
        return Notice("tiny_component", rows=float(rows[tiny]))
    thin = (mixture.variances < _NEAR_FLOOR * problem.floor).any(axis=1)
    suspects = np.flatnonzero(thin | mixture.floored)
    if len(suspects) and _has_spike(mixture, suspects, problem.floor):
        return Notice("spike_component")
    return None


def _worth(source: Source, family: Family) -> float:
    """The share of rows that tell of a variance, or of a covariance, which needs two cells."""
    if not (isinstance(source, MemorySource) and len(source.incomplete)):
        return 1.0
    sample = source.rows[:: source.n_rows // _GLIMPSED_ROWS + 1]
    cells = np.count_nonzero(~np.isnan(sample), axis=1)
    share = cells.sum() / max(np.count_nonzero(cells) * source.n_columns, 1)
    return float(share if family.diagonal else share**2)


def _unsupported(mixture: Mixture, rows: Vector, family: Family, worth: float) -> int | None:
    """A component that has too few rows behind its covariance, and yet does not stand apart."""
    components, width = mixture.means.shape
    # Even a covariance that all share has only the rows that the means leave over.
    spare = rows.sum() - components
    scant = worth * rows < family.rows_needed(width)
    scant |= worth * rows.sum() - components < family.spare_rows_needed(components, width)
    if not scant.any():
        return None
    if rows.min() < 0.5 or spare < components - 0.5:
        return int(rows.argmin())
    # Everything is far from a component that is thin for want of rows, so it takes a usual shape.
    covariances = mixture.covariances.copy()
    usual = rows @ mixture.variances / spare
    covariances[scant] = usual if covariances.ndim == 2 else np.diag(usual)
    mixture = Mixture(mixture.weights, mixture.means, covariances)
    far = (math.sqrt(width) + _FAR) ** 2  # an ordinary row lies √D deviations from its mean
    near = (k for k in np.flatnonzero(scant).tolist() if _distances_to(mixture, k).min() < far)
    return next(near, None)


def _distances_to(mixture: Mixture, k: int) -> Vector:
    """The squared Mahalanobis distance of mean k from each other component."""
    factors, gaps = scorer_of(mixture).factors, mixture.means[k] - mixture.means
    whitened = factors * gaps if factors.ndim == 2 else (factors @ gaps[:, :, None])[:, :, 0]
    distances = (whitened**2).sum(axis=1)
    distances[k] = np.inf
    return distances


def _has_spike(mixture: Mixture, suspects: Labels, floor: Vector) -> bool:
    """Whether a suspect is as thin as the floor, inside a component that is far wider that way.

    One that lies in the tails of all others, and is too large for those tails, is a real group.
    So is a large one whose rows agree in each of several columns, as those who buy nothing do.
    """
    inside = len(floor) + 3 * math.sqrt(2 * len(floor)) + 5  # about the 99.9% point of χ²
    if mixture.covariances.ndim == 2:
        widths = mixture.covariances / floor
        own = widths[suspects]
    else:
        whitened = mixture.covariances / np.outer(np.sqrt(floor), np.sqrt(floor))
        own, directions = np.linalg.eigh(whitened[suspects])
    # Beside a huge eigenvalue, a small one is known only roughly.
    may_be_thin = own.min(axis=1) < _NEAR_FLOOR + 1e-14 * own.max(axis=1)
    for at in np.flatnonzero(may_be_thin).tolist():
        k = int(suspects[at])
        gaps = (mixture.means - mixture.means[k]) / np.sqrt(floor)
        if mixture.covariances.ndim == 3:
            widths = (whitened @ directions[at] * directions[at]).sum(axis=1)
            gaps = gaps @ directions[at]
        wider = (widths[k] < _NEAR_FLOOR) & (widths > _MUCH_WIDER * widths[k])
        is_point = (widths[k] < _NEAR_FLOOR).all() and wider.sum(axis=1).max() > 1
        if not wider.any() or (is_point and mixture.weights[k] > _MORE_THAN_A_TAIL):
            continue
        distances = _distances_to(mixture, k)
        if distances.min() > _TAIL**2:
            large = mixture.weights[k] > _MORE_THAN_A_TAIL * mixture.weights[:, None]
            wider &= ~(large & (gaps**2 > _TAIL**2 * widths))
        if (distances[wider.any(axis=1)] < inside).any():
            return True
    return False

"""The variance floor. Bounding a covariance, unlike adding to it, keeps EM's climb monotone."""

import numpy as np

from ..compute.jit import compiled, in_place, inlined
from ..compute.linalg import factorize, product
from ..model.arrays import Floats, Matrix, Stack, Vector
from ..model.mixture import as_stack

# Below this share of a component's own variance, float64 cannot keep its matrix positive definite.
_RESOLUTION = 1e-14
_TOUCHING = 1 - 1e-10  # of the floor: a covariance that clears this much rests on it
_HOPELESS = -1e10  # times the floor: no rows give a variance that is so far below zero


def bound(covariances: Floats, floor: Vector) -> tuple[Floats, bool]:
    """The likeliest covariances that are at least diag(floor), and whether any had to change."""
    bounded, changed = bound_stack(as_stack(covariances), floor)
    return bounded[:, 0] if covariances.ndim == 2 else bounded, changed


@compiled
def bound_stack(covariances: Stack, floor: Vector) -> tuple[Stack, bool]:
    bounded, scratch, changed = covariances.copy(), covariances.copy(), False
    for k in range(len(bounded)):
        if not _clears(scratch[k], floor):
            scratch[k], changed = bounded[k], True
            if not _clears(scratch[k], _TOUCHING * floor) or len(bounded[k]) == 1:
                _lift(bounded[k], floor)
    return bounded, changed


@in_place
def _clears(matrix: Matrix, floor: Vector) -> bool:
    """Whether matrix - diag(floor) is positive definite. One row is a diagonal. Spoils `matrix`."""
    for d in range(len(floor)):
        row = 0 if len(matrix) == 1 else d
        matrix[row, d] -= floor[d] + _RESOLUTION * matrix[row, d]
        if not matrix[row, d] > 0:
            return False
    return len(matrix) == 1 or factorize(matrix)


@inlined
def _lift(matrix: Matrix, floor: Vector) -> None:
    """Whiten by the floor, raise the eigenvalues that are below one, and map back."""
    width = len(floor)
    if len(matrix) == 1:
        for d in range(width):
            matrix[0, d] = max(matrix[0, d], floor[d])
        return
    root = np.sqrt(np.maximum(floor, _RESOLUTION * width * np.diag(matrix)))
    units = np.outer(root, root)
    values, vectors = np.linalg.eigh(matrix / units)
    if values[0] < _HOPELESS:
        # When a mean leaps to a cell such as 1e30, that step's scatter is only rounding error.
        sizes = np.maximum(np.abs(np.diag(matrix)), floor)
        matrix *= 0.0
        for d in range(width):
            matrix[d, d] = sizes[d]
        return
    lift = product(vectors * np.maximum(1 - values, 0), vectors.T)
    matrix += (lift + lift.T) / 2 * units


@compiled
def is_scatter(counts: Vector, scatter: Stack, floor: Vector) -> bool:
    """Whether extrapolated moments could have come from rows, to within the floor."""
    scratch, slack = scatter.copy(), floor * counts.sum()
    possible = True
    for k in range(len(counts)):
        possible = possible and counts[k] >= 0 and _clears(scratch[k], -slack)
    return bool(possible)

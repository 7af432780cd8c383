"""Scoring when all components share one covariance: the rows are whitened once, not K times."""

import numpy as np

from ...model.arrays import Matrix, Stack, Vector
from ..jit import inlined
from .cpu_block import STRIDE, Pointer, inner, score_diagonal
from .simd import WIDE, address, advance, fill_wide, load_wide, store

_LEAST_WIDTH = 6  # on fewer columns, whitening costs next to nothing
_FARTHEST = 1e3  # deviations from the first mean; further out, a difference would lose digits


@inlined
def whitened_means(means: Matrix, factors: Stack) -> Matrix:
    """Each measured from the first, and then a row of ones. Empty if this way does not serve."""
    components, width = means.shape
    serves = components > 1 and factors.shape[1] >= _LEAST_WIDTH
    centres = np.ones((components + 1 if serves else 0, width))
    for k in range(len(centres) - 1):
        for d in range(width):
            coordinate = 0.0
            for j in range(d + 1):
                if factors[k, d, j] != factors[0, d, j]:
                    return centres[:0]
                coordinate += factors[0, d, j] * (means[k, j] - means[0, j])
            if abs(coordinate) > _FARTHEST:
                return centres[:0]
            centres[k, d] = coordinate
    return centres


@inner
def score(
    columns: Pointer,
    size: int,
    constants: Vector,
    origin: Pointer,
    factor: Pointer,
    centres: Matrix,
    scores: Pointer,
    whitened: Pointer,
) -> None:
    components, width = len(constants), centres.shape[1]
    for i in range(0, size, WIDE):
        for d in range(width):
            store(whitened, d * STRIDE + i, load_wide(columns, d * STRIDE + i) - origin[d])
        for d in range(width - 1, -1, -1):  # in place, as the factor is lower triangular
            coordinate = fill_wide(0.0)
            for j in range(d + 1):
                coordinate += load_wide(whitened, j * STRIDE + i) * factor[d * width + j]
            store(whitened, d * STRIDE + i, coordinate)
    ones = advance(address(centres), components * width)
    for k in range(components):
        centre, out = advance(address(centres), k * width), advance(scores, k * STRIDE)
        score_diagonal(whitened, size, width, constants[k], centre, ones, out)

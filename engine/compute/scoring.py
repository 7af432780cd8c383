"""From a mixture's parameters to what a kernel needs to score rows."""

import math

import numpy as np

from ..model.arrays import Matrix, Stack, Vector
from ..model.mixture import Mixture, as_stack
from ..model.moments import Scorer
from .jit import compiled, inlined
from .linalg import whiten

LOG_2PI = math.log(2 * math.pi)


def scorer_of(mixture: Mixture) -> Scorer:
    """constant_k = ln π_k - ½ ln det(2π Σ_k), and factor_k whitens Σ_k."""
    constants, factors = whiten_stack(mixture.weights, as_stack(mixture.covariances))
    return Scorer(constants, mixture.means, factors.reshape(mixture.covariances.shape))


def distance_scorer(centres: Matrix, scale: Vector | float = 1.0) -> Scorer:
    """Scores of minus half the squared distance, with columns measured in units of `scale`."""
    return Scorer(np.zeros(len(centres)), centres, np.ones(centres.shape) / scale)


@compiled
def whiten_stack(weights: Vector, covariances: Stack) -> tuple[Vector, Stack]:
    constants, factors = np.empty(len(weights)), covariances.copy()
    width = factors.shape[2]
    for k in range(len(weights)):
        log_determinant = (
            whiten(factors[k]) if factors.shape[1] > 1 else _invert_roots(factors[k, 0])
        )
        log_weight = math.log(weights[k]) if weights[k] > 0 else -math.inf
        constants[k] = log_weight - 0.5 * (log_determinant + width * LOG_2PI)
    return constants, factors


@inlined
def _invert_roots(variances: Vector) -> float:
    """`whiten`, for a diagonal."""
    log_determinant = np.log(variances).sum()
    np.divide(1.0, np.sqrt(variances), variances)
    return float(log_determinant)

"""Mixtures of factor analysers: Σ_k = Λ_k · Λ_kᵀ + Ψ_k, with few columns in Λ and a diagonal Ψ."""

import numpy as np

from ..model.arrays import Matrix, Stack, Vector
from ..model.mixture import as_diagonals, as_matrices


def fit_factors(
    spread: Stack, noise: Matrix, floor: Vector, n_factors: int
) -> tuple[Stack, Matrix]:
    """Covariances and noise Ψ (K, D), from each component's sample covariance and the last noise.

    At first the noise is empty. Each round takes the best loadings for the noise, then EM's update
    of the noise for those loadings. Neither can lower the likelihood.
    """
    variances = as_diagonals(spread)
    rounds = 1 if len(noise) else 3
    noise = noise if len(noise) else np.maximum(variances / 2, floor)
    for _ in range(rounds):
        root = np.sqrt(noise)[:, :, None]
        values, vectors = np.linalg.eigh(spread / root / root.swapaxes(1, 2))
        strengths = np.sqrt(np.maximum(values[:, None, -n_factors:] - 1, 0))
        loadings = root * vectors[:, :, -n_factors:] * strengths
        noise = np.maximum(variances - (loadings**2).sum(axis=2), floor)
    return loadings @ loadings.swapaxes(1, 2) + as_matrices(noise), noise

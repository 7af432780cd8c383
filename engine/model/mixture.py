"""The parameters of a Gaussian mixture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Labels, Matrix, Stack, Vector


def as_matrices(spread: Floats) -> Stack:
    """(K, D, D) from either layout: dense (K, D, D) or diagonal (K, D)."""
    return spread if spread.ndim == 3 else spread[:, :, None] * np.eye(spread.shape[1])


def as_diagonals(spread: Floats) -> Matrix:
    """(K, D) from either layout."""
    return spread if spread.ndim == 2 else spread.diagonal(axis1=1, axis2=2).copy()


def as_stack(spread: Floats) -> Stack:
    """Either layout at one rank, as compiled code takes it: a diagonal is (K, 1, D)."""
    return spread if spread.ndim == 3 else spread[:, None]


class State(NamedTuple):
    """Where the M-step of an iterating covariance family resumes."""

    family: str
    values: Matrix


@dataclass(frozen=True, eq=False)
class Mixture:
    """p(x) = Σ_k weights[k] · N(x | means[k], covariances[k])."""

    weights: Vector  # (K,)
    means: Matrix  # (K, D)
    covariances: Floats  # (K, D, D), or (K, D) when diagonal
    state: State | None = None
    floored: bool = False  # whether the variance floor held a covariance up

    @property
    def n_components(self) -> int:
        return len(self.weights)

    @property
    def n_columns(self) -> int:
        return int(self.means.shape[1])

    @property
    def matrices(self) -> Stack:
        return as_matrices(self.covariances)

    @property
    def variances(self) -> Matrix:
        return as_diagonals(self.covariances)

    def in_layout(self, diagonal: bool) -> "Mixture":
        if diagonal == (self.covariances.ndim == 2):
            return self
        return Mixture(self.weights, self.means, self.variances if diagonal else self.matrices)

    def select(self, components: Labels | Sequence[int]) -> "Mixture":
        """These components, in this order, with weights that sum to one."""
        index = np.asarray(components, dtype=np.intp)
        weights = self.weights[index]
        return Mixture(
            weights / weights.sum(), self.means[index], self.covariances[index], None, self.floored
        )

    def numbered(self) -> "Mixture":
        return self.select(self.canonical_order())

    def canonical_order(self) -> Labels:
        """Components by their means, first column first, so that numbering ignores the seed."""
        # Means that differ only by rounding must tie, and leave the decision to the next column.
        grain = 1e-6 * np.sqrt(self.variances).max(axis=0)
        return np.lexsort(np.round((self.means - self.means.min(axis=0)) / grain).T[::-1])

    def project(self, axes: Matrix, origin: Vector | float = 0.0) -> "Mixture":
        """The exact distribution of `(x - origin) @ axes`, for axes of shape (D, P)."""
        return Mixture(self.weights, (self.means - origin) @ axes, axes.T @ self.matrices @ axes)

    def marginal(self, columns: Sequence[int]) -> "Mixture":
        return self.project(np.eye(self.n_columns)[:, list(columns)])

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Matrix, Labels]:
        """Draw a component for each row, then the row from that component."""
        labels = rng.choice(self.n_components, size=size, p=self.weights)
        rows = rng.standard_normal((size, self.n_columns))
        for k, (mean, spread) in enumerate(zip(self.means, self.covariances, strict=True)):
            noise = rows[labels == k]
            if spread.ndim == 1:
                rows[labels == k] = mean + noise * np.sqrt(spread)
            else:
                rows[labels == k] = mean + noise @ np.linalg.cholesky(spread).T
        return rows, labels

"""Drawing rows from a mixture, group by group."""

import numpy as np
from numpy.typing import ArrayLike

from ...model.arrays import Labels, Matrix
from ...model.mixture import Mixture
from .dataset import Dataset


def mixture_of(weights: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> Mixture:
    shares = np.asarray(weights, dtype=np.float64)
    return Mixture(shares / shares.sum(), np.asarray(means, float), np.asarray(covariances, float))


def group_sizes(size: int, weights: ArrayLike) -> Labels:
    """Whole shares that add up to `size` exactly; the largest remainders round up."""
    shares = np.asarray(weights)
    exact = size * shares / shares.sum()
    counts = np.floor(exact + 1e-9).astype(np.intp)
    counts[np.argsort(counts - exact, kind="stable")[: size - counts.sum()]] += 1
    return counts


def labelled(groups: list[Matrix], truth: Mixture | None = None) -> Dataset:
    width = groups[0].shape[1]
    names = ("x", "y")[:width] if width <= 2 else tuple(f"x{d + 1}" for d in range(width))
    return Dataset(
        np.concatenate(groups),
        names,
        np.repeat(np.arange(len(groups)), [len(group) for group in groups]),
        n_components=len(groups),
        truth=truth,
        view=(0, 1) if width <= 2 else None,
    )


def drawn(truth: Mixture, size: int, rng: np.random.Generator | np.random.RandomState) -> Dataset:
    parts = zip(truth.means, truth.matrices, group_sizes(size, truth.weights), strict=True)
    return labelled([rng.multivariate_normal(*part) for part in parts], truth)

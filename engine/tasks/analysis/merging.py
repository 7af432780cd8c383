"""From components to segments.

A skewed, heavy-tailed or flat group takes several Gaussians to draw. Components that share rows,
with no valley in the density between them, are therefore one segment.
"""

import math
from itertools import combinations

import numpy as np

from ...compute.memory import MemorySource
from ...em.queries import evaluate
from ...model.arrays import Labels, Matrix, Vector
from ...model.mixture import Mixture
from .informed import shared_rows
from .settings import Settings
from .shapes import are_gaussian_groups, is_flat

_VALLEY = math.log(0.8)  # a valley falls below this share of the lower peak
_SHARING = 0.05  # of the smaller side's rows, by responsibility
# Two components alone may well be two groups, and stay apart up to here: about 2.5 deviations.
_SHARING_OF_A_PAIR = 0.15
_MOST_OVERLAPPING = 5  # a longer chain of components is drawing some other shape
_ODDS = np.exp(np.linspace(-12, 12, 121))[:, None]  # t / (1 - t)


def grouping(mixture: Mixture, sample: MemorySource, settings: Settings) -> Labels:
    """The segment of each component, numbered from 0 in no particular order."""
    segments, fewest = np.arange(mixture.n_components), min(settings.n_components)
    if len(segments) <= fewest or settings.criterion != "auto":
        return segments  # a named criterion keeps its own meaning
    owners, _, shares = evaluate(mixture, sample, probabilities=True)
    assert shares is not None
    shared, sizes = shared_rows(mixture, sample, shares)
    peaks, saddles = evaluate(mixture, mixture.means).log_density, _saddles(mixture)

    def sharing(one: np.ndarray, other: np.ndarray) -> float:
        smaller = min(sizes[one].sum(), sizes[other].sum())
        # A rare group may have no row in the sample, and then it shares none.
        return float(shared[np.ix_(one, other)].sum() / max(smaller, 1.0))

    def flat(one: np.ndarray, other: np.ndarray) -> bool:
        pair = np.unravel_index((shared * np.outer(one, other)).argmax(), shared.shape)
        held = np.flatnonzero(np.isin(owners, pair))
        return len(held) > 2 and is_flat(mixture.select(np.array(pair)), sample.take(held))

    def bond(pair: tuple[int, int]) -> float:
        one, other = segments == pair[0], segments == pair[1]
        depth = saddles[np.ix_(one, other)].max() - min(peaks[one].max(), peaks[other].max())
        share = sharing(one, other)
        return share if share > _SHARING and (depth > _VALLEY or flat(one, other)) else 0.0

    def overlapping(members: Labels) -> bool:
        """Whether joined components are groups after all."""
        alone = np.eye(len(segments), dtype=bool)[members]
        if any(sharing(*pair) > _SHARING and flat(*pair) for pair in combinations(alone, 2)):
            return False
        if len(members) == 2 and sharing(*alone) < _SHARING_OF_A_PAIR:
            return True
        held = np.flatnonzero(np.isin(owners, members))
        return len(held) > 2 and are_gaussian_groups(mixture.select(members), sample.take(held))

    while len(names := np.unique(segments).tolist()) > fewest:
        closest = max(combinations(names, 2), key=bond)
        if not bond(closest):
            break
        segments[segments == closest[1]] = closest[0]
    for name in np.unique(segments):
        members = np.flatnonzero(segments == name)
        if 2 <= len(members) <= _MOST_OVERLAPPING and overlapping(members):
            segments[members] = members
    return np.unique(segments, return_inverse=True)[1]


def regrouped(mixture: Mixture, sample: MemorySource, opinion: Labels) -> Labels:
    """Each component goes with the group that holds most of its rows."""
    shares = evaluate(mixture, sample, probabilities=True).probabilities
    assert shares is not None
    if sample.weights is not None:
        shares = shares * sample.weights[:, None]
    groups = (shares.T @ membership(opinion)).argmax(axis=1)
    return np.unique(groups, return_inverse=True)[1]


def valleys(mixture: Mixture) -> np.ndarray:
    """For every two components, whether the density has a valley between them."""
    peaks = evaluate(mixture, mixture.means).log_density
    return _saddles(mixture) - np.minimum.outer(peaks, peaks) < _VALLEY


def _saddles(mixture: Mixture) -> Matrix:
    """The lowest log density on each ridgeline, the curve that holds a pair's peaks and saddles.

    x(t) = (t·P_a + (1-t)·P_b)⁻¹ (t·P_a·μ_a + (1-t)·P_b·μ_b), where P is a precision matrix. It is
    traced on axes where a is round and b is diagonal.
    """
    count, covariances = mixture.n_components, mixture.matrices
    saddles = np.full((count, count), -np.inf)
    for a in range(count - 1):
        root = np.linalg.cholesky(covariances[a])
        whitening = np.linalg.inv(root)
        variances, axes = np.linalg.eigh(whitening @ covariances[a + 1 :] @ whitening.T)
        gaps = ((mixture.means[a + 1 :] - mixture.means[a]) @ whitening.T)[:, None] @ axes
        along = gaps / (1 + _ODDS * np.abs(variances)[:, None])
        ridges = mixture.means[a] + along @ (root @ axes).mT
        heights = evaluate(mixture, ridges.reshape(-1, mixture.n_columns)).log_density
        saddles[a, a + 1 :] = saddles[a + 1 :, a] = heights.reshape(len(ridges), -1).min(axis=1)
    return saddles


def membership(segments: Labels) -> Matrix:
    """(components, segments), with a one where the component belongs."""
    return np.eye(segments.max() + 1)[segments]


def pooled(mixture: Mixture, segments: Labels) -> Mixture:
    """One Gaussian a segment, with the weight, mean and covariance of its components together."""
    shares = membership(segments) * np.maximum(mixture.weights, 1e-300)[:, None]
    weights: Vector = shares.sum(axis=0)
    shares /= weights
    means = shares.T @ mixture.means
    gaps = mixture.means - means[segments]
    spread = mixture.matrices + gaps[:, :, None] * gaps[:, None, :]
    return Mixture(weights, means, np.tensordot(shares.T, spread, 1))

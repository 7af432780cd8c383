"""Changes of scale under which a skewed or an evenly spread column is like a Gaussian."""

import numpy as np

from ...em.queries import log_likelihood
from ...model.arrays import Vector
from ...model.mixture import Mixture

_SHIFTS, _POWERS = (0.002, 0.02, 0.1, 0.4), (0.01, 0.28, 0.5)
_CLEAR_GAIN = 0.1  # in log density a row; an exponential column gains 0.4, and an even one 0.18
_FEWEST_EVEN = 100  # fewer values may hide a valley
_UNEVEN, _SLIGHTLY_UNEVEN = 1.63, 0.03  # Kolmogorov's 1% point, and a share that is no group


def is_piled(count: int | np.integer, total: int) -> bool:
    return bool(count > 0.1 * total + 1)


def best_root(values: Vector) -> tuple[Vector, Vector] | None:
    """The standardised root that is most like a Gaussian and its log slope, if it gains enough."""
    # A root would only draw tied values, such as zeros, farther from the rest.
    if len(values) < 10 or is_piled(np.unique(values, return_counts=True)[1].max(), len(values)):
        return None
    scale = values.std()
    values = values * np.sign(((values - values.mean()) ** 3).sum() or 1)
    values = (values - values.min()) / scale

    def rooted(shift: float, power: float) -> tuple[Vector, Vector]:
        logs = np.log(values + shift)
        root = np.exp(power * logs)
        spread = root.std()
        return (root - root.mean()) / spread, (power - 1) * logs + np.log(power / spread / scale)

    best = max((rooted(s, p) for s in _SHIFTS for p in _POWERS), key=lambda root: root[1].mean())
    return best if best[1].mean() + np.log(scale) >= _CLEAR_GAIN else None


def probit(values: Vector, drawn: Mixture) -> tuple[Vector, Vector] | None:
    """Standard normal scores and their log slope, if the values lie evenly between two ends.

    Gaussians draw such a spread badly. So where those `drawn` fit it better, it has real peaks.
    """
    levels, counts = np.unique(values, return_counts=True)
    if len(values) < _FEWEST_EVEN or is_piled(counts.max(), len(values)):
        return None
    width = np.ptp(levels) * len(levels) / (len(levels) - 1)
    shares = (values - (levels[0] + levels[-1]) / 2) / width + 0.5
    unevenness = np.abs(np.sort(shares) - (np.arange(len(values)) + 0.5) / len(values)).max()
    gain = np.log(values.std() * np.sqrt(2 * np.pi) / width) + 0.5
    if gain < _CLEAR_GAIN or unevenness > max(_UNEVEN / np.sqrt(len(values)), _SLIGHTLY_UNEVEN):
        return None
    if log_likelihood(drawn, values[:, None]) + len(values) * np.log(width) > 0:
        return None
    from scipy.special import ndtri

    scores = ndtri(shares)
    return scores, scores**2 / 2 + np.log(np.sqrt(2 * np.pi) / width)

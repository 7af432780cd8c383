"""The root under which a skewed column is most like a Gaussian."""

import numpy as np

from ...model.arrays import Vector

_SHIFTS, _POWERS = (0.002, 0.02, 0.1, 0.4), (0.01, 0.28, 0.5)
_CLEAR_SKEW = 0.1  # in log density a row; an exponential column gains 0.4


def is_piled(count: int, total: int) -> bool:
    return count > 0.1 * total + 1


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
    return best if best[1].mean() + np.log(scale) >= _CLEAR_SKEW else None

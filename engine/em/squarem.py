"""SQUAREM (Varadhan and Roland, 2008): leap along the path of two EM steps.

The leap is taken on Moments, so that an M-step brings it back into any covariance family.
"""

from collections.abc import Iterator

import numpy as np

from ..compute.jit import compiled, inlined
from ..model.arrays import Matrix, Stack, Vector
from ..model.mixture import Mixture
from ..model.moments import Moments
from ..model.trace import Step
from .floor import is_scatter
from .steps import Problem, advance, e_step

_GROWTH = 4.0
_ROUNDING = 1e-14


def squarem(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    step, longest = e_step(problem, start), _GROWTH
    while True:
        yield step
        step, passes, longest = cycle(problem, step, longest)
        step = step._replace(passes=passes)


@inlined
def cycle(problem: Problem, step: Step, longest: float) -> tuple[Step, float, float]:
    """Two plain steps and a leap, which is dropped if it ends below them.

    Returns the step, the passes over the data that it cost, and the longest leap to try next.
    """
    first = advance(problem, step.moments, step.mixture)
    second = advance(problem, first.moments, first.mixture)
    leap, length = leap_along(problem, (step.moments, first.moments, second.moments), longest)
    if not length > 1:
        return second, 2.0, longest
    landed = advance(problem, leap, second.mixture)
    if landed.objective >= second.objective - _ROUNDING * abs(second.objective):
        return landed, 3.0, longest * (_GROWTH if length == longest else 1.0)
    return second, 3.0, max(length / 2, 1.5)


@inlined
def ascend(problem: Problem, step: Step, target: float, cycles: int, least_gain: float) -> Step:
    """Cycles until one gains little, or the run plainly cannot reach `target`."""
    longest = _GROWTH
    for done in range(cycles):
        later, _, longest = cycle(problem, step, longest)
        gain, step = later.objective - step.objective, later
        if gain < least_gain or (done > 0 and step.objective + 5 * gain < target):
            break
    return step


def leap_along(
    problem: Problem, path: tuple[Moments, ...], longest: float
) -> tuple[Moments, float]:
    parts = [part for moments in path for part in (moments.counts, moments.means, moments.scatter)]
    flat = np.concatenate(parts, axis=None).reshape(3, -1)
    counts, means, scatter, length = extrapolate(flat, len(path[0].counts), problem.floor, longest)
    return Moments(counts, means, scatter.reshape(path[0].scatter.shape)), length


@compiled
def extrapolate(
    path: Matrix, components: int, floor: Vector, longest: float
) -> tuple[Vector, Matrix, Stack, float]:
    """θ₀ + 2a·r + a²·v, for the path's first and second differences r and v, and a = |r|/|v|.

    Each row of `path` is counts, means and scatter, end to end. Returns those of the leap, and a.
    """
    origin, r = path[0].copy(), path[1] - path[0]
    v = path[2] - path[1] - r
    counts, means, scatter = _parts(origin, components, len(floor))
    # Squared changes are weighed by the Fisher information, and so have no units.
    r_size = v_size = 1e-300
    least_count = 1e-9 * counts.sum()
    for k in range(components):
        count = max(counts[k], least_count)
        r_size, v_size = r_size + r[k] ** 2 / count, v_size + v[k] ** 2 / count
        for d in range(len(floor)):
            variance = max(scatter[k, d % scatter.shape[1], d] / count, floor[d])
            at = components + k * len(floor) + d
            r_size += r[at] ** 2 * count / variance
            v_size += v[at] ** 2 * count / variance
    # In steps of 2^¼, or else rounding errors would grow from leap to leap.
    ratio = min(max(r_size / v_size, 1.0), 1e30)
    length = min(2 ** (np.rint(2 * np.log2(ratio)) / 4), longest)
    for _ in range(3):
        if not length > 1:
            break
        counts, means, scatter = _parts(
            origin + 2 * length * r + length**2 * v, components, len(floor)
        )
        if is_scatter(counts, scatter, floor):
            return counts, means, scatter, length
        length = (length + 1) / 2
    return counts, means, scatter, 1.0


@inlined
def _parts(flat: Vector, components: int, width: int) -> tuple[Vector, Matrix, Stack]:
    end = components * (1 + width)
    means, scatter = flat[components:end], flat[end:]
    return (
        flat[:components],
        means.reshape(components, width),
        scatter.reshape(components, -1, width),
    )

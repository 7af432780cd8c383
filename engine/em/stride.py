"""Whole EM iterations in one compiled call, for rows so few that Python would cost more than they.

Importing it imports numba. Scatter and covariances have one row a component when they are diagonal.
The tuples here stand in for Problem, Moments, Mixture and Step, under the same names, so that
SQUAREM's one source runs on either.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compute.jit import compiled, inlined, replaces
from ..compute.kernels import cpu
from ..compute.kernels.cpu_sweep import summarize_whole
from ..compute.linking import Linked
from ..compute.scoring import whiten_stack
from ..model.arrays import Matrix, Stack, Vector
from ..model.moments import Rule
from . import decomposed, families, squarem, steps
from .bound import expected_stack_score
from .floor import bound_stack

_LARGEST = int(Rule.LARGEST)
_summarize = Linked(summarize_whole, lambda: cpu.load()[2])
_decomposed, _bound = Linked(decomposed.estimate), Linked(bound_stack)
_expected_score, _extrapolate = Linked(expected_stack_score), Linked(squarem.extrapolate)
_closed_form, _whitened = Linked(families.closed_form), Linked(whiten_stack)


class _Problem(NamedTuple):
    code: int  # of the family
    floor: Vector
    ridge: float
    rows: Matrix
    row_weights: Vector
    rule: int
    draws: Vector


class _Moments(NamedTuple):
    counts: Vector
    means: Matrix
    scatter: Stack


class _Mixture(NamedTuple):
    weights: Vector
    means: Matrix
    covariances: Stack
    state: Matrix
    floored: bool


class _Step(NamedTuple):
    mixture: _Mixture
    moments: _Moments
    objective: float
    entropy: float


@inlined
def _merit(weights: Vector, covariances: Stack, moments: _Moments) -> float:
    constants, factors = _whitened(weights, covariances)
    counts, means, scatter = moments
    return _expected_score(constants, means, factors, counts, means, scatter)


@replaces(steps.advance)
def _advance(problem: _Problem, moments: _Moments, previous: _Mixture) -> _Step:
    """It chains the functions that `steps.update` and `steps.e_step` call one by one."""
    code, floor, state = problem.code, problem.floor, previous.state
    counts, weights = families.counts_and_weights(moments.counts)
    if code & decomposed.CLOSED:
        covariances = _closed_form(code, moments.scatter, counts)
    else:
        covariances, state = _decomposed(code, moments.scatter, counts, state, floor)
    covariances, floored = _bound(covariances, floor)
    may_fall = floored and len(previous.covariances) and not code & decomposed.CLOSED
    if may_fall and (
        _merit(weights, previous.covariances, moments) > _merit(weights, covariances, moments)
    ):
        covariances = previous.covariances.copy()
    for k in range(len(counts)):
        for d in range(len(floor)):
            covariances[k, d % covariances.shape[1], d] += problem.ridge
    constants, factors = _whitened(weights, covariances)
    rows, row_weights, rule, draws = problem[3:]
    counts, means, scatter, objective, entropy = _summarize(
        rows, constants, moments.means, factors, row_weights, rule, draws
    )
    mixture = _Mixture(weights, moments.means, covariances, state, floored)
    return _Step(mixture, _Moments(counts, means, scatter), objective, entropy)


@replaces(squarem.leap_along)
def _leap_along(
    problem: _Problem, path: tuple[_Moments, _Moments, _Moments], longest: float
) -> tuple[_Moments, float]:
    components = len(path[0].counts)
    flat, at = np.empty(3 * (components + path[0].means.size + path[0].scatter.size)), 0
    for moments in path:
        for part in (moments.counts, moments.means.ravel(), moments.scatter.ravel()):
            for value in part:
                flat[at], at = value, at + 1
    counts, means, scatter, length = _extrapolate(
        flat.reshape(3, -1), components, problem.floor, longest
    )
    return _Moments(counts, means, scatter), length


@compiled
def stride(
    code: int,
    floor: Vector,
    ridge: float,
    rows: Matrix,
    row_weights: Vector,
    rule: int,
    draws: Vector,
    counts: Vector,
    means: Matrix,
    scatter: Stack,
    covariances: Stack,
    state: Matrix,
    objective: float,
    least_gain: float,
    most: int,
    target: float,
) -> tuple[Any, ...]:
    """Iterate from these moments `most` times, or until the gain is small or `floored` changes.

    With a `target` that is a number, `squarem.ascend` runs instead. `covariances` and `state` are
    the previous ones, or empty. Returns the objectives of the iterations before the last, and then
    the fields of the last one's step.
    """
    whole = np.ascontiguousarray
    problem: Any = _Problem(
        code, floor.copy(), ridge, whole(rows), whole(row_weights), rule, whole(draws)
    )
    moments = _Moments(counts.copy(), means.copy(), scatter.copy())
    mixture = _Mixture(moments.counts, moments.means, covariances.copy(), state.copy(), False)
    step: Any = _Step(mixture, moments, objective, 0.0)
    objectives, done = np.empty(most), 1
    if np.isnan(target):
        done = 0
        while done < most:
            later = steps.advance(problem, step.moments, step.mixture)
            if done and later.mixture.floored != step.mixture.floored:
                break
            gain, step, objectives[done] = later.objective - step.objective, later, later.objective
            done += 1
            if not gain >= least_gain:
                break
    else:
        step = squarem.ascend(problem, step, target, most, least_gain)
    return objectives[: done - 1], *step.mixture[:], *step.moments[:], step.objective, step.entropy


@compiled
def lloyd_stride(
    rows: Matrix, row_weights: Vector, centres: Matrix, inertia: float, least_gain: float, most: int
) -> tuple[Vector, Matrix, Vector, Matrix, Stack]:
    """Lloyd's steps from these centres, until the gain is small or a cluster is empty.

    Returns each step's objective, then the last one's centres and moments.
    """
    rows, row_weights = np.ascontiguousarray(rows), np.ascontiguousarray(row_weights)
    level, unit = np.zeros(len(centres)), np.ones((len(centres), 1, centres.shape[1]))
    objectives, done, means = np.empty(most), 0, centres.copy()
    while True:
        used = means
        counts, means, scatter, half, _ = _summarize(
            rows, level, used, unit, row_weights, _LARGEST, row_weights[:0]
        )
        gain, inertia, objectives[done] = 2 * half + inertia, -2 * half, 2 * half
        done += 1
        if done == most or gain < least_gain or not counts.all():
            return objectives[:done], used, counts, means, scatter

"""The E-step, the M-step, and the three algorithms that do nothing but alternate them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Any

import numpy as np

from ..compute import jit
from ..compute.scoring import scorer_of
from ..compute.source import Source
from ..model.arrays import Vector
from ..model.mixture import Mixture, State, as_matrices, as_stack
from ..model.moments import LARGEST, SOFT, Assignment, Moments, Rule
from ..model.notices import Notice
from ..model.recipe import Recipe
from ..model.trace import Step
from . import remedies
from .bound import expected_log_joint
from .families import Family, counts_and_weights, family_of
from .floor import bound
from .loop import StopRules

_STRIDE_WORK = 1 << 23  # multiplications between two chances to cancel: some milliseconds
_NO_DRAWS, _NO_PREVIOUS = np.empty(0), (np.empty((0, 0, 0)), np.empty((0, 0)))


@dataclass(frozen=True, eq=False)
class Problem:
    """What stays the same throughout a run."""

    source: Source
    recipe: Recipe
    family: Family
    floor: Vector  # (D,) the least variance of each column
    scale: Vector  # (D,) each column's spread, for measuring without units

    @staticmethod
    def of(source: Source, recipe: Recipe) -> "Problem":
        profile = source.profile
        family = family_of(
            "diag" if recipe.frozen_sigma else recipe.covariance_type, recipe.n_factors
        )
        floor = profile.rounding_floor if recipe.rounding_floor else profile.numerical_floor
        floor = np.maximum(floor, recipe.min_variance)
        if family.spherical:
            floor = np.full_like(floor, floor.max())
        return Problem(source, recipe, family, floor, profile.scale)

    @property
    def n_parameters(self) -> int:
        components, width = self.recipe.n_components, self.source.n_columns
        if self.recipe.frozen_sigma:
            return components * width
        return self.family.n_parameters(components, width)

    @cached_property
    def stride(self) -> Callable[..., Any] | None:
        """`stride.stride` with this problem's settings, where it serves."""
        recipe, family = self.recipe, self.family
        remedied = recipe.frozen_sigma or recipe.reseed or recipe.min_weight
        if remedied or family.n_factors or not jit.is_active():
            return None
        from .stride import stride

        return partial(stride, family.flags, self.floor, float(recipe.ridge))

    def on(self, source: Source) -> "Problem":
        return replace(self, source=source)


def m_step(moments: Moments, family: Family, floor: Vector, previous: Mixture | None) -> Mixture:
    """π_k = N_k / N,  μ_k = the weighted mean,  Σ_k = the family's fit to the weighted scatter."""
    counts, weights = counts_and_weights(moments.counts)
    state = None if previous is None else previous.state
    covariances, state = family.estimate(moments.scatter, counts, state, floor)
    covariances, floored = bound(covariances, floor)
    return Mixture(weights, moments.means, covariances, state, floored)


def e_step(
    problem: Problem,
    mixture: Mixture,
    assignment: Assignment = SOFT,
    events: tuple[Notice, ...] = (),
) -> Step:
    moments = problem.source.summarize(scorer_of(mixture), assignment)
    return Step(mixture, moments, moments.log_likelihood, 1.0, events)


def update(
    problem: Problem, moments: Moments, previous: Mixture | None = None
) -> tuple[Mixture, tuple[Notice, ...]]:
    """The M-step with the recipe's remedies, and an event for each intervention."""
    mixture = m_step(moments, problem.family, problem.floor, previous)
    if mixture.floored and previous is not None and not problem.family.exact_floor:
        # Clipping is not this family's bounded maximum. Keeping the old covariances still climbs.
        kept = replace(mixture, covariances=previous.covariances)
        mixture = max(mixture, kept, key=lambda choice: expected_log_joint(choice, moments))
    return remedies.apply(problem.recipe, problem.source, mixture)


def conform(problem: Problem, mixture: Mixture) -> Mixture:
    """The mixture, with any covariance outside the family or below the floor moved in."""
    if problem.recipe.frozen_sigma:
        return remedies.freeze(mixture, problem.recipe.frozen_sigma)
    counts = np.maximum(mixture.weights, 1e-12)
    scatter = counts[:, None] * mixture.variances
    if not problem.family.diagonal:
        scatter = counts[:, None, None] * as_matrices(mixture.covariances)
    fitted = m_step(Moments(counts, mixture.means, scatter), problem.family, problem.floor, mixture)
    return replace(fitted, weights=mixture.weights)


def advance(
    problem: Problem,
    moments: Moments,
    previous: Mixture,
    assignment: Assignment = SOFT,
    batch: Source | None = None,
) -> Step:
    """An M-step, and the E-step that follows it, on all rows or on a batch."""
    if step := at_a_stride(problem, moments, previous, assignment, batch):
        return step
    mixture, events = update(problem, moments, previous)
    return e_step(problem.on(batch) if batch else problem, mixture, assignment, events)


def at_a_stride(
    problem: Problem,
    moments: Moments,
    previous: Mixture | None,
    assignment: Assignment = SOFT,
    batch: Source | None = None,
    *,
    most: int = 1,
    least_gain: float = -math.inf,
    target: float = math.nan,
) -> Step | None:
    """The step at which `stride.stride` ends, where compiled code serves."""
    stride, family, rows = problem.stride, problem.family, batch or problem.source
    if not (stride and (held := rows.at_hand(moments.scatter.shape, assignment.rule))):
        return None
    draws, before = assignment.draws(rows.first_row, rows.n_rows), _NO_PREVIOUS
    if previous and not family.formula:
        before = as_stack(previous.covariances), family.resumed(previous.state)
    results = stride(
        *held,
        int(assignment.rule),
        _NO_DRAWS if draws is None else draws,
        *moments.stacked,
        *before,
        moments.log_likelihood,
        least_gain,
        most,
        target,
    )
    skipped, weights, centres, covariances, state, floored, counts, means, scatter = results[:-2]
    if moments.scatter.ndim == 2:
        covariances, scatter = covariances[:, 0], scatter[:, 0]
    state = None if family.formula else State(family.code, state)
    mixture = Mixture(weights, centres, covariances, state, floored)
    events = remedies.variance_events(problem.recipe, floored)
    moments = Moments(counts, means, scatter, *results[-2:])
    return Step(mixture, moments, moments.log_likelihood, 1.0, events, skipped.tolist())


def longest_stride(source: Source, moments: Moments) -> int:
    return 1 + _STRIDE_WORK // (sum(source.shape) * moments.scatter.size)


def alternate(
    problem: Problem, start: Mixture, assignment: Callable[[int], Assignment]
) -> Iterator[Step]:
    step = e_step(problem, start, assignment(0))
    for iteration in count(1):
        yield step
        step = advance(problem, step.moments, step.mixture, assignment(iteration))


def unwatched(
    problem: Problem, start: Mixture, assignment: Assignment, rules: StopRules
) -> Iterator[Step]:
    """`alternate`, skipping the steps at which the likelihood rule and the cap cannot stop it."""
    step, left = e_step(problem, start, assignment), rules.max_iter
    least_gain = rules.least_change or -math.inf
    longest = longest_stride(problem.source, step.moments)
    while True:
        yield step
        most = min(left, longest)
        here = problem, step.moments, step.mixture, assignment
        step = at_a_stride(*here, most=most, least_gain=least_gain) or advance(*here)
        left -= 1 + len(step.skipped)


def em(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    return alternate(problem, start, lambda _: SOFT)


def hard_em(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    """Each row goes wholly to its likeliest component. It climbs the classification likelihood."""
    return alternate(problem, start, lambda _: LARGEST)


def stochastic_em(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    """Each row goes wholly to a component drawn from its posterior, so the run never settles."""
    return alternate(
        problem, start, lambda iteration: Assignment(Rule.DRAWN, (seed << 32) + iteration)
    )

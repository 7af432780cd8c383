"""From rows and a Recipe to a Fit: starts, restarts, and the choice of algorithm."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..compute import blas
from ..compute.opening import open_source
from ..compute.scoring import scorer_of
from ..compute.source import Source
from ..model.fit import Fit
from ..model.mixture import Mixture
from ..model.moments import LARGEST, SOFT, Assignment
from ..model.notices import InputError, Notice
from ..model.recipe import Recipe
from ..model.trace import Step
from . import moves
from .blended import gradient_em, minibatch_em
from .checks import check_mixture
from .collapse import find_flaw
from .loop import Progress, StopRules, run, within
from .principal import PrincipalAxes, principal_axes
from .rare import adopt_rare_groups
from .samples import search_sample
from .search import search
from .seeding import require_distinct
from .squarem import squarem
from .starts import STARTERS, from_moments, whole_moments
from .steps import Problem, conform, e_step, em, hard_em, stochastic_em, unwatched
from .variational import variational_em

_STEPS_BETWEEN_SPLITS = 8
_AGREEMENT = 1e-4  # per row


class Algorithm(NamedTuple):
    steps: Callable[[Problem, Mixture, int], Iterator[Step]]
    objective_name: str = "log_likelihood"
    plain: Assignment | None = None  # if it does nothing but alternate the two steps under this


ALGORITHM_STEPS = {
    "auto": Algorithm(squarem),
    "em": Algorithm(em, plain=SOFT),
    "hard": Algorithm(hard_em, "classification_log_likelihood", LARGEST),
    "stochastic": Algorithm(stochastic_em),
    "minibatch": Algorithm(minibatch_em, "batch_log_likelihood"),
    "gradient": Algorithm(gradient_em),
    "squarem": Algorithm(squarem),
    "variational": Algorithm(variational_em, "evidence_lower_bound"),
}


def fit(
    rows: Any,
    recipe: Recipe,
    *,
    weights: ArrayLike | None = None,
    start: Mixture | None = None,
    record: bool = False,
    progress: Progress | None = None,
    device: str = "auto",
) -> Fit:
    """Fit a mixture to rows (an array or a Source).

    A given `start` replaces the recipe's start, its restarts and the search. With `record`, the
    trace keeps every step. In either case components keep their numbers.
    """
    source = open_source(rows, weights, device)
    if start is not None:
        check_mixture(start, recipe.n_components, source.n_columns)
    require_distinct(source, recipe.n_components if start is None else 1)
    if recipe.n_principal is not None:
        with blas.on_one_thread(source.n_columns):
            axes = principal_axes(source, recipe.n_principal)
            start = start and start.project(axes.axes, axes.origin)
            scores = source.mapped(axes.transform, recipe.n_principal)
            plain = replace(recipe, n_principal=None)
            inner = fit(scores, plain, start=start, record=record, progress=progress)
            inner = lifted(inner, axes, source)
        return inner if record or start else numbered(inner)

    problem = Problem.of(source, recipe)
    if problem.family.n_factors >= source.n_columns:
        raise InputError("too_many_factors", wanted=recipe.n_factors, columns=source.n_columns)
    with blas.on_one_thread(source.n_columns):
        if start is not None:
            return finish(problem, conform(problem, start), recipe.seed, record, progress)
        return _best_restart(problem, record, progress)


def _best_restart(problem: Problem, record: bool, progress: Progress | None) -> Fit:
    recipe = problem.recipe
    fits = [
        _restart(
            problem,
            number,
            record,
            within(progress, number / recipe.n_init, (number + 1) / recipe.n_init),
        )
        for number in range(recipe.n_init)
    ]
    best = max(fits, key=lambda each: (each.flaw is None, _merit(each)))
    peers = [
        each
        for each in fits
        if _merit(best) - _merit(each) < _AGREEMENT * best.n_rows and each.flaw == best.flaw
    ]
    best = replace(
        best, starts=sum(each.starts for each in fits), agreed=sum(each.agreed for each in peers)
    )
    return best if record else numbered(best)


def lifted(inner: Fit, axes: PrincipalAxes, source: Source) -> Fit:
    """A fit to principal components, as a fit to the source's own columns."""
    mixture = axes.lift(inner.mixture)
    return replace(
        inner,
        recipe=replace(inner.recipe, n_principal=axes.axes.shape[1]),
        mixture=mixture,
        log_likelihood=source.summarize(scorer_of(mixture)).log_likelihood,
        n_parameters=inner.n_parameters + axes.n_parameters,
    )


def numbered(unordered: Fit) -> Fit:
    return replace(unordered, mixture=unordered.mixture.numbered())


def _merit(each: Fit) -> float:
    return float(each.trace.objectives[-1]) if each.recipe.settles else each.log_likelihood


def _restart(problem: Problem, number: int, record: bool, progress: Progress | None) -> Fit:
    recipe = problem.recipe
    # The first restart keeps the recipe's seed, so that more restarts can only add to it.
    seed = (
        int(np.random.SeedSequence([recipe.seed, number]).generate_state(1)[0])
        if number
        else recipe.seed
    )
    if recipe.algorithm == "auto":
        components = recipe.n_components
        sample = search_sample(problem.source, components, seed)
        best, starts, agreed = search(
            problem.on(sample), components, seed, progress=within(progress, 0, 0.6)
        )
        rare = adopt_rare_groups(problem, sample, best.step.mixture, within(progress, 0.6, 0.7))
        if rare:
            best, agreed = rare, 0
        finished = finish(problem, best.step.mixture, seed, record, within(progress, 0.7, 1))
        if finished.flaw and not best.flaw:
            finished = unfinished(problem, best.step.mixture, record)
        return replace(finished, starts=starts, agreed=agreed)
    if recipe.start == "grow":
        return finish(problem, None, seed, record, progress)
    return finish(
        problem, STARTERS[recipe.start](problem, recipe.n_components, seed), seed, record, progress
    )


def first_mixture(rows: Any, recipe: Recipe, weights: ArrayLike | None = None) -> Mixture:
    """The parameters from which the recipe's kind of start would begin EM."""
    return fit(
        rows, replace(recipe, algorithm="em", max_iter=0, n_init=1), weights=weights, record=True
    ).mixture


def finish(
    problem: Problem,
    start: Mixture | None,
    seed: int = 0,
    record: bool = False,
    progress: Progress | None = None,
) -> Fit:
    """Run the recipe's algorithm from `start` until a stop rule holds. With no start, grow one."""
    recipe, source = problem.recipe, problem.source
    algorithm = ALGORITHM_STEPS[recipe.algorithm]
    grown = list(_grow(problem)) if start is None else []
    start = start or grown[-1].mixture
    rules = StopRules(
        recipe.max_iter,
        recipe.tol * source.total_weight * recipe.settles,
        recipe.parameter_tol,
        problem.scale,
        monotone=not (recipe.ridge or recipe.algorithm == "gradient"),
    )
    if algorithm.plain and not (record or rules.least_move):
        steps = unwatched(problem, start, algorithm.plain, rules)
    else:
        steps = algorithm.steps(problem, start, seed)
    trace = run(steps, rules, algorithm.objective_name, record, progress)
    if grown and algorithm.objective_name == "log_likelihood":
        trace = run(iter(grown), StopRules(len(grown) - 1, 0), record=record).followed_by(trace)
    last = trace.steps[-1]
    exact = algorithm.objective_name == "log_likelihood"
    log_likelihood = last.objective if exact else e_step(problem, last.mixture).objective
    flaw = find_flaw(problem, last.mixture)
    return Fit(
        recipe,
        last.mixture,
        trace,
        log_likelihood,
        source.total_weight,
        problem.n_parameters,
        flaw,
        device=source.device,
    )


def unfinished(problem: Problem, mixture: Mixture, record: bool = False) -> Fit:
    """The mixture as it stands, for when finishing it would slide into a collapse."""
    halted = replace(problem, recipe=replace(problem.recipe, max_iter=0))
    return replace(finish(halted, mixture, record=record), recipe=problem.recipe)


def _grow(problem: Problem) -> Iterator[Step]:
    """From one component, split the widest and run EM briefly, until there are enough."""
    step = e_step(problem, from_moments(problem, whole_moments(problem)))
    yield step
    for components in range(2, problem.recipe.n_components + 1):
        moments = moves.split(
            step.moments, moves.widest(step.moments, problem.scale), problem.scale
        )
        steps = em(problem, from_moments(problem, moments))
        step = next(steps)._replace(events=(Notice("event_grown", k=components),))
        yield step
        if components < problem.recipe.n_components:
            for step in islice(steps, _STEPS_BETWEEN_SPLITS):
                yield step

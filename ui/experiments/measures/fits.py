"""The two pages that play one run: EM, and EM beside K-means."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import engine

from ... import settings
from ...player import links, runs
from ...settings import Values, value_of
from .measure import FIT, Measure, Reading, agreement, inputs

_STEP = links.Step(links.STEP.id, None)
_SURE = 0.7


class Frame(NamedTuple):
    """One moment of a run, and its whole climb."""

    mixture: engine.Mixture
    objectives: np.ndarray
    centres: np.ndarray | None = None  # of K-means


def _facts(dataset: engine.datasets.Dataset, fit: engine.Fit, at: int) -> dict[str, Any]:
    """Of the parameters after `at` iterations, and of the run as a whole."""
    rows, objectives, mixture = dataset.rows, fit.trace.objectives, fit.trace.steps[at].mixture
    labels, log_density, shares = engine.evaluate(mixture, rows, probabilities=True)
    assert shares is not None
    losses = engine.lessons.falls(objectives)
    facts = {
        "rows": len(rows),
        "k": mixture.n_components,
        "log_likelihood": float(log_density.sum()),
        "first": float(objectives[0]),
        "iterations": fit.trace.n_iterations,
        "stop": str(fit.trace.stop),
        "falls": len(losses),
        "largest_fall": float(losses.max(initial=0)),
        "parameters": fit.n_parameters,
        "bic": fit.bic,
        "collapsed": fit.flaw is not None,
        "weights": tuple(mixture.weights.tolist()),
        "thinnest": float(np.sqrt(np.linalg.eigvalsh(mixture.matrices).clip(0).min())),
        "apart": float(np.linalg.norm(mixture.means[:, None] - mixture.means, axis=2).max()),
        "to_go": float(np.linalg.norm(mixture.means - fit.mixture.means, axis=1).max())
        if mixture.n_components == fit.mixture.n_components
        else np.nan,
        "unsure": int((shares.max(axis=1) < _SURE).sum()),
        "underflowed": int(engine.lessons.underflowed(mixture, rows).sum()),
        "least_log_density": float(log_density.min()),
        **agreement(dataset, labels),
    }
    if dataset.labels is not None:
        counts = engine.lessons.components_per_group(dataset.labels, shares)
        facts["per_group"] = tuple(counts.tolist())
        if dataset.truth:
            ideal = engine.evaluate(dataset.truth, rows).labels
            facts["true_purity"] = engine.purity(dataset.labels, ideal)
    return facts


def _setup(values: Values) -> tuple[engine.datasets.Dataset, engine.Recipe, runs.Start]:
    dataset, recipe = runs.as_fitted(*inputs(values))
    start = runs.Start(*(value_of(field, values) for field in links.START_FIELDS))
    if given := runs.mixture_of(dataset, start):
        recipe = replace(recipe, n_components=given.n_components)
    return dataset, recipe, start


def _em(values: Values) -> Reading:
    dataset, recipe, start = _setup(values)
    fit = runs.em_run(dataset, recipe, start).fit
    assert fit
    step, last = value_of(_STEP, values), fit.trace.n_iterations
    at = last if step is None else min(step // 2, last)
    frame = Frame(fit.trace.steps[at].mixture, fit.trace.objectives)
    return Reading(_facts(dataset, fit, at), dataset, frame)


def _kmeans(values: Values) -> Reading:
    dataset, recipe, start = _setup(values)
    if not start.means:
        kind = value_of(links.FROM, values)
        start = runs.first_centres(dataset, kind, recipe.n_components, recipe.seed)
    hard, soft = runs.twin_runs(dataset, recipe, start)
    assert soft.fit
    centres, mixture = hard.reel.mixtures[-1].means, soft.fit.mixture
    labels, _ = hard.reel.shares(-1, runs.source_of(dataset))
    own = {"inertia": float(hard.reel.objectives[-1]), **agreement(dataset, labels)}
    facts = _facts(dataset, soft.fit, -1) | {f"kmeans_{name}": each for name, each in own.items()}
    facts["centre_gap"] = engine.lessons.centre_gap(centres, mixture.means)
    if dataset.labels is not None:
        facts["true_inertia"] = engine.lessons.inertia_of(dataset.rows, dataset.labels)
    return Reading(facts, dataset, Frame(mixture, soft.fit.trace.objectives, centres))


_LOOKS = ("layers", "colours", "point", "x", "y", "axes")
_DEFAULTS = {"data": settings.DATA.default, "tol": settings.TOL.default, "step": "end"}
MEASURES = (
    Measure(
        "em",
        _em,
        (*FIT, *links.START_FIELDS, _STEP),
        ("data", "fit", "purity", "weights", "iterations", "underflow"),
        _DEFAULTS,
        _LOOKS,
    ),
    Measure(
        "kmeans",
        _kmeans,
        (*(field for field in FIT if field is not settings.PRINCIPAL), links.MEANS, links.FROM),
        ("data", "kmeans", "mixture", "centres"),
        _DEFAULTS,
        (*_LOOKS, _STEP.id),
    ),
)

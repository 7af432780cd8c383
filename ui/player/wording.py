"""The words that go with a film, in the visitor's language."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import engine

from ..charts.mixture import column_names, label_names
from ..text import catalogue, language, t, word
from .backdrop import columns_of
from .film import COVERAGE, Film
from .runs import Run

_PREFIX = "player.web."
_MOST_NAMED_LABELS = 12


def words_of(dataset: engine.datasets.Dataset, film: Film) -> dict[str, Any]:
    names = zip(label_names(dataset), film.truth_colours, strict=False)
    return {
        "words": _web_words(language()) | {"coverage": t("player.coverage", share=COVERAGE)},
        "axes": _axis_names(dataset),
        "notes": _notes(dataset, film),
        "truths": list(names)[:_MOST_NAMED_LABELS],
        "runs": [_run_words(run) for run in film.runs],
    }


@cache
def _web_words(code: str) -> dict[str, str]:
    texts = catalogue(code).items()
    return {key.removeprefix(_PREFIX): text for key, text in texts if key.startswith(_PREFIX)}


def _axis_names(dataset: engine.datasets.Dataset) -> list[str]:
    if (columns := columns_of(dataset)) is None:
        key = "player.principal_axis" if dataset.same_units else "player.standardised_axis"
        return [t(key, number=number) for number in (1, 2)]
    names = column_names(dataset)
    return [*(names[column] for column in columns), t("player.density")][:2]


def _notes(dataset: engine.datasets.Dataset, film: Film) -> list[str]:
    (total, width), shown = dataset.rows.shape, len(film.backdrop.rows)
    notes = {
        t("player.sample", shown=shown, total=total): shown < total,
        t("player.projected", columns=width): width > 2,
        t("player.imputed"): film.backdrop.imputed,
    }
    return [note for note, applies in notes.items() if applies]


def run_name(run: Run) -> str:
    if run.fit and (sigma := run.fit.recipe.frozen_sigma):
        return t("player.frozen_name", sigma=sigma)
    return t(f"settings.algorithm.{run.reel.algorithm}") if run.fit else t("player.kmeans")


def objective_name(run: Run) -> str:
    return t(f"player.objective.{run.reel.trace.objective_name}")


def stop_reason(run: Run) -> str:
    trace = run.reel.trace
    return t(f"player.stop.{trace.stop if run.fit else 'kmeans'}", count=trace.n_iterations)


def _run_words(run: Run) -> dict[str, Any]:
    trace, kept = run.reel.trace, run.reel.iterations
    events: dict[int, dict[engine.Notice, None]] = {}
    for iteration, event in trace.events:
        events.setdefault(int(kept[kept.searchsorted(iteration)]), {})[event] = None
    stories = {kind: t(f"player.story.{name}") for kind, name in run.formulas.items()}
    if run.reel.algorithm in ("stochastic", "minibatch"):
        stories["e"] = t(f"player.story.{run.reel.algorithm}")
    if run.reel.algorithm == "variational":
        stories["start"] = t("player.story.variational_start")
    functions = engine.playback.step_functions(run.fit.recipe if run.fit else None)
    return {
        "name": run_name(run),
        "objective": objective_name(run),
        "stories": stories,
        "stop": stop_reason(run),
        "events": {at: " ".join(map(word, list(found)[:2])) for at, found in events.items()},
        "code": {kind: list(map(_listing, code)) for kind, code in functions.items()},
    }


@cache
def _listing(function: Callable[..., Any]) -> tuple[str, str]:
    file = Path(inspect.getfile(inspect.unwrap(function)))
    root = Path(inspect.getfile(engine)).parents[1]
    return file.relative_to(root).as_posix(), inspect.getsource(function)

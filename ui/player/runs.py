"""Recorded fits, shared among visitors. No Streamlit here."""

import uuid
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

import engine

from ..cache import cached

TOL = 1e-10  # by default; a run then ends with its responsibilities settled to four decimals

_RESTART_ROWS = 20_000
_M_FORMULAS = {
    "minibatch": "blended",
    "gradient": "blended",
    "squarem": "leap",
    "auto": "leap",
    "variational": "posterior",
}
_E_FORMULAS = {"hard": "hard", "variational": "variational"}


class Start(NamedTuple):
    """Starting parameters, in the notation of `engine.playback.mixture_from_text`."""

    means: str = ""
    weights: str = ""
    covs: str = ""

    @staticmethod
    def of(mixture: engine.Mixture) -> Start:
        return Start(**engine.playback.mixture_to_text(mixture))


@dataclass(frozen=True, eq=False)
class Run:
    reel: engine.playback.Reel
    fit: engine.Fit | None = None  # None for K-means
    notices: tuple[engine.Notice, ...] = ()
    start: Start = field(default_factory=Start)  # as given; empty where the recipe made it
    cache_key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def formulas(self) -> dict[str, str]:
        """For each kind of half-step, the name of its formula and of the sentence above that."""
        if self.fit is None:
            return {"start": "start_kmeans", "e": "nearest", "m": "means"}
        recipe, code = self.fit.recipe, self.fit.recipe.family_code
        family = code if code in engine.FAMILY_ALIASES.values() else "family"
        return {
            "start": "start",
            "e": _E_FORMULAS.get(recipe.algorithm, "soft"),
            "m": _M_FORMULAS.get(recipe.algorithm, "means" if recipe.frozen_sigma else family),
        }


def scale_of(dataset: engine.datasets.Dataset) -> np.ndarray:
    return source_of(dataset).profile.scale


@cached
def mixture_of(dataset: engine.datasets.Dataset, start: Start) -> engine.Mixture | None:
    if not start.means.strip():
        return None
    return engine.playback.mixture_from_text(*start, scale_of(dataset))


@cached
def source_of(dataset: engine.datasets.Dataset) -> engine.Source:
    """Kept, so that a refit after a drag does not measure the columns again."""
    return engine.open_source(dataset.rows, dataset.weights)


@cached
def em_run(
    dataset: engine.datasets.Dataset,
    recipe: engine.Recipe,
    start: Start,
    progress: engine.Progress | None = None,
) -> Run:
    """Every iteration is kept, so a very wide model gets fewer of them."""
    fit = engine.fit(
        source_of(dataset),
        engine.studies.recordable(recipe, len(dataset.columns)),
        start=mixture_of(dataset, start),
        record=True,
        progress=progress,
    )
    most = fit.recipe.max_iter
    cut = fit.trace.stop == "cap" and most < recipe.max_iter
    notices = (fit.flaw, engine.Notice("play_cut_short", iterations=most) if cut else None)
    return Run(engine.playback.reel_of(fit), fit, tuple(filter(None, notices)), start)


@cached
def first_centres(dataset: engine.datasets.Dataset, kind: str, k: int, seed: int) -> Start:
    """Centres for K-means and EM to share. "best" is where the best of many K-means runs began."""
    source = source_of(dataset)
    if kind == "random_from_data":
        centres = engine.first_mixture(source, engine.Recipe(k, start=kind, seed=seed)).means
    else:
        sample = source.sample(_RESTART_ROWS)
        tries = int(np.clip(_RESTART_ROWS // sample.n_rows, 3, 50)) if kind == "best" else 1
        best = engine.kmeans(sample, k, seed=seed, n_init=tries, record=True)
        centres = best.trace.steps[0].mixture.means[np.argsort(best.centres[:, 0])]
    return Start(Start.of(engine.playback.round_start(centres, scale_of(dataset))).means)


@cached
def twin_runs(
    dataset: engine.datasets.Dataset,
    recipe: engine.Recipe,
    start: Start,
    progress: engine.Progress | None = None,
) -> tuple[Run, Run]:
    """K-means and EM from the same centres."""
    return (
        _kmeans_run(dataset, start.means, progress=progress),
        em_run(dataset, recipe, twin_start(dataset, start.means), progress=progress),
    )


def twin_start(dataset: engine.datasets.Dataset, means: str) -> Start:
    """Where EM begins beside K-means: equal weights and one round covariance."""
    centres = engine.playback.numbers_from_text(means, "means", len(dataset.columns))
    return Start(means, "", Start.of(engine.playback.round_start(centres, scale_of(dataset))).covs)


@cached
def _kmeans_run(
    dataset: engine.datasets.Dataset, means: str, progress: engine.Progress | None = None
) -> Run:
    centres = engine.playback.numbers_from_text(means, "means", len(dataset.columns))
    fit = engine.kmeans(
        source_of(dataset), len(centres), start=centres, record=True, progress=progress
    )
    return Run(engine.playback.kmeans_reel(fit))


def as_fitted(
    dataset: engine.datasets.Dataset, recipe: engine.Recipe
) -> tuple[engine.datasets.Dataset, engine.Recipe]:
    """A fit on principal components, as a plain fit to their scores."""
    if not recipe.n_principal:
        return dataset, recipe
    return _principal_scores(dataset, recipe.n_principal), replace(recipe, n_principal=None)


@cached
def _principal_scores(dataset: engine.datasets.Dataset, kept: int) -> engine.datasets.Dataset:
    return replace(
        dataset,
        rows=engine.principal_axes(source_of(dataset), kept).transform(dataset.rows),
        columns=tuple(f"PC{number + 1}" for number in range(kept)),
        truth=None,
        view=(0, 1),
        same_units=True,
        cache_key=f"{dataset.cache_key} principal {kept}",
    )


def best_kmeans(dataset: engine.datasets.Dataset, k: int) -> Run:
    return _kmeans_run(dataset, first_centres(dataset, "best", k, 0).means)

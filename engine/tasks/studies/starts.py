"""Many runs from each kind of start, grouped by where they end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from ...compute.opening import open_source
from ...em.fitting import fit
from ...em.loop import Progress
from ...em.together import together
from ...model.fit import Fit
from ...model.notices import InputError
from ...model.recipe import Recipe

SAME_END = 1e-4  # log-likelihood per row


@dataclass(frozen=True, eq=False)
class Optimum:
    runs: tuple[Fit, ...]  # the best first; each one's recipe repeats it

    @property
    def log_likelihood(self) -> float:
        return self.runs[0].log_likelihood

    @property
    def collapsed(self) -> bool:
        return self.runs[0].flaw is not None

    @property
    def converged(self) -> bool:
        return any(run.trace.converged for run in self.runs)


@dataclass(frozen=True, eq=False)
class Survey:
    runs: tuple[Fit, ...]  # by kind of start, then by seed
    optima: tuple[Optimum, ...]  # the best first, and collapsed ones last
    search: Fit  # what algorithm="auto" finds
    single: Fit  # of one component

    @property
    def best(self) -> Fit:
        return max((self.optima[0].runs[0], self.search), key=_standing)

    def reaches_best(self, run: Fit) -> bool:
        return _same_end(self.best, run)

    def never_parted(self, run: Fit) -> bool:
        """Whether it stopped short of the best, at the likelihood of a single component.

        Components that begin alike move so slowly that the stop rule takes it for convergence.
        """
        gap = abs(run.log_likelihood - self.single.log_likelihood)
        stopped_short = run.trace.converged and run.flaw is None and not self.reaches_best(run)
        return stopped_short and gap < SAME_END * run.n_rows


def _standing(run: Fit) -> tuple[bool, float]:
    return run.flaw is None, run.log_likelihood


def _same_end(better: Fit, other: Fit) -> bool:
    return (better.flaw is None) == (other.flaw is None) and (
        better.log_likelihood - other.log_likelihood < SAME_END * better.n_rows
    )


def survey_starts(
    rows: Any,
    recipe: Recipe,
    starts: Sequence[str],
    runs: int = 10,
    *,
    weights: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Survey:
    """Run the recipe from each kind of start, with `runs` seeds counting up from its own."""
    if not starts or runs < 1:
        raise InputError("study_no_starts")
    source = open_source(rows, weights)
    recipes = [
        replace(recipe, start=start, seed=(recipe.seed + number) % 2**32, n_init=1)
        for start in starts
        for number in range(runs)
    ]
    recipes.insert(0, replace(recipe, algorithm="auto", n_init=1))
    recipes.append(replace(recipe, n_components=1, algorithm="em", n_init=1))
    is_brief = source.at_hand((recipe.n_components, source.n_columns, source.n_columns)) is not None
    calls = [partial(fit, source, each) for each in recipes]
    search, *fits, single = together(calls, is_brief, progress)
    groups: list[list[Fit]] = []
    for run in sorted(fits, key=_standing, reverse=True):
        if groups and _same_end(groups[-1][0], run):
            groups[-1].append(run)
        else:
            groups.append([run])
    return Survey(tuple(fits), tuple(Optimum(tuple(group)) for group in groups), search, single)

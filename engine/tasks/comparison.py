"""Scoring many models against each other: search on a sample, then finish the leaders."""

from dataclasses import dataclass, replace

import numpy as np

from ..compute.memory import MemorySource
from ..em.fitting import finish, numbered, unfinished
from ..em.grid import Cell, Grid
from ..em.loop import Progress, within
from ..em.queries import log_likelihood
from ..em.rare import adopt_rare_groups
from ..em.samples import search_sample
from ..em.search import Candidate, climb
from ..em.steps import Problem, e_step
from ..model.fit import Fit, aic, bic
from ..model.mixture import Mixture
from ..model.notices import Notice

_FOLDS = 5
_FINALISTS = 4
_FINAL_MARGIN = 10.0


@dataclass(frozen=True, eq=False)
class Entry:
    """One model of a comparison. Every criterion is on the scale of -2 ln L: lower is better."""

    covariance_type: str
    n_components: int
    mixture: Mixture
    log_likelihood: float
    n_parameters: int
    bic: float
    aic: float
    icl: float
    cv: float  # NaN unless it is the criterion
    flaw: Notice | None

    @property
    def name(self) -> str:
        return f"{self.covariance_type} K={self.n_components}"


class Comparison:
    def __init__(self, problems: dict[Cell, Problem], criterion: str, thorough: bool) -> None:
        self._problems, self._criterion, self._thorough = problems, criterion, thorough
        first = next(iter(problems.values()))
        self._source, self._seed = first.source, first.recipe.seed
        most = max(cell.components for cell in problems)
        self._sample = search_sample(self._source, most, self._seed)
        self._entries: dict[Cell, Entry] = {}
        self._held_out = dict.fromkeys(problems, np.nan)
        self._tried: set[Cell] = set()
        self._fits: dict[Cell, Fit] = {}

    def run(self, progress: Progress | None) -> tuple[tuple[Entry, ...], Fit | None]:
        """Every entry, the best first and flawed ones last, and the best sound one's Fit."""
        report = progress or (lambda _: None)
        begun = 0.6 if self._criterion == "cv" else 0.0
        if begun:
            self._cross_validate(within(progress, 0, begun))
        found = self._explore(self._sample, within(progress, begun, 0.7))
        for number, (cell, best) in enumerate(found.items()):
            report(0.7 + 0.1 * number / len(found))
            known = best.step.objective if self._sample is self._source else None
            self._enter(cell, best.step.mixture, best.flaw, known)
        self._seek_rare_groups(within(progress, 0.8, 0.85))
        for rounds, finalist in enumerate(iter(self._next_finalist, None)):
            done = 1 - 0.15 * 0.6**rounds
            self._finish(*finalist, within(progress, done, 0.4 + 0.6 * done))
        ranked = self._ranked()
        entries = (self._entries[cell] for cell in ranked)
        return tuple(replace(e, mixture=e.mixture.numbered()) for e in entries), self._fits.get(
            ranked[0]
        )

    def _seek_rare_groups(self, progress: Progress | None) -> None:
        """Let the leader, and larger models while they take the lead, adopt rare groups."""
        leader = self._ranked()[0]
        cells = sorted(cell for cell in self._entries if cell.family == leader.family)
        cells = [cell for cell in cells if cell.components >= max(leader.components, 2)]
        for number, cell in enumerate(cells):
            part = within(progress, number / len(cells), (number + 1) / len(cells))
            mixture = self._entries[cell].mixture
            if rare := adopt_rare_groups(self._problems[cell], self._sample, mixture, part):
                self._enter(cell, rare.step.mixture, rare.flaw, rare.step.objective)
            if cell.components > self._ranked()[0].components:
                return

    def _explore(self, rows: MemorySource, progress: Progress | None) -> dict[Cell, Candidate]:
        def score(cell: Cell, candidate: Candidate) -> float:
            mixture, total = candidate.step.mixture, candidate.step.objective
            parameters = self._problems[cell].n_parameters
            if self._criterion == "icl":
                total = log_likelihood(mixture, rows, hard=True)
            # Cross-validation is too dear to steer the search. AIC estimates the same thing.
            by_aic = self._criterion in ("aic", "cv")
            return aic(total, parameters) if by_aic else bic(total, parameters, rows.total_weight)

        trials = {cell: problem.on(rows) for cell, problem in self._problems.items()}
        return Grid(trials, score, self._seed).explore(self._thorough, progress)

    def _cross_validate(self, progress: Progress | None) -> None:
        """Repeat the whole search without each fold: even a start must not have seen its rows."""
        sample, totals = self._sample, dict.fromkeys(self._problems, 0.0)
        folds = np.random.default_rng(self._seed).permutation(sample.n_rows) % _FOLDS
        for fold in range(min(_FOLDS, sample.n_rows)):
            held = sample.take(np.flatnonzero(folds == fold))
            training = sample.take(np.flatnonzero(folds != fold)) if sample.n_rows > 1 else sample
            found = self._explore(training, within(progress, fold / _FOLDS, (fold + 1) / _FOLDS))
            for cell, candidate in found.items():
                totals[cell] += log_likelihood(candidate.step.mixture, held)
        scale = -2 * self._source.total_weight / sample.total_weight
        self._held_out = {cell: scale * total for cell, total in totals.items()}

    def _enter(
        self, cell: Cell, mixture: Mixture, flaw: Notice | None, total: float | None
    ) -> None:
        source, rows = self._source, self._source.total_weight
        parameters = self._problems[cell].n_parameters
        total = log_likelihood(mixture, source) if total is None else total
        self._entries[cell] = Entry(
            cell.family,
            cell.components,
            mixture,
            total,
            parameters,
            bic=bic(total, parameters, rows),
            aic=aic(total, parameters),
            icl=bic(log_likelihood(mixture, source, hard=True), parameters, rows),
            cv=self._held_out[cell],
            flaw=flaw,
        )

    def _score(self, cell: Cell) -> float:
        return float(getattr(self._entries[cell], self._criterion))

    def _ranked(self) -> list[Cell]:
        def standing(cell: Cell) -> tuple[bool, float, int]:
            entry = self._entries[cell]
            return entry.flaw is not None, round(self._score(cell), 6), entry.n_parameters

        return sorted(self._entries, key=standing)

    def _next_finalist(self) -> tuple[Cell, float] | None:
        """A model that finishing might take to the top, and how far behind it is."""
        leaders = [cell for cell in self._ranked()[:_FINALISTS] if not self._entries[cell].flaw]
        for cell in leaders:
            behind = self._score(cell) - self._score(leaders[0])
            # A fit to n of N rows falls short on all of them by about p · (N/n - 1).
            unseen = self._source.n_rows / self._sample.n_rows - 1
            hope = _FINAL_MARGIN + 2 * self._entries[cell].n_parameters * unseen
            settled = cell in self._fits or (behind > 0 and cell in self._tried)
            if not settled and behind < hope:
                return cell, behind
        return None

    def _finish(self, cell: Cell, behind: float, progress: Progress | None) -> None:
        problem, entry = self._problems[cell], self._entries[cell]
        self._tried.add(cell)
        if behind > _FINAL_MARGIN:
            # A surplus component makes EM crawl, so a model this far behind must show promise.
            target = entry.log_likelihood + (behind - _FINAL_MARGIN) / 2
            trial = climb(problem, e_step(problem, entry.mixture), target, tol=1e-7)
            self._enter(cell, trial.step.mixture, trial.flaw, trial.step.objective)
            return
        fit = finish(problem, entry.mixture, progress=progress)
        if fit.flaw and all(other.flaw for other in self._entries.values() if other is not entry):
            fit = unfinished(problem, entry.mixture)
        fit = self._fits[cell] = numbered(fit)
        self._enter(cell, fit.mixture, fit.flaw, fit.log_likelihood)

"""Searching many models at once. Neighbours in K, and other families, lend each other starts."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..model.moments import Moments
from . import moves
from .loop import Progress
from .search import Candidate, climb, first_step, search, varied_starts
from .starts import whole_moments
from .steps import Problem, e_step

# Flexible families go first, since what they find is the most use to the others.
_SCOUTS = ("VVV", "EEE", "VVI")
_CONTENDERS = 8
_FEW_MODELS = 9  # these all get the full search: one family over the usual K
_CONTENDING_MARGIN = 25.0
_HOPELESS_MARGIN = 6.0  # per row


class Cell(NamedTuple):
    family: str
    components: int


class Grid:
    """The best fit known for each cell. `score` is the criterion: lower is better."""

    def __init__(
        self, problems: dict[Cell, Problem], score: Callable[[Cell, Candidate], float], seed: int
    ) -> None:
        self._problems, self._score, self._seed = problems, score, seed
        self._rng = np.random.default_rng(seed)
        self._best: dict[Cell, Candidate] = {}
        self._scores: dict[Cell, float] = {}

    def explore(self, thorough: bool, progress: Progress | None) -> dict[Cell, Candidate]:
        thorough = thorough or len(self._problems) <= _FEW_MODELS
        report = progress or (lambda _: None)
        cells = sorted(self._problems, key=self._turn)
        for number, cell in enumerate(cells):
            report(0.5 * number / len(cells))
            self._sketch(cell)
        searched: set[Cell] = set()
        budget = len(cells) if thorough else _CONTENDERS
        while len(searched) < budget and (contender := self._next_contender(searched, thorough)):
            report(0.5 + 0.5 * len(searched) / budget)
            searched.add(contender)
            self._deepen(contender)
        return self._best

    def _turn(self, cell: Cell) -> tuple[int, int]:
        code = self._problems[cell].family.code
        return cell.components, _SCOUTS.index(code) if code in _SCOUTS else len(_SCOUTS)

    def _offer(self, cell: Cell, candidate: Candidate) -> bool:
        if cell in self._best and not candidate.beats(self._best[cell], 0.0):
            return False
        self._best[cell] = candidate
        self._scores[cell] = self._score(cell, candidate)
        return True

    def _target(self, cell: Cell) -> float:
        return self._best[cell].target if cell in self._best else -np.inf

    def _hopeless(self, cell: Cell) -> bool:
        """Whether the family has too few rows, or is far behind and falling further with K."""
        if (single := self._best.get(Cell(cell.family, 1))) and single.flaw:
            return True
        earlier, last = (
            self._scores.get(Cell(cell.family, cell.components - back)) for back in (2, 1)
        )
        if earlier is None or last is None:
            return False
        rows = self._problems[cell].source.total_weight
        return last > max(earlier, self._scores[self._ranked()[0]] + _HOPELESS_MARGIN * rows)

    def _ranked(self, components: int | None = None) -> list[Cell]:
        cells = (cell for cell in self._best if components in (None, cell.components))
        return sorted(
            cells, key=lambda cell: (self._best[cell].flaw is not None, self._scores[cell])
        )

    def _moments(self, cell: Cell, wanted: Cell) -> Moments:
        """A cell's moments, in the layout that another cell needs."""
        step, problem = self._best[cell].step, self._problems[wanted]
        if step.moments.scatter.ndim == 2 and not problem.family.diagonal:
            return e_step(problem, step.mixture.in_layout(False)).moments
        return step.moments.in_layout(problem.family.diagonal)

    def _splits(self, cell: Cell, smaller: Cell, count: int) -> Iterator[Moments]:
        scale, moments = self._problems[cell].scale, self._moments(smaller, cell)
        yield moves.split(moments, moves.widest(moments, scale), scale)
        for k in self._rng.permutation(smaller.components)[: count - 1]:
            yield moves.split(moments, int(k), scale, self._rng)

    def _sketch(self, cell: Cell) -> None:
        """A brief fit, from the likeliest of a few borrowed starts."""
        problem = self._problems[cell]
        if cell.components == 1:
            self._offer(cell, climb(problem, first_step(problem, whole_moments(problem))))
            return
        peers = self._ranked(cell.components)
        if peers and self._hopeless(cell):
            step = first_step(problem, self._moments(peers[0], cell))
            self._offer(cell, Candidate(problem, step))
            return
        steps = [first_step(problem, self._moments(peer, cell)) for peer in peers[:2]]
        if (smaller := Cell(cell.family, cell.components - 1)) in self._best:
            steps += [first_step(problem, moments) for moments in self._splits(cell, smaller, 1)]
        if len(peers) < len(_SCOUTS):
            steps += [
                e_step(problem, start)
                for start in islice(varied_starts(problem, cell.components, self._rng), 2)
            ]
        steps.sort(key=lambda step: -step.objective)
        for number, step in enumerate(steps):
            if number == 0 or len(peers) < len(_SCOUTS) or self._best[cell].flaw:
                self._offer(cell, climb(problem, step, self._target(cell), cycles=4))

    def _next_contender(self, searched: set[Cell], thorough: bool) -> Cell | None:
        """The leader, then its neighbours in K however far behind, then its near rivals."""
        ranked = self._ranked()
        leader = ranked[0]
        margin = _CONTENDING_MARGIN + 0.01 * self._problems[leader].source.total_weight
        neighbours = [Cell(leader.family, leader.components + step) for step in (0, -1, 1)]
        rivals = [c for c in ranked if thorough or self._scores[c] < self._scores[leader] + margin]
        waiting = (
            cell for cell in neighbours + rivals if cell in self._best and cell not in searched
        )
        # With one component there is nothing to search for.
        return next((c for c in waiting if c.components > 1 and not self._beyond_repair(c)), None)

    def _beyond_repair(self, cell: Cell) -> bool:
        """Whether the fit is flawed for want of rows, or by data that is flat as a whole."""
        if not self._best[cell].flaw:
            return False
        problem, components = self._problems[cell], cell.components
        family, width = problem.family, problem.source.n_columns
        single = self._best.get(Cell(cell.family, 1))
        if single and single.step.mixture.floored and not family.exact_floor:
            return True
        own, shared = family.rows_needed(width), family.spare_rows_needed(components, width)
        rows = max(problem.source.total_weight, problem.source.n_counted)
        return rows < max(components * own, components + shared)

    def _deepen(self, cell: Cell) -> None:
        """The full search, helped by every neighbour. What it finds is passed on to them."""
        problem, before = self._problems[cell], self._best[cell]
        self._offer(cell, climb(problem, before.step))
        borrowed = [
            self._moments(peer, cell) for peer in self._ranked(cell.components)[:4] if peer != cell
        ]
        for smaller in self._ranked(cell.components - 1)[:1]:
            borrowed += self._splits(cell, smaller, 3)
        for larger in self._ranked(cell.components + 1)[:1]:
            moments = self._moments(larger, cell)
            pairs = moves.neighbouring_pairs(self._best[larger].step.mixture)
            borrowed += [moves.merge(moments, *pair) for pair in pairs[:4]]
        for moments in borrowed:
            self._offer(cell, climb(problem, first_step(problem, moments), self._target(cell)))
        self._offer(cell, search(problem, cell.components, self._seed, [self._best[cell]])[0])
        if self._best[cell].beats(before, 2.0) or self._ranked()[0] == cell:
            self._spread(cell)

    def _spread(self, cell: Cell) -> None:
        for other in self._ranked(cell.components):
            if other != cell and not self._hopeless(other):
                self._try(other, self._moments(cell, other))
        if (larger := Cell(cell.family, cell.components + 1)) in self._best:
            self._try(larger, next(self._splits(larger, cell, 1)))

    def _try(self, cell: Cell, moments: Moments) -> None:
        problem = self._problems[cell]
        self._offer(
            cell, climb(problem, first_step(problem, moments), self._target(cell), cycles=8)
        )

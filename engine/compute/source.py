"""The seam: while fitting, `Source.summarize` is the one call that touches all the rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..model.arrays import Labels, Matrix, Vector
from ..model.moments import SOFT, Assignment, Moments, Rule, Scorer, Verdicts
from .profile import Profile, profile_of

if TYPE_CHECKING:
    from .memory import MemorySource

_PROFILE_ROWS = 16_384
_BATCHES_A_TRIP = 256
BLOCK_CELLS = 1 << 22  # 32 MB
LEAST_BLOCK_ROWS = 16_384
FAN_IN = 16  # how many blocks' Moments, or sums of those, are added at a time
_FIRST_YEAR = 1800  # as a column's name


class Source(ABC):
    """Rows of numbers, with NaN for missing cells and optional row weights, wherever they live."""

    n_rows: int
    n_columns: int
    total_weight: float  # of the rows that hold any value
    weightless: Labels  # the rows that weigh nothing or hold no value, in rising order
    empty: Labels  # those of them that hold no value
    column_names: tuple[str, ...] | None = None  # where a file gives them
    file: Path | None = None  # or folder, from which the rows are read
    device: str = "cpu"
    first_row = 0  # among all rows, which keeps random draws the same for any cut

    @abstractmethod
    def summarize(self, scorer: Scorer, assignment: Assignment = SOFT) -> Moments:
        """One pass: share every row among the components, and sum up each component's share."""

    @abstractmethod
    def verdicts(self, scorer: Scorer, probabilities: bool = False) -> Iterator[Verdicts]:
        """One pass that gives a verdict for each row, in order, a block of rows at a time."""

    @abstractmethod
    def take(self, indices: Labels) -> "MemorySource":
        """These rows, given in rising order, with their weights."""

    @abstractmethod
    def mapped(self, function: Callable[[Matrix], Matrix], n_columns: int) -> "Source":
        """The rows after a function that treats each row by itself and gives `n_columns`."""

    def at_hand(
        self, spread_shape: tuple[int, ...], rule: Rule = Rule.SOFT
    ) -> tuple[Matrix, Vector] | None:
        """The rows and weights (empty if equal), if compiled code may pass over them itself."""
        return None

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The columns' names, unless they are only positions, as an array's are."""
        names = self.column_names or ()
        is_array = all(name.isdecimal() and int(name) < _FIRST_YEAR for name in names)
        return None if is_array else names

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_rows, self.n_columns

    @property
    def n_counted(self) -> int:
        """The rows that hold a value and weigh something."""
        return self.n_rows - len(self.weightless)

    def evaluate(self, scorer: Scorer, probabilities: bool = False) -> Verdicts:
        """One pass that keeps a verdict for each row."""
        whole, start = blank_verdicts(self.n_rows, scorer, probabilities), 0
        for block in self.verdicts(scorer, probabilities):
            fill_verdicts(whole, slice(start, start := start + len(block.labels)), block)
        return whole

    def sample(self, size: int, seed: int = 0) -> "MemorySource":
        """At most `size` different rows: the same ones wherever the rows live."""
        return self.take(self.choose(size, seed))

    def batches(self, size: int, rng: np.random.Generator) -> Iterator["MemorySource"]:
        """Samples without end: the same ones wherever the rows live.

        Many are fetched in one trip, since a trip may visit every block of a file or a cluster.
        """
        size = min(size, self.n_counted)
        at_once = min(_BATCHES_A_TRIP, rows_in(BLOCK_CELLS, size * self.n_columns))
        while True:
            fetched = self.take(self.choose(size * at_once, rng))
            fitting = fetched.n_rows // size
            for _ in range(at_once // fitting):  # more than once if there are too few rows
                shuffled = rng.permutation(fetched.n_rows)[: fitting * size]
                yield from map(fetched.take, np.sort(shuffled.reshape(fitting, size)))

    def choose(self, size: int, seed: int | np.random.Generator) -> Labels:
        """The indices of a sample. Rows that weigh nothing take no place in it."""
        counted = self.n_counted or self.n_rows
        if size >= counted:
            ranks = np.arange(counted)
        else:
            ranks = np.sort(np.random.default_rng(seed).choice(counted, size, False, shuffle=False))
        if counted == self.n_rows:
            return ranks
        return ranks + np.searchsorted(self._counted_before, ranks, side="right")

    @cached_property
    def _counted_before(self) -> Labels:
        """For each weightless row, how many rows with weight precede it."""
        return self.weightless - np.arange(len(self.weightless))

    @cached_property
    def profile(self) -> Profile:
        sample = self.sample(_PROFILE_ROWS)
        return profile_of(sample.rows, sample.weights)


class LocalSource(Source):
    """Rows that this process can read, a run of them at a time."""

    @abstractmethod
    def between(self, start: int, stop: int) -> "MemorySource":
        """These rows, in memory."""

    def verdicts(self, scorer: Scorer, probabilities: bool = False) -> Iterator[Verdicts]:
        size = rows_in(BLOCK_CELLS, self.n_columns + 2 + len(scorer.means) * probabilities)
        for start in range(0, self.n_rows, size):
            block = self.between(start, min(start + size, self.n_rows))
            yield block.evaluate(scorer, probabilities)


def block_rows(width: int) -> int:
    """Where every source cuts its rows."""
    return max(BLOCK_CELLS // width, LEAST_BLOCK_ROWS)


def rows_in(cells: int, width: int) -> int:
    return max(1, cells // width)


def blank_verdicts(n_rows: int, scorer: Scorer, probabilities: bool) -> Verdicts:
    table = np.empty((n_rows, len(scorer.means))) if probabilities else None
    return Verdicts(np.empty(n_rows, np.intp), np.empty(n_rows), table)


def fill_verdicts(whole: Verdicts, at: Labels | slice, part: Verdicts) -> None:
    pairs: Iterator[tuple[Any, Any]] = zip(whole, part, strict=True)
    for target, values in pairs:
        if target is not None:
            target[at] = values

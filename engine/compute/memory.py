"""Rows held in memory, and the choice of kernel for them."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Labels, Matrix, Vector
from ..model.moments import SOFT, Assignment, Moments, Rule, Scorer, Verdicts
from ..model.notices import InputError
from . import jit
from .kernels import cpu, gaps, reference
from .parts import Part, evaluate_parts, summarize_parts
from .source import LocalSource

LARGEST_VALUE = 1e100  # its square, whitened, must still be finite
_LEAST_TOTAL = 1e-80  # of the weights: far above the count that stands for an empty component
_NO_ROWS: Labels = np.empty(0, np.intp)
_EQUAL: Vector = np.empty(0)


def as_rows(values: ArrayLike) -> Matrix:
    try:
        rows = np.ascontiguousarray(_gaps_as_nan(values), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("bad_rows", reason=str(error)) from error
    check_shape(rows.shape)
    return rows


def _gaps_as_nan(values: Any) -> Any:
    """NumPy would drop a mask, make a number of NaT, and fail on the NA of nullable columns."""
    if hasattr(values, "iloc"):
        return values.to_numpy(np.float64, na_value=np.nan)
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        return np.where(np.isnat(values), np.nan, values.astype(np.float64))
    return values.astype(np.float64).filled(np.nan) if hasattr(values, "filled") else values


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise InputError("not_a_table", shape=str(shape))


def as_weights(values: ArrayLike, n_rows: int) -> Vector:
    try:
        weights = np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("bad_weights", rows=n_rows) from error
    if weights.shape != (n_rows,) or not (
        weights.min() >= 0 and _LEAST_TOTAL < weights.sum() < LARGEST_VALUE
    ):
        raise InputError("bad_weights", rows=n_rows)
    return weights


class MemorySource(LocalSource):
    """With `whole`, the caller vouches that every cell is a usable number, which saves a scan."""

    def __init__(
        self,
        rows: ArrayLike,
        weights: Vector | None = None,
        first_row: int = 0,
        whole: bool = False,
    ) -> None:
        self.rows = as_rows(rows)
        self.weights = weights
        self.first_row = first_row
        self.n_rows, self.n_columns = self.rows.shape
        self.incomplete = self.weightless = self.empty = _NO_ROWS
        # The rows, weights and places of the complete rows, and of those with gaps.
        self._complete: tuple[Any, ...] = (self.rows, weights, slice(None))
        self._gapped: tuple[Any, ...] = ()
        if not (whole or (self.rows.min() >= -LARGEST_VALUE and self.rows.max() <= LARGEST_VALUE)):
            self._set_gaps_apart()
        self.total_weight = float(self.n_rows if self.weights is None else self.weights.sum())
        if self.weights is not None and not self.weights.all():
            self.weightless = np.flatnonzero(self.weights == 0)

    def _set_gaps_apart(self) -> None:
        if (self.rows > LARGEST_VALUE).any() or (self.rows < -LARGEST_VALUE).any():
            raise InputError("infinite_values")
        missing = np.isnan(self.rows).sum(axis=1)
        if (empty := missing == self.n_columns).any():
            self.empty = np.flatnonzero(empty)
            self.weights = np.where(empty, 0.0, 1.0 if self.weights is None else self.weights)
        complete, incomplete = np.flatnonzero(missing == 0), np.flatnonzero(missing)
        self.incomplete = incomplete[gaps.by_pattern(self.rows[incomplete])]
        self._complete, self._gapped = (
            (self.rows[at], self._weights_of(at), at) for at in (complete, self.incomplete)
        )

    def __sizeof__(self) -> int:
        """Dask decides by this what to move, and what to spill to disk."""
        held = self.rows.nbytes + (0 if self.weights is None else self.weights.nbytes)
        return held * (2 if self._gapped else 1)

    def _weights_of(self, at: Labels | slice) -> Vector | None:
        return None if self.weights is None else self.weights[at]

    def _kernel(self, scorer: Scorer) -> ModuleType:
        """The kernel for the complete rows."""
        if jit.is_active():
            return cpu
        seconds = 2e-4 + 6e-9 * self.n_rows * (scorer.means.size + 0.02 * scorer.factors.size)
        return cpu if jit.use_compiled(seconds) else reference

    def parts(self, kernel: ModuleType) -> list[Part]:
        """The complete rows under `kernel`, then those with gaps. No part is empty."""
        parts = [Part(kernel, *self._complete)] if len(self._complete[0]) else []
        return [*parts, Part(gaps, *self._gapped)] if self._gapped else parts

    def summarize(self, scorer: Scorer, assignment: Assignment = SOFT) -> Moments:
        kernel, draws = self._kernel(scorer), assignment.draws(self.first_row, self.n_rows)
        if self._gapped:
            return summarize_parts(self.parts(kernel), scorer, assignment.rule, draws)
        moments: Moments = kernel.summarize(self.rows, self.weights, scorer, assignment.rule, draws)
        return moments

    def at_hand(
        self, spread_shape: tuple[int, ...], rule: Rule = Rule.SOFT
    ) -> tuple[Matrix, Vector] | None:
        if self._gapped or not (jit.is_active() and cpu.is_brief(self.n_rows, spread_shape, rule)):
            return None
        return self.rows, _EQUAL if self.weights is None else self.weights

    def evaluate(self, scorer: Scorer, probabilities: bool = False) -> Verdicts:
        return evaluate_parts(self.parts(self._kernel(scorer)), scorer, probabilities)

    def imputed(self, scorer: Scorer) -> Matrix:
        rows = self.rows.copy()
        if self._gapped:
            rows[self.incomplete] = gaps.impute(self._gapped[0], scorer)
        return rows

    def between(self, start: int, stop: int) -> "MemorySource":
        if stop - start == self.n_rows:
            return self
        at = slice(start, stop)
        return MemorySource(
            self.rows[at], self._weights_of(at), self.first_row + start, not self._gapped
        )

    def take(self, indices: Labels) -> "MemorySource":
        return MemorySource(
            self.rows.take(indices, axis=0), self._weights_of(indices), whole=not self._gapped
        )

    def sample(self, size: int, seed: int = 0) -> "MemorySource":
        if size >= self.n_rows and not len(self.weightless):
            return self
        return super().sample(size, seed)

    def mapped(self, function: Callable[[Matrix], Matrix], n_columns: int) -> "MemorySource":
        return MemorySource(function(self.rows), self.weights, self.first_row)

"""From a table's column to the numbers that are fitted, the same way for every file."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ...data.tables import Table, as_numbers
from ...data.tables.dates import as_time
from ...data.tables.spelling import NO, YES
from ...model.arrays import Vector
from ...model.notices import InputError

_SMALLEST, _LARGEST = 1e-100, 1e100  # beyond these, a variance would not fit a float64
_TRUTHS = dict.fromkeys((*NO, "0.0"), 0) | dict.fromkeys((*YES, "1.0"), 1)


@dataclass(frozen=True)
class Feature:
    name: str
    levels: tuple[str, ...] = ()  # of a two-valued text column, fitted as 0 and 1
    log_shift: float | None = None  # if set, ln(value + log_shift) is fitted
    low: float = -math.inf  # cells outside low..high are wild, and do not decide a row's segment
    high: float = math.inf
    clock_day: float | None = None  # if set, a time without a date counts as a moment of this day
    unit: str = ""  # that the fitted table's cells carried
    # Of the one table that is being scored: more wild cells, and what brings it to that unit.
    placeholders: tuple[float, ...] = ()
    factor: float = 1.0

    def read(self, table: Table) -> Vector:
        """The column in the file's units; a date counts days since 1970, and a time hours."""
        cells = table.frame[self.name]
        if self.levels:
            codes = {cell: self._code(str(cell)) for cell in cells.dropna().unique()}
            return cells.map(codes).to_numpy(np.float64, na_value=np.nan)
        kind = table.column(self.name).kind
        if kind == "date":
            return as_time(cells, self.clock_day)
        if kind == "number":
            values = cells.to_numpy(np.float64, na_value=np.nan)
        else:
            values = as_numbers(cells, table.reading.decimal)
        return values if self.factor == 1 else values * self.factor

    def _code(self, text: str) -> float:
        level = spelled_as(text, self.levels)
        truths = [_TRUTHS.get(_folded(each)) for each in self.levels]
        if level is None and set(truths) == {0, 1} and _folded(text) in _TRUTHS:
            return truths.index(_TRUTHS[_folded(text)])
        return math.nan if level is None else self.levels.index(level)

    def is_wild(self, values: Vector) -> np.ndarray:
        far = (values < max(self.low, -_LARGEST)) | (values > min(self.high, _LARGEST))
        return far | np.isin(values, self.placeholders) if self.placeholders else far

    def tame(self, values: Vector) -> Vector:
        """The values, with the wild ones missing."""
        return np.where(self.is_wild(values), np.nan, values)

    def to_fitted(self, values: Vector) -> Vector:
        """A value that has no logarithm becomes missing."""
        values = np.clip(values, -_LARGEST, _LARGEST)
        values[np.abs(values) < _SMALLEST] = 0
        if self.log_shift is None:
            return values
        shifted = values + self.log_shift
        return np.log(np.where(shifted > 0, shifted, np.nan))

    def to_file(self, fitted: Vector) -> Vector:
        if self.log_shift is None:
            return fitted
        return np.exp(np.minimum(fitted, 700)) - self.log_shift


def spelled_as(text: str, known: Collection[str]) -> str | None:
    """The known text that is this one or, failing that, the only one that differs just in case."""
    alike = [each for each in known if _folded(each) == _folded(text)]
    return text if text in known else alike[0] if len(alike) == 1 else None


def _folded(text: str) -> str:
    return text.strip().casefold()


def found_in(table: Table, feature: Feature) -> Feature:
    """The feature under this table's name for it."""
    names = list(table.frame)
    found = spelled_as(feature.name, names)
    if not found and "0" not in names:  # a header may number an array's columns, if it starts at 1
        found = spelled_as(feature.name.removeprefix("column "), [*filter(str.isdecimal, names)])
    return replace(feature, name=found or feature.name, factor=1.0)


def as_flag(feature: Feature, table: Table) -> Feature:
    """A feature that was fitted on 0 and 1, for a table that may say yes and no."""
    if feature.levels or table.column(feature.name).kind != "text":
        return feature
    worded = all(_folded(cell) in _TRUTHS for cell in table.frame[feature.name].dropna().unique())
    return replace(feature, levels=("false", "true")) if worded else feature


def feature_of(table: Table, name: str) -> Feature:
    """How this column can be fitted, or a refusal that says why it cannot."""
    feature, cells = Feature(name, unit=table.column(name).unit), table.frame[name]
    if name in table.number_columns or not cells.count():
        return feature
    if np.count_nonzero(~np.isnan(feature.read(table))) >= 0.9 * cells.count():
        return feature
    levels = sorted(map(str, cells.dropna().unique()))
    if len(levels) > 2:
        levels = list({_folded(level): level for level in levels}.values())
    if len(levels) > 2:
        raise InputError("analysis_text_column", column=name)
    return Feature(name, tuple(levels))


def log_shift(values: Vector) -> float | None:
    """Zero or, where zeros occur, half the least positive value. None if there is no logarithm."""
    positive = values[values > 0]
    if not len(positive) or np.nanmin(values) < 0:
        return None
    return 0.0 if np.nanmin(values) > 0 else float(positive.min() / 2)


def require_columns(table: Table, names: list[str]) -> None:
    if absent := [str(name) for name in names if name not in table.frame.columns]:
        raise InputError("analysis_no_such_column", columns=absent, known=list(table.frame)[:30])

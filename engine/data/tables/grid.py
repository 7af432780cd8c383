"""The one shape that every format is brought to: named columns of cells, in blocks of rows."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.notices import Notice
from .table import Reading

BLOCK_CELLS = 500_000
EXACT_INTEGERS = 10**15  # longer whole numbers lose digits in a float, and in Excel


@dataclass(frozen=True)
class Cells:
    """A run of one column's cells. Each is text, or a number that the format stores as one."""

    text: pa.Array  # strings, never null; "" where a number is stored
    stored: np.ndarray | None = None  # float64; NaN where the cell is text

    def take(self, rows: np.ndarray) -> "Cells":
        return Cells(self.text.take(rows), None if self.stored is None else self.stored[rows])

    def trimmed(self) -> pa.Array:
        """Every cell as text, without the space around it."""
        text = pc.utf8_trim_whitespace(self.text)
        return text if self.stored is None else pc.coalesce(spell_numbers(self.stored), text)


@dataclass(frozen=True)
class Grid:
    """What lies under a file's header, blank rows and totals still among it."""

    header: Sequence[str]
    blocks: Callable[[], Iterator[pd.DataFrame]]  # no closure, or the Table would not pickle
    reading: Reading
    first_row: int = 1  # the number that a spreadsheet shows beside the first row
    notices: Sequence[Notice] = ()
    # The positions of irregular rows: with too few cells, with too many, with an unpaired quote.
    short: Sequence[int] = ()
    overlong: Sequence[int] = ()
    stray_quotes: Sequence[int] = ()


def in_blocks(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    step = BLOCK_CELLS // max(frame.shape[1], 1) + 1
    return (frame.iloc[start : start + step] for start in range(0, len(frame), step))


def cells_of(column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Cells(strings(column.astype(object).map(spelled, na_action="ignore")))
    if isinstance(column.dtype, pd.StringDtype) or column.dtype == pd.ArrowDtype(pa.string()):
        return Cells(strings(column))
    if pd.api.types.is_any_real_numeric_dtype(column):
        return _numeric_cells(column)
    if column.dtype.kind == "M" and column.dtype.itemsize == 8 and column.dt.tz is None:
        shortened = strings(column.astype("string"))
        return Cells(pc.replace_substring_regex(shortened, r"( 00:00:00)?(\.0+)?$", ""))
    values = column.to_numpy(dtype=object, na_value=None)
    is_number = np.fromiter(map(_is_number, values), bool, len(values))
    text = strings(
        ["" if number else spelled(value) for number, value in zip(is_number, values, strict=True)]
    )
    if not is_number.any():
        return Cells(text)
    return Cells(text, np.where(is_number, values, np.nan).astype(float))


def columns_of(block: pd.DataFrame) -> list[Cells]:
    return [cells_of(column) for _, column in block.items()]


def strings(values: Any) -> pa.Array:
    array = pa.array(values, type=pa.string(), from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array.fill_null("") if array.null_count else array


def spell_numbers(values: np.ndarray) -> pa.Array:
    """The shortest text that gives each number back, with null for NaN; whole ones in full."""
    text = pa.array(values, from_pandas=True).cast(pa.string())
    size = np.abs(values)
    if (long := (size >= 1e9) & (size < EXACT_INTEGERS) & (np.floor(size) == size)).any():
        digits = pa.array(values[long].astype(np.int64)).cast(pa.string())
        text = pc.replace_with_mask(text, long, digits)
    return text


def flags(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False, writable=True)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(text, pattern))


def spelled(value: Any) -> str:
    """One cell as a spreadsheet shows it."""
    if value is None or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):  # hours go on past 24, as in 36:00:00
        sign, length = "-" * (value.days < 0), abs(value)
        hours, seconds = divmod(86_400 * length.days + length.seconds, 3600)
        fraction = f".{length.microseconds:06}" if length.microseconds else ""
        return f"{sign}{hours:02}:{seconds // 60:02}:{seconds % 60:02}{fraction}"
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _is_number(value: Any) -> bool:
    if isinstance(value, float):
        return True
    exact = isinstance(value, Real) and -EXACT_INTEGERS < float(value) < EXACT_INTEGERS
    return exact and not isinstance(value, bool)


def _numeric_cells(column: pd.Series) -> Cells:
    stored = column.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype.kind in "iu" and (np.abs(stored) >= EXACT_INTEGERS).any():
        return Cells(strings(pa.array(column).cast(pa.string())))
    if column.dtype.kind == "f" and column.dtype.itemsize == 4:
        # By way of its shortest spelling, 0.1 stays 0.1 and does not become 0.10000000149.
        stored = flags(pa.array(stored.astype("f4")).cast(pa.string()).cast(pa.float64()))
    return Cells(pa.repeat(pa.scalar(""), len(column)), stored)

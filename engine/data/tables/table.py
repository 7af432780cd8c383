"""What reading a file gives: the values, how they were understood, and the cells as written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ...model.notices import Notice

Format = Literal["text", "workbook", "parquet", "frame"]
Kind = Literal["number", "text", "date", "empty"]


@dataclass(frozen=True)
class Reading:
    """How a file was read. A setting that its format does not have is None."""

    format: Format
    encoding: str | None = None
    separator: str | None = None
    decimal: str = "."
    header_row: int | None = None  # counting from 1; 0 when the file has no header
    sheet: str | None = None
    sheets: tuple[str, ...] = ()

    @property
    def is_tidy(self) -> bool:
        """Whether every row is data, by the nature of the format: none is a total or a note."""
        return self.format in ("parquet", "frame")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int = 0  # blank, or a spelling of "missing"
    unparsed: int = 0  # in a number column, cells that are no number; they are NaN in the frame
    unit: str = ""  # the sign or unit that the cells carry, such as "%", "€" or "kg"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's data rows, in order. Number columns are float64, and all others are text."""

    name: str
    frame: pd.DataFrame = field(repr=False)
    columns: tuple[Column, ...]
    reading: Reading
    notices: tuple[Notice, ...]
    fingerprint: str  # of the content and the settings: a cache key
    header: tuple[str, ...] = field(repr=False)  # the names as written, repeats included
    # The cells as written, a block of rows at a time. They are cut from the file again on
    # request, because holding them would double the table's memory.
    original_blocks: Callable[[], Iterator[pd.DataFrame]] = field(repr=False)
    index: pd.Index | None = field(default=None, repr=False)  # of a DataFrame, for its results

    @property
    def cache_key(self) -> str:
        return self.fingerprint

    @property
    def number_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.kind == "number"]

    def column(self, name: str) -> Column:
        return self.columns[self.frame.columns.get_loc(name)]

    def original(self) -> pd.DataFrame:
        """The cells as written, with the rows and column names of `frame`."""
        return pd.concat(self.original_blocks(), ignore_index=True)

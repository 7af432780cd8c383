"""CSV that Excel opens correctly, xlsx and Parquet. No cell is written to run as a formula."""

import datetime
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.notices import InputError
from . import spelling
from .grid import Cells, cells_of, columns_of, in_blocks, matches, spell_numbers, spelled, strings
from .header import unique_names
from .table import Table

XLSX_ROWS = 1_048_575  # below the header
XLSX_COLUMNS = 16_384
_XLSX_CHARACTERS = 32_767
_FORMULA = r"^[\t\r]|^[\s\p{Z}\p{Cf}\x00]*[=+\-@＝＋－＠]"
_NO_FORMULA = r"^\s*(-+|[+-]inf)\s*$"
_STORED_KINDS = (
    *("integer", "floating", "boolean", "categorical", "period"),
    *("date", "datetime", "datetime64", "time", "timedelta", "timedelta64"),
)
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}

type Rows = Table | pd.DataFrame


def write_csv(rows: Rows, added: pd.DataFrame | None = None, *, like: Table | None = None) -> bytes:
    """A Table's cells as they were written, or a DataFrame, with `added` columns on the right.

    A table that came with semicolons or decimal commas leaves with them, as its owner's Excel
    expects. So does a DataFrame that is written `like` that table.
    """
    decimal, separator = ".", ","
    if like := rows if isinstance(rows, Table) else like:
        decimal = like.reading.decimal
        separator = ";" if decimal == "," or like.reading.separator == ";" else ","
    out = io.BytesIO()
    out.write("\ufeff".encode())  # without it, Excel reads UTF-8 in the system's code page
    names = _csv_cells(Cells(strings(_header(rows, added))), separator, decimal)
    out.write(f"{separator.join(names.to_pylist())}\r\n".encode())
    for _, block in _blocks(rows, added):
        columns = [_csv_cells(cells, separator, decimal) for cells in columns_of(block)]
        lines = pc.binary_join_element_wise(*columns, separator)
        lines = pc.if_else(pc.equal(lines, ""), '""', lines)  # a blank line would be no row
        if len(lines):
            together = pa.ListArray.from_arrays([0, len(lines)], lines)
            out.writelines([pc.binary_join(together, "\r\n")[0].as_buffer(), b"\r\n"])
    return out.getvalue()


def _csv_cells(cells: Cells, separator: str, decimal: str) -> pa.Array:
    text = cells.text
    risky = matches(text, _FORMULA)
    if risky.any():
        starts = text.filter(risky)
        if spelling.plain_numbers(starts) is None:
            number = spelling.look_like_numbers(spelling.tidy(starts))
            risky[risky] = ~number & ~matches(starts, _NO_FORMULA)
            text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
    if matches(text, r'[,;"\r\n]').any():
        # An Excel that expects the other separator ignores our quotes, and cuts "a;=b" in two.
        other = "," if separator == ";" else ";"
        inner = rf'({other}"*)(=|[+\-@][^{other}]*[(|!])|([\r\n]"*)(=)'
        text = pc.replace_substring_regex(text, inner, r"\1\3'\2\4")
        quoted = matches(text, rf'["\r\n{separator}]')
        escaped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(quoted, escaped, text)
    if cells.stored is None:
        return text
    numbers = spell_numbers(cells.stored)
    return pc.coalesce(pc.replace_substring(numbers, ".", ",") if decimal == "," else numbers, text)


def write_parquet(table: Table, added: pd.DataFrame, fitted: Collection[str] = ()) -> bytes:
    """A column keeps the type in which the file stored it. Any other is written as it was read.

    But one that would lose cells, such as flat 1B among the numbers, stays text unless `fitted`.
    """
    columns = dict(table.frame.items())
    mixed = [each.name for each in table.columns if each.unparsed and each.name not in fitted]
    is_typed = table.reading.format != "text"
    for name, cells in table.original().items() if is_typed or mixed else ():
        if name in mixed:
            text = cells_of(cells).trimmed()
            columns[name] = pc.if_else(pc.equal(text, ""), None, text).to_pandas()
        kind = pd.api.types.infer_dtype(cells) if is_typed else "text"
        # A DataFrame may hold what Parquet cannot, such as integers of any length.
        with suppress(pa.ArrowException, OverflowError, ValueError):
            if kind == "date" and datetime.datetime in set(map(type, cells)):
                columns[name] = pd.to_datetime(cells)  # a sheet gives midnight as a date
            elif kind in _STORED_KINDS or (kind == "string" and table.reading.is_tidy):
                pa.array(cells)
                cells.iloc[:1].to_frame("trial").to_parquet()
                # As objects, times would lose their nanoseconds.
                columns[name] = cells.infer_objects() if kind == "datetime" else cells
    rows = pd.concat([pd.DataFrame(columns), added.reset_index(drop=True)], axis=1)
    return bytes(rows.to_parquet(index=False))


def write_xlsx(
    rows: Rows,
    added: pd.DataFrame | None = None,
    *,
    sheet: str = "Rows",
    more: Mapping[str, pd.DataFrame] | None = None,
) -> bytes:
    """The same as `write_csv` on one sheet, and each of `more` on a further sheet."""
    import xlsxwriter

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"constant_memory": True, "use_zip64": True}) as book:
        _Sheet(book, sheet).fill(rows, added)
        for name, frame in (more or {}).items():
            _Sheet(book, name).fill(frame, None)
    return out.getvalue()


class _Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self.book, self.sheet = book, book.add_worksheet(name)
        self.times = {
            kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()
        }

    def fill(self, rows: Rows, added: pd.DataFrame | None) -> None:
        names = _header(rows, added)
        height = len(rows.frame if isinstance(rows, Table) else rows)
        if height > XLSX_ROWS or len(names) > XLSX_COLUMNS:
            raise InputError("table_beyond_xlsx", rows=XLSX_ROWS, columns=XLSX_COLUMNS)
        bold = self.book.add_format({"bold": True, "bottom": 1})
        self.sheet.freeze_panes(1, 0)
        for column, name in enumerate(names):
            self.sheet.set_column(column, column, min(max(len(name) + 3, 12), 40))
            self._text(0, column, name, bold)
        styles: list[Any] = [None] * len(names)
        parsed = {}
        if isinstance(rows, Table) and rows.reading.format == "text":
            for at, about in enumerate(rows.columns):
                if about.kind == "number":
                    parsed[at] = rows.frame[about.name].to_numpy()
                if about.unit:
                    leads = about.unit[-1] in "$£¥"
                    code = f'"{about.unit}"#,##0.00###' if leads else f'General" {about.unit}"'
                    styles[at] = self.book.add_format({"num_format": code})
        for start, block in _blocks(rows, added):
            columns = [_values(column) for _, column in block.items()]
            for at, numbers in parsed.items():
                numbers = numbers[start : start + len(block)]
                columns[at] = np.where(np.isnan(numbers), columns[at], numbers.astype(object))
            for row, values in enumerate(zip(*columns, strict=True), start + 1):
                for column, value in enumerate(values):
                    self._cell(row, column, value, styles[column])

    def _cell(self, row: int, column: int, value: Any, style: Any) -> None:
        if type(value) is float and value - value == 0:
            self.sheet.write_number(row, column, value, style)
        elif isinstance(value, bool):
            self.sheet.write_boolean(row, column, value)
        elif _fits_calendar(value):
            kind = next(kind for kind in self.times if isinstance(value, kind))
            self.sheet.write_datetime(row, column, value, self.times[kind])
        elif text := spelled(value):
            self._text(row, column, text, None)

    def _text(self, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > _XLSX_CHARACTERS:
            raise InputError("table_cell_beyond_xlsx", row=row + 1, limit=_XLSX_CHARACTERS)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own markup and would not escape it.
            self.sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            self.sheet.write_string(row, column, text, style)


def _fits_calendar(value: Any) -> bool:
    """Excel has no time zones, and no days before 1900."""
    timely = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    return (
        timely and getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
    )


def _values(column: pd.Series) -> np.ndarray:
    """Python values, in which every number is a float and a missing cell is None."""
    values = column.to_numpy(dtype=object, na_value=None)
    if (stored := cells_of(column).stored) is None:
        return values
    return np.where(np.isnan(stored), values, stored.astype(object))


def _header(rows: Rows, added: pd.DataFrame | None) -> list[str]:
    names = list(rows.header) if isinstance(rows, Table) else [*map(spelled, rows.columns)]
    return names + unique_names(() if added is None else map(spelled, added.columns), names)


def _blocks(rows: Rows, added: pd.DataFrame | None) -> Iterator[tuple[int, pd.DataFrame]]:
    """Blocks of the rows with their added columns, each after the position of its first row."""
    frame = rows.frame if isinstance(rows, Table) else rows
    if added is not None and len(added) != len(frame):
        raise InputError("table_added_rows", added=len(added), rows=len(frame))
    start = 0
    for block in rows.original_blocks() if isinstance(rows, Table) else in_blocks(rows):
        if added is not None:
            beside = added.iloc[start : start + len(block)].reset_index(drop=True)
            block = pd.concat([block.reset_index(drop=True), beside], axis=1)
        yield start, block
        start += len(block)

"""The one way in: `read_table` tells the format by the content, whatever the file is called."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from ...model.notices import InputError
from . import limits
from .assembly import assemble
from .books import OLD_WORKBOOK
from .delimited import read_delimited
from .grid import Grid, columns_of
from .separator import SEPARATORS
from .table import Format, Reading, Table
from .typed import read_array, read_frame, read_parquet
from .workbook import read_workbook

DECIMAL_MARKS = (".", ",")
SUFFIXES = ("csv", "tsv", "tab", "txt", "dat", "xlsx", "xlsm", "xls", "ods", "parquet", "pq")
MAX_HEADER_ROW = 1_000
_READERS = {"text": read_delimited, "workbook": read_workbook, "parquet": read_parquet}
_TAB_SPELLINGS = (r"\t", "tab")  # a shell makes the character itself hard to type

type TableFile = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]
type TableSource = TableFile | pd.DataFrame | np.ndarray


def read_table(
    source: TableSource,
    *,
    name: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a CSV, TSV, workbook or Parquet file from a path, bytes or an open file.

    A DataFrame or a NumPy array serves as well. Each setting left as None is worked out from the
    content, and one that the format does not have is ignored. `header_row` counts from 1, as a
    spreadsheet does; 0 means no header.
    """
    if str(separator).lower() in _TAB_SPELLINGS:
        separator = "\t"
    _check_settings(separator, decimal, header_row)
    digest = hashlib.sha256(repr((name, encoding, separator, decimal, header_row, sheet)).encode())
    if isinstance(source, pd.DataFrame | np.ndarray):
        grid = read_array(source) if isinstance(source, np.ndarray) else read_frame(source)
        _digest_cells(grid, digest.update)
        table = assemble(grid, name or "table", digest.hexdigest(), decimal)
        if isinstance(source, np.ndarray):
            return table
        # A named index has become a column, and pandas could not tell the two apart.
        return replace(table, index=source.index.set_names([None] * source.index.nlevels))

    data, own_name = _load(source)
    if not data:
        raise InputError("table_empty")
    kind = format_of(data)
    wanted = {
        "text": Reading(kind, encoding, separator, header_row=header_row),
        "workbook": Reading(kind, header_row=header_row, sheet=sheet),
    }
    grid = _READERS[kind](data, wanted.get(kind, Reading(kind)))
    digest.update(repr(own_name).encode())  # a shared cache must not hand on another visitor's name
    digest.update(data)
    return assemble(grid, name or own_name, digest.hexdigest(), decimal)


def format_of(data: bytes) -> Format:
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06", OLD_WORKBOOK)):
        return "workbook"
    if data.startswith(b"PAR1\x15") or data[:4] == data[-4:] == b"PAR1":
        return "parquet"
    return "text"


def _check_settings(separator: str | None, decimal: str | None, header_row: int | None) -> None:
    for name, value, choices in (
        ("separator", separator, SEPARATORS),
        ("decimal", decimal, DECIMAL_MARKS),
    ):
        if value is not None and value not in choices:
            raise InputError(
                "unknown_choice", name=name, value=value, choices=[*map(repr, choices)]
            )
    if header_row is not None and header_row not in range(MAX_HEADER_ROW + 1):
        raise InputError("table_bad_header_row", row=header_row, limit=MAX_HEADER_ROW)


def _load(source: TableFile) -> tuple[bytes, str]:
    data: bytes | str
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            limits.check_bytes(path.stat().st_size)
            with path.open("rb") as file:
                return _load(file)
        except FileNotFoundError:
            raise InputError("table_not_found", path=str(path)) from None
        except OSError as error:
            raise InputError("table_unreadable", path=str(path), reason=error.strerror) from None
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif hasattr(source, "getvalue"):
        data = source.getvalue()  # shares an upload's memory, wherever it was last read to
    elif hasattr(source, "read"):
        data = source.read(limits.MAX_BYTES + 1)
    else:
        raise InputError("table_bad_source", kind=type(source).__name__)
    limits.check_bytes(len(data))
    name = Path(str(getattr(source, "name", "table"))).name
    return data.encode() if isinstance(data, str) else data, name


def _digest_cells(grid: Grid, update: Callable[[bytes], None]) -> None:
    update(repr((grid.header, grid.reading)).encode())
    for block in grid.blocks():
        for cells in columns_of(block):
            if cells.stored is not None:
                update(cells.stored.tobytes())
            update(pd.util.hash_array(cells.text.to_numpy(zero_copy_only=False)).tobytes())

"""A workbook's table: which sheet holds it, and its cells as a grid."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import pandas as pd

from ...model.notices import InputError, Notice
from . import limits, spelling
from .books import Book, Sheet, open_book
from .grid import BLOCK_CELLS, Grid, spelled, strings
from .header import HEAD_ROWS, find_layout
from .table import Reading


def read_workbook(data: bytes, wanted: Reading) -> Grid:
    try:
        return _read(open_book(data), wanted)
    except (InputError, MemoryError):
        raise
    except BaseException as error:
        # The parsers fail on damage in any way, and a Rust panic is no Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise InputError("table_damaged_workbook") from error
        raise


def _read(book: Book, wanted: Reading) -> Grid:
    notices = []
    if (name := wanted.sheet) is None:
        name, sheet, others = _choose_sheet(book)
        if others:
            notices.append(Notice("table_other_sheets", sheet=name, others=others))
        elif name != book.names[0]:
            notices.append(Notice("table_later_sheet", sheet=name))
    elif name in book.names:
        sheet = book.sheet(name)
    else:
        raise InputError("table_no_such_sheet", sheet=name, sheets=book.names)
    limits.check_shape(sheet.height, sheet.width)

    rows = sheet.rows()
    head = list(islice(rows, HEAD_ROWS + (wanted.header_row or 0)))
    layout = find_layout([[spelled(cell) for cell in row] for row in head], wanted.header_row)
    body = chain(head[layout.first_row - 1 :], rows)
    blocks = []
    while block := list(islice(body, BLOCK_CELLS // sheet.width)):
        blocks.append(pd.DataFrame(dict(enumerate(map(_column, zip(*block, strict=True))))))
    return Grid(
        layout.names,
        partial(iter, blocks),
        replace(wanted, header_row=layout.header_row, sheet=name, sheets=book.names),
        layout.first_row,
        notices + layout.notices,
    )


def _column(values: tuple[Any, ...]) -> pd.Series:
    kinds = set(map(type, values)) - {type(None)}
    return pd.Series(values, dtype=float if kinds <= {float} else object)


def _choose_sheet(book: Book) -> tuple[str, Sheet, list[str]]:
    """The first shown sheet with a fair share of the numbers, and the others that have one too."""
    if not book.names:
        raise InputError("table_empty")
    shown: dict[str, float] = {}
    hidden: dict[str, float] = {}
    for name in book.names:
        sheet = book.sheet(name)
        head = list(islice(sheet.rows(), min(HEAD_ROWS, BLOCK_CELLS // (sheet.width + 1))))
        cells = spelling.tidy(strings([spelled(cell) for row in head for cell in row]))
        numbers = spelling.look_like_numbers(cells).sum() + 1e-6 * len(cells)
        (shown if sheet.shown else hidden)[name] = numbers * sheet.height / max(len(head), 1)
    amounts = shown or hidden
    chosen = next(name for name in amounts if amounts[name] >= max(amounts.values()) / 4)
    others = [name for name in amounts if name != chosen and amounts[name] >= 10]
    return chosen, sheet if chosen == book.names[-1] else book.sheet(chosen), others

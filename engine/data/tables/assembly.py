"""From a grid of cells to a Table: a survey, then the numbers, then the text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.notices import InputError, Notice
from .columns import NumberColumn, choose_styles, text_column
from .grid import Grid, cells_of
from .header import unique_names
from .rows import Survey, find_totals, survey
from .spelling import Style
from .table import Column, Table

_LISTED = 10  # rows in one notice


def assemble(grid: Grid, name: str, fingerprint: str, decimal: str | None) -> Table:
    seen = survey(grid)
    keep = ~seen.blank
    keep[seen.repeats + seen.notes] = False
    if not keep.any() or not grid.header:
        raise InputError("table_no_rows")
    written = [" ".join(name.split()) for name in grid.header]
    plain = [name or f"column {at + 1}" for at, name in enumerate(written)]
    names = unique_names(plain)

    styles, decimal, doubts = choose_styles(seen.sample, names, grid.reading, decimal)
    numbers = _read_numbers(grid, styles, keep)
    totals = []
    if not grid.reading.is_tidy:
        totals = find_totals([column.values for column in numbers.values()], keep, seen.labelled)
        keep[totals] = False
    notices = [*grid.notices, *doubts, *_row_notices(grid, seen, totals, keep)]
    if repeated := [name for name, count in Counter(plain).items() if count > 1]:
        notices.append(Notice("table_repeated_names", columns=repeated))

    values: dict[int, np.ndarray | pd.Series] = {}
    columns: dict[int, Column] = {}
    for at in list(numbers):
        found = numbers.pop(at)
        column, notice = _judge(found, names[at], keep, grid.first_row)
        notices += [notice] if notice else []
        if column:
            values[at], columns[at] = found.values if keep.all() else found.values[keep], column
    for at, text in _read_text(grid, [at for at in range(len(names)) if at not in values], keep):
        series, kind = text_column(text)
        if kind != "empty" or written[at]:  # else it is a margin, or a trailing separator
            values[at], columns[at] = series, Column(names[at], kind, int(series.isna().sum()))
    if not (order := sorted(columns)):
        raise InputError("table_no_rows")
    pa.default_memory_pool().release_unused()
    return Table(
        name,
        pd.DataFrame({names[at]: values[at] for at in order}, copy=False),
        tuple(columns[at] for at in order),
        replace(grid.reading, decimal=decimal),
        tuple(notices),
        fingerprint,
        tuple(grid.header[at] if written[at] else names[at] for at in order),
        partial(_kept_blocks, grid, keep, {at: names[at] for at in order}),
    )


def _row_notices(grid: Grid, seen: Survey, totals: list[int], keep: np.ndarray) -> Iterator[Notice]:
    left_out = {"table_totals": totals, "table_repeats": seen.repeats, "table_notes": seen.notes}
    for code, rows in left_out.items():
        if rows:
            shown = [grid.first_row + row for row in rows[:_LISTED]]
            yield Notice(code, count=len(rows), rows=shown)
    irregular = {
        "table_short_rows": grid.short,
        "table_long_rows": grid.overlong,
        "table_stray_quote": grid.stray_quotes,
    }
    for code, found in irregular.items():
        if kept := [row for row in found if keep[row]]:
            yield Notice(code, count=len(kept), row=grid.first_row + kept[0])


def _read_numbers(
    grid: Grid, styles: Mapping[int, Style], keep: np.ndarray
) -> dict[int, NumberColumn]:
    numbers = {at: NumberColumn(len(keep), style) for at, style in styles.items()}
    start = 0
    for block in grid.blocks() if numbers else ():
        for at, (_, cells) in enumerate(block.items()):
            if at in numbers:
                numbers[at].add(start, cells_of(cells), keep[start : start + len(block)])
        start += len(block)
    for column in numbers.values():
        # Nothing tells which cell of an overlong row was cut in two, so none is trusted.
        column.values[list(grid.overlong)] = np.nan
        column.unparsed[list(grid.overlong)] = False
    return numbers


def _judge(
    found: NumberColumn, name: str, keep: np.ndarray, first_row: int
) -> tuple[Column | None, Notice | None]:
    """The column if it is one of numbers, and what there is to say about it."""
    parsed = int((keep & ~np.isnan(found.values)).sum())
    unparsed = int((keep & found.unparsed).sum())
    if found.is_codes() or not parsed:
        return None, Notice("table_codes", column=name) if parsed else None
    column = Column(name, "number", int(keep.sum()) - parsed - unparsed, unparsed, found.style.unit)
    if not unparsed:
        return column, None
    row = int((keep & found.unparsed).argmax())
    about = {"column": name, "count": unparsed, "row": first_row + row}
    example = found.examples.get(row, "")[:40]
    if found.is_numbers(parsed, unparsed):
        return column, Notice("table_unparsed", **about, example=example)
    return None, Notice("table_mostly_text", **about, example=example)


def _read_text(
    grid: Grid, wanted: Sequence[int], keep: np.ndarray
) -> Iterator[tuple[int, pa.ChunkedArray]]:
    chunks: dict[int, list[pa.Array]] = {at: [] for at in wanted}
    for block in _kept_blocks(grid, keep, {at: str(at) for at in wanted}) if wanted else ():
        for at in wanted:
            chunks[at].append(cells_of(block[str(at)]).trimmed())
    return ((at, pa.chunked_array(chunks.pop(at))) for at in wanted)


def _kept_blocks(grid: Grid, keep: np.ndarray, names: Mapping[int, str]) -> Iterator[pd.DataFrame]:
    start = 0
    for block in grid.blocks():
        rows = keep[start : start + len(block)]
        start += len(block)
        block = block.iloc[:, list(names)].set_axis(list(names.values()), axis=1)
        yield block if rows.all() else block[rows]

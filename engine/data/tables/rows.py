"""Telling data rows from blank rows, repeated headers, totals and footnotes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import spelling
from .grid import Cells, Grid, columns_of, flags, matches, strings

_SAMPLE_ROWS = 2_000  # from the first block; each later one gives a tenth of that
_TAIL_ROWS = 30
_SURE_TOTAL = r"(grand |sub[- ]?)totals?|zwischensumme|gesamt(summe|ergebnis)|[合总總小共] ?[计計]"
_TOTAL = (
    rf"(?i)^({_SURE_TOTAL}|totals?( .{{0,30}})?|.{{1,40}} (total|汇总)|sum|summe|gesamt|insgesamt"
    r"|totale|totaal|somme|suma|average|avg|mean|mittelwert|总和|求和|汇总|平均[值数]?|均值)[:：]?$"
)
_FOOTNOTE = re.compile(
    r"(?i)[#*©`\x1a]|(data )?(sources?|notes?|quelle|exported|generated)\b"
    r"|[备附]?注|(数据|资料)?来源|说明|\(\d+ rows?"
)


@dataclass(frozen=True)
class Survey:
    """What one pass over a grid shows. Rows are positions in it."""

    blank: np.ndarray  # a flag for each row
    repeats: list[int]  # of the header
    labelled: dict[int, str]  # rows that start with a word such as "Total"
    notes: list[int]
    sample: list[Cells]  # of each column, spread over the file


def survey(grid: Grid) -> Survey:
    header = [name.strip() for name in grid.header]
    first_name = next(filter(None, header), None)
    blank, repeats, notes = [], [], []
    samples: list[list[Cells]] = []
    labelled: dict[int, str] = {}
    lone: dict[int, str] = {}
    start = 0
    for block in grid.blocks():
        columns = columns_of(block)
        usable = np.ones(len(block), bool)
        if grid.reading.is_tidy:
            blank.append(~usable)
        else:
            lead = _leading_cells(columns)
            blank.append(flags(pc.equal(lead, "")))
            totals = np.flatnonzero(matches(lead, _TOTAL))
            labelled |= dict(
                zip((start + totals).tolist(), lead.take(totals).to_pylist(), strict=True)
            )
            again = np.flatnonzero(flags(pc.equal(lead, first_name or "\n")))
            for name, cells in zip(header, columns, strict=True):
                if len(again) and name:
                    again = again[flags(pc.equal(cells.take(again).trimmed(), name))]
            repeats += (start + again).tolist()
            usable = ~blank[-1]
            if len(columns) > 1:
                comments = np.flatnonzero(flags(pc.starts_with(lead, "# ")))
                notes += (start + _alone(columns, comments)).tolist()
                tail = _alone(columns, np.flatnonzero(usable)[-_TAIL_ROWS:])
                tail = tail[~spelling.look_like_numbers(lead.take(tail))]
                lone |= {start + int(row): lead[int(row)].as_py() for row in tail}
                usable[tail] = False
            usable[totals] = usable[again] = False
        rows = np.flatnonzero(usable)
        rows = rows[:: len(rows) // (_SAMPLE_ROWS // 10 if samples else _SAMPLE_ROWS) + 1]
        samples.append([cells.take(rows) for cells in columns])
        start += len(block)
    is_blank = np.concatenate(blank) if blank else np.zeros(0, bool)
    notes += _footnotes(lone, is_blank, labelled)
    sample = [_joined(parts) for parts in zip(*samples, strict=True)]
    return Survey(is_blank, repeats, labelled, sorted(set(notes)), sample)


def _leading_cells(columns: Sequence[Cells]) -> pa.Array:
    """Each row's first cell that is not blank."""
    lead = columns[0].trimmed()
    for cells in columns[1:]:
        empty = pc.equal(lead, "")
        if not empty.true_count:
            break
        found = cells.take(np.flatnonzero(flags(empty))).trimmed()
        lead = pc.replace_with_mask(lead, empty, found)
    return lead


def _alone(columns: Sequence[Cells], rows: np.ndarray) -> np.ndarray:
    """Those of the rows that have a single cell."""
    filled = np.zeros(len(rows), int)
    for cells in columns:
        if not len(rows):
            break
        filled += flags(pc.not_equal(cells.take(rows).trimmed(), ""))
        rows, filled = rows[filled < 2], filled[filled < 2]
    return rows


def _footnotes(lone: Mapping[int, str], blank: np.ndarray, totals: Mapping[int, str]) -> list[int]:
    """The single cells that end the file, from the first that is set apart or reads as a note."""
    ending: list[int] = []
    for row in np.flatnonzero(~blank)[: -_TAIL_ROWS - 1 : -1].tolist():
        if row not in lone:
            break
        ending.insert(0, row)
    for at, row in enumerate(ending):
        if row and (blank[row - 1] or row - 1 in totals or _FOOTNOTE.match(lone[row])):
            return ending[at:]
    return []


def _joined(parts: Sequence[Cells]) -> Cells:
    text = strings(pa.chunked_array([part.text for part in parts]))
    if all(part.stored is None for part in parts):
        return Cells(text)
    stored = [np.full(len(p.text), np.nan) if p.stored is None else p.stored for p in parts]
    return Cells(text, np.concatenate(stored))


def find_totals(
    columns: Sequence[np.ndarray], keep: np.ndarray, labelled: Mapping[int, str]
) -> list[int]:
    """Rows that sum up others. A firm may be called Total, so the numbers must bear it out."""
    data = keep.copy()
    data[list(labelled)] = False
    if not data.any():
        return []
    last = int(np.flatnonzero(data)[-1])
    rows = np.array([row for row in labelled if keep[row]], int)
    sure = matches(strings([labelled[row] for row in rows]), rf"(?i)^({_SURE_TOTAL})[:：]?$")
    agreeing, filled, towering, nonzero = np.zeros((4, len(rows)), int)
    sums_last, filled_last = 0, 0
    for values in columns:
        known = data & ~np.isnan(values)
        with np.errstate(all="ignore"):
            if known[last]:
                rest = values[:last][known[:last]]
                filled_last += 1
                if np.count_nonzero(rest) >= 4 and _close(values[last], rest.sum()):
                    sums_last += 1
            if len(rows) and known.any():
                running = np.cumsum(np.where(known, values, 0))[rows]
                since = np.diff(running, prepend=0)
                given = values[rows]
                mean = running / np.cumsum(known)[rows]
                agreeing += _close(given, running) | _close(given, since) | _close(given, mean)
                towering += (given > 2 * values[known].max()) & (given > 0)
                filled += ~np.isnan(given)
                nonzero += np.abs(given) > 0
    # Below the data, a total may be stale, or hold sums in some columns and counts in others.
    # A workbook that a program wrote has zero for every formula.
    ending = (rows > last) & ((agreeing > 0) | (towering > 0) | (nonzero == 0))
    # Among the data, one row that merely equals the row above it proves nothing.
    among = (2 * agreeing > filled) & (len(rows) > 1 or data[: rows.max(initial=0)].sum() > 1)
    totals = rows[sure | ending | among].tolist()
    unlabelled = 2 * sums_last > filled_last and not (rows > last).any()
    return sorted([*totals, last]) if unlabelled else totals


def _close(given: np.ndarray, computed: np.ndarray) -> np.ndarray:
    """Equal but for the rounding with which a spreadsheet shows, and saves, its cells."""
    return np.isclose(given, computed, rtol=5e-3, atol=0) & (computed != 0)

"""Matching the columns of the normal table and the new one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data.tables import Table
from ...data.tables.percent import percent_factor
from ...model.arrays import Matrix, Vector
from ...model.notices import InputError, Notice
from ..analysis.roles import reasons_to_set_aside
from . import labels
from .detector import LEAST_ROWS
from .names import counterparts, words_of
from .off_scale import telling_bounds

AUTO = "\0auto"  # no column can have this name
MOST_COLUMNS = 200
_ALIKE = 4  # the most by which two tables' typical values differ, once they are on one scale
_CLOCK_NAME = re.compile(r"\b(time ?stamp|date|epoch|ts)\b|日期|^time\b|^时间")
_TAG_NAME = re.compile(r"\b(batch|lot|run|version|day|week|shift|session)\b|批|版本")
_TIME_NAME = re.compile(r"\btime\b|时间")  # a moment, or a duration by which the rows are sorted


@dataclass(frozen=True, eq=False)
class Pairing:
    """Columns go by the new table's names."""

    columns: tuple[str, ...]  # that the mixture models
    normal: Matrix
    new: Matrix
    departures: dict[str, NDArray[np.bool_]]  # new rows with a value that no density can reach
    label: str | None
    truth: Vector | None  # 1 for an anomaly, 0 for a normal row, NaN if not labelled
    notices: tuple[Notice, ...]


def label_candidates(new: Table) -> list[str]:
    return [name for name in new.frame if labels.could_label(new.frame[name])]


def find_label(normal: Table, new: Table) -> str | None:
    """The new table's column that `pair` takes as the labels, unasked."""
    return _find_labels(_renamed(normal, new)[0], new.frame)


def pair(
    normal: Table, new: Table, columns: Sequence[str] | None = None, label: str | None = AUTO
) -> Pairing:
    """Match columns by name, find the labels, and set aside what is no measurement."""
    known, notices = _renamed(normal, new)
    found = _find_labels(known, new.frame)
    unlabelled, label = label is None, found if label == AUTO else label
    truth = None
    if label is not None:
        if label not in label_candidates(new):
            raise InputError("anomaly_bad_label", column=label)
        value = labels.normal_in_new(label, new.frame[label], known.get(label))
        truth = labels.truth_of(new.frame[label], value)
        notices.append(Notice("anomaly_labels", column=label, normal=value))
    # The normal table may be the only one with labels.
    marked = label if unlabelled or label in known else _find_labels(known, known, named=True)
    if marked:
        cells = known[marked]
        value = labels.normal_in_training(marked, new.frame.get(marked, cells), cells)
        if (odd := labels.truth_of(cells, value) == 1).any():
            known = known[~odd]
            notices.append(Notice("anomaly_left_out", rows=int(odd.sum()), column=marked))
    if len(known) < LEAST_ROWS:
        raise InputError("anomaly_too_few_rows", rows=len(known), least=LEAST_ROWS)

    numbers = set(known.select_dtypes("number"))
    offered = [name for name in new.number_columns if name in numbers and name != label]
    if unknown := [name for name in columns or () if name not in offered]:
        raise InputError("anomaly_unknown_columns", columns=unknown)
    roles = reasons_to_set_aside(normal)
    written = dict(zip(known, normal.frame, strict=True))
    identifiers = {
        name
        for name in offered
        if roles.get(written[name]) in ("identifier", "date") and columns is None
    }
    aside: dict[str, list[str]] = {}
    for name in dict.fromkeys([*new.frame, *known] if columns is None else columns):
        if name in identifiers:
            aside.setdefault("identifier", []).append(name)
        elif name not in (label, marked):
            reason = _reason(name, known, new.frame, offered, columns is None)
            aside.setdefault("labels" if name == found and not columns else reason, []).append(name)
    modelled, fixed = aside.pop("", []), aside.pop("fixed", [])
    aside.pop("labels", None)
    if not modelled:
        raise InputError(
            "anomaly_no_columns",
            normal=normal.number_columns[:8] or "—",
            new=new.number_columns[:8] or "—",
        )
    if len(modelled) > MOST_COLUMNS:
        raise InputError("anomaly_too_wide", columns=len(modelled), most=MOST_COLUMNS)
    notices += [Notice(f"anomaly_aside_{reason}", columns=names) for reason, names in aside.items()]
    notices += [Notice("anomaly_fixed", columns=fixed)] if fixed else []
    values = new.frame[modelled + fixed]
    for name in values:
        bounds = telling_bounds(normal, new, (written[name], name))
        if count := int(np.count_nonzero(~np.isnan(bounds))):
            values[name] = values[name].where(np.isnan(bounds), bounds)
            notices.append(Notice("anomaly_off_scale", column=name, count=count))
    departures = {name: (values[name] - known[name].max()).abs() > 0 for name in fixed}
    departures |= {name: far for name in modelled if (far := np.isinf(values[name])).any()}
    return Pairing(
        tuple(modelled),
        known[modelled].to_numpy(np.float64),
        values[modelled].replace([-np.inf, np.inf], np.nan).to_numpy(np.float64),
        {name: rows.to_numpy() for name, rows in departures.items()},
        label,
        truth,
        tuple(notices),
    )


def _renamed(normal: Table, new: Table) -> tuple[pd.DataFrame, list[Notice]]:
    """The normal table under the new one's column names, and on its scale of percentages."""
    headless = [table.reading.header_row == 0 for table in (normal, new)]
    if any(headless):
        if not all(headless) and len(normal.columns) != len(new.columns):
            raise InputError("anomaly_no_header", name=(normal, new)[headless.index(True)].name)
        names = dict(zip(normal.frame, new.frame, strict=False))
        notices = [Notice("anomaly_by_position")]
    else:
        own = list(normal.frame)
        names = dict(zip(own, counterparts(own, list(new.frame)), strict=True))
        notices = []
    units = {column.name: column.unit for column in new.columns if column.kind == "number"}
    known = normal.frame.rename(columns=names)
    for column in normal.columns:
        if column.kind != "number" or (name := names.get(column.name)) not in units:
            continue
        if column.unit and units[name] and units[name] != column.unit:
            raise InputError(
                "anomaly_units", column=column.name, normal=column.unit, new=units[name]
            )
        if (factor := percent_factor(units[name], column.unit)) != 1:
            before, after = (c[c != 0].abs().median() for c in (known[name], new.frame[name]))
            if before * factor / _ALIKE < after < before * factor * _ALIKE:
                known[name] *= factor
                notices.append(Notice("anomaly_percent_scaled", column=name, factor=factor))
    return known, notices


def _find_labels(known: pd.DataFrame, new: pd.DataFrame, named: bool = False) -> str | None:
    found = [name for name in new if labels.looks_like_labels(name, new[name], known.get(name))]
    by_name = [name for name in found if labels.is_named_as_labels(name)]
    return next(reversed(by_name if named else by_name or found), None)


def _reason(
    name: str, known: pd.DataFrame, new: pd.DataFrame, offered: list[str], unasked: bool
) -> str:
    """Why a column is not modelled; empty if it is."""
    if name not in offered:
        numeric = any(name in each.select_dtypes("number") for each in (known[:0], new[:0]))
        return "unshared" if numeric else "text"
    before, after = known[name].dropna().to_numpy(), new[name].dropna().to_numpy()
    if len(before) < LEAST_ROWS:
        return "sparse"
    if before.min() == before.max():
        # One value in each file, such as a year or a batch, only tells the files apart.
        # But a zero that turns into something else, such as a count of errors, is news.
        tag = len(after) > 1 and after.min() == after.max() != before[0]
        tag = tag and bool(before[0] or _TAG_NAME.search(words_of(name)))
        return "tag" if tag and unasked else "fixed"
    return "identifier" if unasked and _is_clock(name, before, after) else ""


def _is_clock(name: str, before: Vector, after: Vector) -> bool:
    """Whether a column only ever moves one way, so that its new values are always unheard of."""
    way = np.sign(before[-1] - before[0])
    if not (way and (np.diff(before) * way >= 0).all()):
        return False
    runs_on = len(after) > 2 and (np.diff(np.append(before[-1], after)) * way > 0).all()
    is_later = len(after) > 1 and ((after - before[-1]) * way >= 0).all()
    is_steady = abs(np.corrcoef(before, np.arange(len(before)))[0, 1]) > 0.99  # unlike a bell
    words = words_of(name)
    is_time = _TIME_NAME.search(words) and (is_later or is_steady)
    return bool(runs_on or is_time or _CLOCK_NAME.search(words))

"""Matching columns by name, whatever their order, case and punctuation."""

import re
from collections.abc import Sequence

import pandas as pd
from numpy.typing import ArrayLike

from ...data.tables import unique_names
from ...model.notices import InputError


def words_of(name: str) -> str:
    """A column's name in lower case, with its words apart: "isAnomaly" gives "is anomaly"."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold().strip()


def counterparts(names: Sequence[str], others: Sequence[str]) -> list[str]:
    """Each name as `others` spell it; unchanged if they lack it."""
    free = {words_of(name): name for name in others if name not in names}
    return [name if name in others else free.pop(words_of(name), name) for name in names]


def names_of(rows: ArrayLike) -> tuple[str, ...]:
    """A DataFrame's column names. An array has none."""
    return tuple(unique_names(map(str, rows.columns))) if isinstance(rows, pd.DataFrame) else ()


def in_order(rows: ArrayLike, names: Sequence[str]) -> ArrayLike:
    """These columns of a DataFrame. If either side has no names, the rows as they are."""
    if not isinstance(rows, pd.DataFrame) or not names:
        return rows
    given = names_of(rows)
    wanted = counterparts(names, given)
    if not (missing := [name for name in wanted if name not in given]):
        return rows.iloc[:, [given.index(name) for name in wanted]]
    if _are_positions(names) or _are_positions(given):
        return rows
    raise InputError("anomaly_missing_columns", columns=missing)


def _are_positions(names: Sequence[str]) -> bool:
    """pandas numbers the columns that it was given no names for."""
    return all(name == str(at) for at, name in enumerate(names))

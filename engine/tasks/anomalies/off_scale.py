"""Readings that left an instrument's scale. No numbers, yet often the plainest anomalies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...data.tables import Table, as_numbers
from ...model.arrays import Vector

_BOUND = r"^\s*([<>≤≥＜＞])=?\s*(.+)$"
_INFINITE = r"(?i)^\s*([-−])?\+?(?:inf|infinity|∞)\s*$"


def readings(table: Table, name: str) -> tuple[Vector, Vector]:
    """Each cell's side, 1 for `>100` and -1 for `<5` or else 0, and the bound that it states."""
    sides, bounds = np.zeros(len(table.frame)), np.full(len(table.frame), np.nan)
    if not table.column(name).unparsed:
        return sides, bounds
    cells = pd.concat(block[name] for block in table.original_blocks())
    unread = np.flatnonzero(table.frame[name].isna())
    text = cells.iloc[unread].astype("string").fillna("")
    sign, number = (part.fillna("") for _, part in text.str.extract(_BOUND).items())
    infinite = text.str.match(_INFINITE).to_numpy(bool)
    below = sign.isin(list("<≤＜")) | text.str.extract(_INFINITE)[0].notna()
    stated = as_numbers(number, table.reading.decimal)
    sides[unread] = np.where(below, -1, 1) * (infinite | ~np.isnan(stated))
    bounds[unread] = np.where(infinite, np.where(below, -np.inf, np.inf), stated)
    return sides, bounds


def telling_bounds(normal: Table, new: Table, names: Sequence[str]) -> Vector:
    """The new cells' bounds that say how far out a value is at least, and NaN for other cells.

    `names` are the column's in the two tables. A side that normal rows leave too is no news.
    """
    sides, bounds = readings(new, names[1])
    if not sides.any():
        return bounds
    outward = np.sign(bounds - normal.frame[names[0]].median()) == sides
    return np.where(outward & ~np.isin(sides, readings(normal, names[0])[0]), bounds, np.nan)

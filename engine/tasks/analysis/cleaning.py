"""What a mixture would mistake for groups: wild cells, repeats, heaps and the levels of a scale."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...compute.memory import MemorySource
from ...model.arrays import Labels, Matrix, Vector

_WILD_GAP = 2.0  # times the span of the other values
_PLACEHOLDER = re.compile(r"-?9{2,}(\.9+)?")
_SPARSE_GRID = 0.02  # the chance that a row would meet its twin by rounding alone
_FILLED_GRID = 0.1  # the same chance, from which on rows may each stand for many
_FEWEST_KINDS = 12  # of rows, below which their counts may share a factor by chance
_HEAP_SHARE, _HEAP_EXCESS, _WIDEST_HEAP = 0.03, 8.0, 0.25
_NEAR_ZERO, _FEW_NEAR_ZERO = 0.2, 0.02  # of the median height, and of the other values
_LONGEST_SCALE = 11  # marks from 0 to 10
_MOST_LEVELS, _LEVEL_VARIANCE = 7, 0.8  # in squared steps
_SHARE_OUT_OF_TEN = 0.7  # of the variance of marks from 0 to 10


def fences(values: Vector) -> tuple[float, float]:
    """Limits outside which lie only a few far cells, or a far placeholder such as -999."""
    ordered = np.sort(values[np.abs(values) <= 1e100])
    if len(ordered) < 10:
        return -math.inf, math.inf
    few = min(int(np.clip(len(ordered) // 500, 3, 10)), len(ordered) // 10)
    low, high = _placeholders(ordered), _placeholders(ordered[::-1])
    middle = ordered[max(few, low)], ordered[-1 - max(few, high)]
    lower = -_upper_fence(-ordered[: few + low + 1][::-1], -middle[1])
    if low and ordered[0] < 0 <= ordered[low]:  # its sign gives it away
        lower = max(lower, float(ordered[0]) / 2)
    return lower, _upper_fence(ordered[-1 - few - high :], middle[0])


def far_placeholders(values: Vector, low: float, high: float) -> tuple[float, ...]:
    """Those such as -999 among new values of a column that is known to lie from low to high."""
    gap = _WILD_GAP * (high - low)
    far = np.unique(values[(values < max(low - gap, min(low, 0))) | (values > high + gap)])
    typed = (each for each in far.tolist() if _PLACEHOLDER.fullmatch(f"{each:.15g}"))
    return (*typed, -1.0) if low >= 1 and -1 in far else tuple(typed)


def _placeholders(ordered: Vector) -> int:
    """How many cells at the start hold a number that people type for "unknown"."""
    count = int(np.count_nonzero(ordered == ordered[0]))
    typed = _PLACEHOLDER.fullmatch(f"{ordered[0]:.15g}") or (count > 1 and _is_minus_one(ordered))
    return count if typed and count < 0.3 * len(ordered) else 0


def _is_minus_one(ordered: Vector) -> bool:
    """Whether -1 is the only negative value, well clear of many others that start from 1."""
    if ordered[0] != -1 or len(values := np.unique(ordered)) < _FEWEST_KINDS:
        return False
    return bool(values[1] >= 1 and values[1] + 1 >= 3 * np.median(np.diff(values)))


def _upper_fence(tail: Vector, bottom: float) -> float:
    spans = tail[:-1] - bottom
    far = np.flatnonzero((np.diff(tail) > _WILD_GAP * spans) & (spans > 0))
    return float(tail[far[0]] + _WILD_GAP * spans[far[0]]) if len(far) else math.inf


def repeated_rows(rows: Matrix) -> np.ndarray:
    """Marks each row that repeats an earlier one, unless rounding would explain such repeats."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(rows, copy=False), index=False)
    repeats: np.ndarray = hashes.duplicated().to_numpy(copy=True)
    # Rows with gaps match by chance far more easily, and rows of zeros are a real kind of row.
    at = np.flatnonzero(repeats)
    repeats[at] = ~np.isnan(rows[at]).any(axis=1) & rows[at].any(axis=1)
    if not repeats.any():
        return repeats
    distinct = np.flatnonzero(~repeats)
    chance = max(_chance_of_a_twin(rows, distinct), _chance_of_the_same_answers(rows, distinct))
    # In a single column, such as prices from a list, a repeat is a value and not a record's copy.
    are_real = chance >= _SPARSE_GRID or rows.shape[1] == 1
    return _copies_of_the_whole(hashes) if are_real else repeats


def could_be_tallied(rows: Matrix, named_as_counts: bool = False) -> bool:
    """Whether the rows fill the grid of their rounding, and are listed as in a frequency table.

    That has each once, or once for each level of an unfitted column. A survey's repeat unevenly.
    """
    if _chance_of_a_twin(rows, np.arange(len(rows))) < _FILLED_GRID:
        return False
    if named_as_counts:
        return True
    times = pd.DataFrame(rows).value_counts(sort=False)
    return bool((times == times.max()).mean() > 0.5)


def _chance_of_a_twin(rows: Matrix, among: Labels) -> float:
    spread = rows[among[:: len(among) // 20_000 + 1]]
    return len(among) * math.prod(_chance_of_a_tie(column) for column in spread.T)


def _chance_of_the_same_answers(rows: Matrix, among: Labels) -> float:
    """Ratings go together, as when many give only top marks. So they count as one column."""
    sample = rows[:: len(rows) // 20_000 + 1]
    levels = pd.DataFrame(sample).nunique().to_numpy()
    rated = levels <= _LONGEST_SCALE
    if np.count_nonzero(rated) < 2 or len(among) < 4 * _LONGEST_SCALE:
        return 0.0
    counts = pd.DataFrame(sample[:, rated]).value_counts().to_numpy()
    together = (counts * (counts - 1.0)).sum() / len(sample) ** 2
    return float(together * _chance_of_a_twin(rows[:, ~rated], among))


def _copies_of_the_whole(hashes: pd.Series) -> np.ndarray:
    """If every row occurs a multiple of m times, as after a join, marks all but each m-th."""
    counts = hashes.value_counts(sort=False).to_numpy()
    if len(counts) < _FEWEST_KINDS or (copies := np.gcd.reduce(counts)) == 1:
        return np.zeros(len(hashes), bool)
    return np.array(hashes.groupby(hashes).cumcount() % copies > 0)


def _chance_of_a_tie(column: Vector) -> float:
    """That two rows agree in this column: by the ties seen, and by the step of its rounding."""
    column = column[~np.isnan(column)]
    values, counts = np.unique(column, return_counts=True)
    if len(values) < 2:
        return 1.0
    gaps = np.sort(np.diff(values))
    common = gaps[len(gaps) // 4]
    on_grid = np.count_nonzero(np.isclose(gaps, common, rtol=1e-6, atol=0)) > len(gaps) / 5
    seen = (counts * (counts - 1.0)).sum() / (len(column) * (len(column) - 1))
    return float(min(1, max(seen, (common if on_grid else gaps[0]) / (3.5 * column.std()))))


def with_floors(rows: Matrix, weights: Vector | None) -> MemorySource:
    """The rows as a source whose variance floors also allow for heaps and scales."""
    weights = np.ones(len(rows)) if weights is None else weights
    source = MemorySource(rows, None if (weights == 1).all() else weights)
    floors = [max(heap_variance(column), rating_variance(column, weights)) for column in rows.T]
    floor = np.maximum(source.profile.rounding_floor, floors)
    source.profile = replace(source.profile, rounding_floor=floor)
    return source


def heap_variance(column: Vector) -> float:
    """A variance floor that spreads a heap of tied values as thinly as the values beside it.

    Clipping at zero, or writing "4" for "long", piles rows on one value amid the others. A tied
    value that stands apart from the others is a real group, and needs no floor.
    """
    column = column[~np.isnan(column)]
    values, counts = np.unique(column, return_counts=True)
    if len(values) < 12:
        return 0.0
    widest = 0.0
    for heap in np.flatnonzero(counts >= max(8, _HEAP_SHARE * len(column))):
        if heap == 0 and stands_apart(column):
            continue
        distances = np.abs(values - values[heap])
        beside = np.argsort(distances)[1:]
        nearest, tenth = distances[beside[[0, 9]]]
        if counts[heap] > _HEAP_EXCESS * np.median(counts[beside[:6]]) and nearest < 0.7 * tenth:
            reach = np.searchsorted(np.cumsum(counts[beside]), counts[heap])
            widest = max(widest, distances[beside[min(reach, len(beside) - 1)]])
    return float(min(widest, _WIDEST_HEAP * column.std()) ** 2)


def stands_apart(column: Vector) -> bool:
    """Whether next to none of the other values lie near the least one, as spending near zero."""
    heights = column[column > (least := np.nanmin(column))] - least
    return bool(np.mean(heights < _NEAR_ZERO * np.median(heights)) < _FEW_NEAR_ZERO)


def rating_variance(column: Vector, weights: Vector) -> float:
    """A variance floor that keeps components from cutting a short scale into its levels.

    A scale with two clear peaks shows groups by itself, and needs none.
    """
    present = ~np.isnan(column)
    levels, at = np.unique(column[present], return_inverse=True)
    steps = np.diff(levels)
    if not 3 <= len(levels) <= _LONGEST_SCALE or steps.max() > _LONGEST_SCALE * steps.min():
        return 0.0
    if not np.allclose(multiples := steps / steps.min(), multiples.round(), rtol=1e-6, atol=0):
        return 0.0
    counts, span = np.bincount(at, weights[present]), multiples.sum().round() + 1
    if len(levels) == span <= _MOST_LEVELS:
        floor = _LEVEL_VARIANCE * steps[0] ** 2
    elif _MOST_LEVELS < span <= _LONGEST_SCALE and counts[-1] > max(
        counts[-2] / 2, 0.05 * counts.sum()
    ):
        # All who would go higher give the top mark, so a peak there is no group.
        floor, counts = _SHARE_OUT_OF_TEN * np.cov(levels, aweights=counts, ddof=0), counts[:-1]
    else:
        return 0.0
    rim = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    two_peaks = (rim - counts > 2.5 * np.sqrt(rim + counts)).any()
    return 0.0 if two_peaks else float(floor)

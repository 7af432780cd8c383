"""Finding the column that says which rows are anomalies, and reading it."""

import re

import numpy as np
import pandas as pd

from ...data.tables.spelling import NO, YES
from ...model.arrays import Vector
from .names import words_of

_MOST_VALUES = 30
_SAYS_ANOMALY = re.compile(r"anomal|outlier|fraud|attack|abnormal|异常")
_LABEL_NAME = re.compile(rf"{_SAYS_ANOMALY.pattern}|label|\b(target|class|truth|y)\b|标签|类别")
_JUST_LABEL = re.compile(r"(true |ground |class )?(labels?|target|truth)|y( true)?|标签")
_NORMAL_WORDS = ("normal", "ok", "benign", "inlier", "good", "legit", "nominal", "正常")
_NORMAL = (*_NORMAL_WORDS, *NO)
_SAYS_NORMAL = re.compile(r"\b(normal|ok|inlier|healthy|valid)\b|正常")
_INLIER_AND_OUTLIER = {"1", "-1"}  # scikit-learn's. Beside 0, a 1 is an anomaly


def _values(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells.map({value: f"{value:g}" for value in cells.dropna().unique()})
    return cells.str.strip().str.rstrip(".").str.casefold()


def could_label(cells: pd.Series) -> bool:
    return 1 <= cells.nunique() <= _MOST_VALUES


def looks_like_labels(name: str, new: pd.Series, normal: pd.Series | None) -> bool:
    """Whether a column is the labels, unasked. `normal` is the training table's, if it has one."""
    if not could_label(new) or (pd.api.types.is_numeric_dtype(new) and new.nunique() > 2):
        return False
    values = set(_values(new).dropna())
    named = bool(_LABEL_NAME.search(words_of(name)) or _SAYS_NORMAL.search(words_of(name)))
    if normal is None or not normal.count():
        return named or (len(values) > 1 and not values.isdisjoint(_NORMAL))
    # "service class" and "target market" are categories, whose second value is quite normal.
    says_so = _SAYS_ANOMALY.search(words_of(name)) or _SAYS_NORMAL.search(words_of(name))
    says_so = says_so or _JUST_LABEL.fullmatch(words_of(name))
    is_verdict = says_so or values <= {*NO, *YES, "-1"} or not values.isdisjoint(_NORMAL_WORDS)
    mostly_one = normal.value_counts(normalize=True).iloc[0] > (0.6 if is_verdict else 0.9)
    worded = len(values) > 1 and not values.isdisjoint(_NORMAL_WORDS)
    return bool(mostly_one and (named or worded))


def is_named_as_labels(name: str) -> bool:
    return bool(_LABEL_NAME.search(words_of(name)))


def normal_in_new(name: str, new: pd.Series, normal: pd.Series | None) -> str:
    """The new table's label that means "normal". Every other label means an anomaly."""
    value = _normal_value(name, new, normal)
    if spelled := _spelling(value, name, new):
        return spelled
    # If one table has codes and the other unknown words, the commonest word stands for normal.
    is_worded = new.nunique() > 1 and not pd.api.types.is_numeric_dtype(new)
    return str(_values(new).mode()[0]) if is_worded and value in (*NO, *YES) else value


def normal_in_training(name: str, new: pd.Series, normal: pd.Series) -> str:
    """The same for the normal table, which must have normal rows, whatever it calls them."""
    value = _normal_value(name, new, normal)
    return _spelling(value, name, normal) or next(iter(_values(normal).mode()), value)


def _normal_value(name: str, new: pd.Series, normal: pd.Series | None) -> str:
    trained = normal is not None and normal.count() > 0
    counts = _values(normal if trained and normal is not None else new).value_counts()
    seen = {*counts.index, *_values(new).dropna()}
    if not (trained and len(counts) == 1):
        inverted = bool(_SAYS_NORMAL.search(words_of(name))) or seen == _INLIER_AND_OUTLIER
        for word in (*_NORMAL_WORDS, *(YES if inverted else NO)):
            if word in seen:
                return word
        if len(seen) == 1 and not (inverted or seen.isdisjoint(YES)):
            return "0"
    return str(counts.index[0])


def _spelling(value: str, name: str, cells: pd.Series) -> str | None:
    """How these cells write that normal value: one table's 0 is another's False, or "normal"."""
    seen = set(_values(cells).dropna())
    says_normal = value not in NO and _SAYS_NORMAL.search(words_of(name))
    inverted = value in YES or says_normal or seen == _INLIER_AND_OUTLIER
    spellings = (value, *_NORMAL_WORDS, *(YES if inverted else NO))
    return next((word for word in spellings if word in seen), None)


def truth_of(cells: pd.Series, normal: str) -> Vector:
    """1 for an anomaly, 0 for a normal row, and NaN where the label is blank."""
    return np.where(cells.isna(), np.nan, _values(cells) != normal)

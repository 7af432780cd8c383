"""Dates, times of day and durations as numbers. No value depends on the day on which it is read."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.arrays import Vector
from ...model.notices import InputError
from .grid import flags, matches, strings
from .spelling import tidy

_CLOCK = (
    r"(?P<sign>-?)(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|(?P<east>[+-]\d\d):?(?P<past>\d\d)?)?"
)
_PLAIN = ("%Y-%m-%d", "%Y-%m", "%d-%b-%Y", "%b-%d-%Y", "%b-%Y")
_RESPELLINGS = (
    (r"^([a-z]+)\.? \d\d$", ""),  # "Mar 23" may be a day or a year; "Mar-23" is a sheet's year
    (r"([a-z]{3})[a-z]+", r"\1"),
    (r"[-/., 年月日]+", "-"),
    (r"-$", ""),
    # Two digits are a year from 1950 to 2049. To RE2, \120 is group 1 and then "20".
    (r"^(\w{1,3}-(?:\w+-)?)([0-4]\d)$", r"\120\2"),
    (r"^(\w{1,3}-(?:\w+-)?)([5-9]\d)$", r"\119\2"),
)


def as_time(column: pd.Series, day: float | None = None) -> Vector:
    """Days since 1970. Times without a date are hours, unless they are given a `day` to fall on."""
    text = pc.utf8_lower(tidy(strings(column)))
    if 2 * matches(text, f"^{_CLOCK}$").sum() > column.count():
        hours = _clock_column(text, str(column.name))
        return hours if day is None else day + hours / 24
    days = _days(pc.utf8_upper(text), ["ISO8601"])
    if (rest := np.isnan(days) & ~matches(text, "^$")).any():
        days[rest] = _spelled_days(text.filter(rest), str(column.name))
    return days


def _clock_column(text: pa.Array, name: str) -> Vector:
    # Beside 1:02:10, 58:30 is minutes and seconds; beside 09:30:15, 10:45 is hours and minutes.
    if matches(text, r"^-?\d+:\d\d$").any() and matches(text, r":\d\d:").any():
        raise InputError("analysis_ambiguous_times", column=name)
    return _hours(text)


def _hours(text: pa.Array) -> Vector:
    parts = pc.extract_regex(pc.replace_substring(text, ",", "."), f"^{_CLOCK}$")

    def number(name: str) -> Vector:
        field = pc.struct_field(parts, name)
        return flags(pc.if_else(pc.equal(field, ""), "0", field).cast(pa.float64()))

    def says(name: str, pattern: str) -> np.ndarray:
        return matches(pc.struct_field(parts, name).fill_null(""), pattern)

    hours = number("hours")
    hours = np.where(says("half", "m"), hours % 12 + 12 * says("half", "p"), hours)
    hours += number("minutes") / 60 + number("seconds") / 3600
    zone = number("east") + np.copysign(number("past") / 60, number("east"))
    return np.where(says("sign", "-"), -hours, hours) - zone


def _spelled_days(text: pa.Array, name: str) -> Vector:
    parts = pc.extract_regex(text, r"^(?P<day>.*?)(?:[t ](?P<time>\d\d?:.*))?$")
    encoded = pc.struct_field(parts, "day").fill_null("").dictionary_encode()
    distinct = encoded.dictionary
    for pattern, replacement in _RESPELLINGS:
        distinct = pc.replace_substring_regex(distinct, pattern, replacement)
    readings = [_days(distinct, [*_PLAIN, order]) for order in ("%m-%d-%Y", "%d-%m-%Y")]
    misses = [np.isnan(reading).sum() for reading in readings]
    if misses[0] == misses[1] and not np.array_equal(readings[0], readings[1], equal_nan=True):
        raise InputError("analysis_ambiguous_dates", column=name)
    times = pc.struct_field(parts, "time").fill_null("")
    hours = _hours(pc.if_else(pc.equal(times, ""), "0:00", times))
    return readings[np.argmin(misses)][flags(encoded.indices)] + hours / 24


def _days(text: pa.Array, formats: Iterable[str]) -> Vector:
    # To pandas, "now" and "today" are dates in any format.
    cells = pc.if_else(matches(text, r"\d"), text, None).to_pandas()
    days = np.full(len(cells), np.nan)
    for spelling in formats:
        moments = pd.to_datetime(cells, format=spelling, errors="coerce", utc=True)
        since = moments.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")
        days = np.fmax(days, since / np.timedelta64(1, "D"))
    return days

"""Dates and times as numbers, against the datetime module."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import engine
from engine.tasks.analysis.features import Feature

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def numbers(cells):
    lines = "".join(f"{cell};{n}.5\n" for n, cell in enumerate(cells))
    return Feature("when").read(engine.read_table(f"when;x\n{lines}".encode()))


@pytest.mark.parametrize(
    "spellings",
    [
        ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f%z"],
        ["%Y/%m/%d %I:%M %p", "%Y.%m.%d"],
        ["%m/%d/%Y", "%m/%d/%y %I:%M:%S %p"],
        ["%d.%m.%Y %H:%M", "%d.%m.%y", "%d/%m/%Y %H:%M +05:30"],
        ["%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y %H:%M"],
        ["%b-%y", "%B %Y", "%Y-%m", "%Y年%m月"],
        ["%Y年%m月%d日", "%Y年%m月%d日 %H:%M"],
    ],
)
def test_each_spelling_gives_its_day_even_beside_the_others(spellings):
    seconds = np.random.default_rng(0).uniform(0, 60 * 365 * 86400, 120)
    cells, expected = [], []
    for n, each in enumerate(seconds):
        spelling = spellings[n % len(spellings)]
        cells.append((EPOCH + timedelta(seconds=each)).strftime(spelling))
        zone = "+0530" if "+05:30" in spelling else "+0000"
        plain = (cells[-1], spelling) if "%z" in spelling else (cells[-1] + zone, spelling + "%z")
        expected.append((datetime.strptime(*plain) - EPOCH) / timedelta(days=1))
    np.testing.assert_allclose(numbers(cells), expected, rtol=0, atol=1e-9)


def test_far_dates_and_words():
    cells = ["9999-12-31", "0001-01-01", "31.12.9999", "1.1.50", "31.12.49", "today", "31.02.2020"]
    days = np.array(["9999-12-31", "0001-01-01", "9999-12-31", "1950-01-01", "2049-12-31"], "M8[D]")
    found = numbers(cells + ["1970-06-01"] * 10)[:7]
    np.testing.assert_array_equal(found, [*days.astype(float), np.nan, np.nan])


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["9:30 AM", "12:15 am", "12:45 PM", "1:00:36 pm"], [9.5, 0.25, 12.75, 13.01]),
        (["36:00:00", "102:15:00", "-1:30:00", "0:00:03,6"], [36, 102.25, -1.5, 0.001]),
        (["4:30", "58:45", "", "n/a"], [4.5, 58.75, np.nan, np.nan]),
    ],
)
def test_times_and_durations_are_hours(cells, hours):
    np.testing.assert_allclose(numbers(cells), hours)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(["1/2/2024", "3/4/2024"], "day or the month"), (["58:30", "1:02:10"], "minutes and seconds")],
)
def test_what_is_ambiguous_is_refused(cells, cause):
    with pytest.raises(engine.InputError, match=cause):
        numbers(cells)


def test_durations_are_segmented_in_hours():
    rng = np.random.default_rng(0)
    hours = np.append(rng.normal(20, 1, 100), rng.normal(40, 2, 100))
    table = pd.DataFrame({"finish": pd.to_timedelta(hours, "h").round("s"), "age": hours[::-1]})
    result = engine.analyze(table, ["finish"], [1, 2])
    assert sorted(result.model.outlines.means[:, 0]) == pytest.approx([20, 40], abs=0.4)

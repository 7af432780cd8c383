"""The pair plot places everything itself, so its panels must tell the truth."""

import numpy as np
import pandas as pd
import pytest

import engine
from ui.charts.pairs import pair_plot


def read_off(panel, places):
    return np.polyval(np.polyfit(panel["places"], panel["values"], 1), places)


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1e-9, 0), (3e11, 0), (7, 1.7e9), (0.003, -50), (1e-7, 1)]
)
def test_points_and_bars_stand_at_their_values(scale, offset):
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(120, 3)) + 8 * (np.arange(120) % 2)[:, None]) * [1, 3, 0.2]
    rows = rows * scale + offset
    rows[5, 1] = np.nan
    table = pd.DataFrame(rows, columns=["a", "b", "c"])
    result = engine.analyze(table, list(table), [2], ["diag"])
    figure = pair_plot(result, [0, 1, 2])
    bars, dots, lines = figure.data
    across, up = figure.layout["meta"]["across"], figure.layout["meta"]["up"]
    panels = zip(np.split(dots["x"], 3), np.split(dots["y"], 3), strict=True)
    for (i, j), (x, y) in zip([(0, 1), (0, 2), (1, 2)], panels, strict=True):
        found = np.column_stack([read_off(across[i], x), read_off(up[j - 1], y)])
        np.testing.assert_allclose(found, rows[:, [i, j]], rtol=0, atol=0.01 * scale)
    for j in range(3):
        own = np.floor(bars["base"]) == 2 - j
        mean = np.average(read_off(across[j], bars["x"][own]), weights=bars["y"][own])
        assert abs(mean - np.nanmean(rows[:, j])) < 0.05 * np.nanstd(rows[:, j])
        assert bars["customdata"][own].sum() == np.isfinite(rows[:, j]).sum()
    assert len(lines["meta"]["strokes"]) == 6 + 3 * 2


def test_one_column_gives_its_histogram():
    table = pd.DataFrame({"a": np.random.default_rng(0).normal(size=50)})
    bars, _ = pair_plot(engine.analyze(table), [0]).data
    assert bars["customdata"].sum() == 50


def test_a_column_with_nothing_to_show_leaves_its_panels_empty():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(size=50), "wild": 1e200 * rng.uniform(1, 2, 50)})
    figure = pair_plot(engine.analyze(table, list(table), 1, n_principal=1), [0, 1])
    assert figure.data[0]["customdata"].sum() == 50
    assert np.isfinite(figure.data[0]["x"]).all()

"""Which column is blamed for an odd row, on /anomalies and on /analyze."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import engine
from engine.model.mixture import Mixture
from engine.tasks.analysis.unusual import oddest_columns


@pytest.fixture(scope="module")
def machine():
    """Idle and loaded by turns; then the same with one idle row far too hot."""
    noise = np.random.default_rng(0).standard_normal((600, 3)) * [2, 0.15, 0.1]
    rows = np.tile([[45, 2, 0.3], [70, 5, 0.5]], (300, 1)) + noise
    normal = pd.DataFrame(rows, columns=["temp", "pressure", "vibration"])
    new = normal.copy()
    new.loc[10, "temp"] = 95
    return normal, new


def test_a_bad_cell_that_moves_its_row_to_another_component_is_blamed(machine):
    assert engine.anomalies.detect(*machine, n_components=2).oddest[10] == "temp"


def test_the_expected_value_comes_from_the_segment_of_the_other_cells(machine):
    result = engine.analyze(machine[1], None, 2, "full")
    worst = result.unusual.iloc[0]
    assert (worst["row"], worst["column"]) == (11, "temp")
    assert worst["expected"] == pytest.approx(45, abs=4)


def test_blame_agrees_with_removing_each_column_in_turn_in_any_units():
    rng = np.random.default_rng(1)
    roots = rng.standard_normal((3, 4, 4))
    mixture = Mixture(np.array([0.5, 0.3, 0.2]), rng.normal(0, 3, (3, 4)), roots @ roots.mT)
    rows = rng.normal(0, 4, (40, 4))
    rows[10:, 1] = rows[20:30, 3] = np.nan

    def likelihood(row, j):
        known = np.flatnonzero(~np.isnan(row))
        rest, heights, spread = known[known != j], [], 0
        for weight, mean, cov in zip(mixture.weights, mixture.means, mixture.matrices, strict=True):
            among = cov[np.ix_(rest, rest)]
            heights.append(
                np.log(weight) + multivariate_normal.logpdf(row[rest], mean[rest], among)
            )
            spread += (
                weight * (cov[j, j] - cov[j, rest] @ np.linalg.solve(among, cov[rest, j])) ** 0.5
            )
        return max(heights) - np.log(spread)

    slow = [max(np.flatnonzero(~np.isnan(r)), key=lambda j: likelihood(r, j)) for r in rows]
    units = np.array([1e-6, 1, 1e9, 5])
    assert oddest_columns(mixture, rows).tolist() == slow
    assert oddest_columns(mixture.project(np.diag(units)), rows * units).tolist() == slow
    extremes = np.array([[0, 0, 1e200, 0], [np.nan, np.nan, np.nan, 1], [np.nan] * 4])
    assert oddest_columns(mixture, extremes).tolist() == [2, 3, 0]

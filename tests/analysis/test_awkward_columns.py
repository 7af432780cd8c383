"""Missing cells, zeros, stand-ins and even spreads neither make groups nor hide them."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import engine

SETTINGS = {"n_components": range(1, 7), "covariance_types": ["EEI", "VVI"]}
N = 900
HALVES, THIRDS = np.arange(N) % 2, np.arange(N) % 3


@pytest.mark.parametrize("missing", [0.2, 0.5])
def test_rows_that_lack_the_deciding_column_join_no_groups(missing):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(N, 5)) + np.outer(HALVES, [6, 0, 0, 0, 0])
    rows[rng.random(rows.shape) < missing] = np.nan
    result, known = engine.analyze(rows, **SETTINGS), ~np.isnan(rows[:, 0])
    assert result.k == 2
    assert adjusted_rand_score(HALVES[known], result.labels[known]) > 0.97


@pytest.mark.parametrize(
    ("log_means", "spread", "zero", "ages", "groups"),
    [
        pytest.param(3, 1, np.arange(N) % 7 == 0, 40, 0 * HALVES, id="one group"),
        pytest.param(3, 1, np.arange(N) % 7 == 0, 25 + 30 * HALVES, HALVES, id="two ages"),
        pytest.param(5, 0.6, THIRDS == 0, 40, THIRDS == 0, id="zeros far from the rest"),
        pytest.param(3 * THIRDS - 1, 0.4, THIRDS == 0, 40, THIRDS == 2, id="zeros beside the low"),
    ],
)
def test_spending_that_is_often_zero(log_means, spread, zero, ages, groups):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.lognormal(log_means, spread, N) * ~zero, rng.normal(ages, 5, N)])
    assert adjusted_rand_score(groups, engine.analyze(rows.round(2), **SETTINGS).labels) > 0.9


@pytest.mark.parametrize("gap", [0, 6])
def test_evenly_spread_columns_make_no_groups(gap):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.integers(18, 70, N), rng.random(N), rng.normal(gap * HALVES)])
    assert adjusted_rand_score(gap * HALVES, engine.analyze(rows, **SETTINGS).labels) > 0.97


def test_minus_one_among_ages_means_unknown():
    rows = np.random.default_rng(0).normal([40, 0], [6, 1], (N, 2)) + np.outer(HALVES, [0, 8])
    rows[:, 0] = np.where(np.arange(N) % 15, rows[:, 0].round(), -1)
    result = engine.analyze(rows, **SETTINGS)
    assert adjusted_rand_score(HALVES, result.labels) == 1
    assert [each.values["count"] for each in result.notices if each.code == "analysis_wild"] == [60]


def test_minus_one_beside_zero_is_a_value():
    rows = np.random.default_rng(0).poisson(5, (N, 1)) - 1
    assert all(each.code != "analysis_wild" for each in engine.analyze(rows, **SETTINGS).notices)


def test_total_losses_among_returns_are_a_group():
    returns = np.where(np.arange(400) % 5, np.random.default_rng(0).normal(0.12, 0.03, 400), -1)
    assert engine.analyze(returns.round(3), **SETTINGS).sizes.tolist() == [80, 320]


def test_rows_that_are_zero_throughout_are_a_group():
    rows = np.random.default_rng(0).gamma(2, 50, (N, 3)).round(2) * HALVES[:, None]
    assert adjusted_rand_score(HALVES, engine.analyze(rows, **SETTINGS).labels) > 0.9


def test_patterns_of_zeros_make_no_more_segments_than_were_asked_for():
    rng = np.random.default_rng(0)
    spending = rng.lognormal(4, 0.5, (N, 3)) * (rng.random((N, 3)) > 0.4)
    rows = np.column_stack([spending, rng.normal(8 * THIRDS), rng.normal(8 * (THIRDS == 1))])
    assert adjusted_rand_score(THIRDS, engine.analyze(rows, **SETTINGS).labels) > 0.9


def test_groups_in_a_row_are_no_even_spread():
    column = np.random.default_rng(4).normal(size=120) + 3.5 * (np.arange(120) % 4)
    assert engine.analyze(column).k == 4

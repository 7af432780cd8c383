"""Every hard table gives its expected result."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import engine
from ui.charts.analysis import segment_map

HARD = Path(__file__).parents[1] / "fixtures" / "hard"
EXPECTED = json.loads((HARD / "expected.json").read_text(encoding="utf-8"))
LABELLED = [name for name, case in EXPECTED.items() if "ari_min" in case]


@cache
def analysed(name):
    return engine.analyze(HARD / name)


def notice(result, code):
    return next(each.values for each in result.notices if each.code == code)


def assert_groups(result, case):
    rows = result.rows.dropna(subset=result.columns)
    assert result.k in (case["k"], case.get("k_alternative"))
    assert adjusted_rand_score(rows["label"], rows["cluster"]) >= case["ari_min"]
    if names := case.get("notice_names_one_of"):
        named = [
            [each.values.get("column"), *each.values.get("columns", ())] for each in result.notices
        ]
        assert any(set(names) & set(each) for each in named)
    if repeats := case.get("repeated_rows"):
        assert notice(result, "analysis_repeats")["count"] == repeats
    assert result.rows["cluster"].notna().all()


@pytest.mark.parametrize("name", LABELLED)
def test_default_settings_find_the_groups(name):
    assert_groups(analysed(name), EXPECTED[name])


@pytest.mark.parametrize("name", LABELLED)
@pytest.mark.slow
def test_named_columns_and_full_covariance_find_them_too(name):
    case = EXPECTED[name]
    assert_groups(engine.analyze(HARD / name, case["columns"], range(1, 7), "full"), case)


@pytest.mark.parametrize("family", ["diag", "tied", "spherical"])
def test_a_large_offset_spoils_no_family(family):
    name = "large_offset.csv"
    assert_groups(engine.analyze(HARD / name, None, 2, family), EXPECTED[name])


def test_a_constant_column_leaves_bic_alone():
    without = pd.read_csv(HARD / "constant_column.csv").drop(columns="batch")
    assert analysed("constant_column.csv").bic == pytest.approx(engine.analyze(without).bic)


def test_a_tight_group_keeps_its_width():
    deviations = analysed("tight_cluster.csv").summary.deviations.min(axis=0)
    full = engine.analyze(HARD / "tight_cluster.csv", None, 3, "full").model.mixture
    expected = EXPECTED["tight_cluster.csv"]["tight_sd"]
    assert deviations == pytest.approx(expected, rel=0.05)
    assert np.sqrt(full.variances).min(axis=0) == pytest.approx(expected, rel=0.05)


def test_the_wild_row_is_pointed_out():
    result = analysed("sentinel_outlier.csv")
    row = int(result.rows["x1"].idxmax())
    assert notice(result, "analysis_wild")["rows"] == [row + 1]
    assert result.unusual.loc[0, ["row", "column", "value"]].tolist() == [row + 1, "x1", 99999]
    assert result.rows["log_density"].idxmin() == row


def test_incomplete_rows_are_reported_and_fitted():
    result = analysed("missing_cells.csv")
    assert notice(result, "analysis_incomplete")["count"] == 9
    assert result.segmentation.fit.n_rows == len(result.rows) == 300


def test_more_segments_than_points_are_refused():
    with pytest.raises(engine.InputError, match="3 distinct points"):
        engine.analyze(HARD / "few_distinct_points.csv", n_components=4)
    result = analysed("few_distinct_points.csv")
    assert notice(result, "k_limited")["distinct"] == 3
    assert result.sizes.all()


def test_constant_columns_are_named():
    with pytest.raises(engine.InputError, match="constant: depth, width"):
        analysed("all_constant.csv")


def test_more_columns_than_rows():
    with pytest.raises(engine.InputError, match=r"12 rows.*20 columns.*diag"):
        engine.analyze(HARD / "more_columns_than_rows.csv", covariance_types="full")
    result = analysed("more_columns_than_rows.csv")
    assert notice(result, "analysis_wide") == {"rows": 12, "columns": 20}
    assert result.k == 1


def test_slow_convergence_is_seen_through():
    case = EXPECTED["slow_convergence.csv"]
    result = engine.analyze(HARD / "slow_convergence.csv", None, 2, "full")
    assert result.k == 2
    assert result.log_likelihood == pytest.approx(case["loglik"], abs=0.1)
    assert result.model.mixture.weights.min() == pytest.approx(case["small_weight"], abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_never_falls_and_belongs_to_the_model(seed):
    result = engine.analyze(HARD / "monotone.csv", None, 3, "full", seed=seed)
    assert np.diff(result.segmentation.fit.trace.objectives).min(initial=0) > -1e-6
    rows = result.rows[result.columns]
    assert result.log_likelihood == pytest.approx(engine.log_likelihood(result.model.mixture, rows))


def test_numbering_ignores_the_seed_and_agrees_everywhere():
    first = analysed("label_order.csv")
    for seed in range(10):
        other = engine.analyze(HARD / "label_order.csv", None, 3, "full", seed=seed)
        assert (other.labels == first.labels).all()
    means = first.rows.groupby("cluster")["x1"].mean().to_numpy()
    centres = segment_map(first, engine.analysis.column_view(first), "xy").data[-1]
    assert first.profiles["x1 mean"].to_numpy() == pytest.approx(means)
    assert centres["x"] == pytest.approx(means, abs=0.02)
    assert centres["text"] == ["1", "2", "3"]


def test_counts_weigh_the_rows_of_a_frequency_table():
    case, path = EXPECTED["frequency_table.csv"], HARD / "frequency_table.csv"
    result = engine.analyze(path, None, range(1, 7), "full", weights="count")
    assert result.model.mixture.means.ravel() == pytest.approx(case["means"], abs=1e-3)
    assert result.model.mixture.weights == pytest.approx(case["weights"], abs=1e-3)
    assert result.bic == pytest.approx(case["bic"], abs=0.01)
    default = analysed("frequency_table.csv")
    assert (default.k, default.columns, default.plan.weights) == (2, ["value"], "count")


def test_the_drawn_ellipse_holds_95_percent():
    result = analysed("ellipse.csv")
    outline = segment_map(result, engine.analysis.column_view(result), "xy").data[1]
    rows = result.rows[result.columns].to_numpy()
    gaps = np.column_stack([outline["x"], outline["y"]])[:-1] - rows.mean(axis=0)
    squared = (gaps @ np.linalg.inv(np.cov(rows.T, bias=True)) * gaps).sum(axis=1)
    assert result.k == 1
    assert squared == pytest.approx(5.991, abs=1e-3)


@pytest.mark.parametrize("family", ["full", "tied", "diag"])
def test_scores_are_in_the_files_units(family):
    expected = EXPECTED["bic_count.csv"]["models"][family]
    result = engine.analyze(HARD / "bic_count.csv", None, 3, family)
    assert result.segmentation.n_parameters == expected["parameters"]
    assert result.log_likelihood == pytest.approx(expected["loglik"], abs=0.01)
    assert result.bic == pytest.approx(expected["bic"], abs=0.01)


def test_spherical_scores_in_the_files_units_come_from_the_estimator():
    """An analysis standardises first, so its round components are another model."""
    expected = EXPECTED["bic_count.csv"]["models"]["spherical"]
    rows = pd.read_csv(HARD / "bic_count.csv").drop(columns="label")
    fit = engine.fit(rows, engine.Recipe(3, "spherical"))
    assert (fit.bic, fit.aic) == pytest.approx((expected["bic"], expected["aic"]), abs=0.01)

"""Which columns are fitted, and what the settings do with them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import engine
from tests.support.analysis import QUICK, plan, two_groups


def test_each_kind_of_column_is_set_aside_with_its_reason():
    (table, _), rng = two_groups(), np.random.default_rng(1)
    others = {
        "n": ("identifier", np.arange(300)),
        "shuffled": ("identifier", 5000 + rng.permutation(300)),
        "customerID": ("identifier", rng.integers(10**6, size=300)),
        "客户编号": ("identifier", rng.integers(10**6, size=300)),
        "ticket": ("identifier", [f"{n:04}" for n in range(300)]),
        "season": ("date", rng.integers(2019, 2024, 300)),
        "stamp": ("date", 20240100 + rng.integers(1, 29, 300)),
        "joined": ("date", (np.datetime64("2024-01-01") + rng.integers(99, size=300)).astype(str)),
        "Kundennr.": ("identifier", rng.integers(10**6, size=300)),
        "Invoice #": ("identifier", rng.integers(10**6, size=300)),
        "userid": ("identifier", rng.integers(10**6, size=300)),
        "注册时间": ("date", rng.integers(44000, 45600, 300)),
        "created_at": ("date", rng.uniform(44000, 45600, 300)),
        "last salary": (None, rng.integers(25000, 58000, 300)),
        "member": ("flag", rng.integers(2, size=300)),
        "region": ("category", rng.integers(5, size=300)),
        "city": ("text", rng.choice(["Oslo", "Lima", "Pune"], 300)),
        "batch": ("constant", 7),
        "rare": ("sparse", np.where(np.arange(300) % 30, np.nan, rng.random(300))),
        "total": ("dependent", (table["a"] + table["b"]).round(2)),
        "area": ("dependent", (table["a"] * table["b"]).round(2)),
        "rank": ("dependent", np.exp(table["a"] / 3) - 2000),
        "store": ("category", rng.choice([101, 102, 205, 310], 300)),
        "rent": (None, rng.choice([499, 500, 750, 1000], 300)),
        "Point of sale ID": ("identifier", rng.integers(10**6, size=300)),
        "Year to date sales": (None, rng.integers(20000, 150000, 300)),
        "Lines of code": (None, rng.integers(20000, 150000, 300)),
        "age": (None, rng.integers(18, 80, 300)),
        "number of children": (None, rng.integers(4, size=300)),
        "price index": (None, rng.integers(90, 140, 300)),
        "close to a": (None, table["a"] + 0.05 * rng.standard_normal(300)),
    }
    found = plan(table.assign(**{name: values for name, (_, values) in others.items()}))
    assert found.set_aside == {name: reason for name, (reason, _) in others.items() if reason}
    assert all(any(name in str(notice) for notice in found.notices) for name in found.set_aside)


def test_columns_can_be_brought_back():
    table, labels = two_groups()
    days = np.datetime64("2024-01-01") + np.arange(300) % 90
    table = table.assign(flag=labels, sex=np.tile(["f", "m"], 150), day=days.astype(str))
    result = engine.analyze(table, ["a", "flag", "sex", "day"], 2, "diag")
    assert result.columns == ["a", "flag", "sex", "day"]
    assert result.profiles["day mean"].to_numpy() == pytest.approx(19723 + 42, abs=8)
    assert result.profiles["flag mean"].tolist() == pytest.approx([0, 1], abs=0.02)


def test_weights_have_no_unit_and_rows_without_one_are_still_placed():
    table, _ = two_groups()
    weights = np.r_[np.nan, np.random.default_rng(0).uniform(0.5, 2, 299)]
    one, other = (
        engine.analyze(table.assign(w=scale * weights), weights="w", **QUICK) for scale in (1, 1e-4)
    )
    assert one.bic == pytest.approx(other.bic)
    assert (one.labels >= 0).all()
    first = (one.labels == 0) & (weights > 0)
    assert one.profiles["a mean"][0] == pytest.approx(
        np.average(table["a"][first], weights=weights[first])
    )


def test_logarithms_are_offered_and_keep_the_density_in_the_files_units():
    table = pd.DataFrame({"spend": np.random.default_rng(0).lognormal(3, 0.8, 600)})
    assert engine.analyze(table, **QUICK).offers.log == ("spend",)
    result = engine.analyze(table, log=["spend"], **QUICK)
    oracle = stats.lognorm(*stats.lognorm.fit(table["spend"], floc=0))
    assert result.log_density == pytest.approx(oracle.logpdf(table["spend"]), abs=1e-6)
    assert result.profiles["spend mean"][0] == pytest.approx(table["spend"].mean())
    assert not engine.analyze(two_groups()[0], **QUICK).offers.log


def test_principal_components_are_offered_for_redundant_columns():
    (table, labels), rng = two_groups(), np.random.default_rng(0)
    wide = table @ rng.standard_normal((2, 14)) + 0.3 * rng.standard_normal((300, 14))
    count = engine.analyze(wide, n_components=2, covariance_types="diag").offers.n_principal
    result = engine.analyze(wide, n_principal=count, **QUICK)
    assert count == 2
    assert adjusted_rand_score(labels, result.labels) == 1


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"columns": ["nope"]}, "analysis_no_such_column"),
        ({"columns": []}, "analysis_no_columns"),
        ({"columns": ["city"]}, "analysis_text_column"),
        ({"weights": "change"}, "analysis_bad_weights"),
        ({"log": ["change"]}, "analysis_no_logarithm"),
        ({"n_components": 0}, "not_whole_number"),
        ({"n_components": range(1, 10**12)}, "analysis_too_many_segments"),
        ({"n_components": 100, "criterion": "cv"}, "analysis_segments_beyond_rows"),
        ({"n_principal": 9}, "too_many_principal"),
        ({"covariance_types": "round"}, "unknown_choice"),
        ({"criterion": "best"}, "unknown_choice"),
    ],
)
def test_refusals(settings, code):
    table = two_groups()[0].assign(city=np.tile(["x", "y", "z"], 100))
    table["change"] = np.random.default_rng(0).standard_normal(300)
    with pytest.raises(engine.InputError) as refusal:
        engine.analyze(table, **settings)
    assert refusal.value.code == code
    assert str(refusal.value)


@pytest.mark.parametrize(
    ("frame", "columns", "weights"),
    [
        ({"count": [10, 7, 20, 14, 14, 12, 3, 5], "spray": list("aaaabbbb")}, ["count"], None),
        ({"a": [8.3, 10.3, 19, 16], "b": [4.0, 1.5, 9, 2]}, ["a", "b"], None),
        ({"size": range(20, 28), "Freq": [1, 4, 9, 20, 18, 7, 3, 1]}, ["size"], "Freq"),
    ],
)
def test_the_row_numbers_of_r_and_pandas_are_never_fitted(frame, columns, weights):
    found = plan(pd.DataFrame(frame).to_csv().encode())
    assert ([feature.name for feature in found.features], found.weights) == (columns, weights)


def test_counts_by_identifier_are_no_frequency_table():
    found = plan(pd.DataFrame({"plot_id": range(1, 9), "count": [10, 7, 20, 14, 14, 12, 3, 5]}))
    assert ([feature.name for feature in found.features], found.weights) == (["count"], None)


def test_populations_weigh_rows_without_making_each_a_segment():
    table, labels = two_groups(60)
    table["people"] = np.random.default_rng(0).integers(1000, 9000, 60)
    result = engine.analyze(table, weights="people", **QUICK)
    assert adjusted_rand_score(labels, result.labels) == 1
    assert "analysis_weights_scaled" in [notice.code for notice in result.notices]
    counted = engine.analyze(table, None, 1, "diag", weights="people", count_repeats=True)
    assert counted.segmentation.fit.n_rows == table["people"].sum()


def test_subjects_and_months_are_no_measurements():
    table = pd.DataFrame(
        {
            "Subject": [412, 87, 903, 87],
            "billed": [202311, 202402, 202312, 202401],
            "price": [201500, 199900, 205000, 195250],
        }
    )
    assert plan(table).set_aside == {"Subject": "identifier", "billed": "date"}


@pytest.mark.parametrize("seed", range(3))
def test_survey_weights_on_whole_numbers_make_no_segments(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal([45, 38], [12, 6], (800, 2)).round(), columns=["age", "hours"])
    assert (
        engine.analyze(table.assign(wt=rng.integers(500, 3000, 800)), weights="wt", **QUICK).k == 1
    )


@pytest.mark.parametrize("name", ["count", "patients"])
def test_counts_stay_counts_when_a_column_that_is_not_fitted_repeats_their_rows(name):
    ages = np.random.default_rng(0).normal(45, 12, 5000).round()
    table = pd.DataFrame({"age": ages, "sex": ["f", "m"] * 2500}).value_counts()
    result = engine.analyze(table.reset_index(name=name), ["age"], 1, weights=name)
    assert result.log_likelihood == pytest.approx(-2500 * (np.log(2 * np.pi * ages.var()) + 1))


def test_the_report_names_logarithms_and_weighted_shares():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"spend": rng.lognormal(size=99), "w": rng.uniform(1, 2, 99)})
    report = engine.analysis.report(engine.analyze(table, None, 1, weights="w", log=["spend"]))
    assert "Fitted as logarithms: spend" in report and "Share of the weight" in report

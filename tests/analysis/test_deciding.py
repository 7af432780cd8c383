"""Which groups come of a table."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

import engine
from benchmarks.labelled import labelled_table
from engine.tasks.analysis import preparing, segmenting
from engine.tasks.analysis.lone import lone_shapes
from tests.support.analysis import QUICK, two_groups


def test_penguins_give_the_species_in_any_units(fixtures):
    result = engine.analyze(fixtures / "penguins.csv")
    placed = result.rows.dropna(subset="cluster")
    assert (result.k, len(placed), len(result.rows)) == (3, 342, 344)
    assert adjusted_rand_score(placed["species"], placed["cluster"]) > 0.95
    table = pd.read_csv(fixtures / "penguins.csv")
    table["body_mass_g"] /= 1000
    table["bill_depth_mm"] = 1.8 * table["bill_depth_mm"] + 32
    assert (engine.analyze(table).labels == result.labels).all()


def test_raw_penguins_need_no_edit(fixtures):
    """Their isotope columns differ by season, and so do the segments within a species."""
    result = engine.analyze(fixtures / "penguins_raw.csv")
    assert len(result.columns) == 6
    assert result.set_aside["Sample Number"] == "identifier"
    assert result.agreements[0].column == "Species"
    assert result.agreements[0].purity > 0.98
    gentoo = result.rows.dropna(subset="cluster").query("Species.str.startswith('Gentoo')")
    assert adjusted_rand_score(gentoo["studyName"], gentoo["cluster"]) > 0.85


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_wine_gives_the_cultivars_with_any_seed(seed):
    assert engine.analyze(load_wine(as_frame=True).frame, seed=seed).agreements[0].ari > 0.95


def test_the_order_of_rows_and_columns_changes_no_group():
    """Seven components in one cloud have many optima."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((300, 4)))
    order = rng.permutation(300)
    one, other = (engine.analyze(t, None, 7, "VVI") for t in (table, table.iloc[order, ::-1]))
    assert adjusted_rand_score(one.labels[order], other.labels) == 1


def test_crossing_gaussian_groups_stay_apart_but_a_bowed_group_is_one():
    rng = np.random.default_rng(0)
    rows, labels = rng.standard_normal((1000, 2)), rng.integers(2, size=1000)
    bowed = rows + np.outer(0.6 * rows[:, 0] ** 2, [0, 1])
    assert engine.analyze(pd.DataFrame(bowed), **QUICK).k == 1
    rows = np.where(labels[:, None], rows * [3, 0.7], rows * [0.7, 3] + [1.5, 0])
    assert engine.analyze(pd.DataFrame(rows), **QUICK).k == 2


def test_sharp_peaks_in_other_columns_hide_no_groups():
    rng = np.random.default_rng(1)
    labels = rng.integers(2, size=300)
    table = pd.DataFrame({"size": 20 + 6 * labels + rng.standard_normal(300)})
    table[["a", "b"]] = rng.laplace(size=(300, 2)) ** 2 * rng.choice([-1, 1], (300, 2))
    assert engine.analyze(table, None, range(1, 6), ["EEE", "VVI"]).k > 1


def test_log_normal_groups_that_overlap_are_found_without_logarithms():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=1000)
    spend = np.exp(0.6 * (rng.standard_normal((1000, 3)) + np.outer(labels, [2.4, 2.4, -1])))
    result = engine.analyze(pd.DataFrame(spend), covariance_types=["VVI", "EEE", "VVV"])
    assert result.k == 2
    assert adjusted_rand_score(labels, result.labels) > 0.7
    assert engine.analysis.stability(result, 2).jaccard.min() > 0.75


def test_lone_shapes_have_the_likelihood_of_the_laws_that_they_stand_for():
    rng = np.random.default_rng(0)
    law = stats.multivariate_t([3, 50], [[1, 6], [6, 100]], df=5)
    rows = law.rvs(2000, random_state=rng)
    assert next(lone_shapes(rows, None))[0] == pytest.approx(law.logpdf(rows).sum() + 3, abs=5)
    law = stats.multivariate_normal([3, 50], [[1, 6], [6, 100]])
    rows = law.rvs(2000, random_state=rng)
    for height, parameters in list(lone_shapes(rows, None))[1:]:
        assert 0 < height - law.logpdf(rows).sum() < parameters + 3
    apart = rows + np.outer(np.arange(2000) % 2, [8, 0])
    both = law.logpdf(rows).sum() - 2000 * np.log(2)
    assert max(height for height, _ in lone_shapes(apart, None)) < both - 200


@pytest.mark.parametrize(("load", "least"), [(load_iris, 0.9), (load_wine, 0.95)])
def test_classic_tables(load, least):
    result = engine.analyze(load(as_frame=True).frame)
    assert result.set_aside == {"target": "category"}
    assert result.k == 3
    assert result.agreements[0].ari > least


@pytest.mark.parametrize("kind", ["skewed", "log-normal", "zero-inflated", "typos", "one heavy"])
def test_shapes_that_are_not_gaussian_make_no_extra_segments(kind):
    table = labelled_table(kind, 0)
    result = engine.analyze(table, covariance_types=["VVI", "VEV", "VVV"])
    assert result.k == table["label"].nunique() == len(result.profiles)
    assert adjusted_rand_score(table["label"], result.labels) > 0.9
    assert result.probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("k", [2, 3])
def test_groups_three_deviations_apart_stay_apart(k):
    rng, corners = np.random.default_rng(0), np.array([[0, 0], [3, 0], [1.5, 2.6]])
    rows = rng.standard_normal((1000, 2)) + corners[rng.integers(k, size=1000)]
    assert engine.analyze(pd.DataFrame(rows), None, range(1, 6), "tied").k == k


def test_gaussian_groups_without_a_valley_stay_apart_but_a_skewed_group_is_one():
    rng = np.random.default_rng(0)
    shoulder = rng.standard_normal(4000) + 2.5 * (rng.random(4000) < 0.25)
    result = engine.analyze(pd.DataFrame({"x": shoulder}), **QUICK)
    assert result.model.mixture.means[:, 0] == pytest.approx([0, 2.5], abs=0.15)
    assert result.k == 2
    assert engine.analyze(pd.DataFrame({"x": rng.gamma(8, size=4000)}), **QUICK).k == 1


def test_columns_that_pile_up_at_zero_make_no_groups_and_hide_none():
    table = pd.DataFrame(np.random.default_rng(0).exponential(100, (300, 3)).round(2))
    assert engine.analyze(table, covariance_types="VVI").k == 1
    groups, labels = two_groups()
    result = engine.analyze(groups.assign(spend=table[0]), covariance_types="VVI")
    assert result.k > 1
    assert engine.purity(labels, result.labels) == 1


def test_a_rounded_table_pasted_four_times_has_the_groups_of_one_copy():
    table = two_groups()[0].round(1)
    once, copies = (engine.analyze(pd.concat([table] * n), **QUICK) for n in (1, 4))
    assert copies.k == 2
    assert copies.model.mixture.means == pytest.approx(once.model.mixture.means, abs=0.03)


@pytest.mark.parametrize("compact", [True, False])
def test_a_group_that_the_sample_misses_is_found_but_scattered_rows_make_none(monkeypatch, compact):
    monkeypatch.setattr(segmenting, "_SAMPLE_ROWS", 500)
    (table, _), rng = two_groups(30_000), np.random.default_rng(1)
    unseen = np.setdiff1d(np.arange(30_000), preparing.spread_rows(30_000, 500))[:40]
    table.loc[unseen] = [32, 15] + rng.standard_normal((40, 2)) * (1 if compact else 12)
    result = engine.analyze(table, count_repeats=True, **QUICK)
    assert sorted(result.sizes)[:-2] == [40] * compact


@pytest.mark.parametrize("odds", [[1, 1, 1, 1, 1], [1, 4, 8, 4, 1], [1, 2, 4, 7, 6]])
def test_a_one_group_survey_has_one_segment(odds):
    ratings = np.random.default_rng(1).choice(5, (500, 3), p=np.divide(odds, sum(odds))) + 1
    result = engine.analyze(pd.DataFrame(ratings, columns=["price", "taste", "service"]))
    assert result.k == 1
    assert "analysis_repeats" not in [notice.code for notice in result.notices]


def test_a_long_or_correlated_survey_has_one_segment_too():
    rng = np.random.default_rng(0)
    mood = 3.4 + 0.8 * rng.standard_normal((300, 1)) + 0.8 * rng.standard_normal((300, 4))
    for ratings in (rng.integers(1, 6, (1000, 5)), mood.round().clip(1, 5)):
        assert engine.analyze(pd.DataFrame(ratings)).k == 1


@pytest.mark.parametrize("gap", [0, 4])
def test_full_marks_out_of_ten_make_no_segment_and_hide_none(gap):
    rng = np.random.default_rng(0)
    unhappy = rng.random((1000, 1)) < 0.3
    mood = 7.7 - gap * unhappy + (1.2 - gap / 5) * rng.standard_normal((1000, 1))
    marks = (mood + 1.5 * rng.standard_normal((1000, 4))).round().clip(0, 10)
    assert engine.analyze(pd.DataFrame(marks), None, range(1, 6), ["VII", "EEE"]).k == 1 + bool(gap)


def test_polarised_ratings_are_two_segments():
    ratings = np.random.default_rng(0).choice(5, 500, p=[0.35, 0.12, 0.03, 0.15, 0.35])
    assert engine.analyze(pd.DataFrame({"stars": ratings + 1}), **QUICK).k == 2


def test_no_component_sits_on_tied_durations(fixtures):
    table = pd.read_csv(fixtures / "faithful.csv")
    night = np.random.default_rng(0).random(len(table)) < 0.3
    table.loc[night, "eruptions"] = np.where(table["eruptions"][night] > 3, 4.0, 2.0)
    result = engine.analyze(table)
    assert result.k == 2
    assert np.sqrt(result.model.mixture.variances[:, 0]).min() > 0.1


def test_a_placeholder_makes_no_group_but_a_small_real_group_stays():
    table, labels = two_groups()
    table.loc[:19, "a"] = -999
    result = engine.analyze(table, **QUICK)
    assert adjusted_rand_score(labels, result.labels) == 1
    assert result.profiles["a mean"].min() > 19
    table = two_groups()[0]
    table.loc[:7] = 70 + np.random.default_rng(0).standard_normal((8, 2))
    assert engine.analyze(table, **QUICK).sizes.tolist()[2:] == [8]


def test_a_stray_row_makes_no_group():
    table, _ = two_groups()
    table.loc[0] = 42, 5
    result = engine.analyze(table, **QUICK)
    assert result.k == 2
    assert result.unusual["row"][0] == 1


def test_a_large_table_is_finished_on_all_rows_and_reports_progress():
    table, shares = two_groups(60_000)[0], []
    result = engine.analyze(table, None, [1, 2, 3], "full", progress=shares.append)
    whole = engine.fit(table.drop_duplicates(), engine.Recipe(2))
    assert result.model.mixture.means == pytest.approx(whole.mixture.means, abs=1e-3)
    assert result.segmentation.sample.n_rows == 20_000
    assert 0 <= min(shares) < 0.9 < max(shares) <= 1

    def cancel(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.analyze(table, progress=cancel)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_any_small_table_ends_in_a_result_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 2, 3, 5, 12, 40]))
    kinds = [
        lambda: rng.standard_normal(n) * 10.0 ** rng.integers(-200, 200),
        lambda: rng.standard_normal(n),
        lambda: rng.integers(3, size=n),
        lambda: np.where(rng.random(n) < 0.6, np.nan, rng.random(n)),
        lambda: np.where(rng.random(n) < 0.8, 0, rng.lognormal(size=n)),
        lambda: np.r_[1e150, rng.random(n - 1)],
        lambda: rng.choice(["a", "b"], n),
    ]
    table = pd.DataFrame({f"c{j}": rng.choice(kinds)() for j in range(rng.integers(1, 5))})
    try:
        result = engine.analyze(table, list(table) if seed % 3 == 0 else None, **QUICK)
    except engine.InputError as refusal:
        assert str(refusal)
        return
    placed = result.labels >= 0
    assert result.probabilities[placed].sum(axis=1) == pytest.approx(1)
    assert "nan" not in engine.analysis.report(result).lower()
    loaded = engine.analysis.load_model(engine.analysis.model_json(result.model).encode())
    assert (loaded.score(table).labels == result.labels).all()
    assert len(engine.analysis.stability(result, 2).jaccard) == result.k


@pytest.mark.parametrize("seed", range(3))
def test_a_few_rows_of_noise_with_many_gaps_are_one_component(seed):
    rng = np.random.default_rng(seed)
    rows = np.where(rng.random((30, 6)) < 0.4, np.nan, rng.standard_normal((30, 6)))
    assert (
        engine.select_model(rows, range(1, 4), ["EII", "EEE", "VVV"]).fit.mixture.n_components == 1
    )


@pytest.mark.parametrize("with_age", [False, True])
def test_all_who_give_the_top_mark_throughout_count(with_age):
    rng, content = np.random.default_rng(0), np.arange(400) % 10 < 3
    table = pd.DataFrame(rng.normal(3.2, 1, (400, 8)).round().clip(1, 5)).add_prefix("q")
    table[content] = 5
    if with_age:
        table["age"] = rng.normal(45, 12, 400).round()
    result = engine.analyze(table, list(table), [1, 2, 3], ["diag"])
    assert engine.adjusted_rand_index(content, result.labels) > 0.9
    assert result.model.outlines.weights == pytest.approx([0.7, 0.3], abs=0.02)

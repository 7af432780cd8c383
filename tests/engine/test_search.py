"""The default fit, the comparison of models, and the tables that break mixture software."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

import engine
from benchmarks.synthetic import best_known, scattered_groups
from engine import GaussianMixture, InputError, Recipe, select_model


@pytest.mark.parametrize(("components", "unevenness"), [(15, 0), (25, 1), (50, 0)])
def test_finds_the_best_optimum_among_many(components, unevenness):
    rows, labels = scattered_groups(components, 80, gap=4.5, unevenness=unevenness)
    target = best_known(rows, labels) - 0.002 * len(rows)
    for seed in range(5):
        assert engine.fit(rows, Recipe(components, seed=seed)).log_likelihood > target


def test_the_same_seed_gives_the_same_answer(drawn):
    rows = drawn(components=6, spread=1.0)[0]
    first, second = (engine.fit(rows, Recipe(6, seed=3)) for _ in range(2))
    assert (first.mixture.means == second.mixture.means).all()


def test_reports_how_many_starts_agreed(note_data):
    fit = engine.fit(note_data("blobs")[0], Recipe(3))
    assert fit.starts / 2 < fit.agreed <= fit.starts


def test_slow_convergence(hard):
    rows, _, expected = hard("slow_convergence")
    for seed in range(5):
        model = GaussianMixture(2, random_state=seed).fit(rows)
        assert model.score(rows) * len(rows) == pytest.approx(expected["loglik"], abs=0.1)
        assert model.weights_.min() == pytest.approx(expected["small_weight"], abs=0.02)


@pytest.mark.parametrize("algorithm", ["auto", "em"])
def test_monotone(hard, algorithm):
    rows, _, _ = hard("monotone")
    for seed in range(10):
        fit = engine.fit(rows, Recipe(3, algorithm=algorithm, seed=seed))
        assert np.diff(fit.trace.objectives).min() > -1e-6
        assert fit.trace.objectives[-1] == pytest.approx(engine.log_likelihood(fit.mixture, rows))


def test_label_order(hard):
    rows, _, _ = hard("label_order")
    labels = [GaussianMixture(3, random_state=seed).fit_predict(rows) for seed in range(10)]
    assert (np.array(labels) == labels[0]).all()


@pytest.mark.parametrize(
    "name",
    [
        "parallel_cigars",
        "sentinel_outlier",
        "tight_cluster",
        "zero_group",
        "rounded_2d",
        "small_sample",
    ],
)
def test_bic_finds_the_groups(hard, name):
    rows, labels, expected = hard(name)
    best = select_model(rows, range(1, 7), ["full"]).best
    assert best.n_components == expected["k"]
    assert engine.adjusted_rand_index(labels, best.predict(rows)) >= expected["ari_min"]


def test_bic_count(hard):
    rows, _, expected = hard("bic_count")
    for family, figures in expected["models"].items():
        model = GaussianMixture(3, covariance_type=family, random_state=0).fit(rows)
        assert model.n_parameters_ == figures["parameters"]
        found = model.score(rows) * len(rows), model.bic(rows), model.aic(rows)
        assert_allclose(found, [figures[name] for name in ("loglik", "bic", "aic")], atol=0.01)


def test_frequency_table(hard):
    table, _, expected = hard("frequency_table")
    values, counts = table[:, :1], table[:, 1]
    model = GaussianMixture(2, random_state=0).fit(values, sample_weight=counts)
    assert_allclose(model.means_[:, 0], expected["means"], atol=1e-3)
    assert_allclose(model.weights_, expected["weights"], atol=1e-3)
    assert model.bic(values, counts) == pytest.approx(expected["bic"], abs=1e-2)


def test_few_distinct_points(hard):
    rows, _, _ = hard("few_distinct_points")
    for attempt in (GaussianMixture(4).fit, lambda rows: engine.kmeans(rows, 4)):
        with pytest.raises(InputError, match="3 distinct points"):
            attempt(rows)
    selection = select_model(rows)
    assert selection.table["n_components"].max() == 3
    assert "3 distinct points" in str(selection.notices[0])


def test_more_columns_than_rows(hard):
    rows, _, _ = hard("more_columns_than_rows")
    with pytest.warns(ConvergenceWarning, match="12 rows .* 20 columns.*diag"):
        GaussianMixture().fit(rows)
    assert GaussianMixture(covariance_type="diag").fit(rows).score(rows) == pytest.approx(
        -25.991, abs=1e-3
    )
    assert select_model(rows).best.covariance_type.endswith("I")


def test_bic_is_as_good_as_mclusts(penguins, fixtures):
    faithful = pd.read_csv(fixtures / "faithful.csv")
    for rows, mclust in ((penguins[0], 10505.22), (faithful, 2314.32)):
        selection = select_model(rows)
        assert selection.best.bic(rows) == pytest.approx(selection.table["bic"][0])
        assert selection.fit.bic < mclust + 0.01
        assert not selection.fit.mixture.floored
        assert len(selection.table) == 14 * 9


@pytest.mark.parametrize("criterion", engine.CRITERIA)
def test_each_criterion_ranks_the_table(note_data, criterion):
    rows, _ = note_data("three_gaussians")
    selection = select_model(rows, range(1, 5), "full", criterion)
    assert selection.table[criterion].is_monotonic_increasing
    assert selection.best.n_components in ((3, 4) if criterion == "aic" else (3,))


def test_cross_validation_penalises_too_many_components(drawn):
    rows = drawn(rows=150, components=2)[0]
    table = select_model(rows, [2, 6], "full", "cv").table.set_index("n_components")
    assert table["log_likelihood"][6] > table["log_likelihood"][2]
    assert table["cv"][6] > table["cv"][2] > -2 * table["log_likelihood"][2]


def test_one_gaussian_gives_one_component():
    assert select_model(np.random.default_rng(0).normal(size=(500, 3))).best.n_components == 1


def test_notices_name_near_ties_and_a_winner_at_the_edge(penguins, note_data):
    assert "EEE K=4" in str(select_model(penguins[0]).notices[0])
    assert select_model(note_data("blobs")[0], [1, 2], "full").notices[0].code == "largest_k_won"


def test_large_data_is_searched_on_a_sample_and_scored_on_every_row(drawn):
    rows, _, truth = drawn(rows=30_000)
    selection = select_model(rows, range(2, 5), ["full", "diag"])
    assert selection.fit.log_likelihood > engine.log_likelihood(truth, rows)
    for entry in selection.entries:
        assert entry.log_likelihood == pytest.approx(engine.log_likelihood(entry.mixture, rows))


def test_progress_rises_and_cancels(drawn):
    rows, shares = drawn()[0], []
    select_model(rows, range(1, 4), progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1

    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        select_model(rows, progress=cancel)


@pytest.mark.filterwarnings("error")
def test_awkward_tables_end_in_a_finite_fit_or_a_refusal():
    damages = [
        np.round,
        lambda x: np.column_stack([x, np.full(len(x), 7)]),
        lambda x: np.column_stack([x, 2 * x[:, 0] + 1]),
        lambda x: np.vstack([x, np.full(x.shape[1], 1e9)]),
        lambda x: x * 10.0 ** rng.integers(-9, 12, x.shape[1]),
        lambda x: np.where(rng.random(x.shape) < 0.25, np.nan, x),
        lambda x: x[rng.integers(min(len(x), 5), size=len(x))],
    ]
    fitted = 0
    for seed in range(700):
        rng = np.random.default_rng(seed)
        size = rng.choice([2, 5, 12, 60]), rng.choice([1, 2, 3, 9])
        rows = damages[seed % 7](rng.normal(size=size) + 4 * rng.integers(3, size=(size[0], 1)))
        choices = (
            str(rng.choice(names))
            for names in (engine.COVARIANCE_TYPES, engine.ALGORITHMS, engine.STARTS)
        )
        try:
            fit = engine.fit(rows, Recipe(int(rng.integers(1, 5)), *choices, max_iter=15))
        except InputError:
            continue
        assert np.isfinite(fit.log_likelihood), seed
        fitted += 1
    assert fitted > 400


@pytest.mark.parametrize("shape", [(8, 1), (12, 5), (32, 6), (30, 12), (60, 10)], ids=str)
@pytest.mark.parametrize("groups", [1, 2])
@pytest.mark.slow
def test_a_small_table_is_not_cut_into_slivers(shape, groups):
    found = []
    for seed in range(3):
        rows = np.random.default_rng(seed).normal(size=shape)
        rows[: shape[0] // 2, 0] += 30 * (groups - 1)
        found.append(engine.select_model(rows).best.n_components)
    assert np.median(found) == groups, found


def test_a_handful_of_rows_in_plain_groups_raises_no_doubt():
    rows = [[1, 2.1], [1.2, 4], [0.9, 0], [30, 2], [30.3, 4.2], [30.1, 0.3]]
    model = engine.GaussianMixture(2, random_state=0).fit(rows)
    assert model.predict(rows).tolist() == [0, 0, 0, 1, 1, 1]
    assert not model.notices_


@pytest.mark.parametrize("sentinel", [1e20, 1e30, 3.4e38])
@pytest.mark.parametrize("family", ["full", "tied"])
@pytest.mark.slow
def test_a_huge_stand_in_for_a_missing_cell_gets_a_fit(sentinel, family):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows = rng.normal(size=(12, 3)) + 5 * rng.integers(0, 2, (12, 1))
        rows[[0, 1, 2], rng.integers(3, size=3)] = sentinel, sentinel, -9999
        found = engine.fit(rows, engine.Recipe(4, covariance_type=family, seed=seed))
        assert np.isfinite(found.log_likelihood)
        np.linalg.cholesky(found.mixture.matrices)


@pytest.mark.parametrize(
    ("deviation", "columns", "gap"), [(1, 5, 12), (0.4, 5, 12), (0.4, 1, 12), (1, 3, 0)]
)
def test_a_tight_group_of_whole_numbers_beside_a_long_one_is_no_spike(deviation, columns, gap):
    truth = np.repeat([0, 1], 300)
    for seed in range(4):
        rng = np.random.default_rng(seed)
        rows = rng.normal(size=(600, columns)) * np.where(truth, 1, deviation)[:, None]
        rows[300:] += gap + (3.5 if gap else 8) * rng.normal(size=(300, 1))
        best = select_model(rows.round(), range(1, 4), ["full"]).best
        assert best.n_components == 2 and not best.notices_
        assert engine.adjusted_rand_index(truth, best.predict(rows.round())) > 0.5


@pytest.mark.parametrize("cut", [-20, -10, 0])
def test_whole_numbers_heaped_by_clipping_are_no_group(cut):
    rows = np.maximum(10 * np.random.default_rng(0).normal(size=(600, 1)), cut).round()
    assert select_model(rows, range(1, 5), ["full"]).best.n_components == 1


@pytest.mark.parametrize("family", ["spherical", "diag", "full"])
def test_those_who_spend_nothing_are_a_group(family):
    truth = np.arange(400) % 10 < 3
    for seed in range(5):
        rows = np.random.default_rng(seed).gamma(3, 10, (400, 2)).round(2) * ~truth[:, None]
        model = GaussianMixture(2, covariance_type=family, random_state=seed).fit(rows)
        assert engine.adjusted_rand_index(truth, model.predict(rows)) == 1


@pytest.mark.filterwarnings("ignore")
def test_plain_groups_are_found_in_too_few_rows_for_their_covariances():
    truth = np.arange(40) % 2
    for seed in range(5):
        rows = np.random.default_rng(seed).normal(size=(40, 12)) + 2 * truth[:, None]
        model = GaussianMixture(2, random_state=seed).fit(rows)
        assert engine.adjusted_rand_index(truth, model.predict(rows)) > 0.85


@pytest.mark.parametrize(
    "levels", [[0, 1], [9.99, 19.99, 49.99], [[0, 0], [0, 1], [1, 1]]], ids=str
)
def test_as_many_components_as_distinct_rows_get_one_each(levels):
    k = len(levels)
    truth = np.random.default_rng(0).choice(k, 300, p=np.arange(1, k + 1) / (k * (k + 1) / 2))
    rows = np.reshape(levels, (k, -1))[truth]
    model = GaussianMixture(k, random_state=0, warm_start=True).fit(rows).fit(rows)
    assert model.predict(rows).tolist() == truth.tolist()
    assert_allclose(model.means_, np.reshape(levels, (k, -1)), atol=1e-9)
    assert_allclose(select_model(rows, k).fit.mixture.weights, np.bincount(truth) / 300)
    table = pd.DataFrame(rows).add_prefix("price")
    assert engine.adjusted_rand_index(truth, engine.analyze(table, list(table), k).labels) == 1

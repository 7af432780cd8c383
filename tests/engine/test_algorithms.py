import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture

import engine
from engine import Recipe
from engine.em.variational import digamma

BEST = -1811.798  # of the notes' three Gaussians


@pytest.mark.parametrize(
    ("algorithm", "objective", "shortfall"),
    [
        ("auto", "log_likelihood", 0.01),
        ("em", "log_likelihood", 0.01),
        ("squarem", "log_likelihood", 0.01),
        ("gradient", "log_likelihood", 0.01),
        ("hard", "classification_log_likelihood", 3),
        ("stochastic", "log_likelihood", 3),
        ("minibatch", "batch_log_likelihood", 3),
        ("variational", "evidence_lower_bound", 5),
    ],
)
def test_each_algorithm_nears_the_optimum(note_data, algorithm, objective, shortfall):
    rows, _ = note_data("three_gaussians")
    fit = engine.fit(rows, Recipe(3, algorithm=algorithm, batch_size=100))
    assert fit.trace.objective_name == objective
    assert fit.trace.converged == fit.recipe.settles
    assert not fit.notices
    assert BEST - shortfall < fit.log_likelihood < BEST + 0.01
    assert fit.log_likelihood == pytest.approx(engine.log_likelihood(fit.mixture, rows))


def test_squarem_needs_a_fraction_of_the_passes(hard):
    rows, _, _ = hard("slow_convergence")
    plain, fast = (
        engine.fit(rows, Recipe(2, algorithm=name, tol=1e-10, max_iter=20_000))
        for name in ("em", "squarem")
    )
    assert fast.log_likelihood >= plain.log_likelihood - 1e-3
    assert fast.trace.passes[-1] < plain.trace.passes[-1] / 4


def test_minibatch_ends_near_the_optimum_in_one_pass(drawn):
    rows, _, truth = drawn(rows=100_000)
    fit = engine.fit(rows, Recipe(3, algorithm="minibatch", batch_size=500, max_iter=200))
    assert fit.trace.passes[-1] < 1.1
    assert fit.log_likelihood > engine.log_likelihood(truth, rows) - 0.005 * len(rows)


def test_gradient_em_is_em_at_rate_one_and_diverges_at_a_high_rate(drawn):
    rows = drawn(spread=1.5)[0]
    rules = {"tol": 0, "max_iter": 10}
    gradient = engine.fit(rows, Recipe(3, algorithm="gradient", learning_rate=1, **rules))
    assert_allclose(
        gradient.trace.objectives,
        engine.fit(rows, Recipe(3, algorithm="em", **rules)).trace.objectives,
    )
    reckless = engine.fit(rows, Recipe(3, algorithm="gradient", learning_rate=4))
    assert [notice.code for notice in reckless.notices][-1] == "stopped_diverged"


def test_digamma_is_scipys():
    points = np.geomspace(1e-9, 1e12, 400)
    assert_allclose([digamma(x) for x in points], special.digamma(points), rtol=1e-14, atol=1e-14)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_variational_bayes_agrees_with_scikit_learn_from_the_same_start(drawn):
    rows = drawn(spread=1.5)[0]
    start = engine.first_mixture(rows, Recipe(4))

    class FromOurStart(BayesianGaussianMixture):
        def _initialize_parameters(self, X, random_state, **_):
            self._initialize(X, engine.evaluate(start, X, True).probabilities)

    rules = {"tol": 0, "max_iter": 15}
    oracle = FromOurStart(
        n_components=4,
        reg_covar=0,
        weight_concentration_prior_type="dirichlet_distribution",
        **rules,
    ).fit(rows)
    fit = engine.fit(rows, Recipe(4, "full", "variational", **rules), start=start)
    assert_allclose(fit.mixture.weights, oracle.weights_, atol=1e-9)
    assert_allclose(fit.mixture.means, oracle.means_, atol=1e-9)
    assert_allclose(fit.mixture.covariances, oracle.covariances_, atol=1e-9)
    # Its bound leaves out a constant.
    assert_allclose(np.diff(fit.trace.objectives[1:]), np.diff(oracle.lower_bounds_), atol=1e-7)


@pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])
def test_the_evidence_bound_climbs(drawn, family):
    fit = engine.fit(drawn()[0], Recipe(6, family, "variational", tol=0, max_iter=80))
    assert np.diff(fit.trace.objectives).min() > -1e-8


@pytest.mark.parametrize("seed", range(5))
def test_variational_bayes_keeps_three_of_ten(note_data, seed):
    fit = engine.fit(
        note_data("three_gaussians")[0], Recipe(10, algorithm="variational", seed=seed)
    )
    assert (fit.mixture.weights > 0.01).sum() == 3


def test_kmeans_is_lloyds_algorithm(drawn):
    rows = drawn(components=5, spread=1.5)[0]
    weights = np.random.default_rng(0).random(len(rows))
    ours = engine.kmeans(rows, 5, weights=weights, start=rows[:5])
    oracle = KMeans(5, init=rows[:5], n_init=1, tol=0).fit(rows, sample_weight=weights)
    assert_allclose(ours.centres, oracle.cluster_centers_)
    assert ours.inertia == pytest.approx(oracle.inertia_)
    assert (ours.predict(rows) == oracle.labels_).all()


def test_kmeans_leaves_no_centre_empty(drawn):
    rows = drawn()[0]
    clusters = engine.kmeans(rows, 3, start=np.vstack([rows[:2], np.full(3, 1e3)]))
    assert len(set(clusters.predict(rows))) == 3


def test_adjusted_rand_index_matches_scikit_learn():
    first, second = np.random.default_rng(0).integers(4, size=(2, 200))
    second[:120] = first[:120]
    assert engine.adjusted_rand_index(first, second) == pytest.approx(
        adjusted_rand_score(first, second)
    )

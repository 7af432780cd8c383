import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import mixture as sklearn
from sklearn.utils.estimator_checks import check_estimator

from engine import GaussianMixture, InputError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

TYPES = ("full", "tied", "diag", "spherical")


def same_start(rows, covariance_type, components=3):
    width = rows.shape[1]
    precisions = {
        "full": np.tile(np.eye(width), (components, 1, 1)),
        "tied": np.eye(width),
        "diag": np.ones((components, width)),
        "spherical": np.ones(components),
    }
    return {
        "n_components": components,
        "covariance_type": covariance_type,
        "weights_init": np.full(components, 1 / components),
        "means_init": rows[:components],
        "precisions_init": precisions[covariance_type] / 4,
        "tol": 0,
        "max_iter": 25,
    }


@pytest.mark.parametrize("covariance_type", TYPES)
@pytest.mark.parametrize(("columns", "ridge"), [(1, None), (2, None), (5, 0.01), (12, None)])
def test_agrees_with_scikit_learn_from_the_same_start(drawn, covariance_type, columns, ridge):
    rows, _, _ = drawn(rows=900, columns=columns, spread=2.0)
    settings = same_start(rows, covariance_type)
    ours = GaussianMixture(algorithm="em", reg_covar=ridge, **settings).fit(rows)
    theirs = sklearn.GaussianMixture(reg_covar=ridge or 0, **settings).fit(rows)
    assert ours.n_iter_ == 25
    for name in ("weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"):
        assert getattr(ours, name).shape == getattr(theirs, name).shape
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-8, atol=1e-8)
    for method in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        assert_allclose(getattr(ours, method)(rows), getattr(theirs, method)(rows), 1e-8, 1e-8)


def test_passes_scikit_learns_checks():
    results = check_estimator(GaussianMixture(), on_skip=None)
    assert {result["status"] for result in results} <= {"passed", "skipped"}


def test_the_reported_likelihood_belongs_to_the_reported_parameters(drawn):
    rows, _, _ = drawn()
    model = GaussianMixture(3, algorithm="em", max_iter=2, random_state=0).fit(rows)
    assert model.lower_bound_ == pytest.approx(model.score(rows), abs=1e-12)
    assert (model.converged_, model.stop_reason_) == (False, "cap")


def test_warm_start_continues_the_run(drawn):
    rows, _, _ = drawn(spread=1.0)
    settings = {**same_start(rows, "full"), "algorithm": "em"}
    whole = GaussianMixture(**{**settings, "max_iter": 10}).fit(rows)
    halves = GaussianMixture(**{**settings, "max_iter": 5}, warm_start=True).fit(rows).fit(rows)
    assert_allclose(halves.means_, whole.means_)


def test_means_init_alone_keeps_its_order(drawn):
    rows, _, truth = drawn(spread=6.0)
    model = GaussianMixture(3, means_init=truth.means[::-1]).fit(rows)
    assert_allclose(model.means_, truth.means[::-1], atol=0.4)


@pytest.mark.parametrize("covariance_type", [*TYPES, "VEV", "EEI"])
def test_samples_follow_the_model(drawn, covariance_type):
    model = GaussianMixture(3, covariance_type=covariance_type, random_state=0).fit(drawn()[0])
    rows, labels = model.sample(60_000)
    assert_allclose(np.bincount(labels) / len(labels), model.weights_, atol=0.01)
    assert_allclose(rows[labels == 1].mean(axis=0), model.means_[1], atol=0.06)
    assert_allclose(np.cov(rows[labels == 1].T), model.fit_.mixture.matrices[1], atol=0.1)


def test_icl_is_bic_plus_the_charge_for_overlap(drawn):
    rows, _, _ = drawn(spread=1.0)
    model = GaussianMixture(3, random_state=0).fit(rows)
    charge = -2 * np.log(model.predict_proba(rows).max(axis=1)).sum()
    assert model.icl(rows) == pytest.approx(model.bic(rows) + charge)


def test_frames_keep_their_names_and_models_pickle(drawn):
    frame = pd.DataFrame(drawn()[0], columns=list("abc"))
    model = pickle.loads(pickle.dumps(GaussianMixture(3, random_state=0).fit(frame)))
    assert list(model.feature_names_in_) == list("abc")
    with pytest.raises(InputError, match="feature names"):
        model.predict(frame[list("cba")])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_components": 0}, "n_components must be a whole number"),
        ({"n_components": 2.5}, "n_components must be a whole number"),
        ({"covariance_type": "round"}, "Choose one of: full"),
        ({"tol": -1}, "tol must be a number"),
        ({"device": "tpu"}, "device cannot be"),
        ({"algorithm": "variational", "covariance_type": "VEV"}, "Variational Bayes takes"),
        ({"n_components": 3, "min_weight": 0.5}, "cannot each keep"),
        ({"n_components": 2, "means_init": [[0, 0, 0]]}, r"means_init must have shape \(2, 3\)"),
        ({"n_components": 2, "weights_init": [0.9, 0.9]}, "no mixture"),
        ({"precisions_init": -np.eye(3)[None]}, "no mixture"),
        ({"n_principal": 4}, "has 3 columns"),
    ],
)
def test_refuses_impossible_settings(drawn, settings, message):
    with pytest.raises(InputError, match=message):
        GaussianMixture(**settings).fit(drawn()[0])


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2], [np.inf, 3], [0, 1]],
        [1, 2, 3],
        [["a", "b"], ["c", "d"]],
        [[1, np.nan], [2, np.nan]],
    ],
)
def test_refuses_unusable_rows(rows):
    with pytest.raises(InputError):
        GaussianMixture().fit(rows)


def test_a_refusal_survives_pickling():
    error = InputError("too_few_distinct", k=4, distinct=3)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize("algorithm", ["em", "auto"])
def test_extra_memory_stays_under_twice_the_data_whatever_k_is(algorithm):
    rows = np.random.default_rng(0).normal(size=(300_000, 2))
    model = GaussianMixture(20, algorithm=algorithm, max_iter=2, random_state=0)
    tracemalloc.start()
    model.fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * rows.nbytes


def test_a_small_fit_needs_no_numba_and_matches_the_compiled_one(drawn, tmp_path, request):
    import engine

    rows = drawn(rows=120)[0]
    rows[::9, 1] = rows[::7, 0] = rows[::21, 2] = np.nan
    np.save(tmp_path / "rows.npy", rows)
    program = f"""
import sys, numpy, engine
from engine.compute import jit
jit._preparing = True  # as while the app compiles in the background
jit._PATIENCE = 1e9
for family in engine.MCLUST_CODES:
    recipe = engine.Recipe(3, family, "em", tol=0, max_iter=3)
    print(engine.fit(numpy.load({str(tmp_path / "rows.npy")!r}), recipe).log_likelihood)
assert "numba" not in sys.modules
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=request.config.rootpath)
    recipes = [engine.Recipe(3, family, "em", tol=0, max_iter=3) for family in engine.MCLUST_CODES]
    compiled = [engine.fit(rows, recipe).log_likelihood for recipe in recipes]
    assert_allclose(np.array(printed.split(), float), compiled, rtol=1e-9)


def test_the_lower_bound_on_principal_components_is_that_of_all_columns():
    rows = np.random.default_rng(0).normal(size=(200, 4)) * [5, 3, 1, 1]
    model = GaussianMixture(2, n_principal=2, random_state=0).fit(rows)
    assert model.lower_bound_ == pytest.approx(model.score(rows))


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_a_missing_duration_is_a_missing_cell(wrap):
    seconds = np.random.default_rng(0).integers(100, 200, (50, 2))
    durations = seconds.astype("timedelta64[s]")
    durations[0, 0] = np.timedelta64("NaT", "s")
    model = GaussianMixture(1, covariance_type="diag").fit(wrap(durations))
    assert model.means_[0, 0] == pytest.approx(seconds[1:, 0].mean(), rel=1e-3)

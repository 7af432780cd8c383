"""What users of scikit-learn, pandas and NumPy do without a second thought."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture as sklearn
from threadpoolctl import threadpool_info, threadpool_limits

import engine
from engine import GaussianMixture, InputError, Recipe, select_model
from engine.compute import blas

TYPES = ("full", "tied", "diag", "spherical")


def test_takes_every_setting_of_scikit_learn(drawn, capsys):
    theirs = sklearn.GaussianMixture(3, verbose=1, verbose_interval=1)
    model = GaussianMixture(**theirs.get_params()).fit(drawn()[0])
    assert f"{model.lower_bound_:.6f}" in capsys.readouterr().out


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, np.uint8])
def test_every_kind_of_random_state_repeats(drawn, make):
    rows = drawn()[0]
    one, other = (
        GaussianMixture(3, algorithm="stochastic", max_iter=3, random_state=make(1)).fit(rows)
        for _ in range(2)
    )
    assert_array_equal(one.means_, other.means_)
    chosen = select_model(rows, np.arange(1, 5, dtype=np.uint8), "full", random_state=make(1))
    assert chosen.best.n_components == 3


@pytest.mark.parametrize("covariance_type", TYPES)
def test_parameters_set_by_hand_are_the_ones_used(drawn, covariance_type):
    rows = drawn()[0]
    theirs = sklearn.GaussianMixture(3, covariance_type=covariance_type, random_state=0).fit(rows)
    fresh = GaussianMixture(3, covariance_type=covariance_type)
    fitted = GaussianMixture(2, covariance_type=covariance_type, random_state=0).fit(rows)
    for model in (fresh, fitted):
        for name in ("weights_", "means_", "covariances_"):
            setattr(model, name, getattr(theirs, name))
        assert_allclose(model.predict_proba(rows), theirs.predict_proba(rows), atol=1e-10)
        assert_allclose(model.bic(rows), theirs.bic(rows))


def test_pandas_na_and_masked_cells_are_missing(drawn):
    rows = drawn()[0]
    gapped = np.where(rows > 4, np.nan, rows)
    expected = engine.fit(gapped, Recipe(2)).log_likelihood
    for given in (pd.DataFrame(gapped).astype("Float64"), np.ma.masked_greater(rows, 4)):
        assert_allclose(engine.fit(given, Recipe(2)).log_likelihood, expected)
        assert_allclose(GaussianMixture(2, random_state=0).fit(given).fit_.log_likelihood, expected)


def test_rows_with_no_value_have_no_score(drawn):
    with pytest.raises(InputError, match="no value"):
        GaussianMixture().fit(drawn()[0]).score([[np.nan] * 3])


@pytest.mark.parametrize("total", [1e-9, 1, 3, 20])
def test_small_weights_do_not_make_a_fit_look_collapsed(drawn, total):
    rows = drawn()[0]
    fit = engine.fit(rows, Recipe(3), weights=np.full(len(rows), total / len(rows)))
    assert not fit.notices
    assert_allclose(fit.mixture.means, engine.fit(rows, Recipe(3)).mixture.means, atol=1e-3)


def test_models_are_not_compared_on_weights_that_are_shares(drawn):
    rows = drawn()[0]
    with pytest.raises(InputError, match="add up to only 1,"):
        select_model(rows, sample_weight=np.full(len(rows), 1 / len(rows)))


@pytest.mark.parametrize("recipe", [Recipe(n_principal=1), Recipe(frozen_sigma=1.0)])
def test_selection_follows_its_recipe(drawn, recipe):
    rows = drawn()[0]
    selection = select_model(rows, range(1, 4), "full", recipe=recipe)
    again = engine.fit(rows, selection.fit.recipe)
    assert selection.fit.recipe.n_principal == recipe.n_principal
    assert_allclose([selection.table.bic[0], selection.best.bic(rows)], again.bic, atol=0.01)
    assert_allclose(selection.table.icl[0], selection.best.icl(rows))


def test_overlapping_wide_fits_leave_blas_as_they_found_it():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = blas.on_one_thread(30), blas.on_one_thread(30)
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_a_refused_fit_leaves_the_last_one_whole(drawn):
    import pandas as pd

    frame = pd.DataFrame(drawn()[0]).add_prefix("x")
    model = GaussianMixture(3, random_state=0).fit(frame)
    labels = model.predict(frame)
    for bad in (frame.assign(day=pd.Timestamp("2024-01-01")), frame.add_suffix("y")[:2]):
        with pytest.raises(ValueError):
            model.fit(bad)
        assert_array_equal(model.predict(frame), labels)

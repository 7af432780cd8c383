import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm

import engine
from engine import Recipe


def punched(rows, share=0.2, seed=1):
    return np.where(np.random.default_rng(seed).random(rows.shape) < share, np.nan, rows)


def condition(mixture, row):
    """Each component's log joint, completed row and leftover covariance, by the textbook."""
    seen = ~np.isnan(row)
    for weight, mean, matrix in zip(mixture.weights, mixture.means, mixture.matrices, strict=True):
        observed = matrix[np.ix_(seen, seen)]
        score = multivariate_normal(mean[seen], observed).logpdf(row[seen]) if seen.any() else 0
        gain = matrix[:, seen] @ np.linalg.inv(observed)
        yield np.log(weight) + score, mean + gain @ (row - mean)[seen], matrix - gain @ matrix[seen]


@pytest.mark.parametrize("family", [*engine.MCLUST_CODES, "factor"])
def test_the_likelihood_is_the_row_by_row_formula_and_climbs(drawn, family):
    rows = punched(drawn(rows=80, columns=4, components=2)[0])
    rows[5] = np.nan
    fit = engine.fit(rows, Recipe(2, family, "em", tol=0, max_iter=15))
    expected = [logsumexp([part[0] for part in condition(fit.mixture, row)]) for row in rows]
    assert fit.log_likelihood == pytest.approx(sum(expected), abs=1e-8)
    assert_allclose(engine.evaluate(fit.mixture, rows).log_density, expected, atol=1e-9)
    assert np.diff(fit.trace.objectives).min() > -1e-8
    assert fit.n_rows == (~np.isnan(rows)).any(axis=1).sum()


def test_one_step_and_the_imputation_are_the_textbooks(drawn):
    rows, _, truth = drawn(rows=120, columns=5, spread=1.0)
    rows = punched(rows)
    scores, completed, leftover = (
        np.array(part)
        for part in zip(*(zip(*condition(truth, row), strict=True) for row in rows), strict=True)
    )
    shares = softmax(scores, axis=1)
    means = np.einsum("nk,nkd->kd", shares, completed) / shares.sum(axis=0)[:, None]
    offsets = completed - means
    scatter = np.einsum("nk,nkab->kab", shares, offsets[..., None] * offsets[:, :, None] + leftover)

    stepped = engine.fit(rows, Recipe(3, algorithm="em", max_iter=1), start=truth).mixture
    assert_allclose(stepped.means, means)
    assert_allclose(stepped.covariances, scatter / shares.sum(axis=0)[:, None, None])
    assert_allclose(engine.impute(truth, rows), np.einsum("nk,nkd->nd", shares, completed))


def test_gaps_among_totals_and_their_parts():
    """Such columns lie in a plane, so the covariance rests on the floor, at a condition of 1e12."""
    rng = np.random.default_rng(0)
    rows = punched(rng.normal(size=(400, 4)) @ np.c_[np.eye(4), [1, 1, 1, 0], [0, 1, -1, 2]], 0.3)
    rows = rows[~np.isnan(rows).all(axis=1)]
    fit = engine.fit(rows, Recipe(1, algorithm="em", tol=0, max_iter=200, rounding_floor=False))
    matrix = fit.mixture.matrices[0]
    assert np.linalg.cond(matrix) > 1e11
    assert np.diff(fit.trace.objectives).min() > -0.5
    expected = []
    for gap in rows - fit.mixture.means[0]:
        seen = ~np.isnan(gap)
        root = np.linalg.cholesky(matrix[np.ix_(seen, seen)])
        whitened = np.linalg.solve(root, gap[seen])
        expected.append(norm.logpdf(whitened).sum() - np.log(root.diagonal()).sum())
    assert_allclose(engine.evaluate(fit.mixture, rows).log_density, expected, atol=0.01)


def test_exact_handling_beats_dropping_rows_and_filling_in_means(drawn):
    errors = np.zeros(3)
    for seed in range(5):
        rows, _, truth = drawn(seed, rows=1000, columns=4)
        rows = punched(rows, seed=seed)
        dropped = rows[~np.isnan(rows).any(axis=1)]
        filled = np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows)
        for way, table in enumerate((rows, dropped, filled)):
            means = engine.fit(table, Recipe(3)).mixture.means
            errors[way] += np.linalg.norm(means[:, None] - truth.means, axis=2).min(axis=0).sum()
    assert errors[0] < 0.85 * errors[1:].min()


@pytest.mark.parametrize("algorithm", ["em", "hard", "squarem", "gradient", "variational"])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_weighted_rows_equal_repeated_rows(drawn, algorithm, missing):
    rows, _, truth = drawn(spread=1.5)
    rows, counts = punched(rows, missing), np.random.default_rng(0).integers(4, size=len(rows))
    recipe = Recipe(3, algorithm=algorithm, tol=0, max_iter=6)
    weighted = engine.fit(rows, recipe, weights=counts, start=truth)
    repeated = engine.fit(np.repeat(rows, counts, axis=0), recipe, start=truth)
    assert_allclose(weighted.mixture.covariances, repeated.mixture.covariances, rtol=1e-7)
    assert weighted.bic == pytest.approx(repeated.bic, rel=1e-10)


@pytest.mark.parametrize("weights", [[1, 2], -np.ones(400), np.zeros(400), np.full(400, np.nan)])
def test_refuses_unusable_weights(drawn, weights):
    with pytest.raises(engine.InputError, match="Row weights"):
        engine.fit(drawn()[0], Recipe(), weights=weights)


@pytest.mark.parametrize("covariance_type", ["full", "diag", "spherical"])
def test_variational_bayes_climbs_and_prunes_with_gaps(covariance_type):
    rng = np.random.default_rng(0)
    rows = punched(np.vstack([rng.normal(centre, 1, (200, 3)) for centre in (0, 6, 12)]))
    fit = engine.fit(rows, Recipe(6, covariance_type, "variational"))
    assert np.diff(fit.trace.objectives).min() > -1e-8
    assert (fit.mixture.weights > 0.02).sum() == 3

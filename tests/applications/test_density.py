import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity

import engine
from engine import density


@pytest.fixture(scope="module")
def ring():
    return density.split(engine.datasets.make("ring").rows)


def test_the_kernel_estimate_is_scikit_learns_and_as_well_tuned(ring):
    ours = density.kernel_estimate(ring)
    widths = np.sqrt(ours.mixture.variances[0])
    same = KernelDensity().fit(ring.training / widths).score_samples(ring.held_out / widths)
    np.testing.assert_allclose(ours.held_out, same - np.log(widths).sum(), atol=1e-8)
    tuned = GridSearchCV(KernelDensity(), {"bandwidth": np.geomspace(0.02, 0.5, 12)})
    assert ours.score > tuned.fit(ring.training).score(ring.held_out) / len(ring.held_out) - 0.03


def test_ellipses_build_a_ring_and_too_many_overfit(ring):
    few, enough, many = (density.mixture_estimate(ring, k) for k in (2, 8, 30))
    assert few.training < enough.training < many.training
    assert enough.score > max(few.score, many.score)
    assert density.bic_choice(ring, {2: few, 8: enough, 30: many}) == 8
    assert enough.n_numbers == 8 * 6 - 1


def test_the_grid_holds_a_density_the_right_way_up():
    mixture = engine.Mixture(np.ones(1), np.array([[1.0, -1.0]]), np.array([[0.2, 0.5]]))
    x, y = np.linspace(-3, 5, 81), np.linspace(-6, 4, 51)
    expected = np.outer(stats.norm(-1, 0.5**0.5).pdf(y), stats.norm(1, 0.2**0.5).pdf(x))
    np.testing.assert_allclose(density.on_grid(mixture, [x, y]), expected, atol=1e-12)


def test_a_mixture_expects_the_tails_that_one_gaussian_rules_out():
    data = density.split(density.daily_returns())
    single, mixture = (density.mixture_estimate(data, k).mixture for k in (1, 3))
    tail = density.tails(data, single, mixture)[2]
    assert tail.expected[0] == pytest.approx(2 * stats.norm.sf(4) * len(data.held_out))
    assert 20 * tail.expected[0] < tail.observed < 2 * tail.expected[1]


def test_rounded_values_get_no_spikes():
    rows = np.round(np.random.default_rng(0).normal(0, 2, (2000, 1)))
    estimate = density.kernel_estimate(density.split(rows))
    assert estimate.score == pytest.approx(-stats.norm(0, 2).entropy(), abs=0.1)


def test_more_draws_keep_the_earlier_ones(ring):
    mixture = density.mixture_estimate(ring, 4).mixture
    np.testing.assert_array_equal(density.draws(mixture, 3)[0], density.draws(mixture, 90)[0][:3])


def test_the_split_shares_no_row_and_says_what_it_left_out():
    rows = np.arange(6000.0)[:, None]
    rows[:7] = np.nan
    data = density.split(rows)
    assert len({*data.training[:, 0], *data.held_out[:, 0]}) == density.MOST_ROWS
    assert [notice.code for notice in data.notices] == ["density_incomplete", "density_sampled"]


@pytest.mark.parametrize("kind", [np.array, list])
def test_whole_weights_are_counts(kind):
    data = density.split([[1.0], [2.0], [3.0]], weights=kind([30.0, 0, 10]))
    assert sorted(np.append(data.training, data.held_out)) == [1] * 30 + [3] * 10


@pytest.mark.parametrize(("rows", "code"), [(9, "density_too_few_rows"), (50, "density_constant")])
def test_refusals(rows, code):
    with pytest.raises(engine.InputError) as refusal:
        density.split(np.ones((rows, 2)))
    assert refusal.value.code == code


@pytest.mark.parametrize("weights", [[30, 10], [30, -1, 10], [30, np.nan, 10], "abc"])
def test_bad_weights_are_refused(weights):
    with pytest.raises(engine.InputError) as refusal:
        density.split([[1.0], [2.0], [3.0]], weights=weights)
    assert refusal.value.code == "bad_weights"


@pytest.mark.parametrize("way", ["weights", "copies"])
def test_no_copy_of_a_training_row_flatters_the_kernels(way):
    rng = np.random.default_rng(0)
    rows, counts = rng.normal(size=(300, 2)), rng.integers(2, 10, 300)
    given = (rows, 0, counts) if way == "weights" else (rows.repeat(counts, axis=0),)
    data = engine.density.split(*given)
    kernels = engine.density.kernel_estimate(data)
    fresh = engine.evaluate(kernels.mixture, rng.normal(size=(5000, 2))).log_density.mean()
    assert kernels.score == pytest.approx(fresh, abs=0.3) and len(data.notices) == 1


def test_ratings_get_no_spikes_at_any_k():
    data = engine.density.split(np.random.default_rng(0).integers(1, 5, (1000, 1)))
    assert engine.density.mixture_estimate(data, 4).score < -np.log(4) + 0.05


def test_sales_at_unevenly_spaced_prices_all_count():
    prices, sold = np.array([[9.99, 10, 14.99, 15, 24.5, 49, 99]]).T, [400, 9, 300, 8, 200, 70, 13]
    for given in [(prices, 0, sold), (prices.repeat(sold, axis=0),)]:
        data = engine.density.split(*given)
        assert len(data.training) + len(data.held_out) == 1000 and not data.notices

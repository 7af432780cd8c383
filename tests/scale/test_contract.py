"""Every kernel against the naive formula, a row and a component at a time."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, xlogy

from engine import Mixture
from engine.compute.kernels import cpu, gaps, gpu, gpu_launch, gpu_tiled_launch, reference
from engine.compute.scoring import distance_scorer, scorer_of
from engine.model.moments import Rule

WIDTHS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 33)
HOST_KERNELS = ("reference", "cpu", "gaps", "textbook_gaps", "cupy")
GPU_KERNELS = {"fused_gpu": gpu_launch, "tiled_gpu": gpu_tiled_launch}


def case(n_rows, width, components, diagonal, offset=0.0):
    rng = np.random.default_rng([n_rows, width, components])
    roots = np.eye(width) + 0.4 * rng.normal(size=(components, width, width)) / width**0.5
    mixture = Mixture(
        rng.dirichlet(np.full(components, 5.0)),
        offset + 1.5 * rng.normal(size=(components, width)) / width**0.5,
        roots @ roots.swapaxes(1, 2) + 0.2 * np.eye(width),
    ).in_layout(diagonal)
    weights = rng.uniform(0.2, 3, n_rows) * (np.arange(n_rows) % 5 != 3)
    return mixture.sample(n_rows, rng)[0], weights, rng.random(n_rows), mixture


def naive_scores(rows, mixture):
    """ln π N of the observed cells (N, K), the rows as each component completes them (N, K, D),
    and the covariance that it leaves in them (N, K, D, D)."""
    shape = (len(rows), *mixture.means.shape)
    scores, completed, left = np.empty(shape[:2]), np.empty(shape), np.empty((*shape, shape[2]))
    patterns, which = np.unique(~np.isnan(rows), axis=0, return_inverse=True)
    for k, (mean, spread) in enumerate(zip(mixture.means, mixture.matrices, strict=True)):
        for number, seen in enumerate(patterns):
            at, block = which == number, spread[seen][:, seen]
            offsets, inverse = rows[at][:, seen] - mean[seen], np.linalg.inv(block)
            distances = ((offsets @ inverse) * offsets).sum(axis=1)
            density = -0.5 * (distances + np.linalg.slogdet(2 * np.pi * block)[1])
            with np.errstate(divide="ignore"):
                scores[at, k] = np.log(mixture.weights[k]) + density
            completed[at, k] = mean + offsets @ inverse @ spread[seen]
            left[at, k] = spread - spread[:, seen] @ inverse @ spread[seen]
    return scores, completed, left


def hold_to_contract(kernel, rows, weights, draws, mixture, passes):
    scorer, (scores, completed, left) = scorer_of(mixture), naive_scores(rows, mixture)
    log_density = logsumexp(scores, axis=1)
    posterior, one_hot = np.exp(scores - log_density[:, None]), np.eye(mixture.n_components)
    shares = {
        Rule.SOFT: posterior,
        Rule.LARGEST: one_hot[scores.argmax(axis=1)],
        Rule.DRAWN: one_hot[(posterior.cumsum(axis=1) > draws[:, None]).argmax(axis=1)],
    }
    rounding = 1e-10 + 1e-15 * np.abs(mixture.means).max() * len(rows)
    close = {"rtol": 1e-10, "atol": rounding}
    for rule, weighted in passes:
        given, each = (weights, weights) if weighted else (None, np.ones(len(rows)))
        found = kernel.summarize(rows, given, scorer, rule, draws if rule is Rule.DRAWN else None)
        r = shares[rule] * each[:, None]
        assert_allclose(found.counts, r.sum(axis=0), **close)
        assert np.isfinite(found.means).all()
        for k in np.flatnonzero(r.sum(axis=0) > 1e-200):
            mean = r[:, k] @ completed[:, k] / r[:, k].sum()
            offsets = completed[:, k] - mean
            scatter = (offsets.T * r[:, k]) @ offsets + np.tensordot(r[:, k], left[:, k], 1)
            assert_allclose(found.means[k], mean, **close)
            assert_allclose(
                found.scatter[k], np.diag(scatter) if scorer.diagonal else scatter, **close
            )
        hard = rule is Rule.LARGEST
        entropy = 0 if hard else -each @ xlogy(posterior, posterior).sum(axis=1)
        likelihood = each @ (scores.max(axis=1) if hard else log_density)
        assert_allclose([found.log_likelihood, found.entropy], [likelihood, entropy], **close)
    verdicts = kernel.evaluate(rows, scorer, True)
    assert_array_equal(verdicts.labels, scores.argmax(axis=1))
    assert_allclose(verdicts.log_density, log_density, **close)
    assert_allclose(verdicts.probabilities, posterior, **close)
    assert kernel.evaluate(rows, scorer, False).probabilities is None


EVERY_PASS = [(rule, weighted) for rule in Rule for weighted in (False, True)]


def on_device(module, *first):
    return SimpleNamespace(
        summarize=lambda rows, weights, *rest: module.summarize(
            *first, gpu.upload(rows), gpu.upload(weights), *rest
        ),
        evaluate=lambda rows, *rest: module.evaluate(*first, gpu.upload(rows), *rest),
    )


@pytest.fixture
def kernel(request, monkeypatch):
    def device(stand_in):
        return gpu._cupy() if request.config.getoption("gpu") else request.getfixturevalue(stand_in)

    if request.param in GPU_KERNELS:
        return on_device(GPU_KERNELS[request.param], device("simulated"))
    if request.param == "cupy":
        device("cupy")
        monkeypatch.setattr(gpu, "_PLAIN_CELLS", 2000)
        return on_device(gpu)
    if request.param == "textbook_gaps":
        monkeypatch.setattr(gaps, "_compiled", lambda rows: False)
    return {"reference": reference, "cpu": cpu}.get(request.param, gaps)


each_layout = pytest.mark.parametrize("diagonal", [False, True], ids=["dense", "diagonal"])
each_kernel = pytest.mark.parametrize("kernel", [*HOST_KERNELS, *GPU_KERNELS], indirect=True)


@pytest.mark.parametrize("offset", [0.0, 1e6])
@pytest.mark.parametrize("width", [1, 2, 3, 5, 6])
def test_rows_in_tight_blocks_lose_no_winner_to_the_search_that_skips_components(width, offset):
    _, weights, draws, mixture = case(1300, width, 40, True, offset)
    mixture = Mixture(mixture.weights, mixture.means, mixture.covariances / 50)
    walk = np.random.default_rng(width).normal(size=(1300, width)).cumsum(axis=0) / 40
    hard = [(Rule.LARGEST, weighted) for weighted in (False, True)]
    hold_to_contract(cpu, offset + walk, weights, draws, mixture, hard)


def test_a_tie_goes_to_the_first_centre_even_at_the_edge_of_a_block():
    centres = np.arange(8.0)[::-1, None] * np.ones(3)
    rows = np.repeat(np.arange(0.5, 7), 256)[:, None] * np.ones(3)
    counts = cpu.summarize(rows, None, distance_scorer(centres), Rule.LARGEST, None).counts
    assert_array_equal(counts, [256] * 7 + [0])


@each_layout
@pytest.mark.parametrize("kernel", HOST_KERNELS, indirect=True)
def test_every_width_rule_and_weighting(kernel, diagonal):
    for width in WIDTHS:
        hold_to_contract(kernel, *case(270 + width, width, 1 + width % 5, diagonal), EVERY_PASS)


@pytest.mark.parametrize(("offset", "stray"), [(0, 0), (1e6, 0), (0, 300), (0, 1e12)])
@pytest.mark.parametrize("width", [6, 7, 17, 33])
def test_one_covariance_for_all_even_beside_a_stray_first_mean(width, offset, stray):
    rows, weights, draws, mixture = case(300, width, 4, False, offset)
    means = mixture.means + stray * (np.arange(4) == 0)[:, None]
    tied = Mixture(mixture.weights, means, mixture.covariances[[0, 0, 0, 0]])
    hold_to_contract(cpu, rows, weights, draws, tied, EVERY_PASS)
    assert_allclose(
        cpu.evaluate(rows, scorer_of(tied), False).log_density,
        logsumexp(naive_scores(rows, tied)[0], axis=1),
        rtol=1e-10,
    )


@pytest.mark.parametrize("kernel", ["fused_gpu"], indirect=True)
@pytest.mark.parametrize(
    ("width", "components", "diagonal"),
    [(1, 6, False), (2, 1, False), (3, 2, False), (8, 4, False), (1, 2, True), (16, 3, True)],
)
def test_gpu_over_tiles_lanes_and_idle_threads(kernel, width, components, diagonal):
    hold_to_contract(kernel, *case(29, width, components, diagonal), EVERY_PASS)


@each_layout
@pytest.mark.parametrize("kernel", ["tiled_gpu"], indirect=True)
@pytest.mark.parametrize(("width", "components"), [(1, 7), (5, 1), (8, 2), (17, 3)])
def test_gpu_over_bands_patches_and_runs(kernel, width, components, diagonal):
    hold_to_contract(kernel, *case(21, width, components, diagonal), EVERY_PASS)


@each_layout
@pytest.mark.parametrize("kernel", ["gaps", "textbook_gaps"], indirect=True)
def test_rows_with_gaps(kernel, diagonal):
    for width in (1, 2, 3, 7, 13):
        rows, *rest = case(40 if width > 3 else 300, width, 3, diagonal)
        rows[np.random.default_rng(width).random(rows.shape) < 0.3] = np.nan
        rows[0] = np.nan
        hold_to_contract(kernel, rows[gaps.by_pattern(rows)], *rest, EVERY_PASS)


@each_kernel
def test_far_origin_far_row_and_dead_component(kernel):
    rows, weights, draws, mixture = case(14, 2, 3, False, offset=1e7)
    rows[5] += 300
    mixture = Mixture(np.array([0.0, 0.4, 0.6]), mixture.means, mixture.covariances)
    hold_to_contract(kernel, rows, weights, draws, mixture, [(rule, True) for rule in Rule])


@each_kernel
def test_one_row(kernel):
    hold_to_contract(kernel, *case(1, 2, 2, False), [(Rule.SOFT, False)])


@each_kernel
def test_a_tie_goes_to_the_first_component(kernel):
    scorer = scorer_of(Mixture(np.full(2, 0.5), np.array([[-1.0], [1.0]]), np.ones((2, 1))))
    rows = np.zeros((3, 1))
    assert_array_equal(kernel.summarize(rows, None, scorer, Rule.LARGEST, None).counts, [3, 0])
    assert_array_equal(kernel.evaluate(rows, scorer, False).labels, 0)


@pytest.mark.parametrize("kernel", ["reference", "cpu"], indirect=True)
def test_many_chunks_and_components(kernel):
    hold_to_contract(kernel, *case(20_011, 3, 20, False), [(rule, True) for rule in Rule])

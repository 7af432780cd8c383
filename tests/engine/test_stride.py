from itertools import permutations

import numpy as np
import pytest

import engine
from engine import Recipe
from engine.compute.memory import MemorySource
from engine.em.search import climb, first_step
from engine.em.steps import Problem, e_step

SETTINGS = [
    {"tol": 0, "max_iter": 40},
    {"tol": 1e-6},
    {"tol": 1e-6, "ridge": 0.3},
    {"tol": 1e-6, "min_variance": 0.7},
    {"tol": 0, "max_iter": 0},
    {"tol": 0, "parameter_tol": 1e-3},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("algorithm", ["em", "hard", "squarem", "gradient", "stochastic"])
@pytest.mark.parametrize("columns", [1, 3])
def test_compiled_iterations_equal_those_taken_step_by_step(
    drawn, monkeypatch, columns, algorithm, settings
):
    rows, _, truth = drawn(columns=columns, spread=2.0)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(rows)) if columns == 1 else None

    def fits():
        for family in ("EII", "VII", "EEI", "VVI", "EEE", "VVV"):
            recipe = Recipe(3, family, algorithm, **settings)
            yield engine.fit(rows, recipe, start=truth, weights=weights)

    strides = list(fits())
    monkeypatch.setattr(MemorySource, "at_hand", lambda *_: None)
    for quick, plain in zip(strides, fits(), strict=True):
        assert quick.trace.stop == plain.trace.stop
        assert [(at, str(e)) for at, e in quick.trace.events] == [
            (at, str(e)) for at, e in plain.trace.events
        ]
        # At the top, rounding decides whether SQUAREM keeps a leap.
        at_top = np.isclose(plain.trace.objectives, plain.trace.objectives[-1], rtol=1e-11)
        exact = ~at_top | (algorithm != "squarem")
        np.testing.assert_array_equal(quick.trace.passes[exact], plain.trace.passes[exact])
        np.testing.assert_allclose(quick.trace.objectives, plain.trace.objectives, rtol=1e-9)
        np.testing.assert_allclose(quick.mixture.covariances, plain.mixture.covariances, atol=1e-6)
        assert (np.diff(quick.trace.seconds) > 0).all()


@pytest.mark.parametrize("least_variance", [0, 1.5])
@pytest.mark.parametrize("family", engine.FAMILIES)
def test_every_family_strides_and_climbs_as_it_steps(drawn, monkeypatch, family, least_variance):
    rows, _, truth = drawn(columns=3, spread=2.0)
    recipe = Recipe(3, family, "em", tol=0, max_iter=12, min_variance=least_variance)

    def ends():
        problem = Problem.of(MemorySource(rows), recipe)
        start = first_step(problem, e_step(problem, truth).moments)
        climbs = [climb(problem, start, target, tol=1e-6).step for target in (-np.inf, 0.0)]
        return [start, *climbs, engine.fit(rows, recipe, start=truth).trace.steps[-1]]

    strides = ends()
    monkeypatch.setattr(MemorySource, "at_hand", lambda *_: None)
    for quick, plain in zip(strides, ends(), strict=True):
        assert quick.objective == pytest.approx(plain.objective, rel=1e-9)
        assert quick.mixture.floored == plain.mixture.floored
        np.testing.assert_allclose(quick.mixture.covariances, plain.mixture.covariances, atol=1e-6)


@pytest.mark.parametrize("max_iter", [0, 1, 3, 300])
@pytest.mark.parametrize("stray", [0, 1000])
def test_unrecorded_kmeans_ends_where_a_recorded_run_does(drawn, max_iter, stray):
    rows = drawn(spread=1.0)[0]
    start = rows[:6] + stray * np.eye(6)[:, :1]  # a stray centre holds no row
    quick, plain = (
        engine.kmeans(rows, 6, start=start, max_iter=max_iter, record=record)
        for record in (False, True)
    )
    assert quick.trace.stop == plain.trace.stop
    np.testing.assert_allclose(quick.trace.objectives, plain.trace.objectives, rtol=1e-12)
    np.testing.assert_allclose(quick.centres, plain.centres, rtol=1e-12)


@pytest.mark.parametrize(("first", "second"), list(permutations(("VEE", "EVE", "factor"), 2)))
def test_a_start_from_another_family_brings_nothing_but_its_parameters(first, second):
    rows = engine.datasets.make("iris").rows
    start = engine.fit(rows, Recipe(4, first), record=True).mixture
    bare = engine.Mixture(start.weights, start.means, start.covariances)
    given, plain = (engine.fit(rows, Recipe(4, second), start=each) for each in (start, bare))
    np.testing.assert_array_equal(given.mixture.covariances, plain.mixture.covariances)


def test_a_long_run_on_few_rows_can_be_cancelled(drawn):
    def cancel(share):
        if share > 0.001:
            raise KeyboardInterrupt(share)

    recipe = Recipe(3, algorithm="em", tol=0, max_iter=1_000_000)
    with pytest.raises(KeyboardInterrupt) as stopped:
        engine.fit(drawn()[0], recipe, start=drawn()[2], progress=cancel)
    assert stopped.value.args[0] < 0.01

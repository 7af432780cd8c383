"""The device source's logic on a stand-in for CuPy, and the fused kernel's compilation."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cli
import engine
from engine.compute import device
from engine.compute.device import DeviceSource
from engine.compute.kernels import gpu, gpu_launch
from engine.compute.memory import MemorySource
from engine.model.moments import Assignment, Rule

ROWS, WEIGHTS, SCORER = gpu.trial(3, 2, False, 4000)
HOST = MemorySource(ROWS, WEIGHTS)
SIZE = ROWS.nbytes + WEIGHTS.nbytes


def agrees(source, host=HOST, assignment=Assignment(Rule.DRAWN, 3)):  # noqa: B008
    found, expected = (each.summarize(SCORER, assignment) for each in (source, host))
    return gpu.largest_difference(found, expected) < 1e-12


def test_rows_go_up_once_and_only_moments_come_back(cupy):
    recipe = engine.Recipe(3, algorithm="em", tol=0, max_iter=20)
    fit = engine.fit(ROWS, recipe, weights=WEIGHTS, device="gpu")
    assert fit.device == "gpu"
    assert SIZE < cupy.uploaded < 1.1 * SIZE
    assert cupy.downloaded < 0.1 * SIZE
    assert cupy.used == 0


def test_rows_without_room_are_sent_again_each_pass(cupy):
    cupy.capacity = SIZE
    source = DeviceSource(HOST, always=True, size=50)
    assert agrees(source)
    cupy.uploaded = 0
    assert agrees(source, assignment=Assignment())
    assert 0.2 * SIZE < cupy.uploaded < 0.5 * SIZE
    assert cupy.refusals == 0


@pytest.mark.parametrize("capacity", [SIZE // 5, 2 * SIZE])
def test_running_out_of_memory_halves_the_blocks_until_they_fit(cupy, capacity):
    cupy.capacity = capacity
    source = engine.open_source(ROWS, WEIGHTS, "gpu")
    assert agrees(source)
    assert agrees(source)
    refusals = cupy.refusals
    assert agrees(source)
    assert cupy.refusals == refusals > 0
    assert (
        gpu.largest_difference(source.evaluate(SCORER, True), HOST.evaluate(SCORER, True)) < 1e-12
    )


def test_a_full_gpu_gives_a_message_or_under_auto_the_cpu(cupy, monkeypatch):
    monkeypatch.setattr(device, "_LEAST_WORK", 1)
    forced, auto = engine.open_source(ROWS, WEIGHTS, "gpu"), DeviceSource(HOST, always=False)
    cupy.capacity = 8
    with pytest.raises(engine.InputError, match="no free memory"):
        forced.summarize(SCORER)
    assert agrees(auto)
    assert auto.device == "cpu"


def test_a_copy_uploads_for_itself(cupy):
    source = engine.open_source(ROWS, WEIGHTS, "gpu")
    assert agrees(source)
    assert agrees(pickle.loads(pickle.dumps(source)))
    assert cupy.uploaded > 2 * SIZE


def test_auto_takes_the_gpu_only_for_large_jobs(cupy, monkeypatch):
    monkeypatch.setattr(device, "_LEAST_CELLS", 2000)
    monkeypatch.setattr(device, "_LEAST_WORK", 20_000)

    def ran_on(rows, components, asked="auto"):
        recipe = engine.Recipe(components, algorithm="em", max_iter=2)
        return engine.fit(rows, recipe, device=asked).device

    assert [ran_on(ROWS[:500], 30), ran_on(ROWS, 2), ran_on(ROWS, 3, "cpu")] == ["cpu"] * 3
    engine.open_source(ROWS).evaluate(SCORER)
    assert cupy.uploaded == 0
    assert ran_on(ROWS, 3) == "gpu"


def test_a_broken_gpu_is_named_and_auto_passes_it_over(cupy, monkeypatch):
    def fail(_):
        raise RuntimeError("the driver is too old")

    monkeypatch.setattr(cupy, "asarray", fail)
    monkeypatch.setattr(device, "_LEAST_WORK", 1)
    assert agrees(DeviceSource(HOST, always=False))
    with pytest.raises(engine.InputError, match="the driver is too old"):
        engine.open_source(ROWS, device="gpu")


def test_without_cupy_the_message_says_what_to_install(no_gpu, capsys):
    with pytest.raises(engine.InputError, match=r"\[gpu\]"):
        engine.GaussianMixture(2, device="gpu").fit(ROWS)
    assert cli.main(["check-gpu"]) == 2
    assert "[gpu]" in capsys.readouterr().err


def test_predicting_scoring_and_kmeans_honour_the_device(cupy):
    model = engine.GaussianMixture(2, algorithm="hard", random_state=0, device="cpu").fit(ROWS)
    for method in ("predict", "predict_proba", "score_samples", "score", "icl"):
        expected, cupy.uploaded = getattr(model.set_params(device="cpu"), method)(ROWS), 0
        assert_allclose(getattr(model.set_params(device="gpu"), method)(ROWS), expected, atol=1e-12)
        assert cupy.uploaded >= ROWS.nbytes
    cupy.uploaded = 0
    found, expected = (engine.kmeans(ROWS, 3, start=ROWS[:3], device=d) for d in ("gpu", "cpu"))
    assert_array_equal(found.predict(ROWS, "gpu"), expected.predict(ROWS))
    assert cupy.uploaded >= 2 * ROWS.nbytes


def test_the_fused_kernel_is_checked_once_before_use(simulated):
    source = engine.open_source(ROWS[:20], device="gpu")
    for launches in (2, 3):
        assert agrees(source, MemorySource(ROWS[:20]))
        assert simulated.launches == launches


@pytest.mark.parametrize("spoil", [lambda p: p * 1.000001, lambda p: p * np.nan, lambda p: 1 // 0])
def test_a_fused_kernel_that_disagrees_or_fails_is_not_used(simulated, monkeypatch, spoil):
    sound = gpu_launch._parameters
    monkeypatch.setattr(gpu_launch, "_parameters", lambda scorer: spoil(sound(scorer)))
    with pytest.warns(RuntimeWarning, match="compiled GPU kernel is not used"):
        assert agrees(engine.open_source(ROWS, WEIGHTS, "gpu"))
    assert simulated.launches <= 1


def test_the_check_passes_a_sound_gpu_and_fails_one_that_lost_its_kernel(simulated, monkeypatch):
    checks = list(engine.scale.check_gpu(15, [(2, 2, False), (2, 20, True)]))
    assert [check.path for check in checks] == ["fused"] * 4 + ["tiled"] * 4
    assert all(check.passed for check in checks)
    monkeypatch.setattr(gpu_launch, "_kernels", None)
    with pytest.warns(RuntimeWarning):
        assert not any(check.passed for check in engine.scale.check_gpu(15, [(3, 1, True)]))


def test_the_command_checks_and_times(cupy, monkeypatch, capsys):
    check = engine.scale.check_gpu
    monkeypatch.setattr(
        engine.scale, "check_gpu", lambda: (each._replace(path="fused") for each in check(200))
    )
    assert cli.main(["check-gpu", "--rows", "2000", "--k", "3"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("| ok |") == 28
    assert all(name in printed for name in ("Stand-in", "scikit-learn", "plain CuPy"))


def test_the_shapes_that_matter_are_fused():
    assert gpu_launch.plan(16, 3, False, Rule.SOFT).threads == 256
    assert gpu_launch.plan(64, 3, False, Rule.SOFT).threads == 64
    assert gpu_launch.plan(256, 3, True, Rule.LARGEST).threads == 256
    assert gpu_launch.plan(257, 3, True, Rule.LARGEST) is None
    assert gpu_launch.plan(2, 9, False, Rule.SOFT) is None


COMPILE = """
from numba import cuda, float64, int64
from engine.compute.kernels import gpu_fused, gpu_launch, gpu_tiled

f, i = float64[::1], int64[::1]
signatures = (f, f, f, f, int64, int64, f), (f, f, int64, i, f, f)
for shape, kernels in [((3, False), 2), ((gpu_launch.WIDEST_DENSE, False), 1),
                       ((gpu_launch.WIDEST_DIAGONAL, True), 1)]:
    for kernel, signature in zip(gpu_fused.specialised(*shape)[:kernels], signatures):
        print(cuda.compile_ptx(kernel.py_func, signature, cc=(9, 0))[0])
adding = f, f, f, int64[:, ::1], float64[:, :, :, ::1]
signatures = (f, f, int64, f), (f, f, f, int64, int64, i, f), adding
for diagonal in (False, True):
    for kernel, signature in zip(gpu_tiled.specialised(diagonal), signatures):
        print(cuda.compile_ptx(kernel.py_func, signature, cc=(9, 0))[0])
"""


def test_it_compiles_for_an_h100_with_sums_in_registers_and_no_atomics():
    # The simulator and the compiler cannot share a process.
    done = subprocess.run(
        [sys.executable, "-c", COMPILE],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "NUMBA_ENABLE_CUDASIM": "0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(".visible .entry") == done.stdout.count(".target sm_90") == 10
    assert "ld.shared" in done.stdout
    assert not any(word in done.stdout for word in (".local", "atom.", "\tred."))

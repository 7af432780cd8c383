import os
import time

import numpy as np
import pytest

from engine.compute import files, source  # noqa: F401  Imported under `cut`, it would keep the cut.
from engine.compute.kernels import gpu, gpu_launch, gpu_tiled_launch
from tests.scale.stand_in import Cupy, Launcher


@pytest.fixture(scope="session")
def groups():
    """Three groups of rows with a few gaps and one empty row, and weights of which some are 0."""
    rng = np.random.default_rng(5)
    rows = rng.normal(size=(900, 3)) * [1, 0.6, 1.4] + 4 * np.eye(3)[rng.integers(3, size=900)]
    gapped = np.where(rng.random(rows.shape) < 0.04, np.nan, rows)
    gapped[411] = np.nan
    weights = rng.uniform(0.5, 2, len(rows)) * (rng.random(len(rows)) > 0.1)
    weights[200:400] = 0
    return rows, gapped, weights


@pytest.fixture
def cut(monkeypatch):
    """Makes every source cut its rows into blocks of this size."""

    def into(size):
        monkeypatch.setattr(source, "BLOCK_CELLS", size)
        monkeypatch.setattr(source, "LEAST_BLOCK_ROWS", size)

    return into


LAUNCHER = gpu.launcher


def _forget():
    gpu.fault.cache_clear()
    LAUNCHER.cache_clear()


@pytest.fixture
def cupy(monkeypatch):
    """A GPU on which only the CuPy path serves."""
    device = Cupy()
    monkeypatch.setattr(gpu, "_cupy", lambda: device)
    monkeypatch.setattr(gpu, "is_installed", lambda: True)
    monkeypatch.setattr(gpu, "launcher", lambda *_: None)
    _forget()
    yield device
    _forget()


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(gpu, "is_installed", lambda: False)
    _forget()
    yield
    _forget()


@pytest.fixture(scope="session")
def fused_source():
    """The fused kernel's module, under numba's simulator, which is chosen on first import."""
    from numba.core import config

    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    config.reload_config()
    from engine.compute.kernels import gpu_fused

    yield gpu_fused
    del os.environ["NUMBA_ENABLE_CUDASIM"]


@pytest.fixture
def simulated(cupy, fused_source, monkeypatch):
    """A GPU whose kernels run in the simulator, on a few small blocks."""
    from numba.cuda.simulator.kernel import BlockThread

    from engine.compute.kernels import gpu_tiled

    def launching(module):
        def kernels(*shape):
            found = module.specialised(*shape)
            return type(found)(*(Launcher(kernel, cupy) for kernel in found))

        return kernels

    def is_alive(thread):
        time.sleep(0)  # the simulator polls its threads, and would hold the GIL while they wait
        return super(BlockThread, thread).is_alive()

    monkeypatch.setattr(gpu, "launcher", LAUNCHER)
    monkeypatch.setattr(gpu, "_TRIAL_ROWS", 15)
    monkeypatch.setattr(BlockThread, "is_alive", is_alive)
    monkeypatch.setattr(gpu_launch, "_kernels", launching(fused_source))
    monkeypatch.setattr(gpu_tiled_launch, "_kernels", launching(gpu_tiled))
    monkeypatch.setattr(gpu_tiled_launch, "THREADS", 5)
    monkeypatch.setattr(gpu_tiled_launch, "ADDING_THREADS", 20)
    monkeypatch.setattr(gpu_tiled_launch, "_LEAST_LANE_ROWS", 3)
    monkeypatch.setattr(gpu_tiled_launch, "TABLE_CELLS", 50)
    monkeypatch.setattr(gpu_launch, "THREADS", (6,))
    monkeypatch.setattr(gpu_launch, "MOST_BLOCKS", 2)
    return cupy

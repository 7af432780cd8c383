"""The GPU kernel: the fused one or the tiled ones, by shape, or CuPy's if those fail their check.

Rows and weights are CuPy arrays. Everything else, results included, is on the host.
"""

import importlib.util
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from ...model.arrays import Matrix, Vector
from ...model.moments import Moments, Rule, Scorer, Verdicts
from ...model.notices import InputError, Notice
from . import gpu_launch, gpu_tiled_launch, reference

_PLAIN_CELLS = 1 << 25
_FREE_SHARE = 0.25  # of the GPU's memory is left for working arrays, and for other programs
_AGREEMENT = 1e-10
_TRIAL_ROWS = 515  # two of the fused kernel's largest tiles, and part of a third


def _cupy() -> Any:
    return importlib.import_module("cupy")


@cache
def is_installed() -> bool:
    return importlib.util.find_spec("cupy") is not None


@cache
def fault() -> Notice | None:
    """Why no GPU can be used, if none can."""
    if not is_installed():
        return Notice("gpu_not_installed")
    try:
        with _first_gpu() as cupy:
            square = cupy.asarray(np.eye(2))
            float((square @ square).sum())  # needs the driver, the compiler and cuBLAS
    except Exception as error:  # each of those fails with an error of its own
        return Notice("gpu_not_working", reason=str(error).strip() or type(error).__name__)
    return None


def require() -> None:
    if found := fault():
        raise InputError(found.code, **found.values)


def name() -> str:
    return str(_cupy().cuda.runtime.getDeviceProperties(0)["name"].decode())


@contextmanager
def _first_gpu() -> Iterator[Any]:
    """CuPy on the default stream, where numba's launches are queued too."""
    cupy = _cupy()
    with cupy.cuda.Device(0), cupy.cuda.Stream.null:
        yield cupy


def memory_error() -> type[Exception]:
    kind: type[Exception] = _cupy().cuda.memory.OutOfMemoryError
    return kind


def upload(values: Any) -> Any:
    with _first_gpu() as cupy:
        return None if values is None else cupy.asarray(values)


def has_room() -> bool:
    with _first_gpu() as cupy:
        pool, (free, total) = cupy.get_default_memory_pool(), cupy.cuda.runtime.memGetInfo()
        limit = pool.get_limit() or total
        return bool(min(free + pool.free_bytes(), limit - pool.used_bytes()) > _FREE_SHARE * limit)


def release() -> None:
    with _first_gpu() as cupy:
        cupy.get_default_memory_pool().free_all_blocks()


def summarize(
    rows: Matrix, weights: Vector | None, scorer: Scorer, rule: Rule, draws: Vector | None
) -> Moments:
    if not (launch := launcher(*scorer.means.shape, scorer.diagonal, rule)):
        return summarize_plainly(rows, weights, scorer, rule, draws)
    with _first_gpu() as cupy:
        moments: Moments = launch.summarize(cupy, rows, weights, scorer, rule, draws)
    return moments


def summarize_plainly(
    rows: Matrix, weights: Vector | None, scorer: Scorer, rule: Rule, draws: Vector | None
) -> Moments:
    """The reference kernel on CuPy arrays, which serves any shape."""
    with _first_gpu():
        there = Scorer(*map(upload, scorer))
        blocks: Any = reference.block_moments(
            rows, weights, there, rule, upload(draws), _PLAIN_CELLS
        )
        parts = (
            Moments(m.counts.get(), m.means.get(), m.scatter.get(), m.log_likelihood, m.entropy)
            for m in blocks
        )
        return sum(parts, next(parts))


def evaluate(rows: Matrix, scorer: Scorer, probabilities: bool) -> Verdicts:
    with _first_gpu() as cupy:
        if launch := launcher(*scorer.means.shape, scorer.diagonal, None):
            verdicts: Verdicts = launch.evaluate(cupy, rows, scorer, probabilities)
            return verdicts
        there = Scorer(*map(upload, scorer))
        found: Any = reference.evaluate(rows, there, probabilities, _PLAIN_CELLS)
        table = found.probabilities.get() if probabilities else None
        return Verdicts(found.labels.get(), found.log_density.get(), table)


@cache
def launcher(components: int, width: int, diagonal: bool, rule: Rule | None) -> ModuleType | None:
    """What launches the kernels for this job, if they agree with the reference on a small block.

    A rule of None stands for giving verdicts.
    """
    launch = gpu_launch if gpu_launch.plan(components, width, diagonal, rule) else gpu_tiled_launch
    try:
        error = _disagreement(launch, *trial(components, width, diagonal, _TRIAL_ROWS), rule)
        reason = f"it differs from the reference by {error:.1e}"
    except memory_error():
        raise
    except Exception as failure:  # numba-cuda is absent, or cannot compile for this GPU
        error, reason = np.inf, f"{type(failure).__name__}: {failure}"
    if error < _AGREEMENT:
        return launch
    warnings.warn(str(Notice("gpu_not_fused", reason=reason)), RuntimeWarning, stacklevel=2)
    return None


def trial(
    components: int, width: int, diagonal: bool, n_rows: int
) -> tuple[Matrix, Vector, Scorer]:
    """Rows, weights and overlapping components, all of order one."""
    rng = np.random.default_rng(0)
    scales = rng.uniform(0.5, 1.5, (components, width))
    tilts = np.tril(rng.normal(0, 0.2, (components, width, width)), -1)
    factors = scales if diagonal else tilts + scales[:, :, None] * np.eye(width)
    scorer = Scorer(rng.normal(size=components), rng.normal(size=(components, width)), factors)
    return rng.normal(size=(n_rows, width)), rng.uniform(0.5, 1.5, n_rows), scorer


def _disagreement(
    launch: ModuleType, rows: Matrix, weights: Vector, scorer: Scorer, rule: Rule | None
) -> float:
    with _first_gpu() as cupy:
        if rule is None:
            found = launch.evaluate(cupy, upload(rows), scorer, True)
            return largest_difference(found, reference.evaluate(rows, scorer, True))
        draws = np.random.default_rng(1).random(len(rows)) if rule is Rule.DRAWN else None
        found = launch.summarize(cupy, upload(rows), upload(weights), scorer, rule, draws)
    return largest_difference(found, reference.summarize(rows, weights, scorer, rule, draws))


def largest_difference(found: Moments | Verdicts, expected: Moments | Verdicts) -> float:
    """Over all fields, as a share of the field's largest value or of 1. NaN if any is NaN."""
    fields = (
        vars(each).values() if isinstance(each, Moments) else each for each in (found, expected)
    )
    return float(
        np.max(
            [
                np.abs(one - other).max() / max(np.abs(other).max(), 1)
                for one, other in zip(*fields, strict=True)
                if other is not None
            ]
        )
    )

"""The fused CPU kernel: cuts rows into chunks, and shares the chunks among threads.

Chunks depend on the shape alone and are added in order, so the thread count never changes a result.
"""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...model.arrays import Matrix, Stack, Vector
from ...model.mixture import as_stack
from ...model.moments import Moments, Rule, Scorer, Verdicts
from .. import jit
from .sums import as_moments, moments_from_sums, sums_shape

_MOST_CHUNKS = 128
_CHUNK_COST = 1 << 21  # about 30 µs
_THREADED_CHUNKS = 5  # less work is done before a sleeping thread wakes
_GAP_COST = 6  # how many times longer a row with gaps takes
_NOT_GIVEN, _NO_PRECISIONS = np.empty(0), np.empty((0, 0, 0))


@cache
def load() -> tuple[Callable[..., Any], ...]:
    from numba import types

    from . import cpu_sweep

    def given(rank: int) -> Any:
        return types.Array(types.float64, rank, "C", readonly=True)

    def written(rank: int, kind: Any = types.float64) -> Any:
        return types.Array(kind, rank, "C")

    shared = (written(1, types.int64), types.intp, given(2), given(1), given(2), given(3), given(3))
    summarizing = (*shared, given(1), given(1), types.intp, written(4), written(2))
    evaluating = (*shared, written(1, types.intp), written(1), written(2))
    return (
        jit.build(cpu_sweep.summarize_chunks, summarizing),
        jit.build(cpu_sweep.evaluate_chunks, evaluating),
        jit.build(cpu_sweep.summarize_whole, (*shared[2:6], given(1), types.intp, given(1))),
    )


@cache
def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Dask and joblib set this in their workers, which would otherwise each take every core.
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return (int(asked) if asked.isdigit() else 0) or usable or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, thread_count() - 1), thread_name_prefix="em-kernel")


@lru_cache(256)
def _plan(
    n_rows: int, factors_shape: tuple[int, ...], gaps: bool, rule: Rule = Rule.SOFT
) -> tuple[int, int]:
    """Rows in a chunk, and the number of chunks."""
    (components, width), cells = factors_shape[:2], math.prod(factors_shape)
    row_cost = (cells + components * (4 * width + 24)) * (_GAP_COST if gaps else 1)
    if rule is Rule.LARGEST and len(factors_shape) == 2 and not gaps:
        row_cost = 2 * cells + 40 * width  # no exponentials, and each row is added once
    # The chunks' sums are kept to a fraction of the data's size, or else to four mixtures'.
    least = min(4 * cells // width, n_rows // 4)
    least = max(least, _CHUNK_COST // row_cost, n_rows // _MOST_CHUNKS)
    chunk_rows = (least // 256 + 1) * 256
    chunks = -(-n_rows // chunk_rows)
    if chunks < _THREADED_CHUNKS and chunk_rows * cells < 4 * _CHUNK_COST:
        return n_rows, 1
    return chunk_rows, chunks


def is_brief(n_rows: int, spread_shape: tuple[int, ...], rule: Rule) -> bool:
    """Whether a pass over this many complete rows is too short to share among threads."""
    return _plan(n_rows, spread_shape, False, rule)[1] == 1


def _laid_out(scorer: Scorer) -> tuple[Vector, Matrix, Stack]:
    constants, means, factors = map(np.ascontiguousarray, scorer)
    return constants, means, as_stack(factors)


def _sweep(
    sweep: Callable[..., Any],
    rows: Matrix,
    scorer: Scorer,
    plan: tuple[int, int],
    gaps: bool,
    *rest: Any,
) -> None:
    chunk_rows, chunks = plan
    constants, means, factors = _laid_out(scorer)
    precisions = _NO_PRECISIONS
    if gaps:
        precisions = factors**2 if scorer.diagonal else factors.swapaxes(1, 2) @ factors
    arguments = (
        np.zeros(1, np.int64),
        chunk_rows,
        rows,
        constants,
        means,
        factors,
        precisions,
        *rest,
    )
    pool = _pool(os.getpid())
    helpers = [pool.submit(sweep, *arguments) for _ in range(min(thread_count(), chunks) - 1)]
    sweep(*arguments)
    for helper in helpers:
        # A helper still queued behind another caller's work has nothing left to do.
        if not helper.cancel():
            helper.result()


def summarize(
    rows: Matrix,
    weights: Vector | None,
    scorer: Scorer,
    rule: Rule,
    draws: Vector | None,
    gaps: bool = False,
) -> Moments:
    plan = _plan(len(rows), scorer.factors.shape, gaps, rule)
    weights = _NOT_GIVEN if weights is None else weights
    draws = _NOT_GIVEN if draws is None else draws
    if plan[1] == 1 and not gaps:
        whole = load()[2](rows, *_laid_out(scorer), weights, int(rule), draws)
        return as_moments(whole, scorer.diagonal)
    sums, totals = np.zeros((plan[1], *sums_shape(scorer))), np.zeros((plan[1], 2))
    _sweep(load()[0], rows, scorer, plan, gaps, weights, draws, int(rule), sums, totals)
    return moments_from_sums(sums, totals, scorer)


def evaluate(rows: Matrix, scorer: Scorer, probabilities: bool, gaps: bool = False) -> Verdicts:
    labels, log_density = np.empty(len(rows), np.intp), np.empty(len(rows))
    table = np.empty((len(rows) if probabilities else 0, len(scorer.means)))
    _sweep(
        load()[1],
        rows,
        scorer,
        _plan(len(rows), scorer.factors.shape, gaps),
        gaps,
        labels,
        log_density,
        table,
    )
    return Verdicts(labels, log_density, table if probabilities else None)

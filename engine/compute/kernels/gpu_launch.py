"""The host's side of the fused GPU kernel: which shapes it serves, and how it is launched.

The grid depends on the shape alone and every sum has a fixed order, so a run repeats exactly.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...model.arrays import Matrix, Vector
from ...model.moments import Moments, Rule, Scorer, Verdicts
from .sums import moments_from_sums, sums_shape

PATH = "fused"
THREADS = (256, 128, 64)
MOST_BLOCKS = 132 * 12  # whole waves on an H100, whether 2, 3, 4 or 6 blocks share a processor
_SHARED_CELLS = 48 * 1024 // 8  # what every CUDA device gives a block unasked
WIDEST_DENSE, WIDEST_DIAGONAL = 8, 16  # a component's sums must fit in one thread's registers


class Plan(NamedTuple):
    threads: int
    shared_bytes: int


def parameter_cells(width: int, diagonal: bool) -> int:
    """A component's constant, mean and factor. Its sums are as many."""
    return 1 + width + (width if diagonal else width * (width + 1) // 2)


def plan(components: int, width: int, diagonal: bool, rule: Rule | None) -> Plan | None:
    """The largest block whose tile fits in shared memory, if any does. No rule means verdicts."""
    if width > (WIDEST_DIAGONAL if diagonal else WIDEST_DENSE):
        return None
    for threads in THREADS:
        cells = components * parameter_cells(width, diagonal)
        if rule is not None:
            cells += (width + 2) * threads + (rule is not Rule.LARGEST) * components * (threads + 1)
        if cells <= _SHARED_CELLS and (rule is None or components <= threads):
            return Plan(threads, 8 * cells)
    return None


def _parameters(scorer: Scorer) -> Vector:
    """Factors are scaled by √½, so that a score is the constant minus a plain sum of squares."""
    factors = scorer.factors
    if not scorer.diagonal:
        factors = factors[:, *_lower_triangle(factors.shape[1])]
    return np.column_stack([scorer.constants, scorer.means, factors * 0.5**0.5]).ravel()


_lower_triangle = cache(np.tril_indices)


@cache
def _places(height: int, side: int) -> tuple[Any, ...]:
    """Where the kernel's sums belong in a component's raw sums: the upper triangle, row by row."""
    return np.triu_indices(height, m=side)


@cache
def _kernels(width: int, diagonal: bool) -> Any:
    from . import gpu_fused

    return gpu_fused.specialised(width, diagonal)


def _grid(n_rows: int, scorer: Scorer, rule: Rule | None) -> tuple[int, int, int, int]:
    """Blocks, threads, stream and shared bytes."""
    components, width = scorer.means.shape
    chosen = plan(components, width, scorer.diagonal, rule)
    assert chosen
    return min(MOST_BLOCKS, -(-n_rows // chosen.threads)), chosen.threads, 0, chosen.shared_bytes


def summarize(
    cupy: Any, rows: Matrix, weights: Any, scorer: Scorer, rule: Rule, draws: Vector | None
) -> Moments:
    grid, cells = _grid(len(rows), scorer, rule), rows.ravel()
    parameters = cupy.asarray(_parameters(scorer))
    partial = cupy.empty((len(parameters) + 2, grid[0]))
    # An array that is not given is never read, so any other can stand in for it.
    _kernels(rows.shape[1], scorer.diagonal).summarize[grid](
        cells,
        cells if weights is None else weights,
        cells if draws is None else cupy.asarray(draws),
        parameters,
        int(weights is not None),
        int(rule),
        partial.ravel(),
    )
    totals, sums = partial.sum(axis=1).get(), np.zeros(sums_shape(scorer))
    sums[:, *_places(*sums.shape[1:])] = totals[:-2].reshape(len(sums), -1)
    return moments_from_sums(sums[None], totals[None, -2:], scorer)


def evaluate(cupy: Any, rows: Matrix, scorer: Scorer, probabilities: bool) -> Verdicts:
    labels, log_density = cupy.empty(len(rows), np.int64), cupy.empty(len(rows))
    table = cupy.empty((len(rows), len(scorer.means))) if probabilities else log_density
    _kernels(rows.shape[1], scorer.diagonal).evaluate[_grid(len(rows), scorer, None)](
        rows.ravel(),
        cupy.asarray(_parameters(scorer)),
        int(probabilities),
        labels,
        log_density,
        table.ravel(),
    )
    return Verdicts(labels.get(), log_density.get(), table.get() if probabilities else None)

"""The fused GPU kernel. It reads each row once, and the N×K table never leaves shared memory.

A block of T threads takes tiles of T rows, each in two phases.
1. A thread has a row. It scores the row against every component, and leaves the row and its shares
   in shared memory.
2. A thread has a component, with T // K threads to each. It adds its lane of the tile's rows to
   that component's sums, which stay in the thread's registers from the first tile to the last.

The block then adds up its lanes and writes one number for each sum. There are no atomics. The width
is fixed at compile time, so that loops over columns unroll and the local arrays become registers.
Indices are cast to 32 bits: the GPU has no 64-bit integer unit, and an unsigned one cannot wrap.
"""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from numba import cuda, float64, int32, uint32

from ...model.moments import Rule
from .gpu_launch import parameter_cells

SOFT, LARGEST, DRAWN = int(Rule.SOFT), int(Rule.LARGEST), int(Rule.DRAWN)
_UNDERFLOW = -690.0

Cells = Any  # a flat array on the device

# numba-cuda 0.30 compiles nothing without this alias, which NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)

# A small grid is as large as its rows allow.
warnings.filterwarnings("ignore", r"(?s).*Grid size \d+ will likely result")

device_function: Any = cuda.jit(device=True, inline="always")


class Kernels(NamedTuple):
    summarize: Any
    evaluate: Any


@device_function
def _copy_parameters(parameters: Cells, shared: Cells) -> None:
    for cell in range(cuda.threadIdx.x, len(parameters), cuda.blockDim.x):
        shared[uint32(cell)] = parameters[uint32(cell)]
    cuda.syncthreads()


@device_function
def _add_lanes(value: float, shared: Cells, groups: int, lanes: int) -> float:
    """Thread g gets the sum of `value` over threads g, g + groups, ..., added pairwise."""
    thread = cuda.threadIdx.x
    cuda.syncthreads()
    shared[uint32(thread)] = value
    while lanes > 1:
        cuda.syncthreads()
        kept = (lanes + 1) >> 1
        if thread < (lanes - kept) * groups:
            shared[uint32(thread)] += shared[uint32(thread + kept * groups)]
        lanes = kept
    return shared[uint32(thread)]


def _scoring(width: int, diagonal: bool) -> Any:
    size = parameter_cells(width, diagonal)

    @device_function
    def score(row: Cells, shared: Cells, k: int) -> float:
        own, offsets = uint32(k * size), cuda.local.array(width, float64)
        for d in range(width):
            offsets[d] = row[d] - shared[own + 1 + d]
        result: float = shared[own]
        for a in range(width):
            if diagonal:
                z = shared[own + 1 + width + a] * offsets[a]
            else:
                z = 0.0
                for b in range(width):
                    if b <= a:
                        z += shared[own + 1 + width + (a * (a + 1) >> 1) + b] * offsets[b]
            result -= z * z
        return result

    return score


def _adding(width: int, diagonal: bool) -> Any:
    @device_function
    def add(sums: Cells, share: float, offsets: Cells) -> None:
        """Add share·u·uᵀ, with u = (1, offsets), to the upper triangle or to its diagonal."""
        sums[0] += share
        for a in range(width):
            weighted = share * offsets[a]
            sums[1 + a] += weighted
            if diagonal:
                sums[1 + width + a] += weighted * offsets[a]
            else:
                for b in range(width):
                    if b >= a:
                        sums[1 + width + a * width - (a * (a + 1) >> 1) + b] += (
                            weighted * offsets[b]
                        )

    return add


@device_function
def soften(
    shared: Cells, first: int, step: int, components: int, top: float
) -> tuple[float, float]:
    """Turn a row's scores into shares, the largest being 1. Gives Σ s and Σ s·ln s."""
    total = spread = 0.0
    for k in range(int32(components)):
        at = uint32(first + k * step)
        gap, share = shared[at] - top, 0.0
        if gap > _UNDERFLOW:
            share = math.exp(gap)
            total += share
            spread += share * gap
        shared[at] = share
    return total, spread


@device_function
def draw(shared: Cells, first: int, step: int, components: int, target: float) -> int:
    label, passed = 0, 0.0
    for k in range(components - 1):
        passed += shared[uint32(first + k * step)]
        if passed <= target:
            label = k + 1
    return label


def _summarizing(width: int, diagonal: bool) -> Any:
    size = parameter_cells(width, diagonal)
    score, add = _scoring(width, diagonal), _adding(width, diagonal)

    def summarize(
        cells: Cells,
        weights: Cells,
        draws: Cells,
        parameters: Cells,
        weighted: int,
        rule: int,
        partial: Cells,
    ) -> None:
        """`partial` gets a column for each block: every component's sums, likelihood, entropy."""
        thread, threads = cuda.threadIdx.x, cuda.blockDim.x
        n_rows, components = len(cells) // width, len(parameters) // size
        # Shared memory: parameters, the tile's columns, scales, labels, and the table of shares.
        shared = cuda.shared.array(0, float64)
        columns = len(parameters)
        scales = columns + width * threads
        labels = scales + threads
        table = labels + threads
        step = threads + 1  # odd, so that both phases meet no bank conflict
        _copy_parameters(parameters, shared)

        lanes, lane, own = threads // components, thread // components, thread % components
        row, mean = cuda.local.array(width, float64), cuda.local.array(width, float64)
        sums = cuda.local.array(size, float64)
        for cell in range(size):
            sums[cell] = 0.0
        likelihood = entropy = 0.0

        start = cuda.blockIdx.x * threads
        while start < n_rows:
            count = min(threads, n_rows - start)
            if thread < count:
                n = uint32(start + thread)
                for d in range(width):
                    row[d] = cells[n * width + d]
                    shared[uint32(columns + d * threads + thread)] = row[d]
                top, label = -math.inf, 0
                for k in range(int32(components)):
                    value = score(row, shared, k)
                    if value > top:
                        top, label = value, k
                    if rule != LARGEST:
                        shared[uint32(table + thread + k * step)] = value
                scale = weight = weights[n] if weighted else 1.0
                if rule != LARGEST:
                    total, spread = soften(shared, table + thread, step, components, top)
                    log_total, unit = math.log(total), weight / total
                    top += log_total
                    entropy += weight * log_total - unit * spread
                    if rule == DRAWN:
                        label = draw(shared, table + thread, step, components, draws[n] * total)
                    else:
                        scale = unit
                likelihood += weight * top
                shared[uint32(scales + thread)], shared[uint32(labels + thread)] = scale, label
            cuda.syncthreads()

            for d in range(width):
                mean[d] = shared[uint32(own * size + 1 + d)]
            i = uint32(lane if lane < lanes else count)
            while i < count:
                if rule == SOFT or shared[uint32(labels + i)] == own:
                    share = shared[uint32(scales + i)]
                    if rule == SOFT:
                        share *= shared[uint32(table + own * step + i)]
                    for d in range(width):
                        row[d] = shared[uint32(columns + d * threads + i)] - mean[d]
                    add(sums, share, row)
                i = uint32(i + lanes)
            cuda.syncthreads()
            start += cuda.gridDim.x * threads

        block, blocks = cuda.blockIdx.x, cuda.gridDim.x
        for cell in range(size):
            added = _add_lanes(sums[0], shared, components, lanes)
            if thread < components:
                partial[(thread * size + cell) * blocks + block] = added
            # Indexing `sums` by a loop that does not unroll would move it out of the registers.
            for later in range(size - 1):
                sums[later] = sums[later + 1]
        likelihood = _add_lanes(likelihood, shared, 1, threads)
        entropy = _add_lanes(entropy, shared, 1, threads)
        if thread == 0:
            partial[columns * blocks + block] = likelihood
            partial[(columns + 1) * blocks + block] = entropy

    return cuda.jit(summarize)


def _evaluating(width: int, diagonal: bool) -> Any:
    size, score = parameter_cells(width, diagonal), _scoring(width, diagonal)

    def evaluate(
        cells: Cells,
        parameters: Cells,
        probabilities: int,
        labels: Cells,
        log_density: Cells,
        table: Cells,
    ) -> None:
        """A thread to a row. Scoring again costs less than keeping the scores."""
        shared, row = cuda.shared.array(0, float64), cuda.local.array(width, float64)
        components = len(parameters) // size
        _copy_parameters(parameters, shared)
        for n in range(cuda.grid(1), len(labels), cuda.gridsize(1)):
            for d in range(width):
                row[d] = cells[n * width + d]
            top, label, total = -math.inf, 0, 0.0
            for k in range(components):
                value = score(row, shared, k)
                if value > top:
                    top, label = value, k
            for k in range(components):
                share = math.exp(min(score(row, shared, k) - top, 0.0))
                total += share
                if probabilities:
                    table[n * components + k] = share
            labels[n], log_density[n] = label, top + math.log(total)
            if probabilities:
                for k in range(components):
                    table[n * components + k] /= total

    return cuda.jit(evaluate)


def specialised(width: int, diagonal: bool) -> Kernels:
    return Kernels(_summarizing(width, diagonal), _evaluating(width, diagonal))

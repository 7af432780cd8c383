"""GPU kernels for the shapes that the fused one cannot hold: any width, and any K.

They hand on an N×K table in the GPU's memory: `score` fills it, `share` turns its scores into
shares, and `add` sums by those. Each thread keeps a small tile of a matrix product in registers, so
that a number read serves several multiplications. No thread waits for another, or uses atomics.
"""

import math
from typing import Any, NamedTuple

from numba import cuda, float64, int32, uint32

from .gpu_fused import DRAWN, LARGEST, SOFT, Cells, draw, soften
from .gpu_tiled_launch import BAND, PATCH, ROWS

_TILE, _EDGES = BAND * ROWS, 2 * PATCH  # a local array's size cannot be an expression


class Kernels(NamedTuple):
    score: Any
    share: Any
    add: Any


def _scoring(diagonal: bool) -> Any:
    def score(cells: Cells, parameters: Cells, width: int, table: Cells) -> None:
        """A thread has one component and ROWS rows, which it whitens BAND columns at a time."""
        n_rows = uint32(uint32(len(cells)) // uint32(width))
        components, thread = uint32(uint32(len(table)) // n_rows), uint32(cuda.grid(1))
        k, first = uint32(thread % components), uint32(thread // components * ROWS)
        if first >= n_rows:
            return
        starts, scores = cuda.local.array(ROWS, uint32), cuda.local.array(ROWS, float64)
        offsets, whitened = cuda.local.array(ROWS, float64), cuda.local.array(_TILE, float64)
        for j in range(ROWS):
            starts[j], scores[j] = min(first + j, n_rows - 1) * width, parameters[k]
        factor_at = uint32((1 + width) * components + k)
        for band in range(0, 1 if diagonal else width, BAND):
            for cell in range(_TILE):
                whitened[cell] = 0.0
            for b in range(int32(width if diagonal else min(band + BAND, width))):
                mean = parameters[uint32((1 + b) * components + k)]
                for j in range(ROWS):
                    offsets[j] = cells[uint32(starts[j] + b)] - mean
                for a in range(1 if diagonal else BAND):
                    factor, factor_at = parameters[factor_at], uint32(factor_at + components)
                    for j in range(ROWS):
                        if diagonal:
                            scores[j] -= (factor * offsets[j]) * (factor * offsets[j])
                        else:
                            whitened[a * ROWS + j] += factor * offsets[j]
            for a in range(0 if diagonal else BAND):
                for j in range(ROWS):
                    scores[j] -= whitened[a * ROWS + j] * whitened[a * ROWS + j]
        for j in range(ROWS):
            if first + j < n_rows:
                table[uint32((first + j) * components + k)] = scores[j]

    return cuda.jit(score)


def _share(
    table: Cells,
    weights: Cells,
    draws: Cells,
    weighted: int,
    rule: int,
    labels: Cells,
    terms: Cells,
) -> None:
    """A thread has a row. `terms` gets each row's likelihood, and then each row's entropy."""
    n, n_rows = uint32(cuda.grid(1)), uint32(len(labels))
    if n >= n_rows:
        return
    components = int32(uint32(len(table)) // n_rows)
    first = uint32(n * components)
    top, label, entropy = -math.inf, 0, 0.0
    for k in range(components):
        if table[uint32(first + k)] > top:
            top, label = table[uint32(first + k)], k
    scale = weight = weights[n] if weighted else 1.0
    if rule != LARGEST:
        total, spread = soften(table, first, 1, components, top)
        log_total, scale = math.log(total), weight / total
        top, entropy = top + log_total, weight * log_total - scale * spread
        if rule == DRAWN:
            label = draw(table, first, 1, components, draws[n] * total)
    for k in range(components):
        at = uint32(first + k)
        table[at] = table[at] * scale if rule == SOFT else weight * (k == label)
    labels[n], terms[n], terms[n_rows + n] = label, weight * top, entropy


def _adding(diagonal: bool) -> Any:
    height = 2 if diagonal else PATCH
    size = height * PATCH

    def add(cells: Cells, table: Cells, parameters: Cells, corners: Cells, partial: Cells) -> None:
        """A thread has one patch of one component's raw sums, and a lane of the rows.

        `partial` is (lanes, *sums_shape), and `corners` has each patch's first row and column.
        """
        lanes, components, depth, side = partial.shape
        width, patches, thread = uint32(side - 1), uint32(len(corners)), uint32(cuda.grid(1))
        patch, job = uint32(thread % patches), uint32(thread // patches)
        k, lane = uint32(job % uint32(components)), uint32(job // uint32(components))
        if lane >= lanes:
            return
        # The places in u = (1, x - mean) of the patch's columns, and then of its rows.
        columns, means = cuda.local.array(_EDGES, uint32), cuda.local.array(_EDGES, float64)
        u, sums = cuda.local.array(_EDGES, float64), cuda.local.array(size, float64)
        top, left = corners[patch, 0], corners[patch, 1]
        for i in range(_EDGES):
            columns[i] = min(max((left + i if i < PATCH else top + i - PATCH) - 1, 0), width - 1)
            means[i] = parameters[uint32((1 + columns[i]) * components + k)]
        for cell in range(size):
            sums[cell] = 0.0

        n, n_rows = lane, uint32(uint32(len(cells)) // width)
        while n < n_rows:
            share = table[uint32(n * components + k)]
            for i in range(PATCH if diagonal else _EDGES):
                u[i] = cells[uint32(n * width + columns[i])] - means[i]
            u[0] = u[0] if left else 1.0
            if diagonal:
                for b in range(PATCH):
                    sums[b] += share * u[b]
                    sums[PATCH + b] += share * u[b] * u[b]
            else:
                u[PATCH] = u[PATCH] if top else 1.0
                for a in range(PATCH):
                    for b in range(PATCH):
                        sums[a * PATCH + b] += share * u[PATCH + a] * u[b]
            n = uint32(n + lanes)

        for a in range(height):
            for b in range(PATCH):
                if top + a < depth and left + b < side:
                    partial[lane, k, top + a, left + b] = sums[a * PATCH + b]

    return cuda.jit(add)


def specialised(diagonal: bool) -> Kernels:
    return Kernels(_scoring(diagonal), cuda.jit(_share), _adding(diagonal))

"""The fused kernel's loops over blocks. Each thread runs one, and takes chunks until none is left.

`tickets` is the counter of chunks taken, which the threads share. An empty array stands for an
argument that is not given. `factors` has one row a component when it is diagonal.
`precisions`, in the same layout, are given only when rows may have missing cells.
"""

from typing import Any

import numpy as np
from numba import njit

from ...model.arrays import Floats, Labels, Matrix, Stack, Vector
from ...model.moments import Rule
from ..jit import inlined
from . import cpu_adders as adders
from . import cpu_block as block
from . import cpu_gaps, cpu_tied
from .cpu_block import BLOCK, STRIDE, Pointer
from .cpu_nearest import pick_nearest
from .simd import address, advance, take_ticket
from .sums import centre

_SOFT, _LARGEST = int(Rule.SOFT), int(Rule.LARGEST)


@njit(inline="always")
def _workspace(width: int, components: int) -> Any:
    """Scratch columns, aligned to cache lines, behind the array that owns them."""
    memory = np.empty((2 * width + components + 7) * STRIDE + 8)
    memory[-3 * STRIDE :] = 0.0  # a last tile reads up to two columns that nothing writes
    columns = advance(address(memory), (-memory.ctypes.data % 64) // 8)
    scores = advance(columns, width * STRIDE)
    weights = advance(scores, components * STRIDE)
    scale = advance(weights, STRIDE)
    labels = advance(scale, STRIDE)
    row_scores = advance(labels, STRIDE)
    return memory, columns, scores, weights, scale, labels, row_scores, advance(row_scores, STRIDE)


@block.inner
def _score_block(
    size: int,
    constants: Vector,
    means: Matrix,
    factors: Stack,
    precisions: Stack,
    gaps: cpu_gaps.Gaps,
    centres: Matrix,
    columns: Pointer,
    scores: Pointer,
    spare: Pointer,
) -> None:
    components, width = means.shape
    diagonal, cells = factors.shape[1] == 1, factors.shape[1] * width
    if len(precisions):
        cpu_gaps.find(gaps, columns, size, width)
    elif len(centres):
        origin, factor = address(means), address(factors)
        cpu_tied.score(columns, size, constants, origin, factor, centres, scores, spare)
        return
    for k in range(components):
        mean, out = advance(address(means), k * width), advance(scores, k * STRIDE)
        factor = advance(address(factors), k * cells)
        if len(precisions):
            precision = advance(address(precisions), k * cells)
            cpu_gaps.complete(gaps, k, columns, size, width, mean, precision, diagonal, spare)
        if diagonal:
            block.score_diagonal(columns, size, width, constants[k], mean, factor, out)
        else:
            block.score_dense(columns, size, width, constants[k], mean, factor, out)
        if len(precisions):
            cpu_gaps.add_bonus(gaps, out, size)


@inlined
def summarize_chunks(
    tickets: Labels,
    chunk_rows: int,
    rows: Matrix,
    constants: Vector,
    means: Matrix,
    factors: Stack,
    precisions: Stack,
    row_weights: Vector,
    draws: Vector,
    rule: int,
    sums: Floats,
    totals: Matrix,
) -> Vector:
    """Add each chunk's sums to `sums[chunk]`, and its likelihood and entropy to `totals[chunk]`."""
    components, width = means.shape
    diagonal, cells = factors.shape[1] == 1, sums.shape[2] * sums.shape[3]
    memory, columns, scores, weights, scale, labels, row_scores, spare = _workspace(
        width, components
    )
    gaps = cpu_gaps.make_room(width if len(precisions) else 0, components)
    centres = cpu_tied.whitened_means(means, factors)
    by_label = diagonal and rule != _SOFT and not len(precisions)
    chunk = take_ticket(address(tickets))
    while chunk < len(sums):
        own_sums = advance(address(sums), chunk * components * cells)
        stop = min((chunk + 1) * chunk_rows, len(rows))
        likelihood = entropy = 0.0
        for start in range(chunk * chunk_rows, stop, BLOCK):
            count, first = min(BLOCK, stop - start), advance(address(rows), start * width)
            size = block.transpose(first, count, width, columns)
            block.copy_padded(address(row_weights), len(row_weights), start, count, size, weights)
            if by_label and rule == _LARGEST:
                scorer = address(constants), address(means), address(factors)
                pick_nearest(
                    columns, size, width, components, scorer, scores, labels, row_scores, spare
                )
            else:
                _score_block(
                    size,
                    constants,
                    means,
                    factors,
                    precisions,
                    gaps,
                    centres,
                    columns,
                    scores,
                    spare,
                )
                if rule == _LARGEST:
                    block.pick_best(scores, size, components, labels, row_scores)
            if rule != _LARGEST:
                own_entropy, left_out = block.soften(
                    scores, size, components, weights, scale, row_scores, not len(row_weights)
                )
                entropy, likelihood = entropy + own_entropy, likelihood + left_out
                if rule != _SOFT:
                    block.copy_padded(address(draws), len(draws), start, count, size, labels)
                    block.draw(scores, size, components, weights, scale, labels)
            likelihood += block.dot(row_scores, weights, size)
            if by_label:
                adders.add_labelled_diagonal(
                    first, count, width, address(means), labels, weights, own_sums
                )
                continue
            unit = scale if rule == _SOFT else weights
            for k in range(components):
                mean, shares = advance(address(means), k * width), advance(scores, k * STRIDE)
                out = advance(own_sums, k * cells)
                if rule != _SOFT:
                    block.mark(labels, size, k, shares)
                if len(precisions):
                    precision = advance(address(precisions), k * factors.shape[1] * width)
                    cpu_gaps.restore(gaps, k, columns, size)
                    cpu_gaps.add_spread(gaps, size, width, precision, diagonal, shares, unit, out)
                if diagonal:
                    adders.add_diagonal(columns, size, width, mean, shares, unit, out)
                else:
                    adders.add_dense(columns, size, width, mean, shares, unit, out, spare)
        totals[chunk, 0], totals[chunk, 1] = likelihood, entropy
        chunk = take_ticket(address(tickets))
    return memory  # returned so that it outlives its pointers


def summarize_whole(
    rows: Matrix,
    constants: Vector,
    means: Matrix,
    factors: Stack,
    row_weights: Vector,
    rule: int,
    draws: Vector,
) -> tuple[Vector, Matrix, Stack, float, float]:
    """One chunk of complete rows, from start to finish: on so few, each call from Python counts."""
    components, width = means.shape
    height = 2 if factors.shape[1] == 1 else width + 1
    sums, totals = np.zeros((1, components, height, width + 1)), np.zeros((1, 2))
    tickets, no_precisions = np.zeros(1, np.int64), factors[:0]
    summarize_chunks(
        tickets,
        len(rows),
        rows,
        constants,
        means,
        factors,
        no_precisions,
        row_weights,
        draws,
        rule,
        sums,
        totals,
    )
    return centre(sums, totals, means)


def evaluate_chunks(
    tickets: Labels,
    chunk_rows: int,
    rows: Matrix,
    constants: Vector,
    means: Matrix,
    factors: Stack,
    precisions: Stack,
    out_labels: Labels,
    out_density: Vector,
    out_probabilities: Matrix,
) -> Vector:
    components, width = means.shape
    memory, columns, scores, weights, scale, labels, row_scores, spare = _workspace(
        width, components
    )
    gaps = cpu_gaps.make_room(width if len(precisions) else 0, components)
    centres = cpu_tied.whitened_means(means, factors)
    for i in range(BLOCK):
        weights[i] = 1.0
    begin = take_ticket(address(tickets)) * chunk_rows
    while begin < len(rows):
        stop = min(begin + chunk_rows, len(rows))
        for start in range(begin, stop, BLOCK):
            count, first = min(BLOCK, stop - start), advance(address(rows), start * width)
            size = block.transpose(first, count, width, columns)
            _score_block(
                size, constants, means, factors, precisions, gaps, centres, columns, scores, spare
            )
            block.pick_best(scores, size, components, labels, row_scores)
            block.soften(scores, size, components, weights, scale, row_scores, False)
            for i in range(count):
                out_labels[start + i], out_density[start + i] = int(labels[i]), row_scores[i]
            if len(out_probabilities):
                for i in range(count):
                    for k in range(components):
                        out_probabilities[start + i, k] = scores[k * STRIDE + i] * scale[i]
        begin = take_ticket(address(tickets)) * chunk_rows
    return memory  # returned so that it outlives its pointers

"""The fused kernel on rows with missing cells: fill them in for each component, then go on as ever.

Given a row's observed cells o, a component expects its missing cells m at μ_m - C·Λ_mo·(x_o - μ_o),
with covariance C = (Λ_mm)⁻¹, where Λ = Σ⁻¹. The row completed in this way is as far from the mean
as its observed part is, and det Σ_oo = det Σ / det C. So a new pattern of gaps costs only the
factors of a matrix as small as its number of gaps. A diagonal Λ is held as one row.

C is applied as its factors MᵀDM. Multiplied out, its rounding errors would move a completed row far
off the plane in which nearly dependent columns lie.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...model.arrays import Labels, Matrix, Vector
from ..jit import inlined
from ..scoring import LOG_2PI
from .cpu_block import BLOCK, STRIDE, Pointer, inner
from .simd import WIDE, address, fill_wide, load_wide, store


class Gaps(NamedTuple):
    """A block's missing cells, listed row by row, and room to work on them."""

    starts: Labels  # where each row's gaps begin in the lists
    column: Labels  # of each gap
    cell: Labels  # of each gap, in the block's columns
    fresh: Any  # whether a row's pattern differs from that of the row above
    present: Any  # (groups of WIDE rows, D): whether the group has a gap in the column
    fills: Matrix  # (K, gaps): each component's expectations
    spread: Vector  # of the current pattern: D on the diagonal, and below it M, whose own is 1
    bonus: Vector  # what leaving its gaps out adds to each row's score


@inlined
def make_room(width: int, components: int) -> Gaps:
    most = BLOCK * width
    if not width:  # on few rows, the allocations below would take as long as the arithmetic
        indices, flags, numbers = np.empty(0, np.intp), np.empty((1, 0), np.bool_), np.empty((1, 0))
        return Gaps(indices, indices, indices, flags[0], flags, numbers, numbers[0], numbers[0])
    return Gaps(
        np.zeros(BLOCK + 1, np.intp),
        np.empty(most + 1, np.intp),
        np.empty(most + 1, np.intp),
        np.empty(BLOCK, np.bool_),
        np.empty((BLOCK // WIDE, width), np.bool_),
        np.empty((components, most)),
        np.empty(width * width),
        np.empty(BLOCK),
    )


@inner
def find(gaps: Gaps, columns: Pointer, size: int, width: int) -> None:
    starts, column, cell, fresh, present = gaps[:5]
    present.fill(False)
    count = 0
    for i in range(size):
        for d in range(width):
            column[count], cell[count] = d, d * STRIDE + i
            count += math.isnan(columns[d * STRIDE + i])
        starts[i + 1], own = count, count - starts[i]
        fresh[i] = i == 0 or own != starts[i] - starts[i - 1]
        for gap in range(starts[i], count):
            fresh[i] = fresh[i] or column[gap] != column[gap - own]
            present[i // WIDE, column[gap]] = True


@inner
def _condition(
    column: Pointer,
    first: int,
    count: int,
    precision: Pointer,
    width: int,
    diagonal: bool,
    spread: Pointer,
) -> float:
    """Write the factors of C = (Λ_mm)⁻¹ by elimination, and return ½ ln det(2π C)."""
    step = 0 if diagonal else width
    for a in range(count):
        for b in range(count):
            value = precision[column[first + a] * step + column[first + b]]
            spread[a * count + b] = 0.0 if diagonal and a != b else value
    log_determinant = 0.0
    for p in range(count):
        pivot = max(spread[p * count + p], 1e-16 * precision[column[first + p] * (step + 1)])
        log_determinant += math.log(pivot)
        spread[p * count + p], reciprocal = 1.0, 1 / pivot
        for a in range(p + 1, 0 if diagonal else count):
            factor, spread[a * count + p] = spread[a * count + p] * reciprocal, 0.0
            for b in range(count):
                spread[a * count + b] -= factor * spread[p * count + b]
        spread[p * count + p] = reciprocal
    return 0.5 * (count * LOG_2PI - log_determinant)


@inner
def complete(
    gaps: Gaps,
    k: int,
    columns: Pointer,
    size: int,
    width: int,
    mean: Pointer,
    precision: Pointer,
    diagonal: bool,
    pull: Pointer,
) -> None:
    """Write component k's expectations into the gaps. `pull` is scratch for Λ·(x - μ)."""
    starts, column, cell, fresh, present, fills, spread, bonuses = gaps
    for gap in range(starts[size]):
        columns[cell[gap]] = mean[column[gap]]
    for i in range(0, 0 if diagonal else size, WIDE):
        for d in range(width):
            if present[i // WIDE, d]:
                sums = fill_wide(0.0)
                for j in range(width):
                    sums += (load_wide(columns, j * STRIDE + i) - mean[j]) * precision[
                        d * width + j
                    ]
                store(pull, d * STRIDE + i, sums)
    bonus = 0.0
    for i in range(size):
        first, count = starts[i], starts[i + 1] - starts[i]
        if fresh[i]:
            bonus = _condition(
                address(column), first, count, precision, width, diagonal, address(spread)
            )
        bonuses[i] = bonus
        for p in range(0 if diagonal else count):
            shift = pull[cell[first + p]]
            for a in range(p):
                shift += spread[p * count + a] * pull[cell[first + a]]
            shift *= spread[p * count + p]
            columns[cell[first + p]] -= shift
            for a in range(p):
                columns[cell[first + a]] -= spread[p * count + a] * shift
    for gap in range(starts[size]):
        fills[k, gap] = columns[cell[gap]]


@inner
def add_bonus(gaps: Gaps, scores: Pointer, size: int) -> None:
    for i in range(0, size, WIDE):
        store(scores, i, load_wide(scores, i) + load_wide(address(gaps.bonus), i))


@inner
def restore(gaps: Gaps, k: int, columns: Pointer, size: int) -> None:
    cell, fills = gaps.cell, gaps.fills
    for gap in range(gaps.starts[size]):
        columns[cell[gap]] = fills[k, gap]


@inner
def add_spread(
    gaps: Gaps,
    size: int,
    width: int,
    precision: Pointer,
    diagonal: bool,
    shares: Pointer,
    scale: Pointer,
    sums: Pointer,
) -> None:
    """Add Σ r·C, the scatter that the filled-in cells leave out, to a component's raw sums."""
    starts, column, fresh, spread = gaps.starts, gaps.column, gaps.fresh, gaps.spread
    mass = 0.0
    for i in range(size):
        mass += shares[i] * scale[i]
        if (i == size - 1 or fresh[i + 1]) and mass > 0:
            first, count = starts[i], starts[i + 1] - starts[i]
            _condition(address(column), first, count, precision, width, diagonal, address(spread))
            for a in range(count):
                row = 1 if diagonal else column[first + a] + 1
                for b in range(a, a + 1 if diagonal else count):
                    entry = spread[b * count + b] * (1.0 if a == b else spread[b * count + a])
                    for p in range(b + 1, 0 if diagonal else count):
                        own = p * count
                        entry += spread[own + a] * spread[own + p] * spread[own + b]
                    sums[row * (width + 1) + column[first + b] + 1] += mass * entry
            mass = 0.0

"""The fused kernel's second half: adding one block's rows to a component's raw sums.

sums.py describes the layout of those sums, and cpu_block.py that of a block.
"""

import math
from typing import Any

from numba import njit

from .cpu_block import STRIDE, Pointer, inner
from .simd import (
    NARROW,
    REGISTERS,
    WIDE,
    advance,
    fill,
    fill_wide,
    gather,
    if_greater,
    lane_numbers,
    load,
    load_wide,
    registers,
    sqrt,
    store,
    total,
)

_NEGLIGIBLE = 1e-19  # of a component's mass in a block
_SUMS_IN_A_PASS = 28 if REGISTERS == 32 else 9


@inner
def add_diagonal(
    columns: Pointer,
    size: int,
    width: int,
    mean: Pointer,
    shares: Pointer,
    scale: Pointer,
    sums: Pointer,
) -> None:
    count = fill_wide(0.0)
    for i in range(0, size, WIDE):
        responsibility = load_wide(shares, i) * load_wide(scale, i)
        store(shares, i, responsibility)
        count += responsibility
    sums[0] += total(count)
    for d in range(width):
        first = second = fill_wide(0.0)
        centre = mean[d]
        for i in range(0, size, WIDE):
            offset = load_wide(columns, d * STRIDE + i) - centre
            weighted = load_wide(shares, i) * offset
            first += weighted
            second += weighted * offset
        sums[1 + d] += total(first)
        sums[width + 2 + d] += total(second)


@inner
def add_labelled_diagonal(
    rows: Pointer,
    count: int,
    width: int,
    means: Pointer,
    labels: Pointer,
    weights: Pointer,
    sums: Pointer,
) -> None:
    """Each row to its one component, at a cost that does not grow with K: K-means' inner loop."""
    # A known width lets LLVM unroll the inner loop.
    if width == 2:
        _add_labelled(rows, count, 2, means, labels, weights, sums)
    elif width == 3:
        _add_labelled(rows, count, 3, means, labels, weights, sums)
    else:
        _add_labelled(rows, count, width, means, labels, weights, sums)


@njit(inline="always")
def _add_labelled(
    rows: Pointer,
    count: int,
    width: int,
    means: Pointer,
    labels: Pointer,
    weights: Pointer,
    sums: Pointer,
) -> None:
    for i in range(count):
        k, weight = int(labels[i]), weights[i]
        own = advance(sums, k * 2 * (width + 1))
        own[0] += weight
        for d in range(width):
            offset = rows[i * width + d] - means[k * width + d]
            own[1 + d] += weight * offset
            own[width + 2 + d] += weight * offset * offset


def _narrow_adder(width: int, first: int = 0) -> Any:
    """An adder for one fixed width, whose sums from the `first` on live in registers.

    It takes as many passes over the block as the processor's registers call for.
    """
    side = width + 1
    left = side * (side + 1) // 2 - first
    passes = math.ceil(left / _SUMS_IN_A_PASS)
    last = first + math.ceil(left / passes)
    add_rest = _narrow_adder(width, last) if passes > 1 else None

    def add(
        columns: Pointer, size: int, mean: Pointer, shares: Pointer, scale: Pointer, sums: Pointer
    ) -> None:
        partial, u = registers(), registers()
        for cell in range(first, last):
            store(partial, cell * NARROW, fill(0.0))
        store(u, 0, fill(1.0))
        for i in range(0, size, NARROW):
            responsibility = load(shares, i) * load(scale, i)
            for d in range(width):
                store(u, (d + 1) * NARROW, load(columns, d * STRIDE + i) - mean[d])
            for a in range(side):
                for b in range(side):
                    cell = a * (2 * side - a - 1) // 2 + b
                    if a <= b and first <= cell < last:
                        term = responsibility * load(u, a * NARROW) * load(u, b * NARROW)
                        store(partial, cell * NARROW, load(partial, cell * NARROW) + term)
        for a in range(side):
            for b in range(side):
                cell = a * (2 * side - a - 1) // 2 + b
                if a <= b and first <= cell < last:
                    sums[a * side + b] += total(load(partial, cell * NARROW))
        if add_rest is not None:
            add_rest(columns, size, mean, shares, scale, sums)

    # numba tells namesakes apart by a counter, which differs between the processes that fill a
    # cache. A caller from one of them would then reach another width's adder.
    add.__qualname__ = f"_add_{width}_from_{first}"
    return inner(add)


_add_2, _add_3, _add_4, _add_5, _add_6 = map(_narrow_adder, range(2, 7))


@inner
def _add_column(
    sums: Pointer, side: int, a: int, b: int, top: Any, middle: Any, bottom: Any
) -> None:
    if b < side:
        sums[a * side + b] += total(top)
        if a + 1 <= b:
            sums[(a + 1) * side + b] += total(middle)
        if a + 2 <= b:
            sums[(a + 2) * side + b] += total(bottom)


@inner
def _list_heavy(shares: Pointer, scale: Pointer, size: int, listed: Pointer) -> int:
    """Turn shares into responsibilities, and list the rows that can change a sum's last digit."""
    mass = fill_wide(0.0)
    for i in range(0, size, WIDE):
        responsibility = load_wide(shares, i) * load_wide(scale, i)
        store(shares, i, responsibility)
        mass += responsibility
    negligible, count = _NEGLIGIBLE * total(mass), 0
    for i in range(size):  # with no branch, which the processor could not predict
        listed[count] = i
        count += shares[i] > negligible
    return count


@inner
def _scaled_offsets(
    columns: Pointer,
    size: int,
    width: int,
    mean: Pointer,
    shares: Pointer,
    scale: Pointer,
    u: Pointer,
) -> int:
    """Write √r·u into the scratch columns `u`, and return how many rows that took.

    In many dimensions most rows give a component next to nothing. Those are left out.
    """
    count = _list_heavy(shares, scale, size, u)
    if 3 * count > size:
        for i in range(0, size, WIDE):
            root = sqrt(load_wide(shares, i))
            store(u, i, root)
            for d in range(width):
                store(
                    u, (d + 1) * STRIDE + i, root * (load_wide(columns, d * STRIDE + i) - mean[d])
                )
        return size
    store(u, count, fill(0.0))
    for i in range(0, count, NARROW):
        rows = load(u, i)
        root = if_greater(count - i, lane_numbers(), sqrt(gather(shares, rows)), 0.0)
        store(u, i, root)
        for d in range(width):
            store(
                u,
                (d + 1) * STRIDE + i,
                root * (gather(advance(columns, d * STRIDE), rows) - mean[d]),
            )
    return count


@inner
def _add_tiled(
    columns: Pointer,
    size: int,
    width: int,
    mean: Pointer,
    shares: Pointer,
    scale: Pointer,
    sums: Pointer,
    u: Pointer,
) -> None:
    """Multiply the columns of √r·u out in 3 × 3 tiles of registers."""
    side = width + 1
    size = _scaled_offsets(columns, size, width, mean, shares, scale, u)
    for a in range(0, side, 3):
        left = advance(u, a * STRIDE)
        for b in range(a, side, 3):
            right = advance(u, b * STRIDE)
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = fill(0.0)
            for i in range(0, size, NARROW):
                l0, l1, l2 = load(left, i), load(left, STRIDE + i), load(left, 2 * STRIDE + i)
                r0, r1, r2 = load(right, i), load(right, STRIDE + i), load(right, 2 * STRIDE + i)
                s00, s01, s02 = s00 + l0 * r0, s01 + l0 * r1, s02 + l0 * r2
                s10, s11, s12 = s10 + l1 * r0, s11 + l1 * r1, s12 + l1 * r2
                s20, s21, s22 = s20 + l2 * r0, s21 + l2 * r1, s22 + l2 * r2
            _add_column(sums, side, a, b, s00, s10, s20)
            _add_column(sums, side, a, b + 1, s01, s11, s21)
            _add_column(sums, side, a, b + 2, s02, s12, s22)


@inner
def add_dense(
    columns: Pointer,
    size: int,
    width: int,
    mean: Pointer,
    shares: Pointer,
    scale: Pointer,
    sums: Pointer,
    u: Pointer,
) -> None:
    if width == 2:
        _add_2(columns, size, mean, shares, scale, sums)
    elif width == 3:
        _add_3(columns, size, mean, shares, scale, sums)
    elif width == 4:
        _add_4(columns, size, mean, shares, scale, sums)
    elif width == 5:
        _add_5(columns, size, mean, shares, scale, sums)
    elif width == 6:
        _add_6(columns, size, mean, shares, scale, sums)
    else:
        _add_tiled(columns, size, width, mean, shares, scale, sums, u)

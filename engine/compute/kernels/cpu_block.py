"""The fused kernel's first half: scoring a block of rows, which stays in the processor's cache.

A block is held column-wise, `STRIDE` cells a column, so that each vector operation serves several
rows. Arguments are bare pointers. `size` is a multiple of `WIDE`; padding rows weigh nothing.
"""

from typing import Any

from numba import njit

from .simd import (
    TILE,
    WIDE,
    advance,
    exp,
    fill_tile,
    fill_wide,
    if_greater,
    load_tile,
    load_wide,
    log,
    store,
    total,
)

Pointer = Any

BLOCK = 256
STRIDE = BLOCK + 8  # columns a power of two apart would evict each other from the cache
_UNDERFLOW = -690.0

# For functions that allocate nothing, and so need not count references to the arrays they are lent.
inner = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


@inner
def transpose(rows: Pointer, count: int, width: int, columns: Pointer) -> int:
    """Rows into columns, padded with copies of the first row. Returns the padded size."""
    size = (count + WIDE - 1) // WIDE * WIDE
    # A known width lets LLVM shuffle whole vectors instead of moving single numbers.
    if width == 2:
        for i in range(count):
            columns[i], columns[STRIDE + i] = rows[2 * i], rows[2 * i + 1]
    elif width == 3:
        for i in range(count):
            for d in range(3):
                columns[d * STRIDE + i] = rows[3 * i + d]
    else:
        for d in range(width):
            for i in range(count):
                columns[d * STRIDE + i] = rows[i * width + d]
    for d in range(width):
        for i in range(count, size):
            columns[d * STRIDE + i] = rows[d]
    return size


@inner
def copy_padded(
    values: Pointer, available: int, start: int, count: int, size: int, out: Pointer
) -> None:
    """A block's part of `values`, or ones when none is available, padded with zeros."""
    for i in range(count):
        out[i] = values[start + i] if available else 1.0
    for i in range(count, size):
        out[i] = 0.0


@njit(inline="always")
def diagonal_score(
    columns: Pointer, width: int, constant: float, mean: Pointer, factor: Pointer
) -> Any:
    """Of the first `WIDE` rows."""
    distance = fill_wide(0.0)
    for d in range(width):
        z = (load_wide(columns, d * STRIDE) - mean[d]) * factor[d]
        distance += z * z
    return constant - 0.5 * distance


@inner
def score_diagonal(
    columns: Pointer,
    size: int,
    width: int,
    constant: float,
    mean: Pointer,
    factor: Pointer,
    out: Pointer,
) -> None:
    for i in range(0, size, WIDE):
        store(out, i, diagonal_score(advance(columns, i), width, constant, mean, factor))


@inner
def _score_leading(
    columns: Pointer,
    size: int,
    width: int,
    count: int,
    constant: float,
    mean: Pointer,
    factor: Pointer,
    out: Pointer,
) -> None:
    """The scores as far as the first one, two or three coordinates, with no inner loop."""
    row1, row2 = advance(factor, width), advance(factor, 2 * width)
    for i in range(0, size, WIDE):
        first = load_wide(columns, i) - mean[0]
        z = first * factor[0]
        distance = z * z
        if count > 1:
            second = load_wide(columns, STRIDE + i) - mean[1]
            z = first * row1[0] + second * row1[1]
            distance += z * z
            if count > 2:
                third = load_wide(columns, 2 * STRIDE + i) - mean[2]
                z = first * row2[0] + second * row2[1] + third * row2[2]
                distance += z * z
        store(out, i, constant - 0.5 * distance)


@inner
def score_dense(
    columns: Pointer,
    size: int,
    width: int,
    constant: float,
    mean: Pointer,
    factor: Pointer,
    out: Pointer,
) -> None:
    """Three whitened coordinates at a time, so that each load feeds three multiplications."""
    leading = (width - 1) % 3 + 1
    _score_leading(columns, size, width, leading, constant, mean, factor, out)
    for i in range(0, size if width > leading else 0, TILE):
        distance = fill_tile(0.0)
        for d in range(leading, width, 3):
            row0 = advance(factor, d * width)
            row1 = advance(row0, width)
            row2 = advance(row1, width)
            z0 = z1 = z2 = fill_tile(0.0)
            for j in range(d + 1):
                offset = load_tile(columns, j * STRIDE + i) - mean[j]
                z0 += offset * row0[j]
                z1 += offset * row1[j]
                z2 += offset * row2[j]
            offset = load_tile(columns, (d + 1) * STRIDE + i) - mean[d + 1]
            z1 += offset * row1[d + 1]
            z2 += offset * row2[d + 1]
            z2 += (load_tile(columns, (d + 2) * STRIDE + i) - mean[d + 2]) * row2[d + 2]
            distance += z0 * z0
            distance += z1 * z1
            distance += z2 * z2
        store(out, i, load_tile(out, i) - 0.5 * distance)


@inner
def pick_best(scores: Pointer, size: int, components: int, labels: Pointer, best: Pointer) -> None:
    for i in range(0, size, WIDE):
        top, label = load_wide(scores, i), fill_wide(0.0)
        for k in range(1, components):
            score = load_wide(scores, k * STRIDE + i)
            label = if_greater(score, top, k, label)
            top = if_greater(score, top, score, top)
        store(labels, i, label)
        store(best, i, top)


@inner
def soften(
    scores: Pointer,
    size: int,
    components: int,
    weights: Pointer,
    scale: Pointer,
    log_density: Pointer,
    pooled: bool,
) -> tuple[float, float]:
    """Turn scores into shares (weight · responsibility = share · scale).

    Returns the entropy, and what `log_density` leaves out of the likelihood. That is zero unless
    `pooled`, which is for weights of one or zero, and takes one logarithm of many rows' product.
    """
    entropy, product = fill_wide(0.0), fill_wide(1.0)
    for i in range(0, size, WIDE):
        top = load_wide(scores, i)
        for k in range(1, components):
            score = load_wide(scores, k * STRIDE + i)
            top = if_greater(score, top, score, top)
        shares = spread = fill_wide(0.0)
        for k in range(components):
            gap = load_wide(scores, k * STRIDE + i) - top
            gap = if_greater(gap, _UNDERFLOW, gap, _UNDERFLOW)
            share = if_greater(gap, _UNDERFLOW, exp(gap), 0.0)
            store(scores, k * STRIDE + i, share)
            shares += share
            spread += share * gap
        weight = load_wide(weights, i)
        unit = weight / shares
        store(scale, i, unit)
        entropy -= unit * spread
        if pooled:
            product *= if_greater(weight, 0.0, shares, 1.0)
        else:
            log_shares = log(shares)
            top += log_shares
            entropy += weight * log_shares
        store(log_density, i, top)
    left_out = total(log(product))
    return total(entropy) + left_out, left_out


@inner
def draw(
    shares: Pointer, size: int, components: int, weights: Pointer, scale: Pointer, draws: Pointer
) -> None:
    """Replace each uniform number by the component on which it falls."""
    for i in range(0, size, WIDE):
        target = load_wide(draws, i) * load_wide(weights, i) / load_wide(scale, i)
        passed = label = fill_wide(0.0)
        for k in range(components - 1):
            passed += load_wide(shares, k * STRIDE + i)
            label = if_greater(passed, target, label, k + 1)
        store(draws, i, label)


@inner
def mark(labels: Pointer, size: int, component: int, out: Pointer) -> None:
    """Shares of one for the rows with this label, and zero for the rest."""
    for i in range(0, size, WIDE):
        gap = load_wide(labels, i) - component
        store(out, i, if_greater(0.5, gap * gap, 1.0, 0.0))


@inner
def dot(left: Pointer, right: Pointer, size: int) -> float:
    products = fill_wide(0.0)
    for i in range(0, size, WIDE):
        products += load_wide(left, i) * load_wide(right, i)
    return total(products)

"""Each row's best component, where factors are diagonal: K-means' search for the nearest centre.

A component that cannot win anywhere in the box around a block's rows is not scored. That spares
most of the work when neighbouring rows are alike, as a picture's sorted colours are.
"""

import numpy as np
from numba import njit

from .cpu_block import STRIDE, Pointer, diagonal_score, inner
from .simd import WIDE, advance, fill_wide, if_greater, load_wide, store

Scorer = tuple[Pointer, Pointer, Pointer]  # constants, means and factors

_BOXED_COMPONENTS = 6  # fewer cost less than the box
_BOXED_WIDTH = 5  # over more columns, a box is mostly corners and rules nothing out
_ROUNDING = 1e-12


@inner
def _bound_box(columns: Pointer, size: int, width: int, box: Pointer, lanes: Pointer) -> None:
    """The least and the greatest value of each column, in turn."""
    for d in range(width):
        low = high = load_wide(columns, d * STRIDE)
        for i in range(WIDE, size, WIDE):
            value = load_wide(columns, d * STRIDE + i)
            low, high = if_greater(low, value, value, low), if_greater(value, high, value, high)
        store(lanes, 0, low)
        store(lanes, WIDE, high)
        least, most = lanes[0], lanes[WIDE]
        for lane in range(1, WIDE):
            least, most = min(least, lanes[lane]), max(most, lanes[WIDE + lane])
        box[2 * d], box[2 * d + 1] = least, most


@inner
def _list_contenders(
    box: Pointer, width: int, components: int, scorer: Scorer, listed: Pointer
) -> int:
    """The components whose best score in the box reaches every other one's worst."""
    (constants, means, factors), assured = scorer, -np.inf
    for k in range(components):
        near = far = 0.0
        for d in range(width):
            mean, factor = means[k * width + d], factors[k * width + d]
            below, above = (box[2 * d] - mean) * factor, (mean - box[2 * d + 1]) * factor
            outer, across = (below, above) if below > above else (above, below)
            near, far = near + (outer * outer if outer > 0 else 0.0), far + across * across
        listed[k] = constants[k] - 0.5 * near * (1 - _ROUNDING)
        worst = constants[k] - 0.5 * far * (1 + _ROUNDING)
        assured = worst if worst > assured else assured
    count = 0
    for k in range(components):
        hope, listed[count] = listed[k], k
        count += not hope < assured
    return count


@njit(inline="always")
def _pick(
    columns: Pointer,
    size: int,
    width: int,
    scorer: Scorer,
    listed: Pointer,
    count: int,
    labels: Pointer,
    best: Pointer,
) -> None:
    constants, means, factors = scorer
    for i in range(0, size, WIDE):
        top, label = fill_wide(-np.inf), fill_wide(0.0)
        for j in range(count):
            k = int(listed[j])
            mean, factor = advance(means, k * width), advance(factors, k * width)
            score = diagonal_score(advance(columns, i), width, constants[k], mean, factor)
            label = if_greater(score, top, listed[j], label)
            top = if_greater(score, top, score, top)
        store(labels, i, label)
        store(best, i, top)


@inner
def pick_nearest(
    columns: Pointer,
    size: int,
    width: int,
    components: int,
    scorer: Scorer,
    listed: Pointer,
    labels: Pointer,
    best: Pointer,
    box: Pointer,
) -> None:
    """`listed` and `box` are scratch."""
    count = components
    if width <= _BOXED_WIDTH and components >= _BOXED_COMPONENTS:
        _bound_box(columns, size, width, box, best)
        count = _list_contenders(box, width, components, scorer, listed)
    else:
        for k in range(components):
            listed[k] = k
    # A known width lets LLVM unroll the inner loop.
    if width == 2:
        _pick(columns, size, 2, scorer, listed, count, labels, best)
    elif width == 3:
        _pick(columns, size, 3, scorer, listed, count, labels, best)
    else:
        _pick(columns, size, width, scorer, listed, count, labels, best)

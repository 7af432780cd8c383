"""A sheet stores 12% as 0.12, while the text "12%" is read as 12."""

import numpy as np

from ...model.arrays import Vector


def percent_factor(known_unit: str, known_size: float, unit: str, values: Vector) -> float:
    """What brings a column to the scale of an earlier table's, whose cells were of `known_size`.

    Where only one of the two has the sign, the other may hold fractions or may not. They differ
    a hundredfold, so the sizes tell.
    """
    if {known_unit, unit} != {"%", ""} or not (size := typical_size(values)):
        return 1.0
    if known_unit:
        return 100.0 if 10 * size < known_size else 1.0
    return 0.01 if size > 10 * known_size else 1.0


def typical_size(values: Vector) -> float:
    sizes = np.abs(values)
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0.0

"""Checking the GPU against the CPU, on a machine that has one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...compute.device import DeviceSource
from ...compute.kernels import gpu
from ...compute.memory import MemorySource
from ...model.moments import Assignment, Rule

gpu_fault, gpu_name = gpu.fault, gpu.name

_AGREEMENT = 1e-9
# Components, columns and whether diagonal: fused, at the fused kernel's limits, and beyond them.
_SHAPES = (
    (16, 3, False),
    (1, 1, False),
    (7, 8, False),
    (256, 3, True),
    (5, 16, True),
    (4, 20, False),
    (9, 39, True),
)


class Check(NamedTuple):
    n_components: int
    n_columns: int
    diagonal: bool
    job: str  # an assignment rule's name, or "verdicts"
    path: str  # "fused" or "tiled", or "CuPy" if that failed
    difference: float  # from the CPU, as a share of the largest value

    @property
    def passed(self) -> bool:
        return self.difference < _AGREEMENT and self.path != "CuPy"


def check_gpu(
    n_rows: int = 500_001, shapes: Sequence[tuple[int, int, bool]] = _SHAPES
) -> Iterator[Check]:
    """Every kind of pass, on weighted rows with some gaps, in two uneven blocks."""
    gpu.require()
    for shape in shapes:
        rows, weights, scorer = gpu.trial(*shape, n_rows)
        rows[::97, 0] = np.nan
        host = MemorySource(rows, weights)
        device = DeviceSource(host, always=True, size=n_rows - n_rows // 7)
        for rule in (*Rule, None):
            found, expected = (
                source.evaluate(scorer, shape[0] <= 32)
                if rule is None
                else source.summarize(scorer, Assignment(rule))
                for source in (device, host)
            )
            launch = gpu.launcher(*shape, rule)
            yield Check(
                *shape,
                job="verdicts" if rule is None else rule.name.lower(),
                path=launch.PATH if launch else "CuPy",
                difference=gpu.largest_difference(found, expected),
            )

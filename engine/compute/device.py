"""Rows on the GPU. They go there once and stay; those with no room are sent again each pass."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..model.arrays import Labels, Matrix
from ..model.moments import SOFT, Assignment, Moments, Scorer, Verdicts
from ..model.notices import InputError
from .kernels import cpu, gpu
from .memory import MemorySource
from .parts import Part, evaluate_parts, summarize_parts
from .source import LocalSource, block_rows, rows_in

DEVICES = ("auto", "cpu", "gpu")
_BLOCK_CELLS = 1 << 25  # 256 MB
# What device="auto" asks of a job. Work is rows × components × columns.
_LEAST_CELLS = 200_000
_LEAST_BLOCK_ROWS = 65_536
_LEAST_WORK = 30_000_000
_LEAST_WORK_ONCE = 2_000_000_000  # a single pass must repay the upload by itself


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise InputError("unknown_choice", name="device", value=str(device), choices=DEVICES)


def placed(host: LocalSource, device: str) -> LocalSource:
    """The rows, computed on `device`."""
    if isinstance(host, DeviceSource):
        return host if device == "gpu" and host.always else placed(host.host, device)
    if device == "gpu":
        gpu.require()
        return DeviceSource(host, always=True)
    if device == "auto" and host.n_rows * host.n_columns >= _LEAST_CELLS and gpu.is_installed():
        return DeviceSource(host, always=False)
    return host


class _Block(NamedTuple):
    start: int
    stop: int
    parts: list[Part]  # rows with gaps stay with the CPU


class DeviceSource(LocalSource):
    """Unless `always`, a pass that is too small to gain, or finds no working GPU, is the host's."""

    def __init__(self, host: LocalSource, always: bool, size: int | None = None) -> None:
        self.host, self.always = host, always
        self.n_rows, self.n_columns, self.first_row = host.n_rows, host.n_columns, host.first_row
        self.total_weight, self.weightless = host.total_weight, host.weightless
        self.empty, self.column_names = host.empty, host.column_names
        self.file = host.file
        self.device = "gpu" if always else "cpu"
        self._block_rows = min(host.n_rows, size or rows_in(_BLOCK_CELLS, host.n_columns))
        self._resident: list[_Block] = []  # the first rows, with no gap between blocks
        self._most_resident = host.n_rows
        self._crowded_out = False  # the GPU is too full to be of use, so the CPU takes over

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in another process makes its own upload."""
        return DeviceSource, (self.host, self.always, self._block_rows)

    def __sizeof__(self) -> int:
        return self.host.__sizeof__()

    def _gains(self, scorer: Scorer, least_work: int) -> bool:
        enough = self.n_rows * scorer.means.size >= (_LEAST_WORK if self._resident else least_work)
        gains = self.always or (enough and not self._crowded_out and gpu.fault() is None)
        self.device = "gpu" if gains else "cpu"
        return gains

    def summarize(self, scorer: Scorer, assignment: Assignment = SOFT) -> Moments:
        if not self._gains(scorer, _LEAST_WORK):
            return self.host.summarize(scorer, assignment)

        def work(block: _Block) -> Moments:
            draws = assignment.draws(self.first_row + block.start, block.stop - block.start)
            return summarize_parts(block.parts, scorer, assignment.rule, draws)

        moments = self._each_block(work)
        return sum(moments, next(moments))

    def verdicts(self, scorer: Scorer, probabilities: bool = False) -> Iterator[Verdicts]:
        if not self._gains(scorer, _LEAST_WORK_ONCE):
            return self.host.verdicts(scorer, probabilities)
        return self._each_block(lambda block: evaluate_parts(block.parts, scorer, probabilities))

    def _each_block[Result](self, work: Callable[[_Block], Result]) -> Iterator[Result]:
        start = 0
        while start < self.n_rows:
            if (done := self._attempt(work, start)) is None:
                self._make_room()
            else:
                result, start = done
                yield result

    def _attempt[Result](
        self, work: Callable[[_Block], Result], start: int
    ) -> tuple[Result, int] | None:
        """The result for the block at `start`, and its end. None if the GPU ran out of memory."""
        if self._crowded_out:
            stop = min(start + block_rows(self.n_columns), self.n_rows)
            return work(_Block(start, stop, self.host.between(start, stop).parts(cpu))), stop
        try:
            kept = (block for block in self._resident if block.start == start)
            block = next(kept, None) or self._upload(start)
            return work(block), block.stop
        except gpu.memory_error():
            return None

    def _upload(self, start: int) -> _Block:
        stop = min(start + self._block_rows, self.n_rows)
        parts = [
            part._replace(rows=gpu.upload(part.rows), weights=gpu.upload(part.weights))
            if part.kernel is gpu
            else part
            for part in self.host.between(start, stop).parts(gpu)
        ]
        block = _Block(start, stop, parts)
        if start == self._resident_rows and stop <= self._most_resident and gpu.has_room():
            self._resident.append(block)
        return block

    @property
    def _resident_rows(self) -> int:
        return self._resident[-1].stop if self._resident else 0

    def _make_room(self) -> None:
        """Halve the blocks. If they crowd the GPU, halve the rows that may stay there too."""
        if self._block_rows <= (1 if self.always else _LEAST_BLOCK_ROWS) and not self._resident:
            if self.always:
                raise InputError("gpu_out_of_memory")
            self._crowded_out, self.device = True, "cpu"
        self._block_rows = -(-self._block_rows // 2)
        if self._resident and not gpu.has_room():
            self._most_resident = self._resident_rows // 2
        self._resident = []
        gpu.release()

    def between(self, start: int, stop: int) -> MemorySource:
        return self.host.between(start, stop)

    def take(self, indices: Labels) -> MemorySource:
        return self.host.take(indices)

    def sample(self, size: int, seed: int = 0) -> MemorySource:
        return self.host.sample(size, seed)

    def mapped(self, function: Callable[[Matrix], Matrix], n_columns: int) -> "DeviceSource":
        host = self.host.mapped(function, n_columns)
        assert isinstance(host, LocalSource)
        return DeviceSource(host, self.always)

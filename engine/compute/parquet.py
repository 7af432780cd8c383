"""The number columns of Parquet files, read a piece at a time."""

import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..model.arrays import Matrix
from ..model.notices import InputError
from .source import BLOCK_CELLS, rows_in
from .streamed import StreamedSource

Progress = Callable[[float], object] | None
_EXCERPT_GROUPS, _EXCERPT_RUNS = 20, 100
_DISK_SCRATCH = Path("/var/tmp")  # /tmp is often held in memory


@dataclass(frozen=True)
class ParquetFiles:
    """One file or, in the order of their names, the files of a folder."""

    path: Path

    def dataset(self) -> Any:
        import pyarrow.dataset

        return pyarrow.dataset.dataset(self.path, format="parquet")

    def number_columns(self) -> list[str]:
        """The first file's. Where it holds only nulls, which have no type, the others tell."""
        first = self.dataset().schema
        found, untyped = set(_number_fields(first)), {f.name for f in first if f.type == "null"}
        for _, opened in self._files(()) if untyped else ():
            found |= untyped.intersection(_number_fields(opened.schema_arrow))
        return [name for name in first.names if name in found]

    def _opened(self, file: str, names: Sequence[str]) -> Any:
        import pyarrow.parquet

        opened = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 18)
        if lacking := [name for name in names if name not in opened.schema_arrow.names]:
            raise InputError("scale_part_lacks", name=Path(file).name, columns=lacking)
        return opened

    def _files(self, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
        return (
            (file, self._opened(file, names)) for file in sorted(self.dataset().files, key=_natural)
        )

    def read(self, names: Sequence[str], file: str, group: int) -> Matrix:
        return _numbers(self._opened(file, names).read_row_group(group, names), names)

    def pieces(self, names: Sequence[str]) -> list[tuple[int, tuple[Any, ...]]]:
        return [
            (opened.metadata.row_group(group).num_rows, (file, group))
            for file, opened in self._files(names)
            for group in range(opened.num_row_groups)
        ]

    def runs(self, names: Sequence[str], n_rows: int) -> list[Matrix]:
        """Short runs of rows from all over the data, which may be sorted. About `n_rows` in all."""
        groups = [piece for piece in self.pieces(names) if piece[0]]
        chosen = np.linspace(0, len(groups) - 1, min(len(groups), _EXCERPT_GROUPS)).round()
        groups = [groups[int(at)] for at in chosen]
        total = sum(size for size, _ in groups)
        spacing = min(total // _EXCERPT_RUNS + 1, rows_in(BLOCK_CELLS // 4, len(names)))
        return [
            _numbers(batch[: math.ceil(len(batch) * n_rows / total)], names)
            for _, (file, group) in groups
            for batch in self._opened(file, names).iter_batches(spacing, [group], names)
        ]

    def source(self, names: Sequence[str], weights: Any, progress: Progress) -> StreamedSource:
        """Decode once into a nameless scratch file: decoding costs more than an iteration does."""
        n_rows, weighted = self.dataset().count_rows(), isinstance(weights, str)
        wanted, done = [*names, weights] if weighted else list(names), 0
        if not n_rows:
            raise InputError("not_a_table", shape=str((0, len(names))))
        with _scratch() as cells, _scratch() as shares:
            for _, opened in self._files(wanted):
                size = rows_in(BLOCK_CELLS // 4, len(wanted))
                for batch in opened.iter_batches(size, columns=list(dict.fromkeys(wanted))):
                    if progress:
                        progress(done / n_rows)
                    _append(cells, _numbers(batch, names))
                    if weighted:
                        _append(shares, _numbers(batch, [weights]))
                    done += batch.num_rows
            array = np.memmap(cells, np.float64, "r", shape=(n_rows, len(names)))
            return StreamedSource(
                array, np.memmap(shares, np.float64, "r") if weighted else weights
            )


def _number_fields(schema: Any) -> list[str]:
    """All but the index that pandas or Dask saved with them."""
    from pyarrow import types

    index = (schema.pandas_metadata or {}).get("index_columns", [])
    kinds = (types.is_floating, types.is_integer, types.is_decimal)
    # A type that Arrow has not been taught, such as pandas' month, shows as what stores it.
    plain = (f for f in schema if b"ARROW:extension:name" not in (f.metadata or {}))
    return [f.name for f in plain if f.name not in index and any(k(f.type) for k in kinds)]


def _natural(file: str) -> str:
    """Puts part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file)


def _numbers(table: Any, names: Sequence[str]) -> Matrix:
    """Nulls become NaN."""
    columns = (table.column(name).cast("float64", safe=False) for name in names)
    return np.column_stack([column.to_numpy(zero_copy_only=False) for column in columns])


def _scratch_folder() -> str:
    on_disk = "TMPDIR" not in os.environ and os.access(_DISK_SCRATCH, os.W_OK)
    return str(_DISK_SCRATCH) if on_disk else tempfile.gettempdir()


def _scratch() -> Any:
    return tempfile.TemporaryFile(buffering=0, dir=_scratch_folder())


def _append(file: Any, values: Matrix) -> None:
    try:
        values.tofile(file)
    except OSError as error:
        raise InputError("scale_no_scratch", folder=_scratch_folder(), reason=str(error)) from error

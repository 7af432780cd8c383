"""Large files of numbers: .npy arrays, Parquet files and folders of Parquet files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..model.arrays import Matrix
from ..model.notices import InputError
from .device import check_device, placed
from .kernels import gpu
from .parquet import ParquetFiles, Progress
from .source import BLOCK_CELLS, Source, block_rows, rows_in
from .streamed import StreamedSource
from .survey import check_layout

_EXCERPT_ROWS = 50_000


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, EOFError, TypeError, NotImplementedError) as error:
        raise InputError("scale_unreadable", name=path.name, reason=str(error)) from error


@dataclass(frozen=True)
class NpyFile:
    """Its columns are named by number, from 1. An array of one dimension is one column."""

    path: Path

    def array(self) -> Any:
        array: Any = np.lib.format.open_memmap(self.path, mode="r")
        array = array[:, None] if array.ndim == 1 else array
        check_layout(array, None)
        return array

    def number_columns(self) -> list[str]:
        return [str(number + 1) for number in range(self.array().shape[1])]

    def read(self, names: Sequence[str], start: int, stop: int) -> Matrix:
        return np.asarray(self.array()[start:stop, _places(names)], dtype=np.float64)

    def pieces(self, names: Sequence[str]) -> list[tuple[int, tuple[Any, ...]]]:
        """The size of each piece that a worker can `read`, and what to pass after the names."""
        n_rows, size = len(self.array()), block_rows(len(names))
        return [(min(size, n_rows - at), (at, at + size)) for at in range(0, n_rows, size)]

    def source(self, names: Sequence[str], weights: Any, progress: Progress) -> StreamedSource:
        array = self.array()
        if isinstance(weights, str):
            weights = array[:, int(weights) - 1]
        columns = None if list(names) == self.number_columns() else _places(names)
        return StreamedSource(array, weights, columns=columns, progress=progress)


def _places(names: Sequence[str]) -> list[int]:
    return [int(name) - 1 for name in names]


_FORMATS: dict[str, Any] = {".npy": NpyFile, ".parquet": ParquetFiles, ".pq": ParquetFiles}


def _format_of(path: Path) -> NpyFile | ParquetFiles:
    if not path.exists():
        raise InputError("scale_no_file", name=str(path))
    kind = ParquetFiles if path.is_dir() else _FORMATS.get(path.suffix.lower())
    if kind is None:
        raise InputError("scale_unknown_format", name=path.name, choices=tuple(_FORMATS))
    return kind(path.resolve())


def file_shape(path: Path) -> tuple[int, int]:
    """The number of rows and of number columns, from the file's header alone."""
    with _reading(path):
        file = _format_of(path)
        names = file.number_columns()
        return sum(size for size, _ in file.pieces(names)), len(names)


def npy_rows(path: Path) -> Any:
    with _reading(path):
        return NpyFile(_format_of(path).path).array()


def file_excerpt(path: Path) -> Any:
    """A DataFrame of number columns from all over a Parquet data set, or None if there is none."""
    import pandas as pd

    with _reading(path):
        file = _format_of(path)
        if not (isinstance(file, ParquetFiles) and (names := file.number_columns())):
            return None
        runs = file.runs(names, min(_EXCERPT_ROWS, rows_in(BLOCK_CELLS, len(names))))
        return pd.DataFrame(np.concatenate(runs), columns=names) if runs else None


def open_file(
    path: str | os.PathLike[str],
    columns: Sequence[str | int] | None = None,
    weights: Any = None,
    *,
    device: str = "auto",
    on_dask: bool = False,
    progress: Progress = None,
) -> Source:
    """A source for `columns`, or for every number column. `weights` is a column's name or an array.

    With `on_dask`, the workers of the active client read the file, which must have the same path
    for them.
    """
    check_device(device)
    if device == "gpu" and not on_dask:
        gpu.require()  # before the file is read
    path = Path(path)
    with _reading(path):
        file = _format_of(path)
        names = _chosen(file.number_columns(), columns, weights, path)
        pieces = file.pieces(names) if on_dask else []
        local = None if pieces else file.source(names, weights, progress)
    source = _on_dask(file, names, weights, device) if local is None else placed(local, device)
    source.column_names, source.file = tuple(names), file.path
    return source


def _chosen(known: list[str], columns: Any, weights: Any, path: Path) -> list[str]:
    weighing = [weights] if isinstance(weights, str) else []
    names = list(dict.fromkeys(map(str, columns or [n for n in known if n not in weighing])))
    if not (known and names):
        raise InputError("scale_no_numbers", name=path.name)
    if unknown := [name for name in names + weighing if name not in known]:
        raise InputError("scale_unknown_columns", columns=unknown, choices=known[:50])
    return names


def _read(file: NpyFile | ParquetFiles, names: list[str], *where: Any) -> Matrix:
    with _reading(file.path):
        return file.read(names, *where)


def _on_dask(file: NpyFile | ParquetFiles, names: list[str], weights: Any, device: str) -> Source:
    import dask
    import dask.array

    from .cluster import open_dask

    def lazy(wanted: list[str]) -> Any:
        return dask.array.concatenate(
            [
                dask.array.from_delayed(
                    dask.delayed(_read)(file, wanted, *where), (size, len(wanted)), np.float64
                )
                for size, where in file.pieces(wanted)
            ]
        )

    return open_dask(
        lazy(names), lazy([weights])[:, 0] if isinstance(weights, str) else weights, device
    )

"""Writing each row's verdict to a file, a block at a time."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...compute.opening import open_source
from ...compute.scoring import scorer_of
from ...compute.source import Source
from ...data.replacing import replacing
from ...em.loop import Progress
from ...model.arrays import Labels
from ...model.mixture import Mixture
from ...model.moments import Verdicts
from ...model.notices import InputError


def _table(verdicts: Verdicts, empty: Labels, first_row: int) -> Any:
    """Clusters count from 1, as `analyze` counts them. A row that holds no value gets nulls."""
    import pyarrow

    blank = np.zeros(len(verdicts.labels), bool)
    blank[
        empty[slice(*np.searchsorted(empty, [first_row, first_row + len(blank)]))] - first_row
    ] = True
    shares = () if verdicts.probabilities is None else verdicts.probabilities.T
    columns = {
        "cluster": (verdicts.labels + 1).astype(np.int32),
        **{f"probability_{k}": each for k, each in enumerate(shares, 1)},
        "log_density": verdicts.log_density,
    }
    return pyarrow.table(
        {name: pyarrow.array(cells, mask=blank) for name, cells in columns.items()}
    )


def _write_tables(writer: Any, path: Path, tables: Iterator[Any]) -> None:
    first = next(tables)
    with writer(str(path), first.schema) as opened:
        for table in chain([first], tables):
            opened.write_table(table)


def _write_csv(path: Path, tables: Iterator[Any], n_rows: int) -> None:
    from pyarrow.csv import CSVWriter

    _write_tables(CSVWriter, path, tables)


def _write_parquet(path: Path, tables: Iterator[Any], n_rows: int) -> None:
    from pyarrow.parquet import ParquetWriter

    _write_tables(partial(ParquetWriter, use_dictionary=["cluster"]), path, tables)


def _write_npy(path: Path, tables: Iterator[Any], n_rows: int) -> None:
    with path.open("wb") as file:
        header = {"descr": "<i4", "fortran_order": False, "shape": (n_rows,)}
        np.lib.format.write_array_header_1_0(file, header)
        for table in tables:
            file.write(table["cluster"].fill_null(0).to_numpy().astype("<i4").tobytes())


_WRITERS: dict[str, Callable[[Path, Iterator[Any], int], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".npy": _write_npy,
}


def check_destination(path: Path, read: Any = None) -> None:
    """Refuse, before any work, a place that cannot be written or is part of the data `read`."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError("scale_label_format", name=path.name, choices=tuple(_WRITERS))
    read = read.file if isinstance(read, Source) else getattr(read, "filename", read)
    if isinstance(read, str | os.PathLike) and path.resolve().is_relative_to(Path(read).resolve()):
        raise InputError("scale_overwrites_input", name=path.name)
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError("scale_no_place", name=str(path))


def write_labels(
    mixture: Mixture,
    rows: Any,
    path: str | os.PathLike[str],
    *,
    probabilities: bool = True,
    device: str = "auto",
    progress: Progress | None = None,
) -> None:
    """Write one line a row: its cluster, probabilities and log density. A .npy holds the clusters.

    The file appears only when it is complete, so a failure leaves an older one as it was.
    """
    if not isinstance(mixture, Mixture):
        raise InputError("scale_not_a_mixture", kind=type(mixture).__name__)
    path = Path(path)
    check_destination(path, rows)
    source, suffix = open_source(rows, device=device), path.suffix.lower()
    if source.n_columns != mixture.n_columns:
        expected = str((source.n_rows, mixture.n_columns))
        raise InputError("wrong_shape", name="X", expected=expected, shape=str(source.shape))

    def tables() -> Iterator[Any]:
        done = 0
        for verdicts in source.verdicts(scorer_of(mixture), probabilities and suffix != ".npy"):
            yield _table(verdicts, source.empty, done)
            done += len(verdicts.labels)
            if progress:
                progress(done / source.n_rows)

    try:
        with replacing(path) as draft:
            _WRITERS[suffix](draft, tables(), source.n_rows)
    except OSError as error:
        raise InputError("scale_unwritable", name=path.name, reason=str(error)) from error

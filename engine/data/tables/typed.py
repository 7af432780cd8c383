"""Parquet files, DataFrames and arrays, whose columns come with types."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.notices import InputError
from . import limits
from .grid import BLOCK_CELLS, Grid, in_blocks, spelled
from .table import Reading


def read_frame(frame: pd.DataFrame) -> Grid:
    limits.check_shape(*frame.shape)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    header = [
        " ".join(map(spelled, name)).strip() if isinstance(name, tuple) else spelled(name)
        for name in frame.columns
    ]
    frame = frame.copy()
    for at, kind in enumerate(frame.dtypes):
        if isinstance(kind, pd.SparseDtype):
            frame.isetitem(at, frame.iloc[:, at].sparse.to_dense())
    return Grid(header, partial(in_blocks, frame), Reading("frame"))


def read_array(array: np.ndarray) -> Grid:
    """A table without a header, unless the array's fields have names. A vector is one column."""
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)):
        raise InputError("not_a_table", shape=str(array.shape))
    kinds = [array.dtype[name] for name in array.dtype.names or ()] or [array.dtype]
    if nested := [kind for kind in kinds if kind.kind == "V"]:
        raise InputError("table_nested_array", kind=str(nested[0]))
    grid = read_frame(pd.DataFrame(array))
    if array.dtype.names:
        return grid
    # Named, so that an empty column keeps its place.
    header = [f"column {at + 1}" for at in range(len(grid.header))]
    return Grid(header, grid.blocks, Reading("frame", header_row=0))


def read_parquet(data: bytes, wanted: Reading) -> Grid:
    import pyarrow.parquet as pq

    _teach_pandas_types()
    with _refusing_damage():
        about = pq.read_metadata(pa.BufferReader(data))
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        _check_unpacked(sum(group.total_byte_size for group in groups))
        schema = about.schema.to_arrow_schema()
        names = _flat(pa.Table.from_batches([], schema)).column_names
        index = schema.pandas_metadata["index_columns"] if schema.pandas_metadata else []
        # pandas stores its index last, and an unnamed one under a name of its own.
        order = sorted(range(len(names)), key=lambda at: names[at] not in index)
        leaves = [about.schema.column(at).path for at in range(about.num_columns)]

    header = [re.sub(r"^__index_level_\d+__$", "index", names[at]) for at in order]
    return Grid(header, partial(_parquet_blocks, data, leaves, order), wanted)


def _parquet_blocks(data: bytes, leaves: list[str], order: list[int]) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet as pq

    _teach_pandas_types()  # a pickled Table may wake in another process
    size = 0
    with _refusing_damage():
        # Text is stored once however often it repeats: measure it before it is spread out.
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=leaves, pre_buffer=False)
        for batch in file.iter_batches(BLOCK_CELLS // (len(leaves) + 1), use_threads=False):
            batch.validate(full=True)
            table = _flat(pa.Table.from_batches([batch]))
            size += sum(_spread_size(part) for column in table for part in column.chunks)
            _check_unpacked(size)
            yield pd.DataFrame({at: _plain(table.column(at)) for at in order})


def _teach_pandas_types() -> None:
    """Until Arrow has converted one of them, it reads a month as a number."""
    pa.array(pd.PeriodIndex([], freq="D"))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError("table_damaged_parquet") from error


def _check_unpacked(size: int) -> None:
    limits.check_bytes(size, "table_unpacks_too_large", limits.MAX_PARQUET_BYTES)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(column.type) for column in table.columns):
        table = table.flatten()
    return table


def _spread_size(array: pa.Array) -> int:
    if hasattr(array, "values"):  # lists
        return _spread_size(array.values)
    if pa.types.is_dictionary(array.type) and array.type.value_type in (pa.string(), pa.binary()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    return array.nbytes


def _plain(column: pa.ChunkedArray) -> pd.Series:
    """A column in a type that a spreadsheet has too."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if isinstance(kind, pa.ExtensionType):
        return column.to_pandas()
    if pa.types.is_decimal(kind):
        text = column.cast(pa.string())
        column = text if kind.scale == 0 else text.cast(pa.float64())
    elif pa.types.is_nested(kind):
        cells = column.to_pylist()
        column = pa.array(
            [
                cell if cell is None else json.dumps(cell, default=str, ensure_ascii=False)
                for cell in cells
            ],
            pa.string(),
        )
    elif pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        column = column.cast(pa.string())
    elif pa.types.is_float16(kind):
        column = column.cast(pa.float32())
    elif pa.types.is_timestamp(kind) and kind.tz is None:
        return column.to_pandas()
    elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_string(kind)):
        return pd.Series(column.to_pylist(), dtype=object)
    return pd.Series(pd.arrays.ArrowExtensionArray(column))

"""CSV and its kin: from bytes to a grid."""

import codecs
import re
from dataclasses import replace

import chardet
import pyarrow as pa

from ...model.notices import InputError, Notice
from . import limits, spelling
from .grid import Grid, strings
from .header import HEAD_ROWS, find_layout
from .records import Body, Records, as_one_cell
from .separator import find_separator
from .table import Reading

ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "gb18030": "GBK", "cp1252": "Windows-1252"}
_DETECTED = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_PROLOGUE = re.compile(rb'(?i)(?:\xef\xbb\xbf)*(?:"?sep=([\t;,| ])"?[;,]*(?:\r\n|\r|\n))?')
_HEAD_BYTES = 1 << 19


def read_delimited(data: bytes, wanted: Reading) -> Grid:
    # Counted before decoding, so that the refusal is quick.
    lines = data.count(b"\n") or data.count(b"\r")
    limits.check_shape(lines - 1, 1)
    data, encoding = _as_utf8(data, wanted.encoding)
    if data.find(codecs.BOM_UTF8, 1) > 0:  # files that were joined each bring their own
        for end in (b"\n", b"\r"):
            data = data.replace(end + codecs.BOM_UTF8, end)
    prologue = _PROLOGUE.match(data)
    assert prologue  # the pattern matches anywhere
    start, hint = prologue.end(), (prologue[1] or b"").decode()
    separator = wanted.separator or hint or find_separator(data, start)

    records, asked = Records(data, separator, start), wanted.header_row or 0
    head, ends = [], [start]
    for record in records:
        limits.check_shape(0, len(record))
        head.append(record)
        ends.append(records.position)
        if len(head) >= asked + (20 if records.position > _HEAD_BYTES else HEAD_ROWS):
            break
    if wanted.header_row is None and _lacks_row_name_header(head):
        head[0].insert(0, "")
    layout = find_layout(head, wanted.header_row)
    # A few rows that are longer than the header must not widen the table.
    lengths = sorted(len(row) for row in head[layout.first_row - 1 :] if any(row)) or [1]
    named = len(head[layout.header_row - 1]) if layout.header_row else 1
    body = Body(separator, width=max(named, lengths[(len(lengths) - 1) // 2]))
    limits.check_shape(lines - 1, body.width)
    body.read(data, ends[layout.first_row - 1])

    notices = list(layout.notices)
    pairs = [",".join(row) for row in head[layout.first_row - 1 :] if row]
    unsure = separator == "," and not (wanted.separator or hint or layout.header_row)
    if unsure and body.width == 2 and all(re.fullmatch(r"-?\d+,\d+", pair) for pair in pairs):
        notices += [Notice("table_doubt_pairs", example=pair) for pair in pairs[:1]]
    if wanted.encoding is None and not encoding.startswith("utf"):
        notices.append(Notice("table_encoding_guessed", encoding=ENCODINGS.get(encoding, encoding)))
    return Grid(
        layout.names[: body.width],
        body.blocks,
        replace(wanted, encoding=encoding, separator=separator, header_row=layout.header_row),
        layout.first_row,
        notices,
        body.short,
        body.overlong,
        body.stray_quotes,
    )


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    encoding = (
        encoding
        or chardet.detect(
            data, max_bytes=len(data), include_encodings=_DETECTED, compat_names=False
        )["encoding"]
    )
    if encoding is None:
        raise InputError("table_binary")
    try:
        if codecs.lookup(encoding).name not in ("ascii", "utf-8", "utf-8-sig"):
            return data.decode(encoding).encode(), encoding
        as_one_cell(pa.py_buffer(data), pa.string()).validate(full=True)
    except (UnicodeError, pa.ArrowInvalid):
        raise InputError("table_bad_encoding", encoding=encoding) from None
    except LookupError:
        raise InputError(
            "unknown_choice", name="encoding", value=encoding, choices=list(ENCODINGS)
        ) from None
    return data, "utf-8"


def _lacks_row_name_header(rows: list[list[str]]) -> bool:
    """R's write.table gives the column of row names no place in the header."""
    return (
        len(rows) > 2
        and len(rows[0]) > 1
        and all(len(row) == len(rows[0]) + 1 and row[-1] for row in rows[1:] if row)
        and len({row[0] for row in rows[1:] if row}) == sum(map(bool, rows[1:]))
        and not spelling.look_like_numbers(strings(rows[0])).any()
        and any(spelling.look_like_numbers(strings(rows[1][1:])))
    )

"""Files that are no tables, and files past the limits, get a message that names the cause."""

import gzip
import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import engine
from engine.data.tables import limits
from tests.support.workbooks import repacked, workbook

BOOK = workbook([["a", "b"], [1, 2], [3, 4]])
XLS, ODS = (Path(__file__).with_name(f"orders.{kind}").read_bytes() for kind in ("xls", "ods"))
PARQUET = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}).to_parquet()
TEXT = b"a,b\n1,2\n3,4\n5,6\n"


def refusal(source, **settings):
    with pytest.raises(engine.InputError) as caught:
        engine.read_table(source, **settings)
    assert str(caught.value)
    return caught.value.code.removeprefix("table_")


def utf16(text):
    return text.encode("utf-16-le")


def zipped(name, content):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return out.getvalue()


NO_TABLES = {
    "nothing": (b"", "empty"),
    "only a BOM": (b"\xef\xbb\xbf", "empty"),
    "only separators": (b" \r\n,,\n,,\n,,\n", "no_rows"),
    "blank workbook": (workbook([]), "empty"),
    "only invisible text": (workbook([["\u200b"]]), "empty"),
    "blank top": (b"\n" * 300 + TEXT, "blank_top"),
    "only a header": (b"a,b\n", "no_rows"),
    "Parquet without rows": (pd.DataFrame({"a": []}).to_parquet(), "no_rows"),
    "noise": (np.random.default_rng(0).bytes(5000), "binary"),
    "zeros": (bytes(5000), "binary"),
    "PDF": (b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>\n", "binary"),
    "gzip": (gzip.compress(BOOK, mtime=0), "binary"),
    "half an xls": (XLS[:3000], "damaged_workbook"),
    "xlsx with a password": (XLS.replace(utf16("Workbook"), utf16("Encrypte")), "locked_workbook"),
    "zipped CSV": (zipped("a.csv", TEXT), "other_archive"),
    "half a workbook": (BOOK[:2000], "damaged_workbook"),
    "half a Parquet file": (PARQUET[:500], "damaged_parquet"),
    "one endless line": (b"a" * 3_000_000, "long_line"),
    "too wide": (b"1," * 2_500, "too_many_columns"),
    "too long": (b"1\n" * 10_000_002, "too_many_rows"),
}


@pytest.mark.parametrize("case", NO_TABLES)
def test_no_table(case):
    data, code = NO_TABLES[case]
    assert refusal(data) == code


def test_paths(tmp_path, fixtures):
    assert refusal(tmp_path / "absent.csv") == "not_found"
    assert refusal(tmp_path) == "unreadable"
    assert refusal(fixtures / "hard" / "alpha.png") == "binary"
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    assert refusal(tmp_path / "huge.csv") == "too_large"


def test_settings():
    assert refusal("é\n1".encode("cp1252"), encoding="utf-8") == "bad_encoding"
    assert refusal(TEXT, encoding="klingon") == "unknown_choice"
    assert refusal(TEXT, separator='"') == "unknown_choice"
    assert refusal(TEXT, decimal=";") == "unknown_choice"
    assert refusal(TEXT, header_row=-1) == "bad_header_row"
    assert refusal(TEXT, header_row=9) == "header_beyond"
    assert refusal(TEXT, header_row=4) == "no_rows"
    assert refusal(BOOK, sheet="Other") == "no_such_sheet"


@pytest.mark.parametrize(
    "source", [TEXT, BOOK, XLS, ODS, PARQUET], ids=["text", "xlsx", "xls", "ods", "parquet"]
)
@pytest.mark.parametrize("limit", ["rows", "columns", "cells"])
def test_limits_hold_for_every_format(monkeypatch, source, limit):
    monkeypatch.setattr(limits, f"MAX_{limit.upper()}", 1)
    assert refusal(source) == f"too_many_{limit}"


def test_a_workbook_that_unpacks_too_far(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    bomb = repacked(BOOK, lambda name, part: part + b" " * 2_000_000 * ("sheet1" in name))
    assert len(bomb) < 20_000
    assert refusal(bomb) == "unpacks_too_large"
    true_size = zipfile.ZipFile(io.BytesIO(bomb)).getinfo("xl/worksheets/sheet1.xml").file_size
    understated = bomb.replace(struct.pack("<I", true_size), struct.pack("<I", 900))
    assert refusal(understated) == "damaged_workbook"


def test_a_workbook_whose_shared_text_repeats_too_far(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    assert refusal(workbook([["x" * 10_000, 1]] * 200)) == "unpacks_too_large"
    assert len(engine.read_table(workbook([["x" * 10_000, "n"], *[["y", 1]] * 200])).frame) == 200


def test_a_far_cell_is_refused_but_far_formatting_is_not():
    def far(value):
        def finish(book):
            book.worksheets()[0].write("XFD1048576", value, book.add_format({"bold": True}))

        return workbook([["a"], [1]], finish=finish)

    assert refusal(far(1)) == "sheet_too_large"
    assert engine.read_table(far(None)).frame.shape == (1, 1)


@pytest.mark.parametrize(
    ("rows", "columns", "text", "sheets", "code"),
    [
        (1_000_000, 1_000, "", 1, "sheet_too_large"),
        (1_000_000, 10, "", 3, "sheet_too_large"),
        (100_000, 10, "x" * 1000, 1, "unpacks_too_large"),
        (1, 1, '<text:s text:c="2000000000"/>', 1, "unpacks_too_large"),
    ],
    ids=["cells", "sheets", "text", "spaces"],
)
def test_an_ods_that_repeats_too_far(rows, columns, text, sheets, code):
    sheet = (
        f'<table:table table:name="a"><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
    )
    end = b"</office:spreadsheet>"
    bomb = repacked(ODS, lambda _, part: part.replace(end, sheet.encode() * sheets + end))
    assert refusal(bomb) == code


@pytest.mark.parametrize("cell", ["x" * 10_000, ["x" * 10_000]], ids=["text", "list"])
def test_parquet_text_that_repeats_too_far(monkeypatch, cell):
    monkeypatch.setattr(limits, "MAX_PARQUET_BYTES", 1_000_000)
    pq.write_table(pa.table({"a": [cell] * 200}), out := io.BytesIO())
    assert refusal(out) == "unpacks_too_large"


def test_objects_that_are_no_tables():
    assert refusal(np.zeros((2, 2, 2))) == refusal(np.array(1)) == "not_a_table"
    assert refusal(np.zeros((0, 2))) == refusal(np.zeros((2, 0))) == "no_rows"
    assert refusal(None) == refusal([[1, 2]]) == "bad_source"
    assert refusal(np.zeros(3, [("a", float, 2)])) == "nested_array"

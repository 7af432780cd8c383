"""What is understood, what is named as doubtful, and what the overrides do."""

import datetime
import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy import nan

import engine
from engine.data.tables import records
from tests.support.workbooks import workbook


def read(text, **settings):
    return engine.read_table(text.encode(), **settings)


def notices(table):
    return {notice.code: dict(notice.values) for notice in table.notices}


def check(table, expected, *codes):
    np.testing.assert_equal(table.frame.to_dict("list"), expected)
    assert list(table.frame) == list(expected)
    assert [notice.code.removeprefix("table_") for notice in table.notices] == list(codes)


@pytest.mark.parametrize(
    ("text", "expected", "codes"),
    [
        ("a,b\n1.234,2.500\n3.000,4.125", {"a": [1.234, 3], "b": [2.5, 4.125]}, []),
        ("a;b\n1.234;7\n987;8", {"a": [1234, 987], "b": [7, 8]}, ["doubt_thousands"]),
        ("a;b\n1,234;7\n2,500;8", {"a": [1.234, 2.5], "b": [7, 8]}, ["doubt_decimal"]),
        ('a,b\n"1,234",7\n987,8', {"a": [1234, 987], "b": [7, 8]}, ["doubt_thousands"]),
        ("a\tb\n1.234\t7\n2.500\t8", {"a": [1.234, 2.5], "b": [7, 8]}, ["doubt_decimal"]),
        ("a;b\n1.234;7,5\n987;8", {"a": [1234, 987], "b": [7.5, 8]}, []),
        ("a;b\n1.234;7.5\n987;8", {"a": [1.234, 987], "b": [7.5, 8]}, []),
        ("a;b\n0.234;7\n1.500;8", {"a": [0.234, 1.5], "b": [7, 8]}, []),
        ("a;b\n1,5;7.5\n2,5;8.5", {"a": [1.5, 2.5], "b": [7.5, 8.5]}, ["mixed_marks"]),
        ("x\n1,5\n2,25\n3,5", {"x": [1.5, 2.25, 3.5]}, []),
        ("x,y\n1,5\n2,25\n3,5", {"x": [1, 2, 3], "y": [5, 25, 5]}, []),
        ("x\n1 234\n2 345", {"x": [1234, 2345]}, []),
        ("x y\n100 200\n300 400", {"x": [100, 300], "y": [200, 400]}, []),
        ("mass, kg\n1,5\n2\n3,5", {"mass, kg": [1.5, 2, 3.5]}, []),
        ('x,y\n"12,34,567.5",1\n2,3', {"x": [1234567.5, 2], "y": [1, 3]}, []),
        ("x,y\n$ 5,1\n $ -  ,2\n-,3\n7,4", {"x": [5, 0, nan, 7], "y": [1, 2, 3, 4]}, []),
    ],
)
def test_decimal_marks(text, expected, codes):
    check(read(text), expected, *codes)


@pytest.mark.parametrize("name", ["m", "s", "H", "g"])
def test_names_that_start_like_a_unit_are_a_header(name):
    check(read(f"{name}1,{name}2\n5,6\n7,8"), {f"{name}1": [5, 7], f"{name}2": [6, 8]})


@pytest.mark.parametrize("unit", ["", "元"])
def test_myriads_multiply(unit):
    text = "x\n" + "".join(f"{cell}{unit}\n" for cell in ("8500", "1.23万", "-2 万", "0.5亿"))
    check(read(text), {"x": [8500, 12300, -20000, 5e7]})


def test_thousands_multiply_after_a_currency():
    table = read("x\n$45.4K\n($2 k)\n$1.2M\n$3B\n$950\n")
    check(table, {"x": [45_400, -2000, 1.2e6, 3e9, 950]})


def test_gbk_whose_only_chinese_is_yuan():
    check(engine.read_table("a,b\n12元,1\n7.5元,2".encode("gbk")), {"a": [12, 7.5], "b": [1, 2]})


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("5 kg", "500 g"),
        ("5 kg", "500"),
        ("$5", "€5"),
        ("5%", "0.05"),
        *(("5.0", odd) for odd in ("5k", "5%", "<5", "5-6", "5²", "1,5", "1 2", "(-5)", "0x10")),
        *(("5.0", odd) for odd in ("inf", "1e999", "#DIV/0!", "2024-01-05", "1_0", "--5")),
    ],
)
def test_a_cell_that_means_something_else_is_named_and_not_guessed(usual, odd):
    table = read("\n".join(["x\ty", *[f"{usual}\t1.5"] * 6, f"{odd}\t2.5", f"{usual}\t3"]))
    np.testing.assert_equal(table.frame["x"].to_numpy(), [5] * 6 + [nan, 5])
    assert table.columns[0].unparsed == 1
    assert notices(table) == {
        "table_unparsed": {"column": "x", "count": 1, "row": 8, "example": odd}
    }


@pytest.mark.parametrize(
    ("text", "expected", "codes"),
    [
        (",x\n0,1.5\n1,2.5", {"column 1": [0, 1], "x": [1.5, 2.5]}, []),
        ('"x","y"\n"a",1,2\n"b",3,4', {"column 1": ["a", "b"], "x": [1, 3], "y": [2, 4]}, []),
        ("# x,y\n1,2.5\n3,4.5", {"x": [1, 3], "y": [2.5, 4.5]}, []),
        ("# x y\n1.5  2\n3.5  4", {"x": [1.5, 3.5], "y": [2, 4]}, []),
        ("0,1\n.5,2.5\n3.5,.4", {"0": [0.5, 3.5], "1": [2.5, 0.4]}, ["number_header"]),
        (
            "0,1\n1,1\n0,0",
            {"column 1": [0, 1, 0], "column 2": [1, 1, 0]},
            ["no_header", "doubt_pairs"],
        ),
        (
            "land,2023,2024\nA,5,6\nB,7,8",
            {"land": ["A", "B"], "2023": [5, 7], "2024": [6, 8]},
            ["number_header"],
        ),
        (
            "A,2007\nB,2008\nC,2009",
            {"column 1": ["A", "B", "C"], "column 2": [2007, 2008, 2009]},
            ["no_header"],
        ),
        ("Heights\nx\n1.5\n2.5\n3.5", {"x": [1.5, 2.5, 3.5]}, ["rows_above"]),
        (
            "Year,2024\nBy,lab\n\nx,y\n1,2\n3,4\n5,6\n7,8",
            {"x": [1, 3, 5, 7], "y": [2, 4, 6, 8]},
            ["rows_above"],
        ),
        ("m,g\ncm,kg\n1,2\n3,4\n5,6", {"m": [1, 3, 5], "g": [2, 4, 6]}, ["units_row"]),
        ("k,x\na,oops\na,1\nb,2", {"k": ["a", "a", "b"], "x": [nan, 1, 2]}, ["unparsed"]),
        (
            "k,x\na,off\nb,off\nc,1\nd,2\ne,3",
            {"k": [*"abcde"], "x": [nan, nan, 1, 2, 3]},
            ["unparsed"],
        ),
        (
            "k,j,x\na,p,1\n\nb,q,off\nc,r,2",
            {"k": [*"abc"], "j": [*"pqr"], "x": [1, nan, 2]},
            ["unparsed"],
        ),
        ("k;t\n1;10,20,30\n2;40,50,60", {"k": [1, 2], "t": ["10,20,30", "40,50,60"]}, []),
        ("x,t\n1.5,a;b\n2.5,c;d", {"x": [1.5, 2.5], "t": ["a;b", "c;d"]}, []),
        ("k;x\nDoe, J;1,5\nRoe, K;2,5", {"k": ["Doe, J", "Roe, K"], "x": [1.5, 2.5]}, []),
        ("k\nRoom 1\nRoom 2\nRoom 3\nRoom 4", {"k": [f"Room {n}" for n in range(1, 5)]}, []),
        ("k,x,y\na,NA,NA\nb,1,2", {"k": ["a", "b"], "x": [nan, 1], "y": [nan, 2]}, []),
        ('"a\nb",c\n1,2', {"a b": [1], "c": [2]}, []),
        ("k,x\nBP,3\nTotal,4\nShell,9", {"k": ["BP", "Total", "Shell"], "x": [3, 4, 9]}, []),
        ("k,x\nBP,3\nShell,9\nTotal,4", {"k": ["BP", "Shell", "Total"], "x": [3, 9, 4]}, []),
        ("k,x\nBP,3\nTotal,3\nEni,9", {"k": ["BP", "Total", "Eni"], "x": [3, 3, 9]}, []),
        ("x,y\n3,1.5\n9,2\nTotal,3.5", {"x": [3, 9], "y": [1.5, 2]}, ["totals"]),
        ("k,x\na,1\nb,2\nc,", {"k": ["a", "b", "c"], "x": [1, 2, nan]}, []),
        ("k,x\nEU,1\nNA,2\nNone,3", {"k": ["EU", "NA", "None"], "x": [1, 2, 3]}, []),
        ("k,x\nM,1\nNA,2", {"k": ["M", nan], "x": [1, 2]}, []),
        (
            "k,x\n12345678901234567,1\n5,2",
            {"k": ["12345678901234567", "5"], "x": [1, 2]},
            ["codes"],
        ),
        ("x,y\n07.5,1\n08,2", {"x": [7.5, 8], "y": [1, 2]}, []),
        ("x,y\n1,2\n3\n5,6", {"x": [1, 3, 5], "y": [2, nan, 6]}, ["short_rows"]),
        (
            "x,y\n1.5,2\n1,234.5,4\n5.5,6\n7.5,8",
            {"x": [1.5, nan, 5.5, 7.5], "y": [2, nan, 6, 8]},
            ["long_rows"],
        ),
        (
            'x,k\n1,"open\n2,5" nail\n3,"a,b"',
            {"x": [1, 2, 3], "k": ['"open', '5" nail', "a,b"]},
            ["stray_quote"],
        ),
        ('x,k\n1,"two\nlines"\n2,5" nail', {"x": [1, 2], "k": ["two\nlines", '5" nail']}, []),
    ],
)
def test_layouts(text, expected, codes):
    check(read(text), expected, *codes)


def test_a_column_of_words_and_numbers_is_text_and_says_so():
    table = read("x,y\n1,1\n2,2\nlow,3\nhigh,4\n5,5\nmid,6")
    assert table.number_columns == ["y"]
    assert notices(table)["table_mostly_text"]["example"] == "low"
    np.testing.assert_equal(engine.tables.as_numbers(table.frame["x"]), [1, 2, nan, nan, 5, nan])


@pytest.mark.parametrize(
    "day", ["2024-01-05", "05.01.2024", "1/5/24 9:30 PM", "5 Jan 2024", "2024年1月5日", "12:30"]
)
def test_dates_stay_as_written(day):
    table = read(f"when;x\n{day};1\n{day};2")
    assert table.columns[0].kind == "date"
    assert list(table.frame["when"]) == [day, day]


def test_overrides():
    check(read("a;b\n1.234;7\n987;8", decimal="."), {"a": [1.234, 987], "b": [7, 8]})
    check(read("1,5\n2,5", separator=";", decimal=",", header_row=0), {"column 1": [1.5, 2.5]})
    check(read("a,b\n\n1,2\n3,4", header_row=3), {"1": [3], "2": [4]}, "rows_above")
    check(engine.read_table("вес\n1".encode("cp1251"), encoding="cp1251"), {"вес": [1]})
    book = workbook({"One": [["a"], *[[1]] * 12], "Two": [["b"], *[[2]] * 12]})
    first = engine.read_table(book)
    assert notices(first) == {"table_other_sheets": {"sheet": "One", "others": ["Two"]}}
    second = engine.read_table(book, sheet="Two")
    check(second, {"b": [2] * 12})
    assert first.cache_key != second.cache_key
    assert first.cache_key == engine.read_table(io.BytesIO(book)).cache_key


def test_reading_tells_what_was_understood(tmp_path):
    path = tmp_path / "数据.xlsx"  # the content decides, not the name
    path.write_bytes("标题\n\n身高;体重\n1,5;60\n1,6;70\n".encode("gbk"))
    with path.open("rb") as file:
        tables = [engine.read_table(source) for source in (path, str(path), file)]
    for table in tables:
        assert table.name == "数据.xlsx"
        assert table.reading == engine.tables.Reading("text", "gb18030", ";", ",", 3)


def test_pieces_of_a_large_file_agree_with_the_whole(monkeypatch):
    lines = [f'{1000 + n},{n}.5,"a\n{n}"' for n in range(9000)]
    lines[4000:4004] = ["", "0007,oops,b", "5000,1.5", '5001,2.5,"open']
    text = "\n".join(["id,x,k", *lines])
    whole = read(text)
    monkeypatch.setattr(records, "PIECE_BYTES", 1000)
    pieces = read(text)
    assert len(list(pieces.original_blocks())) > 3
    assert len(pieces.frame) == 8999
    assert pieces.frame["id"][4000] == "0007"
    assert notices(pieces)["table_unparsed"]["row"] == 4003
    assert pieces.notices == whole.notices
    pd.testing.assert_frame_equal(pieces.frame, whole.frame)


def test_workbook_cells():
    def add_formulas(book):
        book.worksheets()[0].write_formula("D6", "=1/0", None, "#DIV/0!")
        book.worksheets()[0].write_formula("D7", "=1+1", None, 2)

    day, moment = datetime.date(2024, 1, 5), datetime.datetime(2024, 1, 5, 9, 30)
    rows = [
        ["when", "ok", "x"],
        [day, True, 1.234],
        [moment, False, "1,5"],
        [day, True],
        [day, True],
    ]
    table = engine.read_table(workbook(rows, at=(2, 1), finish=add_formulas))
    when = ["2024-01-05", "2024-01-05 09:30:00", "2024-01-05", "2024-01-05"]
    ok = ["TRUE", "FALSE", "TRUE", "TRUE"]
    check(table, {"when": when, "ok": ok, "x": [1.234, 1.5, nan, 2]}, "unparsed")
    assert table.reading.header_row == 3
    assert notices(table)["table_unparsed"]["row"] == 6


def test_a_hidden_sheet_is_read_only_on_request():
    def hide(book):
        book.worksheets()[1].activate()
        book.worksheets()[0].hide()

    book = workbook({"Old": [["a"], [1], [2]], "New": [["b"], [3]]}, finish=hide)
    check(engine.read_table(book), {"b": [3]}, "later_sheet")
    check(engine.read_table(book, sheet="Old"), {"a": [1, 2]})


def test_pandas_months_and_bins_are_no_measurements():
    frame = pd.DataFrame(
        {
            "month": pd.PeriodIndex(["2020-01", None, "2020-03"], freq="M"),
            "bin": pd.IntervalIndex.from_breaks([0, 1, 5, 9]),
            "x": [1, 2, 3],
        }
    )
    for table in map(engine.read_table, (frame, frame.to_parquet())):
        assert list(table.number_columns) == ["x"]
        lines = engine.tables.write_csv(table).decode().splitlines()
        assert lines[1:] == ['2020-01,"(0, 1]",1', ',"(1, 5]",2', '2020-03,"(5, 9]",3']


def test_parquet_types():
    columns = {
        "price": [Decimal("1.10"), None],
        "key": [2**62 + 1, None],
        "phone": [13812345678, 13812345679],
        "place": [{"lat": 1.5, "more": {"tag": "a"}}, None],
        "list": [["é"], []],
        "day": [datetime.date(2024, 1, 5), None],
        "time": [datetime.datetime(2024, 1, 5, 9, 30), None],
        "flag": [True, None],
        "raw": [b"\xff", b"a"],
        "nothing": [None, None],
    }
    pq.write_table(pa.table(columns), out := io.BytesIO())
    table = engine.read_table(out)
    expected = {
        "price": [1.1, nan],
        "key": ["4611686018427387905", nan],
        "phone": [13812345678, 13812345679],
        "place.lat": [1.5, nan],
        "place.more.tag": ["a", nan],
        "list": ['["é"]', "[]"],
        "day": ["2024-01-05", nan],
        "time": ["2024-01-05 09:30:00", nan],
        "flag": ["TRUE", nan],
        "raw": ["\\xff", "a"],
        "nothing": [nan, nan],
    }
    check(table, expected, "codes")
    assert b"1.1,4611686018427387905,13812345678,1.5," in engine.tables.write_csv(table)


def test_a_dataframe_is_taken_as_it_is():
    frame = pd.DataFrame({0: [1, 2, 3], "k": ["a", "b", "Total"], "c": pd.Categorical([1, 2, 1])})
    table = engine.read_table(frame)
    frame.iloc[0, 0] = 9
    assert table.frame.to_dict("list") == {"0": [1, 2, 3], "k": ["a", "b", "Total"], "c": [1, 2, 1]}
    assert table.original().iloc[0, 0] == 1
    assert engine.read_table(frame).cache_key != table.cache_key


def test_an_array_is_a_table_without_a_header_that_keeps_every_row_and_column():
    values = [1, 2, nan, 3, 4, 10]  # in a file: a blank row, and a total
    table = engine.read_table(np.column_stack([[nan] * 6, values]))
    check(table, {"column 1": [nan] * 6, "column 2": values})
    assert table.reading.header_row == 0
    check(engine.read_table(np.ma.masked_equal([1, 2], 2)), {"column 1": [1, nan]})
    check(engine.read_table(np.array([(1, 2)], "i4,f8")), {"f0": [1], "f1": [2]})


@pytest.mark.parametrize("form", ["frame", "array", "csv", "parquet", "xlsx"])
def test_a_table_can_be_pickled(form):
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]})
    sources = {
        "frame": frame,
        "array": frame.to_numpy(),
        "csv": frame.to_csv(index=False).encode(),
        "parquet": frame.to_parquet(),
        "xlsx": workbook([["a", "b"], [1.5, "x"], [2.5, "y"]]),
    }
    table = engine.read_table(sources[form])
    copy = pickle.loads(pickle.dumps(table))
    assert copy.frame.to_numpy().tolist() == [[1.5, "x"], [2.5, "y"]]
    assert engine.tables.write_csv(copy) == engine.tables.write_csv(table)


@pytest.mark.parametrize("separator", ["\t", r"\t", "tab", "TAB"])
def test_a_tab_as_it_is_typed(separator):
    table = read("a\tb\n1\t2\n", separator=separator)
    check(table, {"a": [1], "b": [2]})
    assert table.reading.separator == "\t"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["a,b\n1,2\n", '"a","b"\r\n1,2\r\n', "a,b\r1,2\r"])
def test_joined_files_each_with_a_bom(text, encoding):
    check(engine.read_table(text.encode(encoding) * 2), {"a": [1, 1], "b": [2, 2]}, "repeats")


def test_sparse_columns_read_as_their_dense_form():
    dense = pd.DataFrame({"a": [0.0, 2.5, np.nan, 0.0], "b": [0, 0, 7, 1]})
    sparse = dense.apply(lambda column: pd.arrays.SparseArray(column, fill_value=0))
    assert engine.read_table(sparse).frame.equals(engine.read_table(dense).frame)
    assert isinstance(sparse.dtypes["a"], pd.SparseDtype)

"""Seeded fuzzing: each input ends in a consistent table or a worded refusal.

For a longer hunt: FUZZ_ROUNDS=5000 pytest tests/tables/test_fuzz.py
"""

import csv
import io
import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from tests.support.workbooks import repacked, workbook

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 30))
PIECES = [
    *("1", "0", "25", "007", "1.5", "1,5", "1.234", "-3", "1e308", "9" * 20, "2024", "inf", "NA"),
    *("a", "Total", "kg", "合计", "é", "２", "²", "#N/A", "# ", "sep=;", "2024-01-05", "=A1"),
    *",;\t| \"'\n\r.-+()%$€¤e\x00\x1f\ufeff\u00a0\u2028",
]
XLS, ODS = (Path(__file__).with_name(f"orders.{kind}").read_bytes() for kind in ("xls", "ods"))
FRAME = pd.DataFrame({"id": ["007", "008", "009"], "x": [1.5, -2.5, 1e3], "k": ["a", "b,c", "é"]})


def cell(rng):
    return "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 1, 2, 3])))


def cells(rng):
    width, share = rng.randint(1, 5), rng.random()
    return [
        [cell(rng) if rng.random() < share else rng.randint(-9, 99) / 2 for _ in range(width)]
        for _ in range(rng.randint(1, 10))
    ]


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        new = rng.choice([b"", rng.randbytes(1), cell(rng).encode()])
        data[at : at + rng.choice([0, len(new), len(new), 9])] = new
    return bytes(data)


def loose_text(rng):
    separator = rng.choice(engine.tables.SEPARATORS)
    text = "\n".join(separator.join(map(str, row)) for row in cells(rng))
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-16", "gb18030"]))


def damaged_sheet(rng):
    target = rng.choice(["sheet1.xml", "sheet1.xml", "sharedStrings", "workbook.xml", "styles"])
    return repacked(
        workbook(cells(rng)), lambda name, part: mutated(rng, part) if target in name else part
    )


MAKERS = {
    "loose text": loose_text,
    "damaged text": lambda rng: mutated(rng, FRAME.to_csv(index=False).encode()),
    "loose sheet": lambda rng: workbook(cells(rng), at=(rng.randrange(3), rng.randrange(3))),
    "damaged sheet": damaged_sheet,
    "damaged archive": lambda rng: mutated(rng, workbook(cells(rng))),
    "damaged xls": lambda rng: mutated(rng, XLS),
    "damaged ods": lambda rng: repacked(
        ODS, lambda name, part: mutated(rng, part) if name == "content.xml" else part
    ),
    "damaged Parquet": lambda rng: mutated(rng, FRAME.to_parquet()),
}


def check(data, settings):
    try:
        table = engine.read_table(data, **settings)
    except engine.InputError as refusal:
        assert str(refusal)
        return
    assert all(map(str, table.notices))
    assert table.frame.columns.is_unique
    assert list(table.frame) == [column.name for column in table.columns]
    assert table.original().shape == table.frame.shape
    assert not np.isinf(table.frame[table.number_columns].to_numpy(float)).any()
    for column in table.columns:
        assert column.missing + column.unparsed == table.frame[column.name].isna().sum()
    assert engine.tables.write_xlsx(table)
    text = engine.tables.write_csv(table).decode("utf-8-sig")
    semicolons = table.reading.decimal == "," or table.reading.separator == ";"
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=",;"[semicolons]))
    assert [len(row) for row in rows] == [len(table.columns)] * (len(table.frame) + 1)
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("maker", MAKERS)
def test_a_table_or_a_refusal(maker):
    for seed in range(ROUNDS):
        rng = random.Random(f"{maker} {seed}")
        data = MAKERS[maker](rng)
        choices = {"header_row": range(4), "decimal": ".,", "separator": engine.tables.SEPARATORS}
        settings = {name: rng.choice(some) for name, some in choices.items() if rng.random() < 0.15}
        try:
            check(data, settings)
        except Exception as error:
            error.add_note(f"seed {seed}, {settings}: {data[:300]}")
            raise


def test_any_text_that_csv_quotes_comes_back_as_written():
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        rows = [[f"{n}.5", cell(rng), f"{n}", cell(rng)] for n in range(rng.randint(8, 20))]
        out = io.StringIO()
        csv.writer(out, delimiter=rng.choice(",;\t")).writerows([list("abcd"), *rows])
        table = engine.read_table(out.getvalue().encode("utf-8-sig"))
        assert table.original().to_numpy().tolist() == rows, seed

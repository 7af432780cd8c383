"""Exports, the saved model and the command."""

import copy
import csv
import io
import json
import random
import runpy
import subprocess
import sys
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import cli
import engine
from tests.support.hostile import NAMES, hostile_csv

analysis = engine.analysis
FROZEN = Path(__file__).with_name("model-v1.json")


@pytest.fixture(scope="module")
def customers():
    table = engine.read_table(analysis.example_csv("generated_customers"), name="customers.csv")
    return engine.analyze(table, None, range(2, 7), "full", log=["order_value"])


@pytest.fixture(scope="module")
def hostile():
    table = engine.read_table(hostile_csv(), name="<b>'\"{x}.csv")
    return engine.analyze(table, None, 2, "full").renamed(NAMES)


def cells_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_rows_come_back_unchanged_and_in_order(customers):
    original, written = map(
        cells_of, (analysis.example_csv("generated_customers"), customers.to_csv())
    )
    assert [row[:7] for row in written] == original
    assert written[7][0] == "0007"
    assert written[0][7:] == ["cluster", *(f"probability_{k}" for k in "1234"), "log_density"]
    assert [int(row[7]) for row in written[1:]] == (customers.labels + 1).tolist()


def test_the_workbook_holds_rows_and_profiles(hostile):
    book = CalamineWorkbook.from_filelike(io.BytesIO(hostile.to_xlsx()))

    def column(sheet, name):
        header, *rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python()
        return [row[header.index(name)] for row in rows]

    assert column("Rows", "cluster") == (hostile.labels + 1).tolist()
    assert column("Profiles", "segment") == list(NAMES)


def test_an_earlier_result_can_be_analysed_again(customers):
    again = engine.analyze(customers.to_csv(), None, range(2, 7), "full", log=["order_value"])
    assert again.columns == customers.columns
    assert (again.rows["cluster_new"] == again.rows["cluster"]).all()


def test_no_export_holds_a_formula_or_a_link(hostile):
    for data in (hostile.to_csv(), engine.tables.write_csv(hostile.profiles)):
        assert not [cell for row in cells_of(data) for cell in row if cell.startswith(("=", "@"))]
    with zipfile.ZipFile(io.BytesIO(hostile.to_xlsx())) as book:
        sheets = [book.read(name) for name in book.namelist() if "worksheets/" in name]
    assert sheets
    assert not any(b"<f>" in sheet or b"<hyperlink" in sheet for sheet in sheets)


def test_the_report_keeps_text_as_text(hostile):
    tags, attributes, texts = set(), set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.add(tag)
            attributes.update(name for name, _ in attrs)

        def handle_data(self, data):
            texts.append(data)

    Reader().feed(analysis.report(hostile, analysis.stability(hostile, 2)))
    assert not tags & {"img", "script", "a", "b", "link"}
    assert not attributes & {"src", "href", "onerror"}
    assert set(hostile.columns) | set(hostile.model.titles) <= set(texts)


@pytest.mark.parametrize("name", ["customers", "hostile"])
def test_the_script_repeats_the_analysis(name, request, tmp_path, monkeypatch):
    result = request.getfixturevalue(name)
    data = hostile_csv() if name == "hostile" else analysis.example_csv("generated_customers")
    (tmp_path / result.table.name).write_bytes(data)
    (tmp_path / "again.py").write_text(analysis.script(result), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["again.py"])
    runpy.run_path("again.py")
    assert next(tmp_path.glob("*-segments.csv")).read_bytes() == result.to_csv()
    Path("later.csv").write_bytes(data)
    sys.argv.append("later.csv")
    runpy.run_path("again.py")
    assert Path("later-segments.csv").read_bytes() == result.to_csv()


def test_a_saved_model_scores_a_new_file_by_column_name(customers):
    model = analysis.load_model(analysis.model_json(customers.renamed(list("abcd")).model).encode())
    new = customers.table.frame.iloc[::-3, ::-1]
    scored = model.score(new)
    assert scored.probabilities == pytest.approx(customers.probabilities[::-3])
    assert scored.log_density == pytest.approx(customers.log_density[::-3])
    assert scored.rows["segment"].tolist() == ["abcd"[k] for k in scored.labels]
    assert "analysis_foreign" not in [notice.code for notice in scored.notices]
    in_cents = model.score(new.assign(order_value=100 * new["order_value"]))
    assert "analysis_foreign" in [notice.code for notice in in_cents.notices]
    with pytest.raises(engine.InputError, match="no column named order_value"):
        model.score(new.drop(columns="order_value"))


def test_a_version_1_model_still_opens():
    rows = pd.DataFrame(
        {"spend": [np.e, np.e**5, np.e**5], "age": [20, 60, 999], "member": ["no", "yes", "yes"]}
    )
    scored = analysis.load_model(FROZEN).score(rows)
    assert scored.rows["segment"].tolist() == ["young", "old", "old"]
    at_the_mean = np.log(0.5) - 0.5 * np.log((2 * np.pi) ** 3 * 0.25 * 16 * 0.25) - 1
    assert scored.log_density[0] == pytest.approx(at_the_mean)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "model_not_a_model"),
        (b"[" * 100_000, "model_not_a_model"),
        (FROZEN.read_bytes()[:-9], "model_not_a_model"),
        (FROZEN.read_bytes().replace(b'"version": 1', b'"version": 3'), "model_newer"),
        (FROZEN.read_bytes().replace(b"16", b"-16"), "model_damaged"),
        ("no/such/file.json", "model_unreadable"),
    ],
    ids=range(6),
)
def test_bad_models_are_refused(data, code):
    with pytest.raises(engine.InputError) as refusal:
        analysis.load_model(data)
    assert refusal.value.code == code


def test_times_in_a_model_of_version_1_score_as_on_the_day_of_its_fit():
    model = analysis.load_model(FROZEN.with_name("model-v1-times.json"))
    new = pd.DataFrame({"arrival": ["07:45", "18:20"], "spend": [20.5, 18.5]})
    for each in (model, analysis.load_model(analysis.model_json(model).encode())):
        scored = each.score(new)
        assert scored.labels.tolist() == [0, 1]
        assert scored.log_density == pytest.approx([-0.13327081, -0.55449326])  # 0.2.1's, that day


def test_long_durations_in_a_saved_model_stay_hours():
    table = pd.DataFrame({"running": [f"{21000 + n * n % 97}:30:00" for n in range(60)]})
    fitted = engine.analyze(table, ["running"], 1)
    scored = analysis.load_model(analysis.model_json(fitted.model).encode()).score(table)
    assert scored.log_density == pytest.approx(fitted.log_density)


ODD = [None, True, 0, -1, 2, 0.5, 1e-320, 1e99, 1e308, 10**400, np.nan, np.inf, "", "age", "\ud800"]
ODD += [[], [[]], {}, [1], ["x"], [[1, 2], [3]], {"name": 1}]


def mutated(document, rng):
    """The document with one value, at any depth, replaced, doubled or removed."""
    holder, key = None, None
    value = document = copy.deepcopy(document)
    while value and isinstance(value, dict | list) and (holder is None or rng.random() < 0.75):
        holder = value
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        value = holder[key]
    if (draw := rng.random()) < 0.15:
        del holder[key]
    else:
        holder[key] = [value, value] if draw < 0.25 else rng.choice(ODD)
    return document


@pytest.mark.filterwarnings("error")
def test_any_damaged_model_scores_soundly_or_is_refused():
    rng, document, outcomes = random.Random(0), json.loads(FROZEN.read_bytes()), set()
    table = engine.read_table(b"spend,age,member\n3,20,no\n150,,yes\n0,61,yes\n")
    for trial in range(2500):
        data = bytearray(json.dumps(mutated(document, rng) if trial % 5 else document).encode())
        if not trial % 5:
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            scored = analysis.load_model(bytes(data)).score(table)
        except engine.InputError as refusal:
            outcomes.add(refusal.code)
            assert str(refusal).encode()
            continue
        outcomes.add("scored")
        assert scored.probabilities[scored.labels >= 0].sum(axis=1) == pytest.approx(1), data
        assert analysis.load_model(analysis.model_json(scored.model).encode()).k == scored.k
    assert outcomes >= {"scored", "model_damaged", "model_not_a_model", "model_newer"}


def test_the_command_fits_writes_and_scores(fixtures, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    file = str(fixtures / "penguins.csv")
    outputs = "--out rows.csv --model m.json --report r.html --script s.py --profiles p.csv"
    assert cli.main(["fit", file, "--json", "--k", "2-5", *outputs.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["k"], printed["rows"], sum(printed["sizes"])) == (3, 344, 342)
    assert len(list(tmp_path.iterdir())) == 5
    assert cli.main(["fit", file, "--score", "m.json", "--out", "scored.csv"]) == 0
    assert Path("scored.csv").read_bytes() == Path("rows.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--out in.csv", "overwritten"),
        ("--columns nope", "no column named nope"),
        ("--k 2 --out no/folder.csv", "cannot be written"),
    ],
)
def test_the_command_refuses_in_words(arguments, words, fixtures, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_bytes(data := (fixtures / "faithful.csv").read_bytes())
    assert cli.main(["fit", "in.csv", *arguments.split()]) == 2
    assert words in capsys.readouterr().err
    assert Path("in.csv").read_bytes() == data


def test_the_command_loads_neither_streamlit_nor_scikit_learn(fixtures):
    program = (
        f"import cli, sys; cli.main(['fit', {str(fixtures / 'faithful.csv')!r}, '--k', '1-3']);"
        "assert not {'streamlit', 'sklearn', 'plotly', 'dask'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(cli.__file__).parent, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert b"2 segments in 272 rows" in done.stdout


def test_the_script_says_what_to_install(customers, monkeypatch):
    for name in ("em_explorer", "engine"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(SystemExit, match=r"python -m pip install \."):
        exec(analysis.script(customers), {})


def test_the_commands_profiles_have_the_tables_separator_and_decimal_mark(fixtures, tmp_path):
    table, file, out = (
        pd.read_csv(fixtures / "faithful.csv"),
        tmp_path / "t.csv",
        tmp_path / "p.csv",
    )
    table.to_csv(file, sep=";", decimal=",", index=False)
    assert cli.main(["fit", str(file), "--k", "1", "--profiles", str(out)]) == 0
    numbers = pd.read_csv(out, sep=";", decimal=",").select_dtypes("number").to_numpy()
    assert np.isclose(numbers, table["waiting"].mean()).any()

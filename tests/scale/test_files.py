"""Large files: reading them, labelling them, and `em-explorer fit` on them."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cli
import engine
from commands import fit_large
from engine.compute import parquet


def everything(source):
    return source.take(np.arange(source.n_rows)).rows


@pytest.fixture(params=[False, True], ids=["here", "dask"])
def read(request):
    return lambda *given: engine.scale.open_file(*given, on_dask=request.param)


@pytest.mark.parametrize("kind", ["<f8", ">f8", "<f4", "<i2", "u1", "?"])
@pytest.mark.parametrize("order", "CF")
def test_npy_of_any_number_type_and_order(read, tmp_path, cut, kind, order):
    cut(4)
    array = np.arange(30).reshape(10, 3).astype(kind, order)
    np.save(tmp_path / "a.npy", array)
    assert_array_equal(everything(read(tmp_path / "a.npy")), array)
    chosen = read(tmp_path / "a.npy", [3, 1], "2")
    assert_array_equal(everything(chosen), array[:, [2, 0]])
    assert chosen.total_weight == array[:, 1].sum()


def test_a_flat_npy_is_one_column(read, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(5))
    assert read(tmp_path / "a.npy").shape == (5, 1)


def test_parquet_types_nulls_index_and_weights(read, tmp_path):
    frame = pd.DataFrame(
        {
            "name": list("abcd"),
            "whole": pd.array([1, None, 3, 2**60], "Int64"),
            "w": [1, 2, 0, 3],
            "money": [Decimal("1.50"), Decimal("2.25"), None, Decimal("4.00")],
            "small": np.float32([0.5, np.nan, 2, 3]),
        },
        index=[7, 3, 9, 1],
    )
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=3)
    source = read(tmp_path / "a.parquet", None, "w")
    assert source.column_names == ("whole", "money", "small")
    expected = [[1, 1.5, 0.5], [np.nan, 2.25, np.nan], [3, np.nan, 2], [2**60, 4, 3]]
    assert_array_equal(everything(source), expected)
    assert source.total_weight == 6


def test_a_folder_is_read_in_the_order_of_its_numbers(read, tmp_path):
    for number in range(12):
        columns = {"a": [number] * (number != 5), "b": [-number] * (number != 5)}
        order = sorted(columns, reverse=number % 2)
        table = pa.table({name: pa.array(columns[name], pa.int64()) for name in order})
        pq.write_table(table, tmp_path / f"part.{number}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert everything(read(tmp_path)).tolist() == [[n, -n] for n in range(12) if n != 5]
    pq.write_table(pa.table({"a": [1]}), tmp_path / "part.99.parquet")
    with pytest.raises(engine.InputError, match=r"part\.99\.parquet lacks"):
        read(tmp_path)


def test_bad_files_get_a_message(read, tmp_path):
    np.save(tmp_path / "whole.npy", np.ones((100, 2)))
    np.save(tmp_path / "pickled.npy", np.array([{}, {}]))
    np.save(tmp_path / "text.npy", np.array([["a"]]))
    np.save(tmp_path / "cube.npy", np.ones((2, 2, 2)))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "whole.npy").read_bytes()[:500])
    for name in ("empty.npy", "empty.parquet", "a.csv"):
        (tmp_path / name).touch()
    pd.DataFrame({"a": ["x"]}).to_parquet(tmp_path / "text.parquet")
    pd.DataFrame({"a": np.ones(0)}).to_parquet(tmp_path / "none.parquet")
    for name, code in {
        **dict.fromkeys(
            ("pickled.npy", "cut.npy", "empty.npy", "empty.parquet"), "scale_unreadable"
        ),
        **dict.fromkeys(("cube.npy", "none.parquet"), "not_a_table"),
        "text.npy": "scale_not_numbers",
        "text.parquet": "scale_no_numbers",
        "a.csv": "scale_unknown_format",
        "absent.npy": "scale_no_file",
    }.items():
        with pytest.raises(engine.InputError) as refusal:
            read(tmp_path / name)
        assert refusal.value.code == code, name
    with pytest.raises(engine.InputError, match="Choose from: 1, 2"):
        read(tmp_path / "whole.npy", [0])


def test_a_full_scratch_disk_is_named(tmp_path, monkeypatch):
    pd.DataFrame({"a": [1.0, 2.0]}).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "scratch").touch()
    monkeypatch.setattr(parquet, "_scratch", lambda: (tmp_path / "scratch").open("rb", 0))
    with pytest.raises(engine.InputError, match="TMPDIR"):
        engine.open_source(tmp_path / "a.parquet")


@pytest.fixture(scope="module")
def mixture(groups):
    return engine.fit(groups[0], engine.Recipe(3, algorithm="em")).mixture


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_labels_are_written_in_blocks(mixture, groups, tmp_path, cut, suffix):
    expected, out, reports = engine.evaluate(mixture, groups[1], True), tmp_path / f"o.{suffix}", []
    cut(800)
    engine.scale.write_labels(mixture, groups[1], out, progress=reports.append)
    assert len(reports) > 5
    assert [path.name for path in tmp_path.iterdir()] == [out.name]
    held = np.arange(900) != 411
    if suffix == "npy":
        assert_array_equal(np.load(out), (expected.labels + 1) * held)
        return
    frame = getattr(pd, f"read_{suffix}")(out)
    assert list(frame) == ["cluster", *(f"probability_{k}" for k in (1, 2, 3)), "log_density"]
    assert frame.loc[411].isna().all()
    whole = np.column_stack([expected.labels + 1, expected.probabilities, expected.log_density])
    assert_allclose(frame[held], whole[held], atol=1e-12)


def test_a_failed_labelling_costs_nothing(mixture, groups, tmp_path):
    def cancel(_):
        raise KeyboardInterrupt

    np.save(data := tmp_path / "rows.npy", groups[0])
    (out := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        engine.scale.write_labels(mixture, data, out, progress=cancel)
    for rows in (data, np.load(data, "r"), engine.open_source(data)):
        with pytest.raises(engine.InputError, match="would change the data"):
            engine.scale.write_labels(mixture, rows, data)
    assert out.read_text() == "earlier"
    assert_array_equal(np.load(data), groups[0])
    assert len(list(tmp_path.iterdir())) == 2


def command(capsys, *arguments):
    code = cli.main(["fit", *map(str, arguments)])
    return code, *capsys.readouterr()


@pytest.mark.parametrize("more", [[], ["--algorithm", "em"], ["--batch-size", "200"]])
def test_the_command_finds_the_groups_of_an_npy(mixture, groups, tmp_path, capsys, more):
    np.save(data := tmp_path / "rows.npy", groups[0])
    options = ["--k", "2-4", "--covariance", "full", "--out", tmp_path / "out.npy", *more]
    code, out, err = command(capsys, data, "--json", *options)
    facts = json.loads(out)
    assert (code, facts["k"], facts["rows"], facts["device"]) == (0, 3, 900, "cpu")
    assert "100%" in err
    expected = engine.evaluate(mixture, groups[0]).labels
    assert engine.adjusted_rand_index(np.load(tmp_path / "out.npy"), expected) > 0.99


def test_a_large_parquet_file_loses_its_identifier_and_saves_a_model(
    groups, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(fit_large, "_MOST_ROWS", 100)
    frame = pd.DataFrame(groups[1], columns=list("abc")).assign(order=range(900), note="x")
    frame.to_parquet(data := tmp_path / "rows.parquet", row_group_size=200)
    model, labels = tmp_path / "model.json", tmp_path / "out.csv"
    options = ["--k", "3", "--covariance", "diag", "--model", model, "--out", labels]
    code, out, _ = command(capsys, data, *options)
    assert code == 0
    assert all(text in out for text in ("900 rows, K = 3", "order", "get no cluster: 1"))
    scored = engine.analysis.load_model(model).score(data)
    assert scored.columns == list("abc")
    assert_array_equal(scored.labels + 1, pd.read_csv(labels)["cluster"].fillna(0))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--out", "{}/out.xlsx"], "must end in one of"),
        (["--out", "{}/absent/out.csv"], "folder is missing"),
        (["--report", "{}/r.html"], "--report"),
        (["--algorithm", "fast"], "minibatch"),
        (["--columns", "a"], "Choose from: 1, 2, 3"),
        (["--device", "gpu"], "[gpu]"),
    ],
)
def test_the_command_refuses_before_any_work(groups, tmp_path, capsys, no_gpu, options, words):
    np.save(tmp_path / "rows.npy", groups[0])
    code, out, err = command(capsys, tmp_path / "rows.npy", *(o.format(tmp_path) for o in options))
    assert (code, out) == (2, "")
    assert words in err
    assert "%" not in err


def test_ctrl_c_ends_the_command_quietly_and_leaves_the_older_labels(groups, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    np.save(rows := tmp_path / "rows.npy", groups[0])
    (out := tmp_path / "labels.npy").write_bytes(b"older")
    monkeypatch.setattr("engine.tasks.scale.labelling._table", interrupt)
    assert (
        cli.main(["fit", str(rows), "--k", "2", "--covariance", "full", "--out", str(out)]) == 130
    )
    assert out.read_bytes() == b"older"
    assert sorted(tmp_path.iterdir()) == [out, rows]


@pytest.fixture
def frame(groups):
    return pd.DataFrame(groups[0], columns=list("abc"))


def test_an_estimator_refuses_a_file_with_its_columns_in_another_order(frame, tmp_path):
    import dask.dataframe

    frame.to_parquet(first := tmp_path / "first.parquet")
    frame[list("cab")].to_parquet(later := tmp_path / "later.parquet")
    for model in (
        engine.GaussianMixture(3, random_state=0).fit(first),
        engine.GaussianMixture(3, random_state=0).fit(frame),
        engine.select_model(first, [3], ["full"]).best,
    ):
        for other in (later, dask.dataframe.from_pandas(frame[list("cab")], 2)):
            with pytest.raises(engine.InputError, match="same order"):
                model.predict(other)
        in_order = engine.scale.open_file(later, list("abc"))
        assert_array_equal(model.predict(in_order), model.predict(frame))


def test_a_column_that_is_empty_in_the_first_file_is_still_read(read, frame, tmp_path):
    frame[:300].assign(c=None).to_parquet(tmp_path / "1.parquet")
    frame[300:].assign(added=1).to_parquet(tmp_path / "2.parquet")
    frame.loc[:299, "c"] = np.nan
    assert_array_equal(everything(read(tmp_path)), frame)


@pytest.mark.parametrize("decimals", [0, 2])
def test_survey_weights_do_not_count_as_rows(frame, tmp_path, capsys, decimals):
    weights = np.random.default_rng(0).uniform(500, 5000, len(frame)).round(decimals)
    frame.assign(w=weights).to_parquet(data := tmp_path / "rows.parquet")
    options = ["--weights", "w", "--algorithm", "em", "--k", "2-5", "--covariance", "full"]
    assert json.loads(command(capsys, data, "--json", *options)[1])["k"] == 3


def test_no_output_goes_into_the_folder_that_is_read(frame, tmp_path, capsys):
    frame.to_parquet(part := tmp_path / "1.parquet")
    for model in (part, tmp_path / "model.json"):
        assert command(capsys, tmp_path, "--model", model)[0] == 2
    assert_array_equal(pd.read_parquet(tmp_path), frame)


def test_a_variational_model_of_an_npy_scores_it_and_a_table_without_a_header(
    frame, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    np.save("rows.npy", frame)
    frame.to_csv("rows.csv", header=False, index=False)
    options = ["--k", "3", "--algorithm", "variational", "--model", "m.json", "--out", "a.npy"]
    assert command(capsys, "rows.npy", *options)[0] == 0
    for file in ("rows.npy", "rows.csv"):
        assert command(capsys, file, "--score", "m.json", "--out", "b.npy")[0] == 0
        assert_array_equal(np.load("b.npy"), np.load("a.npy"))


@pytest.mark.parametrize(
    ("head", "length", "groups"), [(0.0, 60_000, 1), (np.nan, 60_000, 1), (0.0, 116_000, 24)]
)
def test_a_column_is_judged_on_more_than_its_head(tmp_path, head, length, groups):
    rows = np.random.default_rng(0).normal(50, 5, (120_000, 2))
    rows[:length, 0] = head
    pd.DataFrame(rows, columns=["spend", "age"]).to_parquet(
        tmp_path / "sorted.parquet", row_group_size=len(rows) // groups
    )
    settings = engine.analysis.Settings(n_components=(1,), covariance_types=("diag",))
    assert engine.scale.fit_file(tmp_path / "sorted.parquet", settings).columns == ("spend", "age")


def test_labels_are_not_written_from_an_estimator(tmp_path):
    with pytest.raises(engine.InputError, match="needs a Mixture"):
        engine.scale.write_labels(engine.GaussianMixture(), np.eye(2), tmp_path / "labels.csv")


def test_exact_levels_stay_apart_in_a_large_fit(tmp_path):
    np.save(tmp_path / "levels.npy", np.repeat([[10.0], [11], [12]], 100, axis=0))
    found = engine.scale.fit_file(tmp_path / "levels.npy", engine.analysis.Settings(None, (3,)))
    assert found.fit.mixture.means.ravel() == pytest.approx([10, 11, 12])

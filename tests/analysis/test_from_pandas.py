"""Tables and settings as they come out of pandas and NumPy."""

import io
import runpy

import numpy as np
import pandas as pd
import pytest

import engine

TRUTH = np.random.default_rng(0).integers(2, size=200)
NOISE = np.random.default_rng(1).normal(size=(200, 2))
TABLE = pd.DataFrame(NOISE * [100, 1] + TRUTH[:, None] * [1500, 9] + 1200, columns=["spend", "age"])


def analyze(table, *columns, **settings):
    return engine.analyze(table, list(columns) or None, 2, "full", **settings)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(900, 500, -2)),
        pd.Index([f"c{n}" for n in range(200)], name="customer"),
        pd.MultiIndex.from_product([range(20, 0, -1), list("abcdefghij")], names=["shop", "till"]),
    ],
    ids=["filtered", "named", "two levels"],
)
def test_results_align_with_the_dataframe(index):
    table = TABLE.set_axis(index)
    result = analyze(table, "spend", "age")
    for rows in (result.rows, result.model.score(table).rows):
        assert table.assign(cluster=rows["cluster"])["cluster"].tolist() == (TRUTH + 1).tolist()
        assert len(rows.groupby(rows.columns[0])) > 1


def test_words_in_a_short_file_cost_no_other_cell():
    file = b'spend,age\n"1,200",\n"2,700",\n"1,150",\ntbd,1200\npending,1209\n'
    assert analyze(TABLE).model.score(file).labels.tolist() == [0, 1, 0, 0, 1]


@pytest.mark.parametrize("fitted", [(0, 1), (False, True), ("No", "Yes"), ("否", "是")], ids=str)
def test_a_flag_is_scored_however_it_is_spelled(fitted):
    def flagged(spelling):
        return TABLE.assign(member=np.array(spelling)[(NOISE[:, 0] > 0.5).astype(int)])

    result = analyze(flagged(fitted), "spend", "age", "member")
    for spelling in [(0, 1), (False, True), ("no", "yes")]:
        scored = result.model.score(flagged(spelling).to_csv(index=False).encode())
        assert scored.log_density == pytest.approx(result.log_density)


@pytest.mark.parametrize("normalize", [False, True])
def test_value_counts_are_a_frequency_table(normalize):
    ages = pd.Series(np.random.default_rng(0).normal(40, 6, 5000).round(), name="age")
    result = engine.analyze(ages.value_counts(normalize=normalize).reset_index(), None, 1)
    assert result.columns == ["age"]
    assert result.model.mixture.means[0, 0] == pytest.approx(ages.mean(), abs=0.05)


def test_numpy_settings_and_numbered_columns_give_a_script_that_runs(tmp_path, monkeypatch):
    table = TABLE.set_axis([0, 1], axis=1)
    result = engine.analyze(table, np.arange(2), np.int64(2), np.array(["full"]), seed=np.int64(3))
    monkeypatch.chdir(tmp_path)
    table.to_parquet("table.parquet")
    (tmp_path / "again.py").write_text(engine.analysis.script(result), "utf-8")
    monkeypatch.setattr("sys.argv", ["again.py", "table.parquet"])
    assert runpy.run_path("again.py")["result"].labels.tolist() == TRUTH.tolist()


@pytest.mark.parametrize("setting", ["weights", "labels"])
def test_values_in_place_of_a_columns_name_are_refused(setting):
    with pytest.raises(engine.InputError, match=f"{setting} must be the name of a column"):
        analyze(TABLE, **{setting: TRUTH + 1})


def test_parquet_keeps_the_cells_of_columns_that_were_not_fitted():
    flats = ["1B" if n % 10 == 0 else str(n % 7) for n in range(200)]
    times = pd.date_range("2026-03-01", periods=200, freq="ns", tz="Asia/Shanghai")
    for name, file, cells in [
        ("flat", TABLE.assign(flat=flats).to_csv(index=False).encode(), flats),
        ("at", TABLE.assign(at=times).to_parquet(), times.tolist()),
    ]:
        written = pd.read_parquet(io.BytesIO(analyze(file, "spend", "age").to_parquet()))
        assert written[name].tolist() == cells


@pytest.mark.parametrize("is_large", [TRUTH[:60], np.arange(60) < 30], ids=["mixed", "in a block"])
def test_stores_sorted_by_their_counts_are_no_frequency_table(is_large):
    counts = np.random.default_rng(0).poisson(np.where(is_large, 500, 100))
    table = pd.DataFrame({"store": range(1, 61), "count": counts})
    assert engine.analyze(table.sort_values("count", ascending=False), None, 2).columns == ["count"]

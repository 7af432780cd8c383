"""The files that the command writes."""

import errno
import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cli
import engine


@pytest.fixture
def fit(fixtures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_bytes((fixtures / "penguins_raw.csv").read_bytes())
    return lambda *more: cli.main(["fit", "in.csv", "--k", "3", "--covariance", "diag", *more])


def test_the_ending_chooses_the_format(fit):
    assert fit("--out", "o.csv", "--profiles", "p.csv") == 0
    assert fit("--out", "o.PARQUET", "--profiles", "p.xlsx") == fit("--out", "o.npy") == 0
    rows, stored = pd.read_csv("o.csv"), pd.read_parquet("o.PARQUET")
    assert list(stored) == list(rows) and stored["Species"].tolist() == rows["Species"].tolist()
    for found in (np.load("o.npy"), stored["cluster"].fillna(0)):
        assert found.tolist() == rows["cluster"].fillna(0).tolist()
    assert engine.read_table("p.xlsx").frame.shape == pd.read_csv("p.csv").shape


def test_parquet_keeps_the_types_that_came_in():
    n = np.arange(30)
    days = pd.date_range("2024-01-01", periods=30, freq="36h")
    frame = pd.DataFrame({"id": 2**60 + n, "x": np.sin(n), "n": n % 7, "zip": "10115"})
    frame = frame.assign(vip=n % 2 == 0, at=days, day=days.date, zoned=days.tz_localize("CET"))
    frame = frame.assign(wait=days - days[0], month=days.to_period("M"))
    for source, kept in (
        (frame.assign(huge=[10**30] * 30, band=pd.cut(n, 3)), list(frame)),
        (frame.to_parquet(), list(frame)),
        (engine.tables.write_xlsx(frame), ["x", "vip", "at", "day", "wait"]),
    ):
        out = pd.read_parquet(io.BytesIO(engine.analyze(source, ["x"], 2).to_parquet()))
        for name in kept:
            assert out[name].dtype.kind == frame[name].dtype.kind, name
            expected = frame[name].tolist()
            assert out[name].tolist() == (pytest.approx(expected) if name == "x" else expected)


@pytest.mark.parametrize("options", [("--out", "o.ods"), ("--profiles", "p.parquet")])
def test_another_ending_is_refused_before_the_fit(fit, capsys, options):
    assert fit(*options) == 2
    out, err = capsys.readouterr()
    assert not out and "must end in one of" in err


def test_another_name_for_the_input_is_refused(fit):
    os.link("in.csv", "same.csv")
    assert fit("--out", "same.csv") == 2


def test_an_older_file_outlives_a_full_disk_and_keeps_its_permissions(fit, monkeypatch):
    def half(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left")

    (older := Path("o.csv")).write_text("older")
    older.chmod(0o600)
    mode = older.stat().st_mode
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", half)
        assert fit("--out", "o.csv") == 2
    assert older.read_text() == "older" and len(list(Path().iterdir())) == 2
    assert fit("--out", "o.csv") == 0
    assert "cluster" in older.read_text("utf-8") and older.stat().st_mode == mode

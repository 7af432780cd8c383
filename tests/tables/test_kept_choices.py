"""Choices last as long as the file that they were made for, and no longer."""

import numpy as np
import pandas as pd

from tests.support.app import change, open_page, run, setting


def upload(app, seed, at=0):
    rows = pd.DataFrame(np.random.default_rng(seed).normal(size=(15, 3)), columns=list("abc"))
    file = f"rows{seed}.csv", rows.round(3).to_csv(index=False).encode(), "text/csv"
    return run(app.sidebar.file_uploader[at].set_value(file))


def come_back(app, page, **link):
    for name, values in (("home", {}), (page, link)):
        app.query_params.clear()
        app.query_params.update(values)
        run(app.switch_page(f"pages/{name}.py"))


def test_analyze():
    app = upload(open_page("analyze", segments=1, max_k=2, family="full", view="score"), 0)
    assert setting(app, "segments").value == 0
    change(change(app, "segments", 2), "columns", ["2", "3"])
    come_back(app, "analyze")
    assert (setting(app, "segments").value, setting(app, "columns").value) == (2, ["2", "3"])
    come_back(app, "analyze", segments="1", family="full", max_k="2", view="score")
    assert setting(app, "segments").value == 1
    change(upload(change(app, "segments", 2), 1), "repeats", True)
    assert setting(app, "segments").value == 0


def test_density(monkeypatch):
    monkeypatch.setattr("ui.density._COMPARED", (1,))
    app = change(change(upload(open_page("density", example="file"), 0), "x", "3"), "k", 2)
    come_back(app, "density")
    assert (setting(app, "x").value, setting(app, "k").value) == ("3", 2)
    change(upload(app, 1), "view", "sample")
    assert (setting(app, "x").value, setting(app, "k").value) == ("1", 1)


def test_anomalies():
    app = upload(upload(open_page("anomalies", example="upload", k=1), 0), 1, at=1)
    run(app.multiselect[0].set_value(["a", "c"]))
    come_back(app, "anomalies")
    assert (app.multiselect[0].value, setting(app, "k").value) == (["a", "c"], 1)
    upload(app, 2)
    assert (app.multiselect[0].value, setting(app, "k").value) == ([], 0)
    come_back(app, "anomalies", k="1")
    assert setting(app, "example").value == "notes"

"""The uploader: preview, overrides, and what stays when a file is refused or the page changes."""

import pytest
from streamlit.testing.v1 import AppTest

from tests.support.app import run
from tests.support.workbooks import workbook

GOOD = b"a;b\n1.234;7\n987;oops\n2.500;9\n"


def page():
    import streamlit as st

    from ui.uploads import table_upload

    if not st.session_state.get("away"):
        table = table_upload("t")
        st.session_state["got"] = table and table.frame.fillna(-1).to_dict("list")


def upload(app, data, name="file.csv"):
    return run(app.file_uploader[0].set_value((name, data, "text/csv")))


def choose(app, setting, label):
    box = app.selectbox(f"t-{setting}-en")
    return run(box.set_value(box.options.index(label)))


@pytest.fixture
def app():
    return upload(run(AppTest.from_function(page, default_timeout=60)), GOOD)


def test_preview_and_override(app):
    assert app.session_state["got"] == {"a": [1234, 987, 2500], "b": [7, -1, 9]}
    assert "1.234" in app.warning[0].value
    assert "did not parse: 1" in app.caption[0].value
    assert app.dataframe[1].value["Did not parse"].tolist() == [0, 1]
    found = [box.options[0] for box in app.selectbox]
    assert found == ["Auto: UTF-8", "Auto: semicolon", "Auto: comma", "Auto: row 1"]

    assert choose(app, "decimal", "point").session_state["got"]["a"] == [1.234, 987, 2.5]
    assert list(choose(app, "header_row", "row 2").session_state["got"]) == ["1.234", "7"]
    # Another file does not inherit the overrides.
    assert upload(app, b"x;y\n1,5;2\n").session_state["got"] == {"x": [1.5], "y": [2]}
    assert {box.value for box in app.selectbox} == {0}


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (bytes(range(256)) * 9, "binary"), (b"a,b\nx,y\nz,w\n", "No column holds")],
    ids=["empty", "binary", "all text"],
)
def test_a_bad_file_leaves_the_earlier_table(app, data, cause):
    before = app.session_state["got"]
    run(app.file_uploader[0].set_value(None))  # as the browser does between two files
    upload(app, data, "bad.csv")
    assert cause in app.error[0].value
    assert app.session_state["got"] == before
    assert "file.csv" in app.caption[0].value
    read = "bad.csv (refused, so not in use)" if cause == "No column holds" else "file.csv"
    assert app.expander[0].label == f"How the file was read: {read}"
    run(app.file_uploader[0].set_value(None))
    assert not app.error
    assert app.session_state["got"] == before


def test_a_bad_override_can_be_undone(app):
    before = app.session_state["got"]
    assert "ends at row 4" in choose(app, "header_row", "row 9").error[0].value
    assert app.session_state["got"] == before
    assert not choose(app, "header_row", "Automatic").error


def test_sheets(app):
    upload(app, workbook({"One": [["a"], [1]], "Two": [["b"], [2]], "Blank": []}), "book.xlsx")
    assert "empty" in choose(app, "sheet", "Blank").error[0].value
    assert choose(app, "sheet", "Two").session_state["got"] == {"b": [2]}


def test_the_table_and_its_overrides_survive_a_page_switch(app):
    choose(app, "decimal", "point")
    for away in (True, False):
        app.session_state["away"] = away
        run(app)
    assert app.session_state["got"]["a"] == [1.234, 987, 2.5]
    assert app.selectbox("t-decimal-en").value == 1
    assert run(app.button("t-remove").click()).session_state["got"] is None


def test_another_visitor_sees_nothing(app):
    assert run(AppTest.from_function(page)).session_state["got"] is None

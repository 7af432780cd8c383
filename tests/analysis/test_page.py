"""The /analyze page, without a browser."""

import numpy as np
import pandas as pd
import pytest

import engine
from tests.support.app import change, charts, open_page, run, setting
from ui.charts import style
from ui.charts.analysis import histogram

VIEWS = ("segments", "profiles", "pairs", "rows", "checks", "files", "score")
QUICK = {"max_k": 4, "family": "full"}


def text_of(app):
    return " ".join(
        each.value for kind in ("markdown", "caption", "info") for each in app.get(kind)
    )


def upload(app, data, name="mine.csv", at=0, where="sidebar"):
    return run(getattr(app, where).file_uploader[at].set_value((name, data, "text/plain")))


def test_it_opens_on_the_penguins():
    app = open_page("analyze")
    assert "3 segments in 342 rows" in text_of(app)
    assert len(charts(app)) == 1


@pytest.mark.parametrize(
    "values",
    [
        {"lang": "zh", "example": "generated_customers", "log": "3,4", "bootstrap": True},
        {"columns": "1", "segments": 1},
        {"example": "wine", "pca": 2, "segments": 10, "family": "EII", "axes": "columns"},
    ],
    ids=["chinese", "least", "most"],
)
def test_every_view_draws(values):
    app = open_page("analyze", **{**QUICK, **values})
    for view in VIEWS:
        change(app, "view", view, values.get("lang", "en"))
        assert not app.error


def test_an_upload_replaces_the_example_and_its_columns(fixtures):
    app = open_page("analyze", columns="1,2", **QUICK)
    upload(app, (fixtures / "penguins.csv").read_bytes())
    assert setting(app, "columns").value == ["3", "4", "5", "6"]
    assert "year (date or time)" in setting(app, "columns").options
    change(app, "columns", ["3", "5", "8"])
    assert "Set aside as dates" not in text_of(app)


def test_a_refusal_keeps_the_earlier_work(fixtures):
    app = upload(open_page("analyze", **QUICK), (fixtures / "faithful.csv").read_bytes())
    run(app.text_input[0].set_value("short"))
    upload(app, b"name\nAda\nBo\n")
    assert app.error
    assert "1 short" in text_of(app)
    change(app, "columns", [])
    assert "Choose at least one column" in app.main.error[0].value
    change(app, "columns", ["1", "2"])
    assert "1 short" in text_of(app)


def test_an_offer_is_taken_with_one_click():
    app = open_page("analyze", example="generated_customers", segments=4, family="full")
    run(next(button for button in app.button if "logarithms" in button.label).click())
    assert len(setting(app, "log").value) >= 2
    assert not any("logarithms" in button.label for button in app.button)


def test_a_saved_model_scores_a_file(request):
    app = open_page("analyze", view="score", **QUICK)
    upload(app, b"spend,age,member\n3,20,no\n150,61,yes\n160,58,yes\n", where="main")
    assert "no column named" in app.main.error[0].value
    upload(app, request.path.with_name("model-v1.json").read_bytes(), "m.json", 1, "main")
    sizes = next(frame.value for frame in app.dataframe if "Share" in frame.value)
    assert sizes[["Segment", "Rows"]].to_numpy().tolist() == [["1 young", 1], ["2 old", 2]]
    assert "**Saved model m.json · segments: 2**" in text_of(app)
    assert "segments in 342 rows" not in text_of(app)


def test_a_histogram_stacks_each_row_once_in_its_segments_colour():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(0, 1, 300), rng.normal(4, 1, 200)])
    result = engine.analyze(pd.DataFrame({"x": values}), n_components=2)
    (bars,) = histogram(result).data
    for segment, size in enumerate(result.sizes):
        assert bars["y"][bars["marker"]["color"] == style.colour(segment)].sum() == size
    edges = np.append(np.unique(bars["x"]) - bars["width"] / 0.95 / 2, np.inf)
    tops = pd.Series(bars["base"] + bars["y"]).groupby(bars["x"]).max()
    assert tops.tolist() == np.histogram(values, edges)[0].tolist()


def test_only_the_name_that_needs_it_is_set_as_code():
    rows = "".join(f"{n % 2 * 50 + n % 7}.5,{n % 2 * 50 + n % 5}.5\n" for n in range(30))
    app = upload(open_page("analyze", max_k=2, family="full"), f"Spend ($),a:b\n{rows}".encode())
    said = next(each.value for each in app.caption if each.value.startswith("High in"))
    assert set(said.removeprefix("High in ").split(", ")) == {r"Spend (\$)", "` a:b `"}


def test_names_outlive_a_change_that_leaves_the_segments_alone():
    app = open_page("analyze", segments=3, family="full")
    run(app.text_input[0].set_value("Small ones"))
    assert "Small ones" in text_of(change(app, "seed", 1))
    assert "Small ones" not in text_of(change(app, "segments", 2))

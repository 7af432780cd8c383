"""The shell at work, and the pages Home, Data, Choosing K, Starts and Algorithms."""

import pytest

import engine
from tests.support.app import change, charts, open_page, run, setting
from ui import feedback, settings


def go(app, page):
    """Follow the menu, which drops the link's values."""
    app.query_params.clear()
    return run(app.switch_page(f"pages/{page}.py"))


def captions(app):
    return " ".join(each.value for each in app.caption)


def upload(app, content, name="mine.csv"):
    return run(app.file_uploader[0].set_value((name, content, "text/csv")))


def test_the_language_follows_the_browser_until_it_is_switched():
    app = open_page("data", None)
    app.context["locale"] = "zh-TW"
    assert run(app).title[0].value == "数据"
    run(app.button("switch-language").click())
    assert go(app, "starts").title[0].value == "Starts and optima"
    assert app.query_params["lang"] == "en"


def test_controls_write_stable_ids_from_which_the_other_language_restores_the_page():
    app = open_page("data", "zh")
    for id, value in {"data": "round", "groups": 4, "n": 200, "cov": "tied"}.items():
        change(app, id, value, "zh")
    link = {"data": "round", "groups": "4", "n": "200", "cov": "tied"}
    assert app.query_params == {"lang": "zh", **link}
    assert charts(open_page("data", "en", **link))[0]["data"][0] == charts(app)[0]["data"][0]


def test_two_quick_moves_both_count_and_back_undoes_them():
    app = change(open_page("data"), "k", 4)
    app.query_params = {"lang": "en"}  # the browser has not heard of the first move yet
    assert change(app, "cov", "tied").query_params == {"lang": "en", "k": "4", "cov": "tied"}
    app.query_params = {"lang": "en"}
    assert change(run(app), "cov", "diag").query_params == {"lang": "en", "cov": "diag"}


def test_bad_link_values_fall_back_with_a_message_and_unknown_ids_stay():
    app = open_page("data", n="-3", k="![x](y)", cov="nope", ball_x="nan", step="4")
    assert len(app.toast) == 4 and any("` ![x](y) `" in toast.value for toast in app.toast)
    assert app.query_params == {"lang": "en", "step": "4"}
    assert "−1,030.35" in captions(app)


def test_the_data_set_follows_the_visitor_unless_a_link_names_another():
    app = change(open_page("data", data="round", k=5), "groups", 4)
    assert go(app, "starts").query_params == {"lang": "en", "data": "round", "groups": "4"}
    app.query_params = {"data": "round"}
    assert run(app.switch_page("pages/data.py")).query_params.get("groups") is None
    assert change(change(app, "k", 5), "data", "iris").query_params == {
        "lang": "en",
        "data": "iris",
    }


def test_an_upload_is_fitted_follows_its_owner_and_reaches_nobody_else(fixtures):
    app = upload(open_page("data"), (fixtures / "penguins.csv").read_bytes())
    assert app.multiselect[0].value == list(engine.datasets.make("penguins").columns)
    assert (app.query_params["data"], setting(app, "k").value) == ("custom", 3)
    run(next(box for box in app.selectbox if box.key.startswith("labels")).set_value("species"))
    assert "(ARI) 0.96" in captions(app) and "Rows: 342" in captions(app)
    assert charts(go(app, "starts"))[-1]["layout"]["xaxis"]["title"]["text"] == "bill_length_mm"
    stranger = open_page("data", data="custom")
    assert "link does not carry" in stranger.toast[0].value and "Rows: 400" in captions(stranger)


def test_a_bad_choice_of_columns_is_explained_and_keeps_the_data():
    app = upload(open_page("data"), b"<b>a</b>,b\n1.5,2\n2.5,7\n9.1,4\n3.3,1\n")
    assert charts(app)[0]["layout"]["xaxis"]["title"]["text"] == "&lt;b&gt;a&lt;/b&gt;"
    run(app.multiselect[0].set_value([]))
    assert "Choose between 1 and" in app.error[0].value and "Rows: 4" in captions(app)


@pytest.mark.parametrize(
    "name", ["all_constant", "few_distinct_points", "missing_cells", "huge_scale", "rounded_1d"]
)
@pytest.mark.slow
def test_an_awkward_upload_gives_a_picture_or_a_message_on_every_page(name, fixtures):
    app = upload(open_page("data"), (fixtures / "hard" / f"{name}.csv").read_bytes())
    assert charts(app)
    for page in ("selection", "starts", "algorithms"):
        assert charts(go(app, page)) or app.error


def test_the_edited_mixture_lives_in_the_link():
    app = open_page("data", data="mixture", mix=(1, 0, 0, 1, 1, 0), colour="fit")
    run(next(button for button in app.button if button.label == "Add a component").click())
    assert len(app.query_params["mix"].split(",")) == 12 and setting(app, "k").value == 2
    assert "A mixture needs" in open_page("data", data="mixture", mix=(1, 2)).error[0].value


def test_a_refusal_is_worded_in_the_visitors_language():
    app = open_page("starts", "zh", data="ring", n=3, k=5)
    assert app.error[0].value == "5 个成分需要 5 个不同的点，而数据中只有 3 个不同的点。"


def test_cancelled_work_waits_until_it_is_asked_for_again(monkeypatch):
    app = open_page("starts", runs=2)
    app.session_state["cancelled-work"] = dict(app.query_params)
    assert not charts(run(app))
    monkeypatch.setattr(feedback, "_QUIET_SECONDS", 0)
    assert charts(run(app.button("resume-work").click()))
    assert not change(app, "runs", 3).get("progress")


def test_bic_picks_three_gaussians_aic_more_and_any_fit_can_be_shown():
    app = open_page("selection")
    bic, aic, _ = (metric.value for metric in app.metric)
    assert bic == "K = 3 · Full" and int(aic.split()[2]) > 3
    assert app.dataframe[0].value["BIC"][0] == pytest.approx(3729.2445, abs=0.01)
    change(change(app, "k", 5), "family", "VII")
    assert len(charts(app)[1]["data"][1]["meta"]["strokes"]) == 5
    assert not change(app, "k_max", 2).toast and "largest K tried" in app.info[0].value
    assert len(run(app.button("every-family").click()).dataframe[0].value) == 14 * 2


def test_the_gallery_counts_parameters_as_mclust_does():
    app = open_page("selection", view="families", k=3, columns=4)
    counts = [int(caption.value.split()[0]) for caption in app.caption[1:]]
    assert counts == [15, 17, 18, 20, 24, 26, 24, 26, 30, 32, 36, 38, 42, 44]


def test_the_starts_page_says_when_starts_do_not_matter():
    assert "All **40** runs" in open_page("starts", data="strip_ball").markdown[0].value


def test_a_runs_link_to_the_player_repeats_that_run():
    app = open_page("starts", run=24)
    query = dict(pair.split("=") for pair in app.get("page_link")[0].proto.query_string.split("&"))
    dataset = settings.dataset_from(query)
    again = engine.fit(dataset.rows, settings.recipe_from(query, dataset))
    assert setting(app, "run").options[23].endswith(f"seed 3: −{-again.log_likelihood:,.2f}")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_views_of_the_algorithms_page(lang):
    app = open_page("algorithms", lang, k=3)
    assert len(app.table[0].value) == 7
    assert [m.value for m in change(app, "view", "pruning", lang).metric[:2]] == ["10", "3"]
    assert change(app, "view", "wide", lang).table[0].value.iloc[0, 1] == "21,449"

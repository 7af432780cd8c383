"""What links carry from page to page, and what the player's tables and axes claim."""

from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

import engine
from tests.player.test_pages import first_shapes, payload
from tests.support.app import change, open_page, run
from ui import settings
from ui.charts.mixture import column_names
from ui.player import reports, runs
from ui.player.wording import stop_reason


def link_values(app):
    return dict(parse_qsl(app.get("page_link")[-1].proto.query_string))


def played(**values):
    dataset = settings.dataset_from(values)
    return dataset, runs.em_run(dataset, settings.recipe_from(values, dataset), runs.Start())


def test_a_run_of_another_page_ends_in_the_player_where_it_did_there():
    dataset = settings.dataset_from({"data": "two_balls"})
    recipe = settings.recipe_from({"cov": "tied", "start": "random", "seed": 1}, dataset)
    _, arrays = payload(open_page("em", data="two_balls", **settings.values_of(recipe)))
    climb = engine.fit(dataset.rows, recipe).trace.objectives
    assert arrays["objectives0"] == pytest.approx(climb)


def test_the_links_between_the_two_players_carry_the_model_and_the_start():
    given = {"data": "cigars", "cov": "spherical", "seed": "3", "from": "k-means++"}
    twins = open_page("kmeans", **given)
    alone = open_page("em", **link_values(twins))
    assert payload(alone)[1]["objectives0"] == pytest.approx(payload(twins)[1]["objectives1"])
    assert link_values(alone).items() >= (given | {"means": link_values(twins)["means"]}).items()

    alone = open_page("em", start="random_from_data", sigma=0.3)
    values = link_values(alone)
    means = engine.playback.numbers_from_text(values["means"], "means", 2)
    assert values["sigma"] == "0.3" and means == pytest.approx(first_shapes(alone)[:, 1:3], 1e-4)


def test_back_undoes_the_choice_of_a_data_set_for_the_other_pages_too():
    app = change(open_page("em"), "data", "iris")
    app.query_params = {"lang": "en"}
    assert "data" not in run(run(app).switch_page("pages/kmeans.py")).query_params


def test_the_climb_marks_the_rounds_that_the_run_never_made():
    dataset, brief = played(data="overlap", tol=1e-3, start="kmeans")
    table, last = reports.climb(dataset, brief), brief.fit.trace.n_iterations + 1
    assert f"<td>{last}</td>" in table
    for each in reports.ROUNDS:
        assert (f"<td>{each} (had it gone on)</td>" in table) == (each > last)
    assert stop_reason(played(max_iter=1)[1]) == "Stopped at the cap, after iteration 1."


def test_of_many_centres_the_heaviest_are_listed_and_the_cut_is_marked():
    dataset, many = played(data="many", k=10, max_iter=5)
    table, mixture = reports.comparison(dataset, [many]), many.reel.mixtures[-1]
    assert "the 8 heaviest of 10" in table and "; …</td>" in table
    listed = [reports.vector(mean, 2, runs.scale_of(dataset)) in table for mean in mixture.means]
    assert listed == list(mixture.weights >= np.sort(mixture.weights)[2])


def test_axis_titles_give_the_units_that_the_rows_have():
    def first(**values):
        return column_names(replace(settings.dataset_from(values), view=None))[0]

    assert first(data="faithful") == "Eruption (min)"
    assert first(data="faithful", standardize=1) == "Eruption (standardised)"
    assert first(data="faithful", scale=100) == "Eruption (min) × 100"
    assert first(data="cigars", standardize=1) == "x"


def test_a_start_is_dropped_with_the_visitors_data_that_a_link_cannot_carry():
    app = open_page("em", data="custom", means="2,54;4,80")
    assert "means" not in app.query_params and app.toast

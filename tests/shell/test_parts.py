"""The shell's parts that need no running page."""

import argparse
import itertools
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, strategies
from hypothesis import settings as examples
from scipy.stats import chi2

import engine
from commands import serve
from ui import cache, settings
from ui.charts import style
from ui.charts.mixture import MOST_POINTS, dataset_chart, ellipse, point_trace
from ui.fields import Choices, Text, to_text
from ui.text import literal, word, word_md

FIELDS = [*settings.RECIPE.values(), *settings.DATA_OPTIONS.values(), settings.DATA, Text("t", "")]
FIELDS.append(Choices("c", (), ("a", "b")))


@given(strategies.text() | strategies.from_regex(r"[-+0-9.e,_naif ]{1,9}", fullmatch=True))
@examples(derandomize=True, max_examples=150, deadline=None)
def test_any_text_in_a_link_is_refused_or_survives_a_round_trip(text):
    for field in FIELDS:
        try:
            value = field.parse(text)
        except ValueError:
            continue
        assert field.parse(to_text(value)) == value


def test_every_setting_of_a_recipe_has_an_id_and_survives_a_link():
    assert set(settings.RECIPE) == {field.name for field in fields(engine.Recipe)}
    recipe = engine.Recipe(
        4, "VEV", "squarem", "k-means++", 9, tol=1e-11, ridge=0.1 + 0.2, reseed=True, n_principal=2
    )
    link = {id: to_text(value) for id, value in settings.values_of(recipe).items()}
    assert settings.recipe_from(link, settings.dataset_from({})) == recipe


def test_with_no_values_the_settings_are_the_demo_of_the_notes():
    dataset = settings.dataset_from({})
    climb = engine.fit(dataset.rows, settings.recipe_from({}, dataset)).trace.objectives
    assert climb[[0, 1, 2, 4, -1]].round(2).tolist() == [
        -1262.4,
        -1238.93,
        -1208.79,
        -1097.59,
        -1030.35,
    ]


def test_the_cache_keys_on_content_ignores_progress_and_keeps_to_its_budget(monkeypatch):
    monkeypatch.setattr(cache, "_light", cache._Shelf(1_500_000))
    calls = []

    @cache.cached
    def megabyte(dataset, progress=None):
        calls.append(dataset.rows[0, 0])
        return {"table": [np.zeros(125_000)]}

    for value in (1, 1, 2, 1, 3, 1, 2):
        megabyte(engine.datasets.custom([[value, 0]]), progress=lambda _: None)
    assert calls == [1, 2, 3, 2]


@pytest.mark.parametrize("coverage", [0.5, 0.95])
def test_an_ellipse_lies_at_the_radius_of_its_coverage(coverage):
    mean, covariance = np.array([3.0, -1.0]), np.array([[4.0, -1.5], [-1.5, 0.8]])
    offsets = ellipse(mean, covariance, coverage) - mean
    squared = np.einsum("ni,ij,nj->n", offsets, np.linalg.inv(covariance), offsets)
    np.testing.assert_allclose(squared, chi2.ppf(coverage, 2))


def test_a_point_is_coloured_by_its_blend_of_responsibilities():
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 50)
    marker = point_trace(np.zeros((50, 2)), shares)["marker"]
    drawn = [list(bytes.fromhex(marker["colorscale"][index][1][1:])) for index in marker["color"]]
    np.testing.assert_allclose(drawn, shares @ style.rgb(3), atol=7)
    assert marker["cmax"] == len(marker["colorscale"]) - 1


def test_large_data_is_drawn_as_a_labelled_sample_on_equal_axes():
    figure = dataset_chart(engine.datasets.make("moons", size=50_000))
    assert len(figure.data[0]["x"]) == MOST_POINTS and figure.layout["yaxis"]["scaleanchor"] == "x"
    assert "50,000" in figure.layout["annotations"][0]["text"]


# What dichromats see, as matrices on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protan": [[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]],
    "deutan": [[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]],
}


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_first_colours_stay_apart_for_colour_blind_eyes(sight):
    seen = ((style.rgb(8) / 255) ** 2.2 @ np.transpose(SIGHTS[sight])).clip(0) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 0.1
    assert len(set(style.colours(100))) == 100


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a_b *c*", r"a\_b \*c\*"),
        ("![x](y.png)", "` ![x](y.png) `"),
        ("a`b\n\n# c", "`` a`b # c ``"),
        ("Spend ($) on R&D, $x$ &amp;", r"Spend (\$) on R\&D, \$x\$ \&amp;"),
        ("1. one", r"1\. one"),
    ],
)
def test_a_users_text_is_no_markdown(text, shown):
    assert literal(text) == shown


def test_ticks_are_written_out_up_to_millions():
    layout = style.figure("x", "y").layout
    assert layout["xaxis"]["minexponent"] == layout["yaxis"]["minexponent"] == 6


def test_a_notice_quotes_only_its_values():
    notice = engine.Notice("near_ties", models=["[a](b)", "c"])
    assert word(notice) == str(notice)
    assert word_md(notice).endswith(": ` [a](b) `, c.")


def test_the_app_listens_on_loopback_and_reports_to_nobody():
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    options = serve.options(parser.parse_args([]))
    assert options["server.address"] == "127.0.0.1"
    assert set(options["server.allowedHosts"]) == {"127.0.0.1", "localhost"}
    assert options["browser.gatherUsageStats"] is False

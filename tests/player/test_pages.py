import html
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm
from streamlit.testing.v1 import AppTest

import engine
from tests.support.app import ROOT, change, open_page, run, setting
from ui.player.packing import unpack
from ui.sharing import card

SCENE = Path(__file__).with_name("scene-v1.json").read_bytes()


def payload(app):
    (player,) = (c for c in app.get("bidi_component") if c.proto.component_name == "em_player")
    assert player.proto.ByteSize() < 3_000_000
    return unpack(player.proto.bytes)


def tables(app):
    """Each table below the player, by its title, as rows of text with the head left out."""
    page = "".join(each.proto.body for each in app.get("html")).replace("−", "-")
    return {
        html.unescape(title): [
            [html.unescape(cell) for cell in re.findall("<td>(.*?)</td>", row)]
            for row in body.split("<tr>")[2:]
        ]
        for title, body in re.findall("<h4>(.*?)</h4>(.*?)</table>", page)
    }


def first_shapes(app):
    header, arrays = payload(app)
    return arrays["shapes0"].reshape(-1, header["film"]["runs"][0]["width"], 7)[0]


def test_the_default_scene_shows_every_figure_of_the_strip_and_ball_demo():
    shown = tables(open_page("em"))
    assert shown["The climb"] == [
        *(["1", "-1262.40"], ["2", "-1238.93"], ["3", "-1208.79"], ["5", "-1097.59"]),
        *(["10", "-1030.38"], ["17", "-1030.35"]),
        *([f"{n} (had it gone on)", "-1030.35"] for n in (20, 40, 60)),
    ]
    assert shown["Fitted parameters"] == [
        ["1", "0.499", "(-0.01, -0.20)", "(0.265, 2.531)", "(1.0, 5.2)"],
        ["2", "0.501", "(1.68, 0.02)", "(0.472, 0.489)", "(1.8, 1.0)"],
    ]
    assert shown["The most ambiguous points"] == [
        *(["33", "0.6962", "0.3038"], ["220", "0.7270", "0.2730"], ["178", "0.8042", "0.1958"]),
        *(["137", "0.8211", "0.1789"], ["28", "0.8559", "0.1441"], ["74", "0.8834", "0.1166"]),
    ]
    for kmeans, em in (shown["K-means beside EM"], *tables(open_page("kmeans")).values()):
        assert (kmeans[1], kmeans[5]) == ("0.6925", "(-0.04, -2.56); (1.04, 0.50)")
        assert (kmeans[3], em[1], em[2], em[4]) == ("1018.22", "0.9975", "0.9900", "-1030.35")


def test_the_sigma_slider_turns_em_into_k_means():
    app = change(open_page("kmeans"), "sigma", 0.01)
    kmeans, em = tables(app)["K-means beside EM"]
    assert em[0] == "EM, σ = 0.01" and em[1:4] + em[5:] == kmeans[1:4] + kmeans[5:]


def test_homework_gives_the_textbooks_numbers():
    app = change(open_page("em"), "homework", True)
    app = change(change(app, "points", "1, 2, 3, 10"), "covs", "1; 4")
    x = np.array([1, 2, 3, 10])[:, None]
    densities = norm([2, 5], [1, 2]).pdf(x)
    total = densities.mean(axis=1, keepdims=True)
    shares = densities / 2 / total
    expected = np.hstack([x, densities, densities / 2, total, np.log(total), shares])
    shown = tables(app)
    assert np.array(shown["E-step of iteration 1"], float)[:, 1:] == pytest.approx(expected, 1e-5)
    counts, sums = shares.sum(axis=0), (shares * x).sum(axis=0)
    scatter = (shares * (x - sums / counts) ** 2).sum(axis=0)
    variances = scatter / counts
    expected = [counts, sums, scatter, counts / 4, sums / counts, variances, variances**0.5]
    assert np.array(shown["M-step of iteration 1"], float).T[1:] == pytest.approx(
        np.array(expected), 1e-5
    )
    # Whole numbers would raise a rounding floor of 1/3, and the textbook has none.
    tight = change(change(app, "points", "1; 1; 1; 2; 9; 9; 9; 10"), "means", "1; 9")
    assert float(tables(tight)["M-step of iteration 1"][0][6]) == pytest.approx(0.1875, abs=1e-3)


def test_a_link_gives_the_start_until_the_visitor_asks_for_another():
    app = open_page("em", means="0,0;2,0;9,9", covs="1;1;0.04", reseed=True)
    assert setting(app, "k").value == 3
    assert first_shapes(app)[2, :6] == pytest.approx([1 / 3, 9, 9, 0.04, 0, 0.04])
    assert "Component 3" in payload(app)[0]["runs"][0]["events"]["1"]
    assert first_shapes(change(app, "cov", "diag"))[2, 1] == 9
    assert first_shapes(change(app, "start", "random_from_data"))[2, 1] != 9
    assert setting(app, "k").value == 3 and "means" not in app.query_params


def test_bad_link_values_fall_back_with_a_message():
    bad = {"step": "-1", "layers": "x", "zoom": "1,0,0,1", "point": "401", "colours": "red"}
    app = open_page("em", means="0,![x](y)", **bad)
    assert len(app.toast) == len(bad) and "not a number" in app.warning[0].value
    assert payload(app)[0]["opening"]["step"] == 1
    assert tables(app)["The climb"][0] == ["1", "-1262.40"]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({}, "gain fell below"),
        ({"tol": 0, "param_tol": 0.01}, "ceased to move"),
        ({"max_iter": 0}, "the cap, after iteration 0"),
        ({"algorithm": "gradient", "rate": 3}, "Diverged"),
    ],
)
def test_the_reason_for_stopping_is_reported(values, reason):
    assert reason in payload(open_page("em", **values))[0]["runs"][0]["stop"]


@pytest.mark.parametrize(
    "values",
    [
        *({"algorithm": name, "max_iter": 10} for name in engine.ALGORITHMS),
        {"start": "grow", "k": 3, "point": 5, "data": "one_d"},
        {"data": "one_d", "k": 1, "n": 2},
        {"data": "one_d", "means": "0;900", "covs": "1;1e-4", "point": 1},
        {"data": "penguins", "axes": "principal", "cov": "VEV", "point": 3},
        {"data": "iris", "x": 2, "y": 2, "cov": "factor"},
        {"data": "wine", "pca": 1},
        {"scale": 1e-9, "sigma": 1e-12},
        {"scale": 1e12, "k": 100, "max_iter": 2},
        {"homework": True, "points": "0,0,1; 1,2,0; 4,4,4", "lang": "zh"},
    ],
    ids=str,
)
def test_unusual_settings_give_a_finite_picture(values):
    for page in ("em", "kmeans") if "data" in values or "scale" in values else ("em",):
        header, arrays = payload(open_page(page, **values))
        assert np.isfinite(arrays["objectives0"]).all() and np.isfinite(arrays["points"]).all()
        assert np.isfinite(arrays["shapes0"][-7:]).all()
        assert np.isfinite(arrays.get("slices0", 0)).all()
        left, right, bottom, top = header["film"]["extent"]
        assert left < right and bottom < top


def test_a_million_rows_are_fitted_in_full_and_shown_as_a_labelled_sample():
    header, arrays = payload(open_page("em", n=1_000_000, max_iter=3))
    rows = engine.datasets.make("strip_ball", size=1_000_000).rows
    weight, *mean, xx, xy, yy, _ = arrays["shapes0"].reshape(-1, 2, 7)[-1].T
    mixture = engine.Mixture(weight, np.transpose(mean), np.transpose([[xx, xy], [xy, yy]]))
    assert arrays["objectives0"][-1] == pytest.approx(engine.log_likelihood(mixture, rows))
    assert len(arrays["rows"]) == 20_000
    assert header["notes"] == ["A sample of 20,000; all 1,000,000 rows are fitted"]


def test_a_scene_file_opens_and_a_bad_one_costs_nothing():
    app = open_page("em", k=3, ridge=1)
    run(app.file_uploader(key="scene-file").set_value(("s.json", SCENE, "application/json")))
    for _ in range(2):
        header, _ = payload(app)
        assert header["axes"] == ["长度", "b"] and header["opening"]["step"] == 3
        assert first_shapes(app)[1, :6] == pytest.approx([0.6, 5, 5, 3, 0, 1])
        assert "ridge" not in app.query_params
        run(app.file_uploader(key="scene-file").set_value(("t.json", b"{", "application/json")))
        assert "not a scene file" in app.toast[0].value


def test_a_fit_too_large_for_a_link_opens_in_the_player():
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    rows = np.random.default_rng(0).normal(size=(300, 20))
    names = ["<img src=x>", *map(str, range(19))]
    mixture = engine.fit(rows, engine.Recipe(2, algorithm="em", max_iter=2)).mixture
    with pytest.MonkeyPatch.context() as patch:

        def instead_of_the_page(page):
            from ui.player import open_in_player

            if page == "kmeans":
                open_in_player(engine.datasets.custom(rows, names), mixture)

        patch.setattr("ui.player.studio.prepare", instead_of_the_page)
        run(app.switch_page("pages/kmeans.py"))
    assert first_shapes(app)[:, 1:3] == pytest.approx(mixture.means[:, :2], abs=1e-5)
    assert "scene file" in card("http://10.0.0.1/em?means=held")["notes"][0]
    assert "<img" not in "".join(each.proto.body for each in app.get("html"))

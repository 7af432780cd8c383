import io
import re
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.stats import chi2, multivariate_normal

import engine
from tests.support.browser import settle
from tests.support.player import ask, drag, hold_and_move, mean_of, on_screen, ready, refitting
from ui.charts import style
from ui.player.runs import TOL

ROWS = engine.datasets.make("strip_ball").rows


@pytest.fixture(scope="module")
def steps():
    recipe = engine.Recipe(2, algorithm="em", start="kmeans_wide", tol=TOL)
    return engine.fit(ROWS, recipe, record=True).trace.steps


def shown(page, name):
    return float(page.locator(f".figure.{name} b").first.inner_text().replace("−", "-"))


def press(page, key, step):
    page.keyboard.press(key)
    expect(page.locator(".player")).to_have_attribute("data-step", str(step))


def act(page, name):
    page.locator(f"[data-action={name}]").first.click()


def exported(page, name, in_dialog=False):
    act(page, "share")
    with page.expect_download() as download:
        act(page, f"export_{name}")
        if in_dialog:
            page.get_by_test_id("stDownloadButton").locator("button").click()
    if in_dialog:
        page.get_by_role("dialog").get_by_label("Close").click()
    return download.value.path().read_bytes()


def query(page):
    return {id: value for id, (value,) in parse_qs(urlsplit(page.url).query).items()}


def products(mixture, rows):
    parts = zip(mixture.weights, mixture.means, mixture.matrices, strict=True)
    return np.array([w * multivariate_normal(m, c).pdf(rows) for w, m, c in parts])


@pytest.mark.core
def test_keys_step_offline_and_the_bound_and_gap_add_up(visit, steps):
    page = ready(visit("/em"))
    for part in (".stage", ".transport", ".climb", ".parameters"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 720 and box["x"] + box["width"] <= 1280
    sent = []
    client = page.context.new_cdp_session(page)
    client.send("Network.enable")
    client.on("Network.webSocketFrameSent", sent.append)

    state = """(player.seek(player.timeline.step), player.draw(),
        [stage.components, [...stage.dots.colours]])"""
    before = ask(page, state)
    for step, key in enumerate(["ArrowRight", "PageDown", "ArrowRight", "PageDown"], start=2):
        press(page, key, step)
        after = ask(page, state)
        is_m_step = step % 2 == 0
        assert (after[0] != before[0], after[1] != before[1]) == (is_m_step, not is_m_step)
        before = after
        now = products(steps[step // 2].mixture, ROWS)
        then = products(steps[(step - 1) // 2].mixture, ROWS)
        q = then / then.sum(axis=0)
        assert shown(page, "objective") == pytest.approx(np.log(now.sum(axis=0)).sum(), abs=0.006)
        assert shown(page, "bound") == pytest.approx((q * np.log(now / q)).sum(), abs=0.006)
        assert shown(page, "bound") + shown(page, "gap") == pytest.approx(shown(page, "objective"))
        assert (shown(page, "gap") > 1) == is_m_step
    press(page, "PageUp", 4)
    press(page, "ArrowLeft", 3)
    press(page, "End", 2 * len(steps) - 1)
    press(page, "Home", 0)
    for playing in ("true", "false"):
        page.keyboard.press("Space")
        expect(page.locator(".player")).to_have_attribute("data-playing", playing)
    assert not sent

    # A control that was just clicked keeps the focus, but not the keys.
    page.get_by_text("Stop rules").click()
    page.keyboard.press("Space")
    expect(page.locator(".player")).to_have_attribute("data-playing", "true")
    press(page, "End", 2 * len(steps) - 1)
    act(page, "code")
    expect(page.locator("dialog pre").first).to_contain_text("def e_step(")


def test_a_player_that_is_slow_to_start_is_waited_for(visit):
    page = visit("/em?step=2", settled=False)
    page.add_init_script("""Blob = class extends Blob {
        constructor(parts, options) {
            const late = String(parts.at(-1)).endsWith("=main.js");
            const pause = "await new Promise(done => setTimeout(done, 3000));";
            super(late ? [pause, ...parts] : parts, options);
        }
    }""")
    page.reload()
    settle(page).keyboard.press("ArrowRight")
    expect(page.locator(".player")).to_have_attribute("data-step", "3")


def test_what_is_drawn_and_exported_is_the_fit(visit, steps):
    page = ready(visit("/em?step=6&layers=ellipses,regions,stretch", device_scale_factor=2))
    mixture = steps[3].mixture
    assert ask(page, "stage.canvas.width / stage.canvas.clientWidth") == 2

    svg = ElementTree.fromstring(exported(page, "svg"))
    outlines = svg.findall(".//{*}path[@class='outline']")
    for outline, mean, covariance in zip(outlines, mixture.means, mixture.matrices, strict=True):
        pixels = np.array(re.findall(r"-?[\d.]+", outline.get("d")), float).reshape(-1, 2)
        offsets = np.array(ask(page, f"{pixels.tolist()}.map(p => stage.scale.value(...p))")) - mean
        squared = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
        assert squared == pytest.approx(chi2(2).ppf(0.95), rel=2e-3)
    assert len(svg.find(".//{*}g[@class='points']")) == len(ROWS)

    places = np.random.default_rng(0).uniform([-0.6, -6], [2.8, 8], (300, 2))
    tints = ask(
        page,
        f"""{places.tolist()}.map(place => {{
            const {{scale, scale: {{box}}, shading: {{canvas}}}} = stage;
            const [x, y] = scale.pixel(...place), zoom = canvas.width / box.width;
            const at = [(x - box.left) * zoom, (y - box.top) * zoom];
            return [...canvas.getContext("2d").getImageData(...at, 1, 1).data].slice(0, 3);
        }})""",
    )
    regions = np.abs(np.array(tints)[:, None] - style.rgb(2)).sum(axis=2).argmin(axis=1)
    assert (regions == products(mixture, places).argmax(axis=0)).mean() > 0.98

    assert Image.open(io.BytesIO(exported(page, "png"))).width > 1000
    trace = pd.read_csv(io.BytesIO(exported(page, "csv", in_dialog=True)))
    assert trace["log_likelihood"][::2].tolist() == pytest.approx([s.objective for s in steps])


def test_the_inspector_shows_a_rows_arithmetic_and_a_link_restores_the_scene(visit, steps):
    page = ready(visit("/em?step=end"))
    row = int(ROWS[:, 1].argmin())
    page.mouse.click(*on_screen(page, *ROWS[row]))
    expect(page.locator(".inspector strong")).to_contain_text(f"Row {row + 1},")
    terms = products(steps[-1].mixture, ROWS[row])
    assert float(page.locator(".inspector .sum").inner_text()) == pytest.approx(terms.sum(), 1e-3)
    expect(page.locator(".inspector td b").first).to_have_text(f"{terms[0] / terms.sum():.4f}")
    press(page, "End", 2 * len(steps) - 1)

    drag(page, mean_of(page, 1), (4, 4))
    assert page.locator(".player").get_attribute("data-playing") == "true"
    press(page, "Home", 0)
    assert mean_of(page, 1) == pytest.approx((4, 4), abs=0.06)
    assert mean_of(page, 0) == pytest.approx(steps[-1].mixture.means[0], abs=1e-5)

    # A quarter turn of the strip's ellipse, by the end of its long axis.
    grip = ask(page, "stage.scale.value(...stage.figures[0].grips[0])")
    drag(page, grip, (-3, mean_of(page, 0)[1]))
    press(page, "Home", 0)
    assert ask(page, "stage.components[0].xx") == pytest.approx(9 / chi2(2).ppf(0.95), rel=0.05)
    assert ask(page, "stage.components[0].yy") == pytest.approx(0.07, rel=0.05)

    act(page, "layers")
    page.get_by_label("Density").check()
    act(page, "zoom_in")
    for step in (1, 2, 3):
        press(page, "ArrowRight", step)
    page.wait_for_url(re.compile("step=3"))
    state = """[player.timeline.step, [...player.layers].sort(), player.runs[0].components(1),
        player.header.inspected.row]"""
    copy = ready(visit(f"/em?{urlsplit(page.url).query}&lang=zh"))
    assert ask(copy, state) == ask(page, state)
    assert ask(copy, "player.camera.window") == pytest.approx(
        ask(page, "player.camera.window"), abs=1e-3
    )
    expect(copy.locator(".chip")).to_have_text("E 步")


def test_strokes_components_undo_and_the_scene_file(visit):
    page = ready(visit("/em?max_iter=2"))
    count = "stage.dots.count"
    act(page, "paint")
    drag(page, (5, -3), (7, 3))
    painted = ask(page, count)
    assert painted > 420 and query(settle(page))["data"] == "custom"
    act(page, "add")
    refitting(page, lambda: page.mouse.click(*on_screen(page, 6, 0)))
    expect(page.get_by_label("Components K")).to_have_value("3")
    press(page, "End", 5)
    assert mean_of(page, 2) == pytest.approx((6, 0), abs=0.7)

    scene, parameters = exported(page, "scene", in_dialog=True), ask(page, "stage.components")
    animation = Image.open(io.BytesIO(exported(page, "gif", in_dialog=True)))
    assert animation.format == "GIF" and animation.n_frames > 6

    act(page, "erase")
    drag(page, (2, 0.1), (2, -0.1))
    assert ask(page, count) < painted - 50
    for expected in ((painted, 3), (painted, 2), (400, 2)):
        refitting(settle(page), lambda: page.keyboard.press("Control+z"))
        assert (ask(page, count), ask(page, "stage.components.length")) == expected

    page.get_by_text("Open a scene").click()
    file = {"name": "em-scene.json", "mimeType": "application/json", "buffer": scene}
    refitting(page, lambda: page.locator("input[type=file]").set_input_files(file))
    assert ask(page, count) == painted and ask(page, "stage.components") == parameters
    refitting(settle(page), lambda: act(page, "undo"))
    assert ask(page, count) == 400


def test_a_finger_moves_a_centre_on_a_phone_and_both_methods_restart_from_it(visit):
    page = ready(visit("/kmeans", size=(390, 1100), has_touch=True))
    assert shown(page, "purity") == 0.6925
    assert page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") <= 390
    client = page.context.new_cdp_session(page)

    def touch(kind, *places):
        points = [dict(zip("xy", on_screen(page, *place), strict=True)) for place in places]
        client.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", mean_of(page, 1))
    touch("touchMove", (2, 3))
    touch("touchMove", (4, 5))
    refitting(page, lambda: touch("touchEnd"))
    starts = ask(page, "player.runs.map(run => run.components(0).map(c => [c.x, c.y]))")
    assert starts[0] == starts[1] and starts[0][1] == pytest.approx((4, 5), abs=0.15)


def test_a_drag_that_is_never_released_changes_nothing(visit):
    page = ready(visit("/em?data=one_d&start=random_from_data&step=3"))
    expect(page.locator(".slice")).to_be_visible()
    before = mean_of(page, 0)
    peak = ask(page, "stage.scale.value(...stage.figures[0].centre)")
    hold_and_move(page, peak, (peak[0] - 1, peak[1]))
    assert ask(page, "stage.held.x") == pytest.approx(before[0] - 1, abs=0.05)
    page.locator(".stage").dispatch_event("pointercancel")
    page.mouse.up()
    assert ask(page, "(player.draw(), stage.components[0].x)") == before[0]
    assert "means" not in query(page)


def test_two_fingers_zoom_and_pan_and_a_pen_paints_under_a_palm(visit):
    page = ready(visit("/em?max_iter=2", size=(390, 800), has_touch=True))
    expect(page.locator(".hint")).to_contain_text("Two fingers")
    client = page.context.new_cdp_session(page)

    def touch(kind, *pixels):
        points = [{"x": x, "y": y, "id": id} for id, (x, y) in enumerate(pixels)]
        client.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def pen(kind, place):
        where = dict(zip("xy", on_screen(page, *place), strict=True))
        held = {"button": "left", "buttons": 1, "pointerType": "pen"}
        client.send("Input.dispatchMouseEvent", {"type": kind, **where, **held})

    x, y = on_screen(page, 0, 4)
    touch("touchStart", (x - 60, y), (x + 60, y))
    for share in (0.5, 1):
        touch("touchMove", *((x + side * 60 * (1 + share), y + 50 * share) for side in (-1, 1)))
    touch("touchEnd")
    page.wait_for_url("**zoom=**")
    assert ask(page, "player.camera.magnification") == pytest.approx(2, rel=0.02)
    assert on_screen(page, 0, 4) == pytest.approx((x, y + 50), abs=10)  # the labels may widen

    act(page, "paint")
    pen("mousePressed", (2, 5))
    touch("touchStart", on_screen(page, -2, 1))
    pen("mouseMoved", (3, 4))
    touch("touchEnd")
    refitting(page, lambda: pen("mouseReleased", (3, 4)))
    painted = np.reshape(ask(page, "[...player.arrays.points]"), (-1, 2))[len(ROWS) :]
    assert len(painted) > 5 and np.abs(painted - (2.5, 4.5)).max() < 1.5


def test_undo_brings_back_replaced_data_and_discards_none_from_another_page(visit):
    def choose(name):
        settle(page).get_by_role("combobox", name="Data set").click()
        refitting(page, page.get_by_role("option", name=name).click)

    def paint(*stroke):
        act(settle(page), "paint")
        drag(page, *stroke)
        return ask(settle(page), "stage.dots.count")

    page = visit("/em?max_iter=2")
    own = paint((5, -3), (7, 3))
    choose("Old Faithful")
    assert 272 < paint((2, 80), (2.2, 85)) < 400
    expect(page.get_by_text("Undo brings those back")).to_be_visible()
    refitting(page, lambda: page.keyboard.press("Control+z"))
    assert ask(page, "stage.dots.count") == 272
    choose("Your data")
    assert ask(page, "stage.dots.count") == own

    page.get_by_role("link", name="side by side").click()
    expect(page.locator(".player.twin")).to_be_visible()
    more = paint((-1, -3), (-1, 3))
    page.locator("[data-testid=stPageLink] a[href^=em]").click()
    expect(page.locator(".player:not(.twin) [data-action=undo]")).to_be_disabled()
    assert ask(settle(page), "stage.dots.count") == more > own

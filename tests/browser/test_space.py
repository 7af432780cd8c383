"""The 3-D views: their pixels against the geometry, and their handling on a page."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import distance_transform_edt
from scipy.stats import chi2, multivariate_normal

import engine
from tests.support.browser import new_page, settle
from ui import modules, space
from ui.charts.space import COVERAGE, colour_cloud, surface
from ui.plots.specification import as_json

HERE = Path(space.__file__).parent
MOUNT = """async ([script, data]) => {
    const blob = new Blob([script], { type: "text/javascript" });
    const module = await import(URL.createObjectURL(blob));
    module.default({ data, parentElement: document.body });
}"""
PIXELS = "canvas => canvas.toDataURL()"
ANGLES = [(0.6, 0.3), (2.2, 0.9), (-2.5, 0.1), (0, 0.5), (np.pi / 2, np.pi / 2)]


@pytest.fixture
def draw(browser):
    problems, pages = [], []

    def drawn(view, turn, tilt):
        pages.append(page := new_page(browser, problems, size=(500, 400)))
        page.add_style_tag(content="body { margin: 0 }" + (HERE / "space.css").read_text())
        data = as_json(view | {"camera": {"turn": turn, "tilt": tilt}})
        page.evaluate(MOUNT, [modules.script(HERE / "view.js"), data])
        return page

    yield drawn
    for page in pages:
        page.context.close()
    assert not problems


def pixels(page):
    png = b64decode(page.locator("canvas").evaluate(PIXELS).partition(",")[2])
    return np.asarray(Image.open(BytesIO(png)))


def label_at(page, x, y):
    page.mouse.move(x, y)
    lines = page.locator(".label").text_content().replace("−", "-").splitlines()
    return [float(line.rpartition(": ")[2]) for line in lines]


@pytest.mark.parametrize(("turn", "tilt"), ANGLES)
def test_a_surface_has_its_peak_where_the_density_has(draw, turn, tilt):
    axes = [np.linspace(0, 10, 51), np.linspace(100, 200, 51)]
    bell = multivariate_normal([7, 130], [[2, 0], [0, 150]])
    heights = bell.pdf(np.dstack(np.meshgrid(*axes)))
    page = draw(surface(axes, heights, heights.max(), ["<b>a</b>", "b"], 400), turn, tilt)
    red, green, blue, _ = pixels(page).astype(int).transpose(2, 0, 1)
    yellowness = np.where(red > 100, (red - blue) / (green + 1), 0)
    y, x = np.argwhere(yellowness >= yellowness.max() - 0.01).mean(axis=0) / 2
    across, up, density = label_at(page, x, y + 1)
    assert across == pytest.approx(7, abs=0.5) and up == pytest.approx(130, abs=5)
    assert density == pytest.approx(bell.pdf([across, up]), rel=0.01)
    assert page.locator(".label").text_content().startswith("<b>a</b>: ")
    assert label_at(page, 3, 3) == []


def test_a_tick_stands_at_its_value(draw):
    axes = [np.linspace(0, 10, 101), np.linspace(100, 200, 101)]
    page = draw(surface(axes, np.zeros((101, 101)), 1, ["a", "b"], 400), np.pi, np.pi / 2)
    x, y = (page.get_by_text(text, exact=True).bounding_box() for text in ("2", "180"))
    found = label_at(page, x["x"] + x["width"] / 2, y["y"] + y["height"] / 2)
    assert found == [pytest.approx(2, abs=0.11), pytest.approx(180, abs=1.1), 0]


@pytest.mark.parametrize(("turn", "tilt"), ANGLES[:3])
def test_an_ellipsoid_is_the_shadow_of_the_share_that_its_caption_gives(draw, turn, tilt):
    covariance = np.array([[900.0, 500, -100], [500, 400, 0], [-100, 0, 200]])
    mean = np.array([120.0, 100, 140])
    cluster = engine.Mixture(np.ones(1), mean[None], covariance[None])
    rim = np.random.default_rng(0).normal(size=(3000, 3))
    rim *= np.sqrt(chi2(3).ppf(COVERAGE)) / np.linalg.norm(rim, axis=1, keepdims=True)
    dots = colour_cloud(mean + rim @ np.linalg.cholesky(covariance).T, cluster, 400)
    shell = colour_cloud(np.empty((0, 3)), cluster, 400)
    dots["ellipsoids"] = shell["dots"]
    dotted, glass = (pixels(draw(view, turn, tilt))[..., 3] > 0 for view in (dots, shell))
    assert glass.sum() > 2000
    for inner, outer in ((dotted, glass), (glass, dotted)):  # equal, but for a dot's radius
        assert distance_transform_edt(~outer)[inner].max() < 3


def test_surfaces_turn_together_and_stay_turned_when_the_data_change(visit):
    page = visit("/density?view=surface")
    views = page.locator(".space")

    def corners():
        page.evaluate("new Promise(requestAnimationFrame)")
        return [view.locator("path").first.get_attribute("d") for view in views.all()]

    opening, box = corners(), views.first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 80, y, steps=4)
    page.mouse.up()
    turned, picture = corners(), views.first.locator("canvas").evaluate(PIXELS)
    assert turned[0] == turned[1] != opening[0]
    page.locator("[data-testid=stNumberInputStepUp]:visible").last.click()
    page.wait_for_url("**seed=**")
    settle(page)
    assert corners() == turned and views.first.locator("canvas").evaluate(PIXELS) != picture
    page.mouse.dblclick(x, y)
    assert corners() == opening
    for keys in (("ArrowLeft", "ArrowRight"), ("+", "-"), ("ArrowUp", "0")):
        views.last.press(keys[0])
        assert corners() != opening
        views.last.press(keys[1])
        assert corners() == opening
    page.set_viewport_size({"width": 900, "height": 720})
    expect(views.first.locator("path").first).not_to_have_attribute("d", opening[0])

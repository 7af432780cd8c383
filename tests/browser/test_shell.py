from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import serving, settle
from ui import shell
from ui.charts.style import colour
from ui.text import catalogue

PICTURES = ".js-plotly-plot, canvas, [data-testid=stMain] img:visible"


def query(page):
    return {id: value for id, (value,) in parse_qs(urlsplit(page.url).query).items()}


@pytest.mark.core
def test_a_deep_link_opens_on_a_fresh_server_and_every_page_draws(visit):
    # As after Back, which spares the browser a new load of Streamlit for each page.
    turn = "path => { history.pushState(null, '', path); dispatchEvent(new Event('popstate')) }"
    with serving() as address:
        page = visit("/starts", address, locale="zh-CN")
        for name in dict.fromkeys(["starts", *shell.PAGES]):
            if name != "starts":
                page.evaluate(turn, shell.path(name))
            title = catalogue("zh")[f"shell.pages.{name}.title"]
            expect(page).to_have_title(f"{title} · {catalogue('zh')['shell.app']}")
            expect(settle(page).get_by_test_id("stHeader")).to_contain_text("学习")
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
            if name != "experiments":  # which opens on a question
                expect(page.locator(PICTURES).first).to_be_in_viewport()
            is_preloaded = "PlotlyChart" in page.request.get(page.url).text()
            assert is_preloaded == bool(page.locator(".js-plotly-plot").count()), name
        page.close()


def test_an_upload_ends_in_a_fitted_picture_that_follows_the_visitor(visit, fixtures):
    page = visit("/data")
    page.locator("input[type=file]").set_input_files(fixtures / "faithful.csv")
    page.locator(".st-key-plot-rows .xtitle", has_text="eruptions").wait_for()
    assert page.locator(".st-key-plot-rows .strand").count() == 2
    page.get_by_test_id("stHeader").get_by_text("Learn").first.click()
    page.get_by_role("menuitem", name="Starts and optima").click()
    page.locator(".st-key-plot-fit .xtitle", has_text="eruptions").wait_for()
    assert query(page) == {"data": "custom"}


def test_a_click_on_a_curve_shows_that_fit_and_back_undoes_it(visit):
    page = visit("/selection")
    ellipses = page.locator(".st-key-plot-fit .strand")
    page.locator(".st-key-plot-curves .scatterlayer .trace").first.locator(".point").nth(1).click(
        force=True
    )
    expect(ellipses).to_have_count(2)
    assert query(page) == {"k": "2", "family": "VVV"}
    page.go_back()
    expect(ellipses).to_have_count(3)


def test_a_double_click_goes_back_to_the_axes_of_the_figure_shown(visit):
    page = visit("/starts?starts=kmeans&runs=2")
    page.get_by_test_id("stSidebar").get_by_text("Random rows", exact=True).click()
    plot, span = page.locator(".st-key-plot-ends .js-plotly-plot"), "n => n._fullLayout.yaxis.range"
    expect(plot.locator(".ytick")).to_have_count(2)
    settle(page)
    plot.evaluate("node => Plotly.relayout(node, { 'yaxis.range': [0.2, 0.3] }).then(() => 0)")
    plot.locator(".nsewdrag").dblclick(force=True)
    settle(page)
    assert plot.evaluate(span) == [1.5, -0.5]


def test_a_cloud_has_every_point_where_plotly_would_put_it_after_a_zoom_too(visit):
    page = visit("/data?data=moons&n=200")
    plot = page.locator(".js-plotly-plot").first
    expected = """({ _fullData, _fullLayout: { xaxis, yaxis } }) => _fullData
        .filter(trace => trace.meta === "cloud")
        .flatMap(({ x, y }) => [...x].map((_, n) => `${xaxis.c2p(x[n])},${yaxis.c2p(y[n])}h0`))"""
    seen = []
    for _ in range(2):
        paths = plot.locator(".cloud").evaluate_all("all => all.map(p => p.getAttribute('d'))")
        seen.append(sorted("".join(paths).split("M")[1:]))
        assert seen[-1] == sorted(plot.evaluate(expected))
        plot.evaluate("node => Plotly.relayout(node, { 'xaxis.range': [0, 1] }).then(() => 0)")
    assert len(seen[0]) == 200 and seen[0] != seen[1]


def test_bundled_lines_keep_their_colours_places_and_hover_labels(visit):
    page = visit("/algorithms?racers=em,squarem")
    plot = page.locator(".st-key-plot-passes .js-plotly-plot")
    strands = plot.locator(".strand")
    assert [each.get_attribute("stroke") for each in strands.all()] == [colour(0), colour(5)]
    for strand, name in zip(strands.all(), ("EM", "SQUAREM"), strict=True):
        x, y = strand.evaluate(
            """path => {
                const end = path.getPointAtLength(path.getTotalLength());
                const { x, y } = new DOMPoint(end.x, end.y).matrixTransform(path.getScreenCTM());
                return [x - 2, y];
            }"""
        )
        page.mouse.move(x, y, steps=3)
        expect(plot.locator(".hovertext .name")).to_have_text(name)


def test_a_shut_fold_follows_the_link_and_stays_open_once_opened(visit):
    page = visit("/selection?data=moons&n=100&k_max=2")
    fold = page.get_by_test_id("stSidebar").get_by_test_id("stExpander").first
    points = page.locator(".st-key-plot-fit .js-plotly-plot")
    assert points.evaluate("node => node.data[0].x.length") == 100
    expect(fold.get_by_test_id("stSlider")).to_have_count(0)
    fold.locator("summary").click()
    rows = fold.locator("[role=slider], input[type=range]").first
    rows.press("ArrowRight")
    page.wait_for_url(lambda url: "n=100&" not in url)
    expect(settle(page).get_by_test_id("stSlider").first).to_be_visible()
    expect(fold.get_by_test_id("stSlider").first).to_be_visible()
    assert points.evaluate("node => node.data[0].x.length") == int(query(page)["n"])


def test_a_chart_follows_the_width_of_its_place(visit):
    page = visit("/selection?k_max=4")
    for width in (1700, 1000):
        page.set_viewport_size({"width": width, "height": 720})
        place = settle(page).locator(".st-key-plot-curves")
        drawn = place.locator(".main-svg").first
        assert drawn.bounding_box()["width"] == pytest.approx(place.bounding_box()["width"], abs=1)


@pytest.mark.parametrize(("theme", "other"), [("light", "Dark"), ("dark", "Light")])
def test_chart_text_follows_the_theme_without_a_reload(visit, theme, other):
    def inks():
        texts = page.locator(".st-key-plot-curves :is(.xtick text, .ytitle, .legendtext)")
        return set(texts.evaluate_all("all => all.map(each => getComputedStyle(each).fill)"))

    page = visit("/selection?k_max=3", theme=theme)
    heading = page.get_by_role("heading", level=1)
    page.locator(".st-key-plot-curves .legendtext").first.wait_for()
    before = heading.evaluate("each => getComputedStyle(each).color")
    assert inks() == {before}

    page.get_by_test_id("stMainMenu").get_by_role("button").click()
    page.get_by_role("menuitemradio", name=other).click()
    expect(heading).not_to_have_css("color", before)
    assert inks() == {heading.evaluate("each => getComputedStyle(each).color")}


def test_long_work_shows_progress_and_can_be_cancelled(visit):
    page = visit("/starts?data=many&n=100000&runs=100", settled=False)
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Run again").wait_for()
    expect(settle(page).get_by_test_id("stProgress")).to_have_count(0)


def test_back_from_the_player_restores_the_page_that_opened_it(visit):
    page = visit("/selection?k_max=4")
    before = page.url
    page.get_by_role("button", name="Open in the player").click()
    page.locator(".player[data-film]").wait_for()
    page.go_back()
    assert page.url == before


def test_a_finger_taps_a_chart_and_scrolls_past_it(visit):
    page = visit("/selection?k_max=4", size=(390, 700), has_touch=True, is_mobile=True)
    box = page.locator(".scatterlayer .point").nth(1).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.touchscreen.tap(x, y)
    page.wait_for_url("**k=2**")
    settle(page)
    client = page.context.new_cdp_session(page)
    for kind, rise in (("touchStart", 0), ("touchMove", 60), ("touchMove", 120)):
        touches = [{"x": x, "y": y - rise}]
        client.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 0")


def test_an_outdated_chart_fades_only_while_a_run_lasts(visit):
    page = visit("/starts?n=20000&runs=1&max_iter=5")
    chart = page.locator(".st-key-plot-fit")
    page.get_by_role("slider", name="Runs from each start").press("End")
    settle(page)
    page.get_by_role("slider", name="Most iterations").press("End")
    expect(chart).to_have_css("opacity", "0.33")
    page.get_by_role("slider", name="Runs from each start").press("Home")
    expect(settle(page).locator(".st-key-plot-fit")).to_have_css("opacity", "1")


def test_the_home_page_fetches_plotly_for_the_next_page_and_does_not_run_it(visit):
    page = visit("/")
    fetched = "performance.getEntriesByType('resource').filter(e => /PlotlyChart/.test(e.name))"
    page.wait_for_function(f"{fetched}.length === 1")
    assert page.evaluate("window.Plotly") is None
    page.get_by_test_id("stHeader").get_by_text("Learn").first.click()
    page.get_by_role("menuitem", name="Starts and optima").click()
    page.locator(".st-key-plot-fit .xtitle").wait_for()
    assert page.evaluate(f"{fetched}.length") == 1

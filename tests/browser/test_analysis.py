"""An analyst's own file in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import settle
from tests.support.hostile import BAIT, COLUMNS, NAMES, hostile_csv

VIEWS = ("Profiles", "Pairs", "Odd rows", "Checks", "Score a file", "Take away")


def test_a_files_text_stays_text_and_causes_no_request(visit, tmp_path):
    page, requests = visit("/analyze?family=full&max_k=3&axes=columns&bootstrap=1"), []
    report = page.context.new_page()
    for tab in (page, report):
        tab.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: requests.append(BAIT))
    file = {"name": f"![f]({BAIT}).csv", "mimeType": "text/csv", "buffer": hostile_csv()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("2 segments in 120 rows")).to_be_visible()
    settle(page).get_by_role("button", name="Rename").click()
    for number, name in enumerate(NAMES, 1):
        page.get_by_label(f"Segment {number}").fill(name)
        page.keyboard.press("Enter")
        settle(page)
    page.keyboard.press("Escape")

    main = page.get_by_test_id("stMain")
    for text in NAMES:
        expect(main).to_contain_text(text)
    assert {page.locator(f".{axis}title").text_content() for axis in "xy"} < set(COLUMNS)
    for view in VIEWS:
        page.get_by_role("radio", name=view).click()
        assert not settle(page).locator(f"img[src*='{BAIT}'], a[*|href*='{BAIT}']").count()

    with page.expect_download() as download:
        page.get_by_role("button", name="Rows as CSV").click()
    assert len(download.value.path().read_bytes().splitlines()) == 121
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    report.set_content(download.value.path().read_text(encoding="utf-8"))
    for text in (*COLUMNS, *NAMES):
        expect(report.locator("body")).to_contain_text(text)
    assert not [url for url in requests if BAIT in url and "/media/" not in url]


def test_a_fit_opens_in_the_player(visit):
    page = visit("/analyze?example=wine")
    page.get_by_role("button", name="Open in the player").click()
    page.wait_for_url("**/em?**")
    expect(settle(page).locator("canvas").first).to_be_visible()
    assert "k=3" in page.url or "means=" in page.url
    assert not page.get_by_test_id("stAlertContentError").count()


def test_the_pair_plots_ticks_stand_at_their_values_after_a_zoom_too(visit):
    page = visit("/analyze?view=pairs&pairs=1,2&segments=2&family=full")
    plot = page.locator(".js-plotly-plot")
    first = """node => {
        const { xaxis, yaxis } = node._fullLayout, { x, y } = node.data[1];
        return [xaxis._offset + xaxis.c2p(x[0]), yaxis._offset + yaxis.c2p(y[0])];
    }"""
    labels = """all => all.filter(each => +each.textContent).map(each => {
        const { e, f } = each.transform.baseVal[0].matrix;
        return [each.getAttribute("text-anchor") === "end", e, f, +each.textContent];
    })"""
    for _ in range(2):
        x, y = plot.evaluate(first)
        ticks = np.array(plot.locator(".panels text").evaluate_all(labels))
        up, across = ticks[ticks[:, 0] == 1], ticks[ticks[:, 0] == 0]
        across = across[across[:, 3] > 25]  # the bill's length, and not its depth
        found = [np.polyval(np.polyfit(*across.T[[1, 3]], 1), x)]
        found.append(np.polyval(np.polyfit(*up.T[[2, 3]], 1), y))
        assert found == pytest.approx([39.1, 18.7], abs=0.02)  # the first penguin
        zoom = "{ 'xaxis.range': [0.2, 0.4], 'yaxis.range': [0.5, 0.8] }"
        plot.evaluate(f"node => Plotly.relayout(node, {zoom}).then(() => 0)")
    assert plot.locator(".panels").get_by_text("Bill depth").count() == 1


def test_the_pair_plots_titles_wrap_to_their_panels_on_a_projector(visit):
    page = visit("/analyze?view=pairs&segments=2&family=full&present=1")
    lines = page.locator(".panels text")
    assert " ".join(lines.all_text_contents()).count("Flipper length (mm)") == 2
    assert not any("…" in line for line in lines.all_text_contents())
    page.get_by_role("button", name="中文").click()
    expect(lines.get_by_text("鳍肢长", exact=True)).to_have_count(1)

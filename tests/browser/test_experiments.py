"""A student's way through an experiment, into the player and back."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import settle


def test_a_prediction_leads_to_the_player_with_the_same_numbers(visit):
    page = visit("/experiments?experiment=third-component")
    page.get_by_role("button", name="A part of the strip.").click()
    expect(page.get_by_text("Your prediction held.")).to_be_visible()
    expect(settle(page).get_by_text("Log-likelihood −1024.41")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Next experiment")).to_be_in_viewport()

    page.get_by_role("link", name="K = 3").click()
    page.wait_for_url("**/em?*")
    expect(settle(page).locator(".reports").get_by_text("−1024.41").first).to_be_attached()

    page.go_back()
    expect(page.get_by_text("Your prediction held.")).to_be_visible()


def test_on_a_phone_the_pictures_come_before_the_way_on_and_a_new_question_shows(visit):
    page = visit("/experiments?guess=slips", size=(390, 700), has_touch=True, locale="zh-CN")
    before, after = (each.bounding_box() for each in page.locator(".js-plotly-plot").all())
    onward = page.get_by_role("button", name="下一个实验")
    assert before["y"] == after["y"] < onward.bounding_box()["y"]
    onward.tap()
    expect(page.get_by_role("heading", name="多要一个成分")).to_be_in_viewport()

    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_role("button", name="随机初始化五次").tap()
    expect(page.get_by_test_id("stSidebar")).not_to_be_in_viewport()
    page.wait_for_url("**experiment=five-starts*")


def test_after_a_prediction_by_keyboard_tab_goes_on_from_the_answer(visit):
    page = visit("/experiments?experiment=third-component")
    page.get_by_role("button", name="A part of the strip.").press("Enter")
    expect(page.get_by_text("Your prediction held.")).to_be_visible()
    expect(settle(page).locator(".st-key-lesson")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".st-key-onward a").first).to_be_focused()


def test_a_clicker_steps_through_the_theory_and_leaves_the_slider_alone(visit):
    page = visit("/theory?idea=latent")
    page.get_by_role("slider").press("PageDown")
    page.wait_for_url("**/theory?idea=q")
    settle(page).keyboard.press("PageUp")
    page.wait_for_url("**/theory?idea=latent")


def test_a_picture_keeps_its_frame_when_the_window_changes(visit):
    page = visit("/experiments?experiment=round-clusters&guess=none")
    page.locator(".js-plotly-plot .point").first.wait_for()
    layout = "document.querySelector('.js-plotly-plot')._fullLayout"
    frame = f"[...{layout}.xaxis.range, ...{layout}.yaxis.range]"
    before, width = page.evaluate(frame), page.evaluate(f"{layout}.width")
    page.set_viewport_size({"width": 1900, "height": 720})
    page.wait_for_function(f"() => {layout}.width > {width}")
    assert settle(page).evaluate(frame) == pytest.approx(before)

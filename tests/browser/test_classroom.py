import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import settle
from ui.sharing import qr_code


def type_size(page):
    return page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)")


@pytest.mark.core
def test_share_gives_the_step_that_only_the_browser_knows(visit, server):
    page = visit("/em?k=3&step=2")
    for step in (3, 4):
        page.keyboard.press("ArrowRight")
        expect(page).to_have_url(re.compile(f"step={step}"))
        page.get_by_role("button", name="Share", exact=True).click()
        dialog, link = page.get_by_role("dialog", name="Share"), f"{server}/em?k=3&step={step}"
        expect(dialog.get_by_role("textbox")).to_have_value(link)
        expect(dialog.get_by_role("img")).to_have_attribute("src", qr_code(link))
        dialog.get_by_role("button", name="Close").click()


def test_presenting_enlarges_follows_the_menu_and_is_left_by_one_click(visit):
    page = visit("/em?step=3")
    usual, sidebar = type_size(page), page.get_by_test_id("stSidebar")
    page.get_by_role("button", name="Present", exact=True).click()
    expect(sidebar).to_be_hidden()
    assert type_size(settle(page)) > 1.2 * usual and "step=3" in page.url
    expect(page.locator("[data-action=play]")).to_be_in_viewport(ratio=1)
    page.get_by_test_id("stTopNavSection").filter(visible=True).first.click()
    page.get_by_role("menuitem", name="Experiments").click()
    expect(page).to_have_url(re.compile(r"/experiments\?present=1"))
    settle(page).go_back()  # one step, though the page rewrote its address on arrival
    expect(page).to_have_url(re.compile(r"/em\?.*present=1"))
    settle(page).get_by_role("button", name="Show settings").click()
    expect(sidebar).to_be_visible()
    page.get_by_role("button", name="Stop presenting").click()
    expect(page).not_to_have_url(re.compile("present"))
    assert type_size(settle(page)) == usual


def test_streamlits_own_words_follow_the_language(visit):
    page = visit("/starts?runs=2", locale="zh-CN")
    page.get_by_test_id("stDataFrame").hover()
    page.get_by_role("button", name="下载为 CSV").hover()
    expect(page.get_by_test_id("stTooltipContent")).to_have_text("下载为 CSV")
    page.get_by_role("button", name="主菜单").click()
    expect(page.get_by_test_id("stMainMenuPopover")).to_contain_text("深色")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="English").click()
    page.get_by_role("button", name="Main menu").click()
    expect(page.get_by_test_id("stMainMenuPopover")).to_contain_text("Dark")

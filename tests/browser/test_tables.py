"""An upload in a real browser: its text stays text, and it outlives bad files and page changes."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import settle
from tests.support.workbooks import workbook

IMAGE = "![x](http://example.invalid/x.png)"
HTML = '<img src="http://example.invalid/y.png">'


def upload(page, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").first.set_input_files(file)


@pytest.mark.core
def test_an_upload_stays_text_and_stays_put(visit):
    rows = [[number % 7 + number / 50, number % 5 + 0.5, "=1+1"] for number in range(40)]
    rows[3][0] = IMAGE
    page = visit("/analyze")
    book = workbook({"Notes": [["Read me"]], "<b>_x_": [[IMAGE, HTML, "k"], *rows]})
    upload(page, "**first**.xlsx", book)
    notice = page.get_by_test_id("stAlert").filter(has_text="count as missing")
    expect(notice).to_contain_text(IMAGE)
    settle(page).get_by_text("How the file was read").click()
    expect(page.get_by_text("cells that did not parse: 1")).to_be_visible()
    page.get_by_role("tab", name="Columns", exact=True).click()

    upload(page, "empty.csv", b"")
    expect(page.get_by_text("The file is empty.")).to_be_visible()
    expect(page.get_by_text("In use: **first**.xlsx")).to_be_visible()
    assert not settle(page).locator("img[src*=invalid], a[href*=invalid]").count()

    page.get_by_role("link", name="Home").click()
    expect(page.get_by_text("In use:")).to_have_count(0)
    settle(page).go_back()
    expect(page.get_by_text("In use: **first**.xlsx")).to_be_visible()


def test_an_override_applies_to_its_own_file_only(visit):
    page = visit("/analyze")
    upload(page, "a.csv", b"a;b\n1.234;7\n987;8\n2.500;9\n")
    expect(doubt := page.get_by_text("It was read as thousands")).to_be_visible()
    settle(page).get_by_text("How the file was read").click()
    decimal = page.get_by_role("combobox", name="Decimal mark")
    decimal.hover()  # waits for the fold to open: a list closes when the page scrolls under it
    settle(page)
    decimal.click()
    page.get_by_role("option", name="point", exact=True).click()
    expect(doubt).to_have_count(0)
    expect(decimal).to_have_value("point")

    upload(settle(page), "b.csv", b"a\tb\n1,5\t7\n2,5\t8\n")
    expect(page.get_by_text("Rows: 2 ")).to_be_attached()
    expect(settle(page).get_by_text("Rows: 2 ")).to_be_hidden()  # the fold shuts
    page.get_by_text("How the file was read").click()
    expect(decimal).to_have_value("Auto: comma")
    expect(page.get_by_role("combobox", name="Separator")).to_have_value("Auto: tab")

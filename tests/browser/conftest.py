import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import browsing, chromium_path, new_context, new_tab, serving, settle

# Only a failure waits this long. Playwright's 5 s is too little for a busy machine.
expect.set_options(timeout=60_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)
            if "visit" in item.fixturenames and not item.get_closest_marker("core"):
                item.add_marker(pytest.mark.slow)


# Playwright keeps an event loop running on this thread, so it must end before other tests begin.
@pytest.fixture(scope="package")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    with browsing("--process-per-site", light=True) as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    with serving() as address:
        yield address


@pytest.fixture(scope="package")
def anchor(browser, server):
    """A tab that keeps its process alive, and with it the app's parsed scripts.

    Parsing them again would be half of the time that the next tab takes to open.
    """
    page = new_context(browser).new_page()
    page.goto(f"{server}/_stcore/health")
    return page


@pytest.fixture
def visit(browser, server, anchor):
    """`visit("/em?k=3", theme=, size=, locale=)` gives a new visitor's settled Playwright page.

    The test fails on a console error or on a request that would leave loopback.
    """
    problems = []

    def open_path(path, address=server, settled=True, theme="light", size=(1280, 720), **options):
        context = new_context(browser, **options) if options else anchor.context
        page = new_tab(context, problems, theme=theme, size=size)
        page.goto(address + path)
        return settle(page) if settled else page

    yield open_path
    for page in [page for context in browser.contexts for page in context.pages]:
        if page is not anchor:
            (page if page.context is anchor.context else page.context).close()
    anchor.evaluate("localStorage.clear()")
    assert not problems

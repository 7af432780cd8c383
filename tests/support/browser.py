"""A real server and a real Chromium, for browser tests, screenshots and benchmarks."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from .server import ROOT as ROOT
from .server import server

_QUIET = (
    *("--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def chromium_path(light=False):
    """`light` prefers the headless shell, which builds no tool bar and menus for each tab."""
    shell, whole = ["chromium-headless-shell"], ["chromium", "chromium-browser", "google-chrome"]
    names = shell + whole if light else whole + shell
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(*arguments, **options):
    """The address of a new server."""
    with server(*arguments, **options) as (port, _):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def browsing(*flags, light=False):
    with sync_playwright() as playwright:
        path = chromium_path(light)
        browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET, *flags])
        yield browser
        browser.close()


def new_context(browser, locale="en-US", **options):
    context = browser.new_context(locale=locale, **options)
    context.set_default_timeout(60_000)
    return context


def new_page(browser, problems, *, theme="light", size=(1280, 720), **options):
    """A tab in a browser profile of its own."""
    return new_tab(new_context(browser, **options), problems, theme=theme, size=size)


def new_tab(context, problems, *, theme="light", size=(1280, 720)):
    """Script errors and requests beyond loopback go into `problems`."""

    def watch(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            problems.append(f"outside request: {request.url}")

    def note(message):
        if message.type == "error":
            problems.append(f"console: {message.text}")

    page = context.new_page()
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.emulate_media(color_scheme=theme)
    page.on("request", watch)  # routing the requests would turn the browser's cache off
    page.on("console", note)
    page.on("pageerror", lambda error: problems.append(f"script: {error}"))
    return page


def settle(page):
    """Wait until the page has run and drawn, and hold it to having raised nothing."""
    page.locator(".st-key-switch-language, [data-testid=stException]").first.wait_for()
    page.evaluate(
        """() => new Promise(done => {
            // A component's script loads after Streamlit's run has ended, and fills it only then.
            const starting = host => {
                const root = host.shadowRoot ?? host;
                const filled = root.querySelector(":not(style, div:has(> style), div:empty)");
                return host.clientWidth && (!filled || root.querySelector("[aria-busy=true]"));
            };
            const hosts = "[data-testid^=stBidiComponent]:not(.st-key-preload *)";
            let calm = 0;
            const timer = setInterval(() => {
                const idle = document.querySelector("[data-test-script-state=notRunning]")
                    && !document.querySelector(
                        "[data-testid=stSkeleton], [data-stale=true], [aria-busy=true]")
                    && ![...document.querySelectorAll(hosts)].some(starting);
                calm = idle ? calm + 1 : 0;
                if (calm > 5) { clearInterval(timer); done(); }
            }, 50);
        })"""
    )
    assert not page.get_by_test_id("stException").count(), "the page raised: see the server's log"
    return page

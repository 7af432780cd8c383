"""Every page in Chromium: the time to its first picture, and to redraw after a control changes."""

import os
import statistics
import sys
import tempfile
import time
from typing import Any

import engine
from tests.support.browser import ROOT, browsing, new_page, serving, settle

_REPEATS = 7
_BARE, _BARE_EVERY = (sys.executable, ROOT / "benchmarks" / "bare_page.py"), 8
_PICTURE = """() => {
    const drawn = each => each.getBoundingClientRect().width > 200;
    const found = root => [...root.querySelectorAll("canvas, .main-svg, img")].some(drawn)
        || [...root.querySelectorAll("*")].some(each => each.shadowRoot && found(each.shadowRoot));
    const main = document.querySelector("[data-testid=stMain]");
    return Boolean(main && found(main));
}"""
# Each step of the seed asks for a fit that no cache holds.
_SEED = "[data-testid=stSidebar] [data-testid=stNumberInputStepUp]:visible"
_SLIDER = "[data-testid=stSlider]:visible :is([role=slider], input[type=range]) >> nth=0"
_ACTIONS = {
    "home": None,
    "experiments": ".st-key-guess-none button, .st-key-next button",
    "theory": _SLIDER,
    "analyze": _SLIDER,
    "analyze?view=pairs": _SLIDER,
    "selection?view=families": _SLIDER,
    "anomalies": _SLIDER,
    "voices": _SLIDER,
    "speed": None,
}
_STARTS = {"anomalies": "?alarms=0.1"}  # so that the slider has room for every step
_VIEWS = (
    *("algorithms?view=pruning", "algorithms?view=wide", "analyze?view=pairs"),
    *("density?view=sample", "density?view=surface", "images?task=segment"),
    *("images?view=cloud", "images?view=curve", "selection?view=families"),
)
# The answer is complete at the first frame after the page's last change.
_WATCH = """() => { window.redrawn = new Promise((done, fail) => {
    const busy = "[data-test-script-state]:not([data-test-script-state=notRunning]), [aria-busy]";
    let clicked, painted, calm;
    for (const kind of ["pointerup", "keydown"])
        addEventListener(kind, () => clicked ??= performance.now(), true);
    setTimeout(() => fail(new Error("nothing was redrawn")), 20000);
    const finish = () => {
        if (document.querySelector(busy)) return;
        watcher.disconnect();
        done(painted - clicked);
    };
    const note = () => requestAnimationFrame(() => setTimeout(() => {
        painted = performance.now();
        clearTimeout(calm);
        if (clicked) calm = setTimeout(finish, 600);
    }));
    // A table's canvas holds a copy for screen readers, which follows the picture after a pause.
    const seen = ({ target }) => !target.parentElement?.closest("canvas");
    const watcher = new MutationObserver(changes => changes.some(seen) && note());
    watcher.observe(document.body, { subtree: true, childList: true, attributes: true });
}) }"""


def first_picture(page: Any, url: str) -> float:
    began = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.wait_for_function(_PICTURE, polling=20)
    return time.perf_counter() - began


def action(page: Any, selector: str) -> float:
    page.evaluate(_WATCH)
    control = page.locator(selector).last
    if selector == _SLIDER:
        control.press("ArrowRight")
    else:
        control.click()
    return float(page.evaluate("window.redrawn")) / 1000


def very_first_run(browser: Any) -> float:
    """From starting a server with nothing compiled, to the home page's picture."""
    page = new_page(browser, [])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        os.environ["EM_EXPLORER_CACHE"] = empty
        began = time.perf_counter()
        with serving() as address:
            first_picture(page, address)
            seconds = time.perf_counter() - began
        del os.environ["EM_EXPLORER_CACHE"]
    return seconds


def timed(page: Any, url: str, selector: str | None) -> tuple[float, float, float]:
    """Seconds for a first visit, and the medians of later ones and of control changes."""
    loads, changes = [], []
    for _ in range(4):
        loads.append(first_picture(page, url))
        settle(page)
    for _ in range(_REPEATS if selector else 0):
        changes.append(action(page, str(selector)))
        settle(page)
    return loads[0], statistics.median(loads[1:]), statistics.median(changes or [0])


def show(name: str, first: float, warm: float, change: float) -> None:
    control = f"{1000 * change:.0f}" if change else ""
    print(f"| {name} | {first:.2f} | {warm:.2f} | {control} |", flush=True)


def main() -> None:
    engine.compile_all()
    names = sys.argv[1:] or sorted([*(file.stem for file in ROOT.glob("pages/*.py")), *_VIEWS])
    with browsing() as browser:
        with serving() as address, serving(program=_BARE) as bare:
            print("| Page | First visit, s | Warm, s | A control, ms |\n|---|---|---|---|")
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(30_000)
            first_picture(page, address)
            time.sleep(6)
            for number, name in enumerate(names, 1):
                url = f"{address}/{'' if name == 'home' else name}{_STARTS.get(name, '')}"
                if name in _VIEWS:  # or it would find the fits that its page's other views made
                    url += f"&seed={100 * number}"
                show(f"/{name}", *timed(page, url, _ACTIONS.get(name, _SEED)))
                if number % _BARE_EVERY == 1:
                    show("A bare page", *timed(page, bare, _SEED))
        print(f"\nVery first run, server start to first picture: {very_first_run(browser):.1f} s")


if __name__ == "__main__":
    main()

"""The frame around every page: navigation, title, language, and links between pages."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlencode

# Plotly and Streamlit use these if they are in sys.modules, even while another visitor's thread
# is still importing them. So no page may run before they are complete.
import orjson  # noqa: F401
import pandas  # noqa: F401
import PIL.Image  # noqa: F401
import streamlit as st

from . import plots, presenting, sharing, turns
from .charts.figure import Figure
from .controls import control, forget_undone_moves, write
from .feedback import refusals
from .fields import Choice, to_text
from .settings import DATA_IDS
from .text import LANGUAGES, language, one_language, t

HOME = "home"
# Each page is pages/NAME.py, is served at /NAME, and has its wording under "shell.pages.NAME".
GROUPS = {
    "learn": ("em", "kmeans", "selection", "starts", "algorithms", "data", "experiments", "theory"),
    "apply": ("images", "density", "anomalies", "voices"),
    "analyse": ("analyze", "speed"),
}
PAGES = (HOME, *(name for names in GROUPS.values() for name in names))
SITE_IDS = ("lang", presenting.PRESENT.id)  # settings of the whole app rather than of a page

_HERE = Path(__file__).resolve().parent
_STYLE = (_HERE / "shell.css").read_text(encoding="utf-8")
_STYLE_WORDS = ("upload", "upload_hint", "sidebar")
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")
_routed = ContextVar("routed", default=False)


def page_file(name: str) -> Path:
    return _HERE.parent / "pages" / f"{name}.py"


def route() -> None:
    """Run the page that the URL names."""
    token = _routed.set(True)
    try:
        with turns.taking_part(), one_language(), refusals():
            st.navigation(_menu(), position="top").run()
    finally:
        _routed.reset(token)


def _menu() -> dict[str, list[Any]]:
    sections = {"": (HOME,)} | {t(f"shell.groups.{g}"): names for g, names in GROUPS.items()}
    return {
        section: [
            st.Page(page_file(name), title=page_title(name), url_path=name, default=name == HOME)
            for name in names
        ]
        for section, names in sections.items()
    }


def page_title(name: str) -> str:
    return t(f"shell.pages.{name}.title")


def page(name: str, *, heading: bool = True) -> None:
    """Every page's first call."""
    if not _routed.get():
        # On a fresh server, Streamlit runs a deep link's file in pages/ without app.py.
        route()
        st.stop()
    st.set_page_config(
        f"{page_title(name)} · {t('shell.app')}", _ICON, "wide", initial_sidebar_state=270
    )
    words = "; ".join(f'--{key.replace("_", "-")}: "{t(f"shell.{key}")}"' for key in _STYLE_WORDS)
    forget_undone_moves()
    if st.session_state.get("page") != name:
        st.session_state.update(page=name, just_arrived=True)
        presenting.carry_over()
    st.html(f"<style>:root {{ {words} }}\n{_STYLE}\n{presenting.style()}</style>")
    if "lang" in st.query_params or "language" in st.session_state:
        _speak(language())
    with st.container(key="heading", horizontal=True):
        if heading:
            st.title(page_title(name), anchor=False, width="content")
            st.caption(t(f"shell.pages.{name}.about"), width="content")
        with st.container(key="site-tools", horizontal=True, gap="xsmall", width="content"):
            presenting.buttons()
            sharing.button()
            other = next(code for code in LANGUAGES if code != language())
            st.button(LANGUAGES[other], "switch-language", on_click=_speak, args=(other,))


def _speak(code: str) -> None:
    st.session_state["language"] = code
    write({"lang": code})


def views(text: str, drawers: Mapping[str, Callable[[], None]]) -> None:
    """Buttons that choose one of a page's views, by the id "view". Unlike tabs, only that one runs.

    A view starts from its own defaults: of the other's settings, only the data set carries over.
    """
    others = dict.fromkeys(set(st.query_params) - {"view", *DATA_IDS, *SITE_IDS})
    field = Choice("view", next(iter(drawers)), tuple(drawers), buttons=True, text=text)
    drawers[control(field, hide_label=True, also=others)]()


def is_dark() -> bool:
    """For pictures drawn on the server. It lags one run behind a change of theme."""
    return st.context.theme.type == "dark"


def chart(figure: Figure, key: str) -> None:
    plots.show(figure, key)


def chooser(figure: Figure, key: str, *ids: str) -> None:
    """A chart on which a click writes the point's `customdata`, a list, to these settings."""
    plots.show(figure, key, lambda values: write(dict(zip(ids, values, strict=False))))


def _query(values: Mapping[str, Any] | None) -> dict[str, str]:
    query = {id: to_text(value) for id, value in (values or {}).items() if value is not None}
    query |= {presenting.PRESENT.id: "1"} if presenting.is_on() else {}
    return query | ({"lang": language()} if "language" in st.session_state else {})


def link(name: str, label: str = "", values: Mapping[str, Any] | None = None, **look: Any) -> None:
    """A link to a page with these settings. It keeps the session, and so a visitor's own data."""
    st.page_link(page_file(name), label=label or None, query_params=_query(values), **look)


def go(name: str, values: Mapping[str, Any] | None = None) -> NoReturn:
    """Leave for a page with these settings."""
    st.switch_page(page_file(name), query_params=_query(values))


def path(name: str, values: Mapping[str, Any] | None = None) -> str:
    """A page's address with these settings, from the first slash on."""
    query = urlencode(_query(values), safe=",")
    return f"/{'' if name == HOME else name}{'?' if query else ''}{query}"

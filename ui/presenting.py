"""Presenter mode, `present=1` in the URL: large type, and the settings out of sight."""

from pathlib import Path

import streamlit as st

from .charts.figure import Figure
from .controls import read, write
from .fields import Flag
from .text import t

PRESENT = Flag("present", False)

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_NO_SIDEBAR = '[data-testid="stSidebar"], [data-testid="stExpandSidebarButton"] { display: none; }'
_CHART_TYPE = {"size": 16}


def is_on() -> bool:
    return read(PRESENT)


def carry_over() -> None:
    """On arriving at a page: the menu's links hold no settings, yet the talk goes on."""
    if st.session_state.get("presenting"):
        write({PRESENT.id: True})


def style() -> str:
    if not is_on():
        return ""
    return _STYLE if st.session_state.get("presenter-settings") else _STYLE + _NO_SIDEBAR


def buttons() -> None:
    st.session_state["presenting"] = on = is_on()
    if on:
        shown = bool(st.session_state.get("presenter-settings"))
        st.button(
            t("classroom.hide_settings" if shown else "classroom.settings"),
            "show-settings",
            on_click=st.session_state.update,
            args=({"presenter-settings": not shown},),
        )
    label = t("classroom.leave" if on else "classroom.present")
    st.button(
        label, "leave" if on else "present", on_click=write, args=({PRESENT.id: not on or None},)
    )


def enlarge(figure: Figure) -> None:
    look = {"tickfont": _CHART_TYPE, "title": {"font": _CHART_TYPE}}
    axes = {name: look for name in figure.layout if name.startswith(("xaxis", "yaxis"))}
    figure.arrange(font=_CHART_TYPE, legend={"font": _CHART_TYPE}, **axes)

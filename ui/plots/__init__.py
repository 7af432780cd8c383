"""Plotly figures that stay on the page, and are updated in place.

`st.plotly_chart` builds a new chart whenever its figure changes. That takes twice as long.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from .. import modules, presenting
from ..charts.figure import Figure
from ..streamlit_files import plotly_address
from .specification import as_json, specification

COMPONENT = "plot"

_SCRIPT = modules.script(Path(__file__).with_name("plot.js"))
_PRELOAD = Path(__file__).with_name("preload.js").read_text("utf-8")


def preload() -> None:
    """For a page with no chart, from which most visitors go on to one."""
    st.components.v2.component("preload", js=_PRELOAD)(
        key="preload", data={"library": plotly_address()}
    )


def show(figure: Figure, key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """`on_click` is given the `customdata` of a clicked point."""
    if presenting.is_on():
        presenting.enlarge(figure)
    key, drawn = f"plot-{key}", specification(figure)
    data = {"library": plotly_address(), "clickable": on_click is not None, **drawn}

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")) is not None:
            on_click(point)

    mount = st.components.v2.component(COMPONENT, js=_SCRIPT, isolate_styles=False)
    height = drawn["layout"]["height"]
    mount(key=key, data=as_json(data), height=height, on_click_change=clicked)

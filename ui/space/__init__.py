"""3-D views that the visitor can turn, drawn on a plain canvas.

Plotly's need WebGL. Without a graphics card, a browser either refuses them or takes seconds.
"""

from functools import cache
from pathlib import Path

import streamlit as st

from .. import modules
from ..charts.space import Space
from ..plots.specification import as_json
from ..text import t

COMPONENT = "space"


@cache
def _sources() -> tuple[str, str]:
    here = Path(__file__).parent
    return modules.script(here / "view.js"), (here / "space.css").read_text("utf-8")


def show(space: Space, key: str) -> None:
    """Views of one kind turn together."""
    script, style = _sources()
    mount = st.components.v2.component(COMPONENT, js=script, css=style, isolate_styles=False)
    data = as_json(space | {"help": t("charts.turning")})
    mount(key=f"space-{key}", data=data, height=space["height"])

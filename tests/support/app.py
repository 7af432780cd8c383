"""Running a page without a browser."""

import functools
import json
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from ui import controls, plots, space
from ui.fields import to_text

ROOT = Path(__file__).resolve().parents[2]

# Each new AppTest would read the metadata of every installed package, which is half of its time.
manifest_scanner.scan_component_manifests = functools.cache(
    manifest_scanner.scan_component_manifests
)

# No browser opens a fold here, so all of them draw their controls.
controls.Fold.is_shut = property(lambda _: False, lambda *_: None)


def open_page(name, lang="en", **values):
    """The app after following a link to /name with these settings, and with no exception."""
    st.set_option("client.showErrorDetails", "full")
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.query_params.update({id: to_text(value) for id, value in values.items()})
    if lang:
        app.query_params["lang"] = lang
    return run(app.switch_page(f"pages/{name}.py"))


def run(app_or_widget):
    app = app_or_widget.run()
    assert not app.exception, [(each.message, each.stack_trace) for each in app.exception]
    for chart in charts(app):
        check_figure(chart["data"], chart["layout"])
    return app


def check_figure(data, layout):
    """plotly.js would ignore a wrong name or value. Plotly's Python side refuses or rewrites it."""
    checked = go.Figure(data, layout | {"template": {}}).to_plotly_json()
    del checked["layout"]["template"]
    assert checked == {"data": data, "layout": layout}


def setting(app, id, lang="en"):
    """The widget that `controls.control` drew for this id."""
    return next(node for node in app if getattr(node, "key", None) == f"{id}-{lang}")


def change(app, id, value, lang="en"):
    return run(setting(app, id, lang).set_value(value))


def charts(app, component=plots.COMPONENT):
    """Every Plotly figure on the page, as a dict."""
    parts = (each.proto for each in app.get("bidi_component"))
    return [json.loads(json.loads(each.json)) for each in parts if each.component_name == component]


def spaces(app):
    """Every 3-D view on the page."""
    return charts(app, space.COMPONENT)

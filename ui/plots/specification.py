"""From a figure to what plot.js is sent."""

from typing import Any

import plotly.graph_objects as go

from ..charts.style import NEUTRAL, merged, translucent

_CLOUD_POINTS = 50


def _is_cloud(trace: dict[str, Any]) -> bool:
    """Whether it is many plain dots, of one colour or numbered along a scale from 0."""
    marker = trace.get("marker", {})
    return (
        (trace["type"], trace.get("mode")) == ("scatter", "markers")
        and len(trace["x"]) >= _CLOUD_POINTS
        and marker.get("symbol", "circle") == "circle"
        and "line" not in marker
        and isinstance(marker.get("size"), int)
        and (isinstance(marker.get("color"), str) or marker.get("cmin") == 0)
    )


def specification(made: go.Figure) -> dict[str, Any]:
    """What plotly.js is given: the figure, with the look that all axes share."""
    data, layout = [trace.to_plotly_json() for trace in made.data], made.layout.to_plotly_json()
    layout.pop("template", None)
    for trace in filter(_is_cloud, data):
        # plot.js draws the points. Plotly still has them for its ranges, legend and hover labels.
        trace["meta"], trace["marker"]["maxdisplayed"] = "cloud", 1
    axis = {"gridcolor": translucent(NEUTRAL, 0.2), "ticks": "", "zeroline": False}
    for name, given in layout.items():
        if name.startswith(("xaxis", "yaxis")):
            layout[name] = axis | {"automargin": True, "showgrid": name[0] == "y"} | given
        elif name == "scene":
            walls = {f"{each}axis": {"gridcolor": NEUTRAL} for each in "xyz"}
            layout[name] = merged(walls, given)
    listed = any(trace.get("name") and trace.get("showlegend", True) for trace in data)
    if listed and layout.get("showlegend", True) and layout["legend"]["y"] == 1:
        # Plotly would draw the chart again to make room for the legend.
        layout["margin"]["t"] = max(layout["margin"]["t"], 41)
    return {"data": data, "layout": layout}

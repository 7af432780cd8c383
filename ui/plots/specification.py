"""From a figure to what plot.js is sent."""

from typing import Any

import numpy as np
import orjson

from ..charts.figure import Figure, Trace, merged
from ..charts.style import NEUTRAL, translucent

_CLOUD_POINTS = 50
# plot.js draws the points. Plotly still has them for its ranges, legend and hover labels.
_CLOUD = {"meta": "cloud", "marker": {"maxdisplayed": 1}}
_ACROSS = {"showgrid": False}
_UP = {"showgrid": True, "ticklabeloverflow": "allow"}  # they fit, and measuring them is slow


def _is_cloud(trace: Trace) -> bool:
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


def specification(made: Figure) -> dict[str, Any]:
    """What plotly.js is given: the figure, with the look that all axes share."""
    data = [merged(trace, _CLOUD) if _is_cloud(trace) else trace for trace in made.data]
    layout = dict(made.layout)
    axis = {
        "gridcolor": translucent(NEUTRAL, 0.2),
        "ticks": "",
        "zeroline": False,
        "automargin": True,
    }
    for name, given in layout.items():
        if name.startswith(("xaxis", "yaxis")):
            layout[name] = axis | (_UP if name[0] == "y" else _ACROSS) | given
    listed = any(trace.get("name") and trace.get("showlegend", True) for trace in data)
    if listed and layout.get("showlegend", True) and layout["legend"]["y"] == 1:
        # Plotly would draw the chart again to make room for the legend.
        layout["margin"] = layout["margin"] | {"t": max(layout["margin"]["t"], 41)}
    return {"data": data, "layout": layout}


def as_json(value: Any) -> str:
    return orjson.dumps(value, _plainer, orjson.OPT_SERIALIZE_NUMPY).decode()


def _plainer(values: Any) -> Any:
    """orjson itself takes only arrays of numbers, and only in one piece."""
    array = np.asarray(values)
    return array.tolist() if array.flags.c_contiguous else np.ascontiguousarray(array)

"""Files of Streamlit's front end that the app uses itself."""

from functools import cache
from pathlib import Path

import streamlit

STATIC = Path(streamlit.__file__).with_name("static")


@cache
def plotly_address() -> str:
    """Streamlit's own copy of plotly.js, which browsers keep in their cache."""
    (file,) = STATIC.glob("static/js/PlotlyChart.*.js")
    return f"static/js/{file.name}"

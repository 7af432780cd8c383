"""The least that Streamlit and Plotly can do: one control, one chart, and no fit.

`benchmarks.pages` times it between the app's pages, to tell a slow page from a slow machine.
"""

import argparse

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from streamlit.web import cli

_OPTIONS = ("server.address=127.0.0.1", "server.headless=true", "browser.gatherUsageStats=false")
_AS_THE_APP = ("server.fileWatcherType=none", "runner.postScriptGC=false")

if st.runtime.exists():
    st.button("中文", "switch-language")  # by which `settle` knows that a page has run
    x, y = np.random.default_rng(st.sidebar.number_input("Seed", 0)).normal(size=(2, 300))
    st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers")))
else:
    parser = argparse.ArgumentParser()
    parser.add_argument("--port")
    port = f"server.port={parser.parse_known_args()[0].port}"
    cli.main(["run", __file__, *(f"--{each}" for each in (*_OPTIONS, *_AS_THE_APP, port))])

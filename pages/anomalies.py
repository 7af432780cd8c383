"""Learn the density of normal rows, and flag the new rows that it does not expect."""

import streamlit as st

from ui import anomalies, controls, feedback, settings, shell
from ui.fields import Choice, Real
from ui.text import md, t

shell.page("anomalies")

EXAMPLE = Choice("example", "notes", ("notes", "server", "upload"), text="anomalies.example")
PERCENTS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)
ALARMS = Real("alarms", 5.0, 0.01, 50.0, stops=PERCENTS, text="anomalies.alarms")

with st.sidebar:
    example = controls.control(EXAMPLE, also={"x": None, "y": None})
    if not (uploaded := example == "upload"):
        st.caption(t(f"anomalies.about.{example}"))
    rate = controls.control(ALARMS) / 100
    stops = (*range(11), 12, 16, 20)
    k = controls.control(settings.K, default=0, low=0, high=20, stops=stops, text="anomalies.k")

job = anomalies.uploaded_job(k or None) if uploaded else anomalies.example_job(example, k or None)
if job is None:
    st.stop()
with feedback.progress(t("shell.fitting")) as report:
    findings = anomalies.findings_of(job, progress=report)
with st.sidebar:
    plane = anomalies.choose_plane(job, findings)
    fit = findings.detector.fit
    st.caption(
        md(
            f"anomalies.model_{fit.recipe.covariance_type}",
            k=fit.recipe.n_components,
            rows=round(fit.n_rows),
            threshold=findings.detector.threshold(rate),
        )
    )

# Each table's preview has shown what reading it found.
feedback.show_notices(findings.own_notices if uploaded else fit.notices)
anomalies.boundaries(job, findings, plane, rate)
if len(plane) < len(findings.pairing.columns):
    st.caption(md("anomalies.more_columns", columns=len(findings.pairing.columns)))
anomalies.scores_and_curves(findings, rate)
st.markdown(t("anomalies.lesson"))
anomalies.flagged_rows(job, findings, rate)

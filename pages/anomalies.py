"""Learn the density of normal rows, and flag the new rows that it does not expect."""

from dataclasses import replace

import streamlit as st

from ui import anomalies, controls, feedback, settings, shell, uploads
from ui.fields import Choice, Real
from ui.text import md, t

shell.page("anomalies")

EXAMPLE = Choice("example", "notes", ("notes", "server", "upload"), text="anomalies.example")
PERCENTS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)
ALARMS = Real("alarms", 5.0, 0.01, 50.0, stops=PERCENTS, text="anomalies.alarms")

uploads.recall_settings("anomalies")
with st.sidebar:
    example = controls.control(EXAMPLE, also=dict.fromkeys(("k", "x", "y")))
    if not (uploaded := example == "upload"):
        st.caption(t(f"anomalies.about.{example}"))
    rate = controls.control(ALARMS) / 100
    k_slot = st.container()  # filled once the files are read, since a new one resets K

job = anomalies.uploaded_job() if uploaded else anomalies.example_job(example)
uploads.keep_settings("anomalies", in_use=uploaded and anomalies.holds_a_table())
with k_slot:
    stops = (*range(11), 12, 16, 20)
    k = controls.control(settings.K, default=0, low=0, high=20, stops=stops, text="anomalies.k")
if job is None:
    st.stop()
job = replace(job, k=k or None)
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

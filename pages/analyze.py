"""From a visitor's own table to segments, their explanation, and files to take away."""

import streamlit as st

import engine
from ui import feedback, shell, uploads
from ui.analysis import choices, details, overview, takeaway
from ui.cache import cached
from ui.controls import control, read
from ui.fields import Choice
from ui.text import md, t, word_md

VIEWS = {
    "segments": overview.show,
    "profiles": details.profiles,
    "pairs": details.pairs,
    "rows": details.rows,
    "checks": details.checks,
    "files": takeaway.files,
    "score": takeaway.score,
}
VIEW = Choice("view", "segments", tuple(VIEWS), buttons=True, text="analyze.view")


@cached
def analysed(
    table: engine.tables.Table, asked: engine.analysis.Settings, progress: engine.Progress
) -> engine.analysis.Analysis:
    return engine.analysis.analyze_with(table, asked, progress)


shell.page("analyze")
with st.sidebar:
    table = choices.choose_table()
    asked = choices.choose_settings(table)
above, answer, below = st.container(), st.container(), st.container()
# Doubts about how the file was read come before the first answer that rests on them.
with above if table.notices and read(VIEW) == VIEW.default else below:
    if read(VIEW) == "score" and uploads.held_table(choices.UPLOAD):  # it follows another file's
        st.caption(md("analyze.score.analysed", name=table.name))
    uploads.table_preview(choices.UPLOAD)
with answer, feedback.refusals():
    with feedback.progress(t("analyze.working")) as report:
        result = overview.with_names(analysed(table, asked, progress=report))
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        saved = takeaway.saved_headline() if read(VIEW) == "score" else None
        headline = saved or word_md(engine.analysis.wording.headline(result))
        st.markdown(f"**{headline}**", width="content")
        view = control(VIEW, hide_label=True)
    VIEWS[view](result)

"""The files to take away, and scoring a new file with a model."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

import engine

from .. import feedback, uploads
from ..charts import style
from ..controls import read
from ..text import language, md, t, word, word_md
from . import choices
from .details import BOOTSTRAP, stability_of

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 60


def _offer(
    name: str, data: bytes | str | Callable[[], bytes], file: str, off: bool = False
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        label = t(f"analyze.take.{name}")
        st.download_button(label, data, file, on_click="ignore", disabled=off, width=210)
        st.caption(t(f"analyze.take.{name}_{'off' if off else 'about'}"))


def _stem(scored: engine.analysis.Scored) -> str:
    return PurePath(scored.table.name).stem or "table"


def _offer_rows(scored: engine.analysis.Scored) -> None:
    _offer("csv", scored.to_csv, f"{_stem(scored)}-segments.csv")
    _offer(
        "xlsx",
        scored.to_xlsx,
        f"{_stem(scored)}-segments.xlsx",
        len(scored.labels) > engine.tables.XLSX_ROWS,
    )


def files(result: engine.analysis.Analysis) -> None:
    analysis, stem = engine.analysis, _stem(result)
    stability = stability_of(result) if read(BOOTSTRAP) else None
    _offer_rows(result)
    profiles = engine.tables.write_csv(result.profiles, like=result.table)
    _offer("profiles", profiles, f"{stem}-profiles.csv")
    # Written now: a deferred download is made on a thread that does not know the language.
    with st.spinner(t("analyze.working")):
        colours = style.colours(result.k)
        report = analysis.report(result, stability, word=word, language=language(), colours=colours)
    _offer("report", report, f"{stem}-report.html")
    _offer("model", analysis.model_json(result.model), f"{stem}-model.json")
    _offer("script", script := analysis.script(result), f"{stem}-analysis.py")
    if example := choices.example_file():
        _offer("example", example, result.table.name)
    with st.expander(t("analyze.take.show_script")):
        st.code(script, language="python")


def score(result: engine.analysis.Analysis) -> None:
    st.caption(t("analyze.score.about"))
    left, right = st.columns(2)
    with left:
        table = uploads.table_upload("score", label=t("analyze.score.table"), preview=False)
    with right:
        model = _saved_model() or result.model
        st.caption(md("analyze.score.needs", k=model.k, columns=model.columns[:_PREVIEW_COLUMNS]))
    uploads.table_preview("score")
    if table is None:
        return
    with feedback.progress(t("analyze.working"), "score") as report:
        scored = model.score(table, report)
    feedback.show_notices((n for n in scored.notices if n not in table.notices), warn=True)
    _offer_rows(scored)
    left, right = st.columns([1, 2])
    left.dataframe(engine.analysis.wording.size_table(scored, word), hide_index=True)
    cells = table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    preview = scored.added.head(_PREVIEW_ROWS).round(3).join(cells)
    right.dataframe(preview, hide_index=True, height=250, placeholder="")


def saved_headline() -> str | None:
    """The headline of Score a file, if a saved model stands in for the one found here."""
    saved = st.session_state.get("saved-model")
    return md("analyze.score.headline", name=saved[0], k=saved[1].k) if saved else None


def _load_model(key: str) -> None:
    """A callback, so that the headline above the uploader already knows the model."""
    state = st.session_state
    state["model-refusal"] = None
    if file := state.get(key):
        try:
            state["saved-model"] = file.name, engine.analysis.load_model(file.getvalue())
        except engine.InputError as refusal:
            state["model-refusal"] = engine.Notice(refusal.code, **refusal.values)


def _saved_model() -> engine.analysis.SegmentModel | None:
    """Kept in the session, since Streamlit forgets an upload whose widget is not drawn."""
    state = st.session_state
    key = f"model-file-{state.get('model-round', 0)}"

    def forget() -> None:
        state.update({"saved-model": None, "model-round": state.get("model-round", 0) + 1})

    label = t("analyze.score.model")
    file = st.file_uploader(label, type="json", key=key, on_change=_load_model, args=(key,))
    if file and (refusal := state.get("model-refusal")):
        st.error(word_md(refusal))
    if not (saved := state.get("saved-model")):
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(md("tables.in_use", name=saved[0]))
        st.button(t("tables.remove"), "forget-model", on_click=forget)
    return saved[1]

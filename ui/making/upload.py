"""From an uploaded table to the visitor's data set."""

from dataclasses import replace

import streamlit as st

import engine

from .. import controls, data, feedback, settings
from ..cache import cached
from ..charts.mixture import shown_rows
from ..text import t
from ..uploads import table_upload

_PRESELECTED = 30


@cached
def _measurements(table: engine.tables.Table) -> list[str]:
    """The number columns that are no identifiers, dates or codes; failing that, all of them."""
    aside = engine.analysis.reasons_to_set_aside(table)
    names = [name for name in table.number_columns if name not in aside] or table.number_columns
    return names[:_PRESELECTED]


@cached
def _dataset(
    table: engine.tables.Table,
    columns: tuple[str, ...],
    label_column: str | None,
    progress: engine.Progress,
) -> data.Dataset:
    """K begins at the number of known groups, or else at what analysing a sample finds."""
    dataset = engine.datasets.from_table(table, columns, label_column)
    if label_column is not None:
        return dataset
    sample = table.frame.iloc[shown_rows(len(table.frame), 2000)]
    try:
        k = engine.analyze(sample, columns, progress=progress).k
    except engine.InputError:
        return dataset
    return replace(dataset, n_components=k, cache_key=f"{dataset.cache_key} {k}")


def upload() -> None:
    """The uploader and the choice of columns. Each new choice becomes the visitor's data set."""
    table = table_upload("data")
    if table is None:
        st.caption(t("data.upload_help"))
        return
    columns = st.multiselect(
        t("data.columns"),
        table.number_columns,
        _measurements(table),
        key=f"columns-{table.fingerprint}",
        placeholder=t("shell.choose"),
        select_all=False,
        persist_state="session",
    )
    label_column = st.selectbox(
        t("data.label_column"),
        list(table.frame),
        None,
        key=f"labels-{table.fingerprint}",
        placeholder=t("data.no_labels"),
        persist_state="session",
    )
    with feedback.progress(t("selection.working"), "upload") as report:
        dataset = _dataset(table, tuple(columns), label_column, progress=report)
    if (left_out := len(table.frame) - len(dataset.rows)) > 0:
        st.caption(t("data.left_out", rows=left_out))
    is_new = st.session_state.get("uploaded") != dataset.cache_key
    is_shown = st.query_params.get(settings.DATA.id) == data.CUSTOM and data.is_own(dataset)
    if is_new or (not is_shown and st.button(t("data.use_table"))):
        st.session_state["uploaded"] = dataset.cache_key
        controls.write(dict.fromkeys(data.OF_ONE_DATASET))
        data.install(dataset)

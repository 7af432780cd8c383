"""The parts of the anomalies page: its two tables, its pictures, and the flagged rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

import engine

from . import shell, uploads
from .cache import cached
from .charts import anomalies as charts
from .charts.mixture import Array
from .controls import control
from .fields import Choice
from .text import has, language, md, t

Findings = engine.anomalies.Findings
Table = engine.tables.Table

_GRID = 80
_ROWS_LISTED = 1000
_OF_A_TABLE = {"normal": ("k", "x", "y"), "new": ("x", "y")}


@dataclass(frozen=True, eq=False)
class Job:
    normal: Table
    new: Table
    built_in: bool
    label: str | None = engine.anomalies.AUTO
    columns: tuple[str, ...] | None = None
    k: int | None = None

    @property
    def cache_key(self) -> Any:
        return self.normal.fingerprint, self.new.fingerprint, self.label, self.columns, self.k

    def title(self, column: str) -> str:
        return t(key) if self.built_in and has(key := f"anomalies.names.{column}") else column


@cached
def _example(name: str) -> list[Table]:
    return [engine.read_table(frame) for frame in engine.anomalies.EXAMPLES[name]()]


def example_job(name: str) -> Job:
    normal, new = _example(name)
    return Job(normal, new, True)


def holds_a_table() -> bool:
    return any(uploads.held_table(f"anomalies-{side}") for side in _OF_A_TABLE)


def uploaded_job() -> Job | None:
    """Two uploaders and, once both hold a table, the choice of labels and columns."""
    tables = []
    for column, side in zip(st.columns(2, gap="medium"), _OF_A_TABLE, strict=True):
        key, title = f"anomalies-{side}", t(f"anomalies.upload_{side}")
        with st.sidebar, st.container(key=key):
            tables.append(uploads.table_upload(key, label=title, preview=False))
        uploads.reset_if_replaced(key, _OF_A_TABLE[side])
        if tables[-1]:
            column.caption(md("anomalies.file", side=title, name=tables[-1].name))
        with column:
            uploads.table_preview(key)
    normal, new = tables
    if normal is None or new is None:
        st.info(t("anomalies.upload_both"))
        return None
    with st.sidebar:
        label, columns = _choose_columns(normal, new)
    return Job(normal, new, False, label, tuple(columns) or None)


def _choose_columns(normal: Table, new: Table) -> tuple[str | None, list[str]]:
    """The column of labels, and those to model. Being the visitor's text, they stay off the URL."""
    found, candidates = _label_options(Job(normal, new, False))
    # Keys follow the files, so that a choice never outlives the table that it was made for.
    state, key = st.session_state, f"anomalies-{normal.fingerprint}-{new.fingerprint}"
    if state.get("anomalies-choices", {}).get("key") != key:
        state["anomalies-choices"] = {"key": key, "label": found or "", "columns": []}
    chosen = state["anomalies-choices"]  # Streamlit forgets a widget that is not drawn

    def widget(name: str, value: Any) -> dict[str, Any]:
        state[id := f"{key}-{name}-{language()}"] = value
        return {"key": id, "on_change": partial(_note_choice, name, id)}

    label = st.selectbox(
        t("anomalies.labels"),
        ["", *candidates],
        format_func=lambda name: name or t("anomalies.no_labels"),
        **widget("label", chosen["label"]),
    )
    columns = st.multiselect(
        t("anomalies.columns"),
        [name for name in new.number_columns if name != label],
        placeholder=t("anomalies.suitable_columns"),
        select_all=False,
        **widget("columns", [name for name in chosen["columns"] if name != label]),
    )
    # With no labels found in the new table, the normal one may still have its own.
    return label or (None if found else engine.anomalies.AUTO), columns


def _note_choice(name: str, widget: str) -> None:
    st.session_state["anomalies-choices"][name] = st.session_state[widget]


@cached
def _label_options(job: Job) -> tuple[str | None, list[str]]:
    anomalies = engine.anomalies
    return anomalies.find_label(job.normal, job.new), anomalies.label_candidates(job.new)


@cached
def findings_of(job: Job, progress: engine.Progress | None = None) -> Findings:
    settings: dict[str, Any] = {"columns": job.columns, "label": job.label, "n_components": job.k}
    return engine.anomalies.detect(job.normal, job.new, progress=progress, **settings)


def choose_plane(job: Job, findings: Findings) -> tuple[int, ...]:
    """The columns to draw, as places among those modelled."""
    columns = findings.pairing.columns
    if len(columns) <= 2:
        return tuple(range(len(columns)))
    labels = {str(number): job.title(name) for number, name in enumerate(columns, 1)}
    chosen = (
        control(Choice(axis, first, tuple(labels), text=f"density.{axis}"), labels=labels)
        for axis, first in (("x", "1"), ("y", "2"))
    )
    return tuple(int(number) - 1 for number in dict.fromkeys(chosen))


@cached
def _plane(job: Job, plane: tuple[int, ...]) -> tuple[list[Array], dict[str, Array]]:
    findings = findings_of(job)
    rows = np.vstack([findings.pairing.normal[:, plane], findings.pairing.new[:, plane]])
    axes = engine.density.grid_axes(rows, _GRID if len(plane) == 2 else 5 * _GRID)
    points = engine.density.grid_points(axes)
    return axes, {method: findings.on_plane(plane, points, method) for method in findings.scores}


def boundaries(job: Job, findings: Findings, plane: tuple[int, ...], rate: float) -> None:
    """The three scores side by side."""
    axes, grids = _plane(job, plane)
    pairing = findings.pairing
    # A row far outside the picture rests on its edge.
    points = pairing.new[:, plane].clip([axis[1] for axis in axes], [axis[-2] for axis in axes])
    for column, (method, grid) in zip(st.columns(len(grids)), grids.items(), strict=True):
        flags, threshold = findings.flags(rate, method), findings.detector.threshold(rate, method)
        if method == "responsibility":
            # All of its action lies within a hair of 1.
            grid, threshold = -np.log(1 + 1e-15 - grid), -np.log(1 + 1e-15 - threshold)
        with column:
            st.markdown(_summary(findings, method, rate))
            figure = charts.boundary_chart(
                axes,
                grid - threshold,
                points,
                flags,
                pairing.truth,
                method=method,
                columns=[job.title(pairing.columns[index]) for index in plane],
                equal=job.built_in and len(pairing.columns) == 2,
                height=270,
            )
            shell.chart(figure, f"boundary-{method}")


def _summary(findings: Findings, method: str, rate: float) -> str:
    swatch = f':color[━]{{foreground="{charts.COLOURS[method]}"}}'
    lines = [f"{swatch} **{t(f'anomalies.methods.{method}')}**"]
    if curves := findings.curves.get(method):
        lines[0] += md("anomalies.auc", auc=curves.auc)
    if outcome := findings.outcome(rate, method):
        lines.append(md("anomalies.outcome", **outcome._asdict()))
    else:
        flags = findings.flags(rate, method)
        lines.append(md("anomalies.count", flagged=int(flags.sum()), rows=len(flags)))
    return "  \n".join(lines)


def scores_and_curves(findings: Findings, rate: float) -> None:
    outcome, scores = findings.outcome(rate), findings.scores["density"]
    threshold, truth = findings.detector.threshold(rate), findings.pairing.truth
    columns = st.columns(2 if findings.curves else 1)
    with columns[0]:
        shell.chart(
            charts.order_chart(scores, threshold, findings.flags(rate), truth, 240), "order"
        )
    if outcome and findings.curves:
        with columns[1]:
            shell.chart(charts.curves_chart(findings.curves, outcome, 240), "curves")


def flagged_file(table: Table, flagged: pd.DataFrame) -> bytes:
    rows = table.original().iloc[flagged["row"] - 1].set_axis(table.header, axis=1)
    return engine.tables.write_csv(rows, flagged, like=table)


def flagged_rows(job: Job, findings: Findings, rate: float) -> None:
    flagged, write_csv = findings.flagged(rate), engine.tables.write_csv
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(
            md("anomalies.flagged_title", rows=len(flagged)), anchor=False, width="content"
        )
        for name, contents in (
            ("flagged", lambda: flagged_file(job.new, flagged)),
            ("scored", lambda: write_csv(job.new, findings.verdicts(rate))),
        ):
            label = t(f"anomalies.download_{name}")
            st.download_button(label, contents, f"{name}.csv", "text/csv", on_click="ignore")
    if len(listed := flagged[:_ROWS_LISTED]):
        shown = job.new.frame.iloc[listed["row"] - 1].set_axis(listed.index)
        shown = shown.rename(columns=job.title)
        # Spaces keep these headings apart from the file's own, which are stripped.
        shown.insert(0, f"{t('anomalies.oddest')} ", listed["oddest_column"].map(job.title))
        shown.insert(0, f"{t('anomalies.log_density')} ", listed["log_density"].round(2))
        shown.insert(0, f"{t('anomalies.row')} ", listed["row"])
        st.dataframe(shown, hide_index=True, height=min(300, 36 * (len(listed) + 1)))
    if len(listed) < len(flagged):
        st.caption(md("anomalies.listed", rows=len(listed)))

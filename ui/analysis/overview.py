"""The first screen: the segments, their map, and what was decided on the way."""

import zlib

import streamlit as st

import engine

from .. import feedback, settings, shell
from ..charts import analysis as charts
from ..charts import style
from ..controls import control, write
from ..fields import Choice
from ..player import open_in_player
from ..text import literal, md, t, word_md
from . import choices

AXES = Choice("axes", "separating", ("separating", "principal", "columns"), text="analyze.axes")
_NAMED_ANALYSES = 50

wording = engine.analysis.wording


def identity(result: engine.analysis.Analysis) -> tuple[str, engine.analysis.Settings]:
    return result.table.fingerprint, result.settings


def _grouping(result: engine.analysis.Analysis) -> tuple[int, ...]:
    """Names belong to the segments, and outlive any change that leaves those as they are."""
    return zlib.crc32(result.labels.data), result.k, *result.table.frame.shape


def with_names(result: engine.analysis.Analysis) -> engine.analysis.Analysis:
    """The shared result, with the names that this visitor gave its segments."""
    names = st.session_state.get("segment-names", {}).get(_grouping(result))
    return result.renamed(names) if names else result


def show(result: engine.analysis.Analysis) -> None:
    left, right = st.columns([3, 2])
    with left:
        _map(result)
    with right:
        with st.container(height=440 if result.k > 12 else "content", gap="xsmall"):
            for k in range(result.k):
                _card(result, k)
        with st.container(horizontal=True):
            _renaming(result)
            if st.button(t("shell.open_in_player")):
                _to_player(result)
        if result.k > 1 and result.agreements:
            best = result.agreements[0]
            if best.ari > 0.2 or best.column == result.settings.labels:
                st.caption(word_md(wording.agreement_line(best)))
    _offers(result)
    feedback.show_notices(n for n in result.notices if n not in result.table.notices)


def _map(result: engine.analysis.Analysis) -> None:
    picture, width = st.container(), len(result.columns)
    if width == 1:
        with picture:
            shell.chart(charts.histogram(result), "map")
        return
    with st.container(horizontal=True):
        axes = control(AXES, default=AXES.default if width > 2 else "columns", hide_label=True)
        if axes == "columns":
            pair = sorted(result.summary.order[:2])
            columns = [_column(result, id, j) for id, j in zip("xy", pair, strict=True)]
            view = engine.analysis.column_view(result, columns)
            titles = [charts.axis_title(result.model.features[j]) for j in columns]
        else:
            separating = axes == "separating" and result.k > 1
            view = engine.analysis.projected_view(result, separating)
            key = "analyze.chart.separating" if separating else "charts.principal"
            titles = [t(key, n=n) for n in (1, 2)]
    with picture:
        shell.chart(charts.segment_map(result, view, titles), "map")


def _column(result: engine.analysis.Analysis, id: str, default: int) -> int:
    names = {str(j + 1): name for j, name in enumerate(result.columns)}
    field = Choice(id, str(default + 1), tuple(names), text=f"analyze.{id}")
    return int(control(field, labels=names, hide_label=True)) - 1


def _card(result: engine.analysis.Analysis, k: int) -> None:
    summary, roomy = result.summary, result.k <= 4
    with st.container(border=roomy, gap=None):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.html(f'<span style="color:{style.colour(k)}">⬤</span>', width="content")
            name = result.model.names[k]
            title = f"{k + 1} {literal(name)}" if name else t("analyze.segment", k=k + 1)
            key = "analyze.weighted_size" if result.plan.weights else "analyze.size"
            size = md(key, rows=int(summary.rows[k]), share=float(summary.shares[k]))
            st.markdown(f"**{title}** · {size}", width="content")
        if result.k > 1:
            st.caption(wording.character(result, k, word_md, 3 if roomy else 2))


def _renaming(result: engine.analysis.Analysis) -> None:
    # Streamlit keeps a callback for the whole session, so it must not hold on to the result.
    which = _grouping(result)
    keys = [f"name-{hash(which)}-{k}" for k in range(result.k)]

    def rename() -> None:
        given = st.session_state.setdefault("segment-names", {})
        given[which] = [st.session_state[key] for key in keys]
        if len(given) > _NAMED_ANALYSES:
            del given[next(iter(given))]

    with st.popover(t("analyze.rename")):
        for k, key in enumerate(keys):
            st.session_state[key] = result.model.names[k]
            label, most = t("analyze.segment", k=k + 1), engine.analysis.LONGEST_NAME
            st.text_input(label, key=key, on_change=rename, max_chars=most)


def _offers(result: engine.analysis.Analysis) -> None:
    offers, components = result.offers, result.model.mixture.n_components
    if not (offers.log or offers.n_principal or components > result.k):
        return
    with st.container(horizontal=True):
        if offers.log:
            logged = choices.positions(result.table, (*result.settings.log, *offers.log))
            st.button(t("analyze.take_log"), on_click=write, args=({choices.LOG.id: logged},))
        if offers.n_principal:
            label = t("analyze.take_principal", count=offers.n_principal)
            st.button(label, on_click=write, args=({settings.PRINCIPAL.id: offers.n_principal},))
        if components > result.k:
            label = t("analyze.take_apart", count=components)
            st.button(label, on_click=write, args=({choices.SEGMENTS.id: components},))


def _to_player(result: engine.analysis.Analysis) -> None:
    work = engine.analysis.workings(result)
    names = [charts.axis_title(feature) for feature in result.model.features]
    columns = {
        "columns": names,
        "standardised": [t("analyze.chart.standardised", column=name) for name in names],
        "principal": [t("charts.principal", n=n + 1) for n in range(work.rows.shape[1])],
    }
    dataset = engine.datasets.custom(
        work.rows,
        columns[work.space],
        weights=work.weights,
        n_components=work.mixture.n_components,
        same_units=work.space != "columns",
        title=result.table.name,
    )
    open_in_player(dataset, work.mixture, engine.Recipe(covariance_type=result.covariance_type))

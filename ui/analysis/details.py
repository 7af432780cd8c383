"""The views that explain the segments, and those that test them."""

import pandas as pd
import streamlit as st

import engine

from .. import feedback, shell
from ..cache import cached
from ..charts import analysis as charts
from ..charts.pairs import pair_plot
from ..controls import control
from ..fields import Choices, Flag
from ..text import t, word, word_md
from .overview import identity

PAIRS = Choices("pairs", (), (), text="analyze.pairs")
BOOTSTRAP = Flag("bootstrap", False, text="analyze.bootstrap")
_MOST_PAIRED, _LISTED = 6, 500

wording = engine.analysis.wording


def _heading(name: str, about: bool = True, **values: object) -> None:
    st.markdown(f"**{word_md(engine.Notice(f'analysis_title_{name}'))}**")
    if about:
        st.caption(word_md(engine.Notice(f"analysis_about_{name}", **values)))


def _table(table: pd.DataFrame, most: int = 5, hide_index: bool = True) -> None:
    if len(table):
        st.dataframe(
            table,
            hide_index=hide_index,
            placeholder="",
            height="content" if len(table) <= most else 36 * (most + 1),
        )


def profiles(result: engine.analysis.Analysis) -> None:
    st.caption(word_md(engine.Notice("analysis_about_profiles")))
    table = wording.profile_table(result, word)
    shell.chart(charts.profile_chart(result, table, shell.is_dark()), "profiles")
    if len(table) > charts.MOST_PROFILED:
        _table(table, 12)


def pairs(result: engine.analysis.Analysis) -> None:
    names = {str(j + 1): name for j, name in enumerate(result.columns)}
    default = tuple(str(j + 1) for j in sorted(result.summary.order[:4]))
    chosen = control(PAIRS, options=tuple(names), default=default, labels=names, hide_label=True)
    columns = [int(at) - 1 for at in (chosen or default)[:_MOST_PAIRED]]
    shell.chart(pair_plot(result, columns), "pairs")
    st.caption(t("analyze.pairs.about", most=_MOST_PAIRED))


def rows(result: engine.analysis.Analysis) -> None:
    with st.spinner(t("analyze.working")):
        unusual = wording.unusual_table(result, _LISTED, word)
    _heading("unusual", count=result.unusual.attrs["count"])
    _table(_with_cells(result, unusual))
    _heading("uncertain", count=len(result.uncertain))
    _table(_with_cells(result, wording.uncertain_table(result, _LISTED, word)), 7)


def _with_cells(result: engine.analysis.Analysis, listed: pd.DataFrame) -> pd.DataFrame:
    """The listed rows, whose numbers come first, followed by their cells."""
    cells = result.table.frame.iloc[listed.iloc[:, 0].to_numpy(int) - 1, :60]
    cells.columns = [f"{name} " if name in listed else name for name in cells]
    return listed.join(cells.reset_index(drop=True))


def checks(result: engine.analysis.Analysis) -> None:
    left, right = st.columns([6, 5], gap="medium")
    with left:
        _heading("models", about=False)
        st.caption(word_md(wording.model_line(result)))
        _table(wording.candidate_table(result, word), 8)
        st.caption(word_md(engine.Notice("analysis_about_models")))
    with right:
        _heading("labels", about=False)
        if not result.agreements:
            st.caption(t("analyze.no_labels"))
        for agreement in result.agreements[:1]:
            st.caption(word_md(wording.agreement_line(agreement)))
            _table(wording.agreement_table(result, agreement), hide_index=False)
        _heading("stability", about=False)
        if control(BOOTSTRAP):
            found = stability_of(result)
            values = {"draws": len(found.ari), "ari": float(found.ari.mean())}
            _table(wording.stability_table(result, found, word))
            st.caption(word_md(engine.Notice("analysis_about_stability", **values)))


def stability_of(result: engine.analysis.Analysis) -> engine.analysis.Stability:
    @cached
    def drawn(_identity: object, progress: engine.Progress) -> engine.analysis.Stability:
        return engine.analysis.stability(result, progress=progress)

    with feedback.progress(t("analyze.bootstrap.working"), "bootstrap") as report:
        return drawn(identity(result), progress=report)

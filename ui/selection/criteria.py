"""The criteria's curves, and the fit at any point of them."""

import streamlit as st

import engine

from .. import controls, data, feedback, settings, shell
from ..cache import cached
from ..charts.mixture import dataset_chart
from ..charts.selection import criterion_chart, describe_family
from ..fields import Choice, Flag, Whole
from ..player import open_in_player
from ..text import t, word
from .families import family_control, family_names

CRITERION = Choice("criterion", "bic", engine.CRITERIA, text="selection.criterion")
K_MAX = Whole("k_max", 9, 1, 60, text="selection.k_max")
THOROUGH = Flag("thorough", False, text="selection.thorough")
_HEIGHT = 410


@cached
def compare(
    dataset: data.Dataset,
    k_max: int,
    families: tuple[str, ...],
    criterion: str,
    seed: int,
    thorough: bool,
    progress: engine.Progress,
) -> engine.Selection:
    return engine.select_model(
        dataset.rows,
        range(1, k_max + 1),
        families,
        criterion,
        sample_weight=dataset.weights,
        random_state=seed,
        thorough=thorough,
        progress=progress,
    )


def show() -> None:
    with st.sidebar:
        dataset = data.picker("three_gaussians")
        criterion = controls.control(CRITERION)
        k_max = controls.control(K_MAX, default=min(max(9, dataset.n_components + 3), K_MAX.high))
        families = family_control()
        thorough = controls.control(THOROUGH)
        seed = controls.control(settings.SEED)
        dataset = data.view_controls(dataset)
    with feedback.progress(t("selection.working")) as report:
        selection = compare(dataset, k_max, families, criterion, seed, thorough, progress=report)
    names = family_names(families)
    _winners(selection, names, thorough)

    left, right = st.columns(2)
    with right:
        shown = _choose_entry(selection, names)
        shell.chart(dataset_chart(dataset, shown.mixture, height=_HEIGHT - 70), "fit")
        st.caption(describe_family(shown.covariance_type))
    with left:
        curves = criterion_chart(selection, names, shown, _HEIGHT)
        shell.chooser(curves, "curves", settings.K.id, "family")
        st.caption(t("selection.click"))
    feedback.show_notices([shown.flaw] if shown.flaw else [], warn=True)
    feedback.show_notices(_named(notice, selection, names) for notice in selection.notices)
    if st.button(t("shell.open_in_player"), "to-player", icon=":material/play_circle:"):
        recipe = settings.recipe_from({settings.COVARIANCE.id: shown.covariance_type}, dataset)
        open_in_player(None, shown.mixture, recipe)
    with controls.Fold("selection.table") as fold:
        if not fold.is_shut:
            st.dataframe(_table(selection, names), hide_index=True)
    with st.expander(t("selection.explain")):
        st.markdown(t("selection.criteria_help"))


def _name(entry: engine.Entry, names: dict[str, str]) -> str:
    return f"K = {entry.n_components} · {names[entry.covariance_type]}"


def _criteria(selection: engine.Selection) -> tuple[str, ...]:
    return tuple(each for each in engine.CRITERIA if each != "cv" or selection.criterion == "cv")


def _winners(selection: engine.Selection, names: dict[str, str], thorough: bool) -> None:
    sound = [entry for entry in selection.entries if entry.flaw is None]
    row = st.container(horizontal=True)
    for criterion in _criteria(selection):
        best = min(sound, key=lambda entry: round(getattr(entry, criterion), 6))
        # The search spent its effort where the chosen criterion might win.
        is_answer = thorough or criterion == selection.criterion
        key = "selection.picks" if is_answer else "selection.so_far"
        row.metric(t(key, criterion=t(f"selection.criterion.{criterion}")), _name(best, names))
    if not thorough:
        st.caption(t("selection.rough", criterion=t(f"selection.criterion.{selection.criterion}")))


def _named(
    notice: engine.Notice, selection: engine.Selection, names: dict[str, str]
) -> engine.Notice:
    """A notice that lists models, with their names as this page gives them."""
    if "models" not in notice.values:
        return notice
    listed = [entry for entry in selection.entries if entry.name in notice.values["models"]]
    return engine.Notice(notice.code, models=[_name(entry, names) for entry in listed])


def _choose_entry(selection: engine.Selection, names: dict[str, str]) -> engine.Entry:
    """Controls for the model to draw. Until they are moved, it is the best one."""
    best, most = selection.entries[0], max(entry.n_components for entry in selection.entries)
    across = st.columns(2)
    with across[0]:
        k = controls.control(settings.K, default=best.n_components, high=most)
    with across[1]:
        options = Choice("family", best.covariance_type, tuple(names), text="settings.cov")
        family = controls.control(options, labels=names)
    return next(e for e in selection.entries if (e.n_components, e.covariance_type) == (k, family))


def _table(selection: engine.Selection, names: dict[str, str]) -> dict[str, list[object]]:
    entries = selection.entries
    return {
        t("settings.cov.label"): [names[entry.covariance_type] for entry in entries],
        "K": [entry.n_components for entry in entries],
        t("charts.log_likelihood"): [round(entry.log_likelihood, 2) for entry in entries],
        t("selection.parameters"): [entry.n_parameters for entry in entries],
        **{
            t(f"selection.criterion.{criterion}"): [
                round(getattr(e, criterion), 2) for e in entries
            ]
            for criterion in _criteria(selection)
        },
        t("selection.note"): [word(entry.flaw) if entry.flaw else "" for entry in entries],
    }

"""Full, diagonal, PCA and factor analysers on data with many columns."""

from collections.abc import Mapping

import streamlit as st

import engine

from .. import controls, data, feedback, settings, shell
from ..cache import cached
from ..charts.mixture import dataset_chart
from ..charts.studies import digits_chart, held_out_chart
from ..fields import Whole
from ..numerals import signed
from ..text import t

TRAINING = Whole("training", 50, 5, 90, 5, text="algorithms.training_share")
_LEAST_COLUMNS = 4

compare = cached(engine.studies.compare_wide)


def show() -> None:
    with st.sidebar:
        dataset = data.picker("digits")
        if too_narrow := len(dataset.columns) < _LEAST_COLUMNS:
            dataset = settings.dataset_from({"data": "digits"})
        width = len(dataset.columns)
        percent = controls.control(TRAINING)
        kept = controls.control(
            settings.PRINCIPAL, default=min(15, width // 2), low=1, high=width, typed=False
        )
        recipe = controls.recipe_controls(
            dataset,
            (settings.FACTORS, settings.K, settings.SEED),
            advanced=False,
            factors=min(5, width // 4),
            tol=1e-3,
            max_iter=100,
        )
    if too_narrow:
        st.caption(t("algorithms.too_narrow"))
    with feedback.progress(t("shell.fitting")) as report:
        trials = compare(
            dataset, recipe, n_principal=kept, training_share=percent / 100, progress=report
        )

    left, right = st.columns([2, 3])
    with left:
        shell.chart(held_out_chart(trials, 280), "held-out")
    with right:
        if dataset.name == "digits":
            means = {_name(name): trial.fit.mixture.means for name, trial in trials.items()}
            shell.chart(digits_chart(means), "means")
        else:
            best = max(trials.values(), key=lambda trial: trial.held_out)
            shell.chart(dataset_chart(dataset, best.fit.mixture, height=280), "fit")
    _scores(trials)
    winner = max(trials, key=lambda name: trials[name].held_out)
    full = trials["full"]
    st.markdown(
        t(
            "algorithms.wide_result",
            winner=_name(winner),
            parameters=full.fit.n_parameters,
            rows=round(full.fit.n_rows),
            drop=full.training - full.held_out,
        )
    )
    st.caption(t("algorithms.wide_help"))


def _name(model: str) -> str:
    return t(f"algorithms.models.{model}")


def _scores(trials: Mapping[str, engine.studies.Trial]) -> None:
    rows = [
        {
            t("settings.cov.label"): _name(name),
            t("selection.parameters"): f"{trial.fit.n_parameters:,}",
            t("algorithms.training"): signed(trial.training, ",.2f"),
            t("algorithms.held_out"): signed(trial.held_out, ",.2f"),
            t("algorithms.ari"): "—" if trial.ari is None else signed(trial.ari, ".2f"),
            t("algorithms.milliseconds"): f"{1000 * trial.seconds:,.0f}",
        }
        for name, trial in trials.items()
    ]
    st.table(rows, border="horizontal", hide_index=True)

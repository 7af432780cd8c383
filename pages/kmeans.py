"""K-means and EM, played together from the same centres."""

from dataclasses import replace

import numpy as np
import streamlit as st

import engine
from ui import controls, data, settings, shell
from ui.player import crossing, files, links, reports
from ui.player.runs import Run, Start, first_centres, scale_of, twin_runs
from ui.player.studio import Studio, prepare
from ui.text import t

MOST_COMPONENTS = 50
VIEW = links.View(step=None, layers=("ellipses", "trails", "regions"))


def sigma_stops(dataset: data.Dataset) -> tuple[float, ...]:
    """Off, and then from a thousandth of the data's spread to above it."""
    unit = 10.0 ** np.clip(np.floor(np.log10(scale_of(dataset).max())), -90, 5)
    sizes = (0.001, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10)
    return (0.0, *(float(f"{size * unit:.2g}") for size in sizes))


shell.page("kmeans")
prepare("kmeans")
with st.sidebar:
    dataset = data.view_controls(data.picker())
    usual = min(dataset.n_components, MOST_COMPONENTS)
    k = controls.control(settings.K, default=usual, high=MOST_COMPONENTS)
    sigma = controls.control(settings.SIGMA, stops=sigma_stops(dataset))
    covariance = controls.control(settings.COVARIANCE, disabled=sigma > 0)
    kind, seed = controls.control(links.FROM), controls.control(settings.SEED)
    files.scene_uploader("kmeans")
recipe = controls.recipe_controls(dataset, (), advanced=False, k=k, cov=covariance)
recipe = replace(recipe, n_principal=None)


def fitter(start: Start, progress: engine.Progress | None) -> tuple[Run, Run]:
    centres = Start(start.means) if start.means else first_centres(dataset, kind, k, seed)
    return twin_runs(dataset, recipe, centres, progress=progress)


def below(runs: tuple[Run, ...]) -> None:
    note = t("player.alike", share=reports.alike(dataset, *runs))
    reports.show(reports.comparison(dataset, runs, note))
    st.caption(t("player.sigma_note"))
    crossing.to_player(recipe, kind, runs[1])


Studio("kmeans", dataset, recipe, fitter, below, VIEW, MOST_COMPONENTS).show()

"""The links between /em and /kmeans, each of which carries the model and its start.

Draw them below the player, within its fragment, or else they would miss a drag.
"""

from dataclasses import replace
from typing import Any

import streamlit as st

import engine

from .. import data, settings, shell
from ..text import t
from . import links, starts
from .runs import Run, Start

_KMEANS_STARTS = ("kmeans", "kmeans_wide")  # for which /kmeans has its own best one
_VIEW_IDS = ("axes", "x", "y")


def to_kmeans(recipe: engine.Recipe, run: Run) -> None:
    """Only what /kmeans has a control for, and the means from which this run began."""
    wanted = (settings.K.id, settings.COVARIANCE.id, settings.SIGMA.id, settings.SEED.id)
    values = {id: value for id, value in settings.values_of(recipe).items() if id in wanted}
    if recipe.start in links.FROM.options:
        values[links.FROM.id] = recipe.start
    means, first = run.start.means, run.reel.mixtures[0]
    if recipe.n_principal:  # these means and axes are not in the data's own columns
        means = ""
    else:
        values |= _view()
        is_whole = first.n_components == recipe.n_components
        if not means and is_whole and recipe.start not in _KMEANS_STARTS:
            means = Start.of(first).means
    _link("kmeans", t("player.to_kmeans"), values, Start(means), ":material/compare:")


def to_player(recipe: engine.Recipe, kind: str, run: Run) -> None:
    """The same EM run, alone."""
    recipe = replace(recipe, start=kind) if kind in engine.STARTS else recipe
    values = settings.values_of(recipe) | _view()
    _link("em", t("shell.open_in_player"), values, run.start, ":material/play_circle:")


def _view() -> dict[str, str | None]:
    return {id: st.query_params.get(id) for id in _VIEW_IDS}


def _link(page: str, label: str, values: dict[str, Any], start: Start, icon: str) -> None:
    values = data.link_values() | values
    if starts.fits_a_link(start):
        shell.link(page, label, values | starts.link_values(start), icon=icon)
    # A session holds one long start, which may be this page's, so it is replaced only on a click.
    elif st.button(label, f"to-{page}", icon=icon, type="tertiary"):
        shell.go(page, values | starts.link_values(start))

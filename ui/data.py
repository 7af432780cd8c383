"""The chosen data set, which follows the visitor from page to page."""

from dataclasses import replace
from typing import Any

import streamlit as st

import engine

from . import settings
from .charts.mixture import column_names
from .controls import Fold, control, read, write
from .fields import Choice, Field, Numbers
from .text import t

Dataset = engine.datasets.Dataset

CUSTOM = "custom"
_START_IDS = ("means", "weights", "covs")
# Settings that mean nothing on another data set: K, the columns drawn, a start given by hand.
OF_ONE_DATASET = (*settings.DATA_IDS, "k", "x", "y", "axes", *_START_IDS, "point")


def install(dataset: Dataset) -> None:
    """Make a visitor's own rows (`engine.datasets.custom`) their chosen data set.

    The rows stay in this visitor's session. Call it from a callback, or before `current`.
    """
    keep(dataset)
    write(dict.fromkeys(settings.DATA_IDS) | {settings.DATA.id: CUSTOM})


def keep(dataset: Dataset) -> None:
    """`install` for a page that is being left, whose address stays as it is."""
    st.session_state["own_dataset"] = dataset
    st.session_state["data_values"] = {settings.DATA.id: CUSTOM}


def own() -> Dataset | None:
    return st.session_state.get("own_dataset")


def is_own(dataset: Dataset) -> bool:
    return (mine := own()) is not None and mine.cache_key == dataset.cache_key


def link_values() -> dict[str, Any]:
    """The values with which another page opens on the data set that this page shows."""
    return dict(st.session_state["shown_data_values"])


def title(dataset: Dataset) -> str:
    """Plain text, which may be a user's own."""
    return dataset.title or t(f"settings.data.{dataset.name}")


def current(default: str = settings.DATA.default) -> Dataset:
    """The chosen data set, with no control. `default` serves a visitor who has chosen none."""
    return _dataset(_chosen_name(default))


def picker(default: str = settings.DATA.default, *, folded: bool = True) -> Dataset:
    """A list of the data sets, with the chosen one's settings (`folded` away) below it."""
    name, mine = _chosen_name(default), own()
    control(
        settings.DATA,
        # With no default, every choice is written out, and so follows the visitor.
        default=name if settings.DATA.id not in st.query_params else "",
        options=_names(),
        labels={CUSTOM: t("settings.own_data", title=mine.title)} if mine and mine.title else None,
        also=dict.fromkeys(id for id in OF_ONE_DATASET if id != settings.DATA.id),
    )
    with Fold("settings.data_options") if folded else st.container():
        for field in _fields(name):
            if not isinstance(field, Numbers):
                control(field, also={settings.DATA.id: name})
    return _dataset(name)


def view_controls(dataset: Dataset) -> Dataset:
    """For more than two columns, a choice of what to draw. Fits always use every column."""
    if len(dataset.columns) <= 2:
        return dataset
    axes = Choice("axes", "columns" if dataset.view else "principal", ("columns", "principal"))
    if control(axes) == "principal":
        return replace(dataset, view=None)
    names = {str(number): name for number, name in enumerate(column_names(dataset), 1)}
    x, y = (
        int(control(Choice(id, str(first + 1), tuple(names)), labels=names)) - 1
        for id, first in zip("xy", dataset.view or (0, 1), strict=True)
    )
    return replace(dataset, view=(x, y))


def _fields(name: str) -> tuple[Field[Any], ...]:
    generator = () if name == CUSTOM else settings.data_fields(name).values()
    return (*generator, settings.SCALE, settings.STANDARDIZE)


def _names() -> tuple[str, ...]:
    return (CUSTOM, *settings.DATA.options) if own() else settings.DATA.options


def _chosen_name(default: str) -> str:
    arrived = st.session_state.pop("just_arrived", False)
    if arrived and not any(id in st.query_params for id in settings.DATA_IDS):
        write(st.session_state.get("data_values", {}))
    if st.query_params.get(settings.DATA.id) == CUSTOM and not own():
        write(dict.fromkeys((settings.DATA.id, *_START_IDS)))
        st.toast(t("shell.own_data_gone"), duration="long")
    return read(settings.DATA, default=default, options=_names())


def _dataset(name: str) -> Dataset:
    values = {field.id: read(field) for field in _fields(name)}
    given = {id: value for id, value in values.items() if id in st.query_params}
    st.session_state["shown_data_values"] = {settings.DATA.id: name, **given}
    if given or settings.DATA.id in st.query_params:
        st.session_state["data_values"] = link_values()
    else:  # nothing is chosen, or Back has undone the choice
        st.session_state.pop("data_values", None)
    if name == CUSTOM and (mine := own()):
        return mine.rescaled(values[settings.SCALE.id], values[settings.STANDARDIZE.id])
    return settings.dataset_from({settings.DATA.id: name, **values})

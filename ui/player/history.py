"""Undo: what the page was like before each edit."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import streamlit as st

from .. import data, settings
from . import starts
from .runs import Start

_DEPTH = 50
_MOST_BYTES = 50_000_000  # of rows; the latest edit can be undone whatever its size
_RESTORED = (*settings.DATA_IDS, "k", "pca", "point", "homework", "points", "x", "y", "axes")


class Moment(NamedTuple):
    values: dict[str, Any]
    start: Start
    own: data.Dataset | None


def moments_of(state: dict[str, Any]) -> list[Moment]:
    """None is left once the visitor's data has changed elsewhere: going back would discard that."""
    if state.get("history_ends_on") != _key(data.own()):
        state["history"] = []
    moments: list[Moment] = state.setdefault("history", [])
    return moments


def _key(own: data.Dataset | None) -> object:
    return own and own.cache_key


def note(state: dict[str, Any], view: Mapping[str, Any], made: data.Dataset | None = None) -> None:
    """Call it before an edit, with the browser's link values and any data that the edit made."""
    values = {id: st.query_params.get(id) for id in _RESTORED}
    values |= st.session_state.get("shown_data_values", {}) | dict(view)
    moments = moments_of(state)
    state["history_ends_on"] = _key(made or data.own())
    moments.append(Moment(values, starts.read(), data.own()))
    while len(moments) > 1 and (len(moments) > _DEPTH or _bytes(moments) > _MOST_BYTES):
        del moments[0]


def _bytes(moments: list[Moment]) -> int:
    return sum(own.rows.nbytes for own in {moment.own for moment in moments} if own)


def undo(state: dict[str, Any]) -> None:
    if not (moments := moments_of(state)):
        return
    values, start, own = moments.pop()
    if own is not None:
        data.install(own)
        state["history_ends_on"] = _key(own)
    starts.write(start, **values)
    state.update(opening=state.get("opening", 0) + 1, whole_page=True)

"""Putting a film on the page, and hearing back from it."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

import engine

from .. import modules
from . import links
from .backdrop import columns_of
from .film import Film, film_of, inspection
from .packing import pack
from .runs import Run
from .wording import words_of

Message = dict[str, Any]

_WEB = Path(__file__).with_name("web")
_WATCH_ONLY = {
    "tools": [],
    "exports": ["png", "svg"],
    "editable": False,
    "shapeable": False,
    "linked": False,
    "height": None,
}


@cache
def _component() -> Callable[..., Any]:
    script, style = modules.script(_WEB / "main.js"), (_WEB / "player.css").read_text("utf-8")
    return st.components.v2.component("em_player", js=script, css=style)


def memory(key: str) -> dict[str, Any]:
    """What the server remembers of one visitor's player."""
    return st.session_state.setdefault(f"{key}-memory", {})


def mount(
    dataset: engine.datasets.Dataset,
    runs: tuple[Run, ...],
    key: str,
    view: links.View,
    point: int,
    on_message: Callable[[Film, Message], None],
    abilities: Mapping[str, Any],
) -> Film:
    """`point` is the row to inspect, from 1. `on_message` is called before the next run."""
    film = film_of(dataset, columns_of(dataset), *runs)
    known = 0 < point <= len(dataset.rows)
    inspected, arithmetic = inspection(dataset, film, point - 1) if known else (None, b"")
    absent = {
        "truth": dataset.labels is None,
        "density": film.backdrop.flat,
        "stretch": not film.description["equal"],
    }
    header = {
        "film": film.description,
        "inspected": inspected,
        "answered": memory(key).get("answered", ""),
        "opening": {"id": memory(key).get("opening", 0), **asdict(view)},
        "defaults": view.link_defaults(),
        "layers": [name for name in links.ALL_LAYERS if not absent.get(name)],
        **words_of(dataset, film),
        **_WATCH_ONLY,
        **abilities,
    }

    def heard() -> None:
        message = st.session_state[key].get("message")
        if message and message["id"] != memory(key).get("answered"):
            memory(key)["answered"] = message["id"]
            on_message(film, message)

    _component()(key=key, data=pack(header, film.body, arithmetic), on_message_change=heard)
    return film

"""Starting parameters that the visitor gave, by link, by typing or by dragging."""

import streamlit as st

from .. import controls, settings
from ..text import t
from . import links
from .links import HELD
from .runs import Start

_IDS = tuple(field.id for field in links.START_FIELDS)
_LONGEST = 3000
# A change to any of these asks for another start than the given one.
_RIVALS = (
    *(field.id for field in (settings.K, settings.START, settings.SCALE, settings.STANDARDIZE)),
    *(settings.PRINCIPAL.id, "from"),
)


def fits_a_link(start: Start) -> bool:
    return sum(map(len, start)) <= _LONGEST


def link_values(start: Start) -> dict[str, str | None]:
    if not fits_a_link(start):
        st.session_state["held_start"], start = start, Start(HELD)
    return {id: text or None for id, text in zip(_IDS, start, strict=True)}


def read() -> Start:
    start = Start(*map(controls.read, links.START_FIELDS))
    if start.means != HELD:
        return start
    if "held_start" not in st.session_state:
        st.toast(t("player.start_gone"), duration="long")
        write(Start())
    return st.session_state.get("held_start", Start())


def write(start: Start, **others: object) -> None:
    controls.write(link_values(start) | others)
    remember()


def remember() -> None:
    """Note that the start and its rivals, as they now stand, belong together."""
    st.session_state["start_context"] = _context()


def drop_if_overruled() -> None:
    """Call it before the controls are drawn."""
    before, (means, rivals) = st.session_state.get("start_context"), _context()
    arriving = st.session_state.get("just_arrived")
    if before and not arriving and means == before[0] and rivals != before[1]:
        write(Start())
    remember()


def _context() -> tuple[str | None, list[str | None]]:
    query = st.query_params
    noisy = query.get(settings.ALGORITHM.id) in ("stochastic", "minibatch")  # these use the seed
    seed = None if noisy else query.get(settings.SEED.id)
    return query.get(links.MEANS.id), [seed, *map(query.get, _RIVALS)]


def text_boxes() -> None:
    if st.query_params.get(links.MEANS.id) == HELD:
        st.caption(t("player.start_held"))
        return
    for field in links.START_FIELDS:
        controls.control(field)

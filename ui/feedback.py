"""Telling the visitor what was found, what was refused, and how far the work has come."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

import engine

from . import turns
from .text import t, word_md

_QUIET_SECONDS = 0.4
_REDRAW_SECONDS = 0.1


def show_notices(notices: Iterable[engine.Notice], *, warn: bool = False) -> None:
    """All of them in one box."""
    if lines := [word_md(notice) for notice in notices]:
        (st.warning if warn else st.info)("  \n".join(dict.fromkeys(lines)))


@contextmanager
def refusals() -> Iterator[None]:
    """Show an InputError as a message, and carry on after the block.

    The router does the same for a whole page, which then ends at the refusal.
    """
    try:
        yield
    except engine.InputError as refusal:
        st.error(word_md(refusal))


@contextmanager
def progress(label: str, key: str = "work") -> Iterator[engine.Progress]:
    """Give a `progress=` callback for the engine. Work that lasts gets a bar and a Cancel button.

    Any action of the visitor's, and leaving, ends this run at its next report, though not from
    within a fragment. Once cancelled, the page ends here until a setting changes or the
    visitor asks again. At each report, long work also gives way to other visitors.
    """
    job, state = st.query_params.to_dict(), f"cancelled-{key}"
    slot = st.empty()
    if st.session_state.get(state) == job:
        with slot.container(horizontal=True, vertical_alignment="center"):
            st.info(t("shell.cancelled"))
            st.button(t("shell.resume"), f"resume-{key}", on_click=_forget, args=(state,))
        st.stop()
    _forget(state)
    due, bar = time.monotonic() + _QUIET_SECONDS, None

    def cancel() -> None:
        st.session_state[state] = job

    def report(share: float) -> None:
        draw(share)
        turns.give_way(lambda: draw(share))

    def draw(share: float) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if bar is None:
            row = slot.container(horizontal=True, vertical_alignment="center")
            bar = row.progress(0.0, label)
            row.button(t("shell.cancel"), f"cancel-{key}", on_click=cancel)
        bar.progress(min(max(float(share), 0.0), 1.0), label)
        due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield report
    except engine.InputError:
        slot.empty()
        raise
    slot.empty()


def _forget(state: str) -> None:
    st.session_state.pop(state, None)

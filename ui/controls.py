"""Controls whose values live in the URL.

The URL is the only truth: a control is set from it on every run, and writes to it when moved. So a
link, the Back button and a guided experiment all restore a page in the same way.
"""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import streamlit as st

import engine

from . import settings
from .fields import Choice, Choices, Field, Flag, Real, Text, Whole, to_text
from .text import has, language, md, t

_in_shut_fold = ContextVar("in_shut_fold", default=False)


class Fold:
    """An expander, named by a text key. While it is shut, the controls in it are only read.

    A browser would redraw them, unseen, on every action. Opening it runs the page again.
    """

    def __init__(self, text: str, *, expanded: bool = False) -> None:
        self._box = st.expander(t(text), expanded, key=f"fold-{text}-{expanded}", on_change="rerun")
        self.is_shut = not self._box.open

    def __enter__(self) -> Fold:
        self._box.__enter__()
        self._token = _in_shut_fold.set(self.is_shut)
        return self

    def __exit__(self, *failure: Any) -> None:
        _in_shut_fold.reset(self._token)
        self._box.__exit__(*failure)


def read[Value](field: Field[Value], **changes: Any) -> Value:
    """A setting's value, with no control. A bad value in the link is dropped, with a message."""
    field = replace(field, **changes) if changes else field
    if (text := st.query_params.get(field.id)) is None:
        return field.default
    try:
        return field.parse(text)
    except ValueError:
        del st.query_params[field.id]
        # A value that the visitor set, and another control has since ruled out, is no bad link.
        if st.session_state.get("written", {}).get(field.id) != text:
            st.toast(md("shell.bad_link", name=field.id, value=text[:40]), duration="long")
        return field.default


def write(values: Mapping[str, Any]) -> None:
    """Change settings by id, in one step of the browser's history. None removes one."""
    before = st.query_params.to_dict()
    after = {id: to_text(value) for id, value in {**before, **values}.items() if value is not None}
    if after != before:
        st.query_params.from_dict(after)
        st.session_state["written"] = after


def control[Value](
    field: Field[Value],
    *,
    labels: Mapping[str, str] | None = None,
    also: Mapping[str, Any] | None = None,
    disabled: bool = False,
    hide_label: bool = False,
    **changes: Any,
) -> Value:
    """Draw a setting's control here, and give its value.

    `changes` alter the field for this page (`default=3, high=12`). `labels` name options that the
    catalogues cannot know. `also` is written to the URL whenever the control is moved.
    """
    field = replace(field, **changes) if changes else field
    value = read(field)
    if _in_shut_fold.get():
        return value
    key = f"{field.id}-{language()}"  # a browser knows an option by its label

    def moved() -> None:
        chosen = st.session_state[key]
        is_default = to_text(chosen) == to_text(field.default)
        text = None if is_default else to_text(chosen)
        # After two quick moves, the browser reports a URL that lacks the first.
        moves = st.session_state.get("moves", {}) | {field.id: text}
        write({**moves, **(also or {})})
        st.session_state["moves"] = moves

    st.session_state[key] = list(value) if isinstance(value, tuple) else value
    help_key = f"{field.text_key}.help"
    _WIDGETS[type(field)](
        field,
        value,
        labels or {},
        label=t(f"{field.text_key}.label"),
        help=t(help_key) if has(help_key) else None,
        key=key,
        on_change=moved,
        disabled=disabled,
        label_visibility="collapsed" if hide_label else "visible",
    )
    return value


def forget_undone_moves() -> None:
    """Keep only the moves that the URL still shows. Back and links undo the others."""
    moves = st.session_state.get("moves", {}).items()
    st.session_state["moves"] = {id: text for id, text in moves if st.query_params.get(id) == text}


def option_label(field: Field[Any], option: str) -> str:
    return t(key) if has(key := f"{field.text_key}.{option}") else option


def _number(field: Whole | Real, value: Any, _: Mapping[str, str], **common: Any) -> None:
    kind = int if isinstance(field, Whole) else float
    low, high, step = kind(field.low), kind(field.high), kind(field.step)
    if field.stops:
        stops = sorted({*(s for s in field.stops if low <= s <= high), value, field.default})
        names = {stop: f"{stop:,}" if kind is int else f"{stop:g}" for stop in stops}
        if has(zero := f"{field.text_key}.zero"):
            names[0] = t(zero)
        st.select_slider(options=stops, format_func=names.__getitem__, **common)
    elif field.typed or low == high:
        st.number_input(min_value=low, max_value=high, step=step, **common)
    else:
        st.slider(min_value=low, max_value=high, step=step, format="%g", **common)


def _choice(field: Choice | Choices, _: Any, labels: Mapping[str, str], **common: Any) -> None:
    names = {option: labels.get(option) or option_label(field, option) for option in field.options}
    common |= {"options": field.options, "format_func": names.__getitem__}
    if isinstance(field, Choices) and field.buttons:
        st.pills(selection_mode="multi", **common)
    elif isinstance(field, Choices):
        st.multiselect(placeholder=t("shell.choose"), select_all=False, **common)
    elif field.buttons:
        st.segmented_control(required=True, **common)
    else:
        st.selectbox(**common)


def _flag(field: Flag, value: bool, _: Mapping[str, str], **common: Any) -> None:
    st.toggle(**common)


def _text(field: Text, value: str, _: Mapping[str, str], **common: Any) -> None:
    st.text_input(**common)


_WIDGETS: dict[type, Callable[..., None]] = {
    Whole: _number,
    Real: _number,
    Choice: _choice,
    Choices: _choice,
    Flag: _flag,
    Text: _text,
}


def recipe_controls(
    dataset: engine.datasets.Dataset,
    shown: Iterable[Field[Any]] = (
        *(settings.K, settings.COVARIANCE, settings.START, settings.SEED, settings.ALGORITHM),
    ),
    *,
    advanced: bool = True,
    **defaults: Any,
) -> engine.Recipe:
    """Controls for a fit, and its Recipe. `defaults` are this page's own, by id.

    What only one algorithm or family uses appears when it is chosen. With `advanced`, the stop
    rules and remedies follow, folded away. Settings with no control still follow the link.
    """
    defaults = {settings.K.id: min(dataset.n_components, settings.K.high), **defaults}
    values: dict[str, Any] = {}

    def draw(fields: Iterable[Field[Any]]) -> None:
        for field in fields:
            if field.id not in values:
                values[field.id] = control(field, default=defaults.get(field.id, field.default))
                draw(_FOLLOWERS.get(values[field.id], ()))

    draw(shown)
    if advanced:
        with Fold("settings.stop_rules"):
            draw(settings.STOP_RULES)
        with Fold("settings.remedies"):
            draw((*settings.REMEDIES, settings.RESTARTS, settings.PRINCIPAL))
    for field in settings.RECIPE.values():
        if field.id not in values:
            values[field.id] = read(field, default=defaults.get(field.id, field.default))
    return settings.recipe_from(values, dataset)


_FOLLOWERS: dict[Any, tuple[Field[Any], ...]] = {
    "factor": (settings.FACTORS,),
    "minibatch": (settings.BATCH,),
    "gradient": (settings.RATE,),
    "variational": (settings.CONCENTRATION,),
}

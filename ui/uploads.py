"""A visitor's own table: the uploader, what was understood of the file, and the overrides.

The file is held in the visitor's session, since Streamlit forgets an upload on a page switch.
"""

from __future__ import annotations  # or naming a field's type would load that part of the engine

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

import engine

from . import controls, feedback
from .settings import DATA_IDS
from .text import language, literal, md, t, word_md

_OPEN_NOTICES = 6
_PREVIEW_ROWS = 50
_PREVIEW_COLUMNS = 100
_SETTING_MAY_HELP = ("table_bad_encoding", "table_no_rows")
_MARKS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space", ".": "point"}


@dataclass(frozen=True)
class _Attempt:
    """A file, the settings that it is read with, and what came of that."""

    name: str
    data: bytes = field(repr=False)
    settings: dict[str, Any] = field(default_factory=dict)
    table: engine.tables.Table | None = None
    refusal: engine.Notice | None = None
    reading: engine.tables.Reading | None = None  # tells the settings to offer, even if refused


@dataclass
class _Desk:
    latest: _Attempt | None = None
    usable: _Attempt | None = None  # the latest attempt that gave a table of numbers
    round: int = 0  # a widget is emptied by giving it a new key


def table_upload(
    key: str, *, label: str | None = None, preview: bool = True
) -> engine.tables.Table | None:
    """Draw an uploader, and give the last table with numbers that this visitor brought to it.

    A file that is refused shows why, and leaves the earlier table in place. With `preview=False`,
    call `table_preview(key)` wherever there is more room.
    """
    desk = _desk(key)
    widget = f"{key}-file-{desk.round}"
    shown = st.file_uploader(
        label or t("tables.upload"),
        type=engine.tables.SUFFIXES,
        key=widget,
        on_change=_receive,
        args=(key, widget),
    )
    if desk.latest and not (desk.latest.table or desk.latest.refusal):
        with st.spinner(t("tables.reading")):
            desk.latest = _read(desk.latest)
            if not desk.latest.refusal:
                desk.usable = desk.latest
    if desk.latest and desk.latest.refusal:
        st.error(f"{literal(desk.latest.name)}  \n{word_md(desk.latest.refusal)}")
    if desk.usable and (shown is None or desk.usable is not desk.latest):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(md("tables.in_use", name=desk.usable.name))
            st.button(t("tables.remove"), f"{key}-remove", on_click=forget_table, args=(key,))
    if preview:
        table_preview(key)
    return held_table(key)


def table_preview(key: str) -> None:
    """The findings about the table in use, and a fold with its first rows and the overrides.

    The fold is a refused file's instead, while its overrides may yet rescue it.
    """
    desk = _desk(key)
    if table := held_table(key):
        _findings(table)
    attempt = desk.latest if desk.latest and desk.latest.reading else desk.usable
    if attempt is None or attempt.reading is None:
        return
    title = md(
        "tables.settings_refused" if attempt.refusal else "tables.settings", name=attempt.name
    )
    with st.expander(title, expanded=bool(attempt.refusal or attempt.settings)):
        if (table := attempt.table) is None:
            _overrides(key, attempt, attempt.reading)
            return
        if attempt.refusal:
            feedback.show_notices(table.notices[:_OPEN_NOTICES])
        st.caption(
            t(
                "tables.summary",
                rows=len(table.frame),
                columns=len(table.columns),
                numbers=len(table.number_columns),
                unparsed=sum(column.unparsed for column in table.columns),
            )
        )
        _overrides(key, attempt, attempt.reading)
        values, columns = st.tabs([t("tables.first_rows"), t("tables.columns")])
        values.dataframe(
            table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS],
            hide_index=True,
            height=220,
            placeholder="",
        )
        columns.dataframe([_describe(one) for one in table.columns], hide_index=True, height=220)


def _findings(table: engine.tables.Table) -> None:
    notices, further = table.notices[:_OPEN_NOTICES], table.notices[_OPEN_NOTICES:]
    feedback.show_notices(notices, warn=any(column.unparsed for column in table.columns))
    if further:
        with st.expander(md("tables.further", name=table.name, count=len(further))):
            feedback.show_notices(further)


def held_table(key: str) -> engine.tables.Table | None:
    """What `table_upload(key)` gives, with nothing drawn."""
    usable = _desk(key).usable
    return usable.table if usable else None


def forget_table(key: str) -> None:
    st.session_state[f"{key}-desk"] = _Desk(round=_desk(key).round + 1)


def reset_if_replaced(key: str, ids: Iterable[str]) -> None:
    """Remove these settings once the table that they were made for is replaced or removed."""
    table, before = held_table(key), st.session_state.get(f"{key}-owner")
    st.session_state[f"{key}-owner"] = now = table and table.fingerprint
    if before and before != now:
        rewrite(dict.fromkeys(ids))


def keep_settings(page: str, in_use: bool) -> None:
    """Note the page's settings for `recall_settings`, if it shows the visitor's own table."""
    # The chosen data set follows the visitor by itself.
    own = {id: text for id, text in _page_settings().items() if id not in DATA_IDS}
    st.session_state[f"{page}-settings"] = own if in_use else {}


def recall_settings(page: str) -> None:
    """The menu's links hold no settings, so a return by one gets those that were left here."""
    if st.session_state.get("just_arrived") is True:
        st.session_state["just_arrived"] = "recalled"  # `ui.data` has yet to see the arrival
        if not _page_settings():
            rewrite(st.session_state.get(f"{page}-settings", {}))


def rewrite(values: dict[str, Any]) -> None:
    """Change settings during a run, such that the next move of a control does not undo it."""
    controls.write(values)
    controls.forget_undone_moves()


def _page_settings() -> dict[str, str]:
    from .shell import SITE_IDS  # importing the shell loads pandas

    return {id: text for id, text in st.query_params.to_dict().items() if id not in SITE_IDS}


def _desk(key: str) -> _Desk:
    return st.session_state.setdefault(f"{key}-desk", _Desk())


def _receive(key: str, widget: str) -> None:
    desk = _desk(key)
    if (file := st.session_state.get(widget)) is not None:
        desk.latest = _Attempt(file.name, file.getvalue())
    else:
        # The browser also reports an empty uploader between one file and the next, which may
        # be a bad one. So only the Remove button forgets a table.
        desk.latest = desk.usable


def _read(attempt: _Attempt) -> _Attempt:
    try:
        table = engine.read_table(attempt.data, name=attempt.name, **attempt.settings)
    except engine.InputError as refusal:
        # Kept as a plain notice, because an exception holds on to every frame behind it.
        notice = engine.Notice(refusal.code, **refusal.values)
        reading = attempt.reading
        if reading is None and refusal.code in _SETTING_MAY_HELP:
            reading = engine.tables.Reading(engine.tables.format_of(attempt.data))
        return replace(attempt, refusal=notice, reading=reading)
    lack = None if table.number_columns else engine.Notice("table_no_numbers")
    return replace(attempt, table=table, refusal=lack, reading=table.reading)


def _describe(column: engine.tables.Column) -> dict[str, Any]:
    return {
        t("tables.column.name"): column.name,
        t("tables.column.kind"): f"{t(f'tables.kind.{column.kind}')} {column.unit}".strip(),
        t("tables.column.missing"): column.missing,
        t("tables.column.unparsed"): column.unparsed,
    }


def _overrides(key: str, attempt: _Attempt, reading: engine.tables.Reading) -> None:
    tables = engine.tables
    offered: dict[str, Sequence[Any]] = {}
    if reading.format == "text":
        offered = {"encoding": list(tables.ENCODINGS), "separator": tables.SEPARATORS}
    if len(reading.sheets) > 1:
        offered["sheet"] = reading.sheets
    offered["decimal"] = tables.DECIMAL_MARKS
    if reading.format != "parquet":
        offered["header_row"] = range(max(30, (reading.header_row or 0) + 10) + 1)
    with st.container(horizontal=True):
        for setting, options in offered.items():
            _override(key, attempt, setting, options, getattr(reading, setting))


def _override(
    key: str, attempt: _Attempt, setting: str, options: Sequence[Any], found: Any
) -> None:
    chosen = attempt.settings.get(setting)
    automatic = t("tables.automatic")
    if attempt.table and chosen is None:
        automatic = t("tables.found", value=_named(setting, found))
    labels = [automatic, *(_named(setting, option) for option in options)]
    values = [None, *options]
    widget = f"{key}-{setting}-{language()}"
    # The attempt is the truth: a new file, or a return to this page, must reset the widget.
    st.session_state[widget] = values.index(chosen) if chosen in values else 0

    def choose() -> None:
        settings = {**attempt.settings, setting: values[st.session_state[widget]]}
        _desk(key).latest = replace(attempt, settings=settings, table=None, refusal=None)

    st.selectbox(
        t(f"tables.setting.{setting}"),
        range(len(values)),
        format_func=labels.__getitem__,
        key=widget,
        on_change=choose,
        width=205,
    )


def _named(setting: str, value: Any) -> str:
    if setting == "header_row":
        return t("tables.row", row=value) if value else t("tables.no_header")
    if setting == "encoding":
        return engine.tables.ENCODINGS.get(value, value.upper())
    return value if setting == "sheet" else t(f"tables.mark.{_MARKS[value]}")

"""The sidebar: which table, and how to analyse it.

Columns stand in the URL by their position, so a link never holds a visitor's text.
"""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

import engine

from .. import settings, uploads
from ..cache import cached
from ..controls import Fold, control, option_label, read
from ..fields import Choice, Choices, Flag, Text, Whole
from ..text import has, language, t

UPLOAD = "analyze"
_MOST = engine.analysis.MOST_SEGMENTS

EXAMPLE = Choice("example", "penguins", tuple(engine.analysis.EXAMPLES), text="analyze.example")
OWNER = Text("table", "")  # the upload that the column settings belong to
COLUMNS = Choices("columns", (), (), text="analyze.columns")
LOG = Choices("log", (), (), text="analyze.log")
WEIGHTS = Choice("weights", "none", (), text="analyze.weights")
LABELS = Choice("labels", "none", (), text="analyze.labels")
SEGMENTS = Whole("segments", 0, 0, _MOST, stops=(*range(13), 15, 20), text="analyze.segments")
LARGEST = Whole("max_k", 9, 2, _MOST, stops=(*range(2, 13), 15, 20, 30), text="analyze.largest")
FAMILY = Choice("family", "all", ("all", *engine.COVARIANCE_TYPES[:-1]), text="analyze.family")
CRITERION = Choice("criterion", "auto", engine.analysis.CRITERIA, text="analyze.criterion")
REPEATS = Flag("repeats", False, text="analyze.repeats")
_OF_COLUMNS = dict.fromkeys(("columns", "log", "weights", "labels", "pca", "x", "y", "pairs"))
_OF_A_TABLE = _OF_COLUMNS | {SEGMENTS.id: None}


def choose_table() -> engine.tables.Table:
    uploads.recall_settings(UPLOAD)
    before = uploads.held_table(UPLOAD)
    own = uploads.table_upload(UPLOAD, label=t("analyze.upload"), preview=False)
    uploads.reset_if_replaced(UPLOAD, _OF_A_TABLE)
    if read(OWNER) != (owner := own.fingerprint[:8] if own else ""):
        # A link's number of segments suits the table at hand; its columns count another's.
        stale = _OF_COLUMNS if own is before else _OF_A_TABLE
        uploads.rewrite({**stale, OWNER.id: owner or None})
    uploads.keep_settings(UPLOAD, in_use=own is not None)
    return own or _example(control(EXAMPLE, also=_OF_A_TABLE), language())


def example_file() -> bytes | None:
    """The built-in table that is shown, if it is one."""
    if uploads.held_table(UPLOAD):
        return None
    return engine.analysis.example_csv(read(EXAMPLE), _translated)


def _translated(name: str) -> str:
    return next((t(k) for k in (f"analyze.names.{name}", f"charts.names.{name}") if has(k)), name)


@cached
def _example(name: str, _language: str) -> engine.tables.Table:
    return engine.read_table(example_file(), name=t(f"analyze.files.{name}"))


@cached
def _set_aside(table: engine.tables.Table, asked: engine.analysis.Settings) -> dict[str, str]:
    try:
        return engine.analysis.plan_of(table, asked).set_aside
    except engine.InputError:  # the analysis itself will say why
        return engine.analysis.reasons_to_set_aside(table)


def positions(table: engine.tables.Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(str(table.frame.columns.get_loc(name) + 1) for name in names)


def choose_settings(table: engine.tables.Table) -> engine.analysis.Settings:
    names = dict(zip(positions(table, table.frame), table.frame, strict=True))
    numbers = positions(table, table.number_columns)
    top, more = st.container(), Fold("analyze.more")
    with more:
        labels = names.get(control(LABELS, options=("none", *names), labels=names))
        weights = names.get(control(WEIGHTS, options=("none", *numbers), labels=names))
    asked = engine.analysis.Settings(weights=weights, labels=labels)
    aside = _set_aside(table, asked)
    default = tuple(at for at, name in names.items() if name not in aside)
    explained = {
        at: t(f"analyze.reasons.{aside[name]}", column=name) if name in aside else name
        for at, name in names.items()
    }
    with top:
        chosen = control(COLUMNS, options=tuple(names), default=default, labels=explained)
        count = control(SEGMENTS)
    with more:
        log = control(LOG, options=numbers, labels=names)
        principal = control(settings.PRINCIPAL)
        largest = control(LARGEST, disabled=bool(count))
        families = {code: option_label(settings.COVARIANCE, code) for code in FAMILY.options[1:]}
        family = control(FAMILY, labels=families)
        return replace(
            asked,
            columns=None if chosen == default else tuple(names[at] for at in chosen),
            n_components=(count,) if count else tuple(range(1, largest + 1)),
            covariance_types=None if family == "all" else (family,),
            log=tuple(names[at] for at in log),
            n_principal=principal or None,
            criterion=control(CRITERION),
            count_repeats=control(REPEATS),
            seed=control(settings.SEED),
        )

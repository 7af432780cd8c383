"""Wording in the visitor's language.

`en/AREA.toml` and `zh/AREA.toml` hold the pages' text, looked up as "AREA.key" or "AREA.table.key".
`zh/messages/` holds the Chinese for the engine's notices.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Real
from pathlib import Path
from string import Formatter
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

import engine

from ..numerals import signed

LANGUAGES = {"en": "English", "zh": "中文"}
_SEPARATORS = {"en": ", ", "zh": "、"}
_FOLDER = Path(__file__).parent
_settled = ContextVar("language", default="")

# Streamlit finds links, emoji codes and arrows even in escaped text, but never in a code span.
_ACTIVE = re.compile(r"[:@<>`\\\[\]]|www\.|--|~=", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>#|~$&!]|^[-+]|(?<=\d)[.)](?= )")


def language() -> str:
    """The link's language, else the one last chosen, else the browser's."""
    if settled := _settled.get():
        return settled
    if get_script_run_ctx(suppress_warning=True) is None:
        return "en"
    for code in (st.query_params.get("lang"), st.session_state.get("language"), st.context.locale):
        if code and code[:2].lower() in LANGUAGES:
            return str(code[:2].lower())
    return "en"


@contextmanager
def one_language() -> Iterator[None]:
    """Look the language up once for a whole run: asking Streamlit is slow, and every text asks."""
    token = _settled.set(language())
    try:
        yield
    finally:
        _settled.reset(token)


def _entries(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _entries(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _read(folder: Path) -> dict[str, Any]:
    files = sorted(folder.glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


@cache
def catalogue(code: str) -> dict[str, str]:
    return dict(_entries(_read(_FOLDER / code), ""))


@cache
def messages(code: str) -> dict[str, str]:
    """The wording of every notice and refusal, by its code."""
    if code == "en":
        return engine.english_messages()
    tables = _read(_FOLDER / code / "messages").values()
    return {key: template for table in tables for key, template in table.items()}


def has(key: str) -> bool:
    return key in catalogue("en")


def t(key: str, /, **values: Any) -> str:
    """A catalogue's text, with the values filled in as they are. Without values, braces stay."""
    template = catalogue(language())[key]
    return _fill(template, values, quote=False) if values else template


def md(key: str, /, **values: Any) -> str:
    """Like `t`, for wherever Markdown is rendered: values that are text stay text."""
    return _fill(catalogue(language())[key], values, quote=True)


def word(notice: engine.Notice) -> str:
    """A notice or a refusal as plain text."""
    return _fill(messages(language())[notice.code], notice.values, quote=False)


def word_md(notice: engine.Notice) -> str:
    """A notice or a refusal as Markdown that shows exactly its text."""
    return _fill(messages(language())[notice.code], notice.values, quote=True, escape=True)


def literal(text: str) -> str:
    """Markdown that shows `text` as it is, and loads and links nothing."""
    text = " ".join(text.split())
    if not _ACTIVE.search(text):
        return _escaped(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # Streamlit rewrites this prefix before it parses, even within a code span.
    return f"{fence} {text} {fence}".replace(":material/", ":\u2060material/")


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def _fill(template: str, values: Mapping[str, Any], quote: bool, escape: bool = False) -> str:
    def show(value: Any, spec: str) -> str:
        if isinstance(value, engine.Notice):
            return word_md(value) if quote else word(value)
        if isinstance(value, list | tuple):
            return _SEPARATORS[language()].join(show(each, spec) for each in value)
        if isinstance(value, Real):
            return signed(value, spec)
        return literal(format(value, spec)) if quote else format(value, spec)

    return "".join(
        (_escaped(fixed) if escape else fixed) + (show(values[name], spec or "") if name else "")
        for fixed, name, spec, _ in Formatter().parse(engine.in_number(template, values))
    )

"""The two languages say the same things, and the code asks only for what they hold."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

import engine
from ui.text import catalogue, messages, word

ROOT = Path(__file__).parents[1]
# Names that Chinese texts write in Latin letters too.
NAMES = re.compile(
    r"`[^`]*`|\$[^$]*\$|\{[^}]*\}|[Kk]-means|scikit-learn|mclust|numba|float\d+|xlsx|\b[A-Z]\w*"
)


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name and name.isidentifier()}


def placeholders(template):
    try:
        return fields(template)
    except ValueError:  # a formula, which is shown without filling in
        return None


@pytest.mark.parametrize("texts", [catalogue, messages])
def test_both_languages_have_the_same_keys_and_placeholders(texts):
    english, chinese = texts("en"), texts("zh")
    assert sorted(english.keys() ^ chinese.keys()) == []
    assert [
        key for key in english if placeholders(english[key]) != placeholders(chinese[key])
    ] == []


@pytest.mark.parametrize("texts", [catalogue, messages])
def test_no_chinese_text_is_left_in_english(texts):
    untranslated = {
        key: text
        for key, text in texts("zh").items()
        if not re.search("[\u4e00-\u9fff]", text) and re.search("[a-z]{4}", NAMES.sub("", text))
    }
    assert untranslated == {}


def test_no_two_files_define_the_same_message():
    files = (ROOT / "engine/model/messages").glob("*.toml")
    codes = Counter(code for file in files for code in tomllib.loads(file.read_text("utf-8")))
    assert [code for code, count in codes.items() if count > 1] == []


def literal_calls(names):
    """(place, first argument, keywords) of each call of these functions on a plain string."""
    for folder in ("engine", "ui", "pages", "commands"):
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.Call) and node.args:
                    called = getattr(node.func, "id", getattr(node.func, "attr", None))
                    if called in names and isinstance(node.args[0], ast.Constant):
                        given = {keyword.arg for keyword in node.keywords}
                        yield f"{file.relative_to(ROOT)}:{node.lineno}", node.args[0].value, given


@pytest.mark.parametrize(
    ("names", "texts"), [(("t", "md"), catalogue), (("Notice", "InputError"), messages)]
)
def test_the_code_names_only_texts_that_exist_and_fills_them(names, texts):
    wrong = [
        (place, key)
        for place, key, given in literal_calls(names)
        if key not in texts("en")
        or (given and None not in given and fields(texts("en")[key]) - given)
    ]
    assert wrong == []


@pytest.mark.parametrize(("count", "ending"), [(1, "has 1 column."), (2, "has 2 columns.")])
def test_a_count_of_one_takes_the_singular(count, ending):
    notice = engine.Notice("too_many_principal", wanted=3, columns=count)
    assert str(notice).endswith(ending) and word(notice) == str(notice)

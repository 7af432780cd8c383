"""Imports run downward only, and heavy libraries stay off the paths that do not need them."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["model", "data", "compute", "em", "tasks", "estimator"]
# A selection offers its winner as an estimator, which it imports only on request.
UPWARD = {("engine/tasks/selection.py", "estimator")}


def imports(*patterns):
    """(file, the imported name's parts, whether it is relative) of every import."""
    for file in sorted(path for pattern in patterns for path in ROOT.glob(pattern)):
        name = file.relative_to(ROOT)
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((name.as_posix(), a.name.split("."), False) for a in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = list(name.parts[: -node.level]) if node.level else []
                base += node.module.split(".") if node.module else []
                yield from ((name.as_posix(), [*base, a.name], node.level > 0) for a in node.names)


def test_the_engine_imports_nothing_above_it_and_itself_only_relatively():
    above = {"streamlit", "plotly", "ui", "pages", "commands", "cli", "engine"}
    found = imports("engine/**/*.py")
    assert [(file, parts) for file, parts, near in found if not near and parts[0] in above] == []


def test_the_layers_of_the_engine_import_downward():
    upward = {
        (file, parts[1])
        for file, parts, near in imports("engine/**/*.py")
        if near and LAYERS.index(parts[1]) > LAYERS.index(Path(file).parts[1].removesuffix(".py"))
    }
    assert upward <= UPWARD


def test_everything_else_uses_the_engine_through_its_face():
    found = imports("ui/**/*.py", "pages/*.py", "commands/*.py", "cli.py", "app.py")
    assert [(file, p) for file, p, _ in found if p[0] == "engine" and len(p) > 2] == []


@pytest.mark.parametrize(
    ("patterns", "forbidden"),
    [
        (["ui/**/*.py"], {"pages", "commands", "cli"}),
        (["ui/charts/*.py", "ui/fields.py", "ui/settings.py", "ui/cache.py"], {"streamlit"}),
        (["commands/fit*.py"], {"streamlit", "plotly", "ui"}),
    ],
)
def test_the_interface_imports_downward(patterns, forbidden):
    assert [(file, parts) for file, parts, _ in imports(*patterns) if parts[0] in forbidden] == []


def test_data_sets_and_recipes_come_from_link_values_without_a_heavy_import():
    program = """
import sys, cli, commands.fit, engine
from ui import settings
for name in engine.datasets.CATALOGUE:
    settings.recipe_from({}, settings.dataset_from({"data": name}))
print(*{"streamlit", "plotly", "sklearn", "scipy", "numba", "dask"} & set(sys.modules))
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert loaded.split() == []


def test_the_types_of_fields_load_no_heavy_part_of_the_engine():
    program = """
import sys, ui.experiments.running, ui.uploads
print(*{"scipy", "soundfile", "pandas"} & set(sys.modules))
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert loaded.split() == []

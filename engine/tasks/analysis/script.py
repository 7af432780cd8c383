"""A short Python program that repeats an analysis. All of a user's text in it is a literal."""

from dataclasses import asdict
from pathlib import PurePath

from .result import Analysis
from .settings import Settings

_READING = ("encoding", "separator", "decimal", "header_row", "sheet")
_TEMPLATE = '''\
"""Repeats an analysis made with EM Explorer. Run: python SCRIPT [FILE]

It needs EM Explorer installed. In EM Explorer's own folder, run once: python -m pip install .
"""

import sys
from pathlib import Path

try:
    from em_explorer import engine
except ImportError:
    try:
        import engine  # in a checkout
    except ModuleNotFoundError:
        sys.exit(__doc__)

file = Path(sys.argv[1] if len(sys.argv) > 1 else {file!r})
table = engine.read_table(
    file,
{reading})
result = engine.analyze(
    table,
{settings}){naming}

for notice in result.notices:
    print(notice)
print(result.profiles.to_string(index=False))
Path(f"{{file.stem}}-segments.csv").write_bytes(result.to_csv())
'''


def script(analysis: Analysis) -> str:
    reading, defaults = asdict(analysis.table.reading), asdict(Settings())
    settings = {k: v for k, v in asdict(analysis.settings).items() if v != defaults[k]}
    # The columns are named, so that the script still means the same if the rules for them change.
    settings |= {"columns": analysis.columns, "weights": analysis.plan.weights}
    counts = analysis.settings.n_components
    if "n_components" in settings and counts == tuple(span := range(counts[0], counts[-1] + 1)):
        settings["n_components"] = span if len(span) > 1 else counts[0]
    names, file = analysis.model.names, PurePath(analysis.table.name or "table.csv")
    return _TEMPLATE.format(
        file=file.name,
        reading=_arguments({name: reading[name] for name in _READING}),
        settings=_arguments(settings),
        naming=f".renamed({list(names)!r})" if any(names) else "",
    )


def _arguments(values: dict[str, object]) -> str:
    return "".join(
        f"    {name}={value!r},\n" for name, value in values.items() if value is not None
    )

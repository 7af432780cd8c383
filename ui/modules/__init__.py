"""Streamlit takes a component's code as one string. This packs ES modules into one."""

import json
import re
from pathlib import Path

_IMPORT = re.compile(r'from "(\.[\w./]+)"')
_LOADER = Path(__file__).with_name("loader.js")


def script(main: Path) -> str:
    """`main` and all that it imports. No two of them may have the same file name."""
    sources: dict[str, str] = {}
    due = [main]
    for file in due:
        if file.name not in sources:
            sources[file.name] = file.read_text("utf-8")
            due += (file.parent / path for path in _IMPORT.findall(sources[file.name]))
    return f"const SOURCES = {json.dumps(sources)};\n{_LOADER.read_text('utf-8')}"

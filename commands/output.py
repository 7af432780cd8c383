"""What the commands print and write."""

import sys
from collections.abc import Callable
from pathlib import Path

import engine


def printable(text: str) -> str:
    """A file's text must neither steer the terminal nor be too much for its encoding."""
    shown = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def write(path: Path | None, content: Callable[[], bytes]) -> None:
    try:
        if path:
            with engine.replacing(path) as draft:
                draft.write_bytes(content())
    except OSError as error:
        reason = error.strerror or type(error).__name__
        raise engine.InputError("analysis_cannot_write", name=str(path), reason=reason) from error

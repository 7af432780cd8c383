"""What the engine has to tell the user, as a code and values that any language can word."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_COUNTED = re.compile(
    r"\{(\w+)(:,)?\}( distinct| principal)? (point|row|column|component)s\b(?! (are|were|hold)\b)"
)


def in_number(template: str, values: Mapping[str, Any]) -> str:
    """An English template, with the singular after each count that is one."""
    return _COUNTED.sub(lambda at: at[0][:-1] if values[at[1]] == 1 else at[0], template)


@cache
def english_messages() -> dict[str, str]:
    """Every code's English wording, as a `str.format` template."""
    files = sorted(Path(__file__).with_name("messages").glob("*.toml"))
    return {
        code: template
        for file in files
        for code, template in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


class Notice:
    """A finding that does not stop the work. `str()` gives English."""

    def __init__(self, code: str, /, **values: Any) -> None:
        self.code = code
        self.values: Mapping[str, Any] = values

    def word(self, template: str, separator: str = ", ") -> str:
        """Fill a template with the values; a list or tuple becomes a separated run."""
        return in_number(template, self.values).format_map(
            {
                name: separator.join(map(str, value)) if isinstance(value, list | tuple) else value
                for name, value in self.values.items()
            }
        )

    def __str__(self) -> str:
        return self.word(english_messages()[self.code])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.code!r}, {dict(self.values)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Notice) and (self.code, self.values) == (other.code, other.values)

    def __hash__(self) -> int:
        return hash(self.code)


class InputError(Notice, ValueError):
    """A refusal: the input cannot give a right answer, and the message says why."""

"""The kinds of setting. Each has a stable id and a text form for links. No Streamlit here.

A field's wording is in the catalogues under `text` (by default "settings.ID"): `label`, optionally
`help`, and for a choice one key for each option.
"""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Field[Value]:
    id: str
    default: Value
    _: KW_ONLY
    text: str = ""

    @property
    def text_key(self) -> str:
        return self.text or f"settings.{self.id}"

    def parse(self, text: str) -> Value:
        """The value that a link's text stands for. Raises ValueError if there is none."""
        raise NotImplementedError


def to_text(value: object) -> str:
    """Any field's value as it stands in a link."""
    if isinstance(value, list | tuple):
        return ",".join(map(to_text, value))
    return str(int(value)) if isinstance(value, bool) else str(value)


def _require(condition: bool, text: str) -> None:
    if not condition:
        raise ValueError(text)


@dataclass(frozen=True)
class Whole(Field[int]):
    """A slider; with `stops`, one that rests only on those; with `typed`, a number box."""

    low: int
    high: int
    step: int = 1
    stops: tuple[int, ...] = ()
    typed: bool = False

    def parse(self, text: str) -> int:
        _require(self.low <= int(text) <= self.high, text)
        return int(text)


@dataclass(frozen=True)
class Real(Field[float]):
    """Like Whole. A link may give any value in the range, on a stop or not."""

    low: float
    high: float
    step: float = 0.01
    stops: tuple[float, ...] = ()
    typed: bool = False

    def parse(self, text: str) -> float:
        _require(self.low <= float(text) <= self.high, text)
        return float(text)


@dataclass(frozen=True)
class Flag(Field[bool]):
    def parse(self, text: str) -> bool:
        _require(text.lower() in ("0", "1", "false", "true"), text)
        return text.lower() in ("1", "true")


@dataclass(frozen=True)
class Choice(Field[str]):
    """A drop-down list or, with `buttons`, a row of buttons."""

    options: tuple[str, ...]
    buttons: bool = False

    def parse(self, text: str) -> str:
        _require(text in self.options, text)
        return text


@dataclass(frozen=True)
class Choices(Field[tuple[str, ...]]):
    """Any number of the options, none included."""

    options: tuple[str, ...]
    buttons: bool = False

    def parse(self, text: str) -> tuple[str, ...]:
        chosen = tuple(dict.fromkeys(text.split(","))) if text else ()
        _require(set(chosen) <= set(self.options), text)
        return chosen


@dataclass(frozen=True)
class Text(Field[str]):
    """Free text, which the page itself parses."""

    most: int = 4000

    def parse(self, text: str) -> str:
        _require(len(text) <= self.most, text)
        return text


@dataclass(frozen=True)
class Numbers(Field[tuple[float, ...]]):
    """Numbers that a page edits in its own way, such as a mixture's parameters."""

    most: int = 600

    def parse(self, text: str) -> tuple[float, ...]:
        numbers = tuple(map(float, text.split(","))) if text else ()
        _require(len(numbers) <= self.most and all(abs(n) < 1e100 for n in numbers), text)
        return numbers

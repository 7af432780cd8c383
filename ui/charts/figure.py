"""A Plotly figure as the plain dicts that plotly.js takes.

Plotly's graph objects check and copy every value, which would slow every action. The tests put
each figure through that check instead.
"""

from dataclasses import dataclass, field
from typing import Any, Self

type Trace = dict[str, Any]


def merged(usual: Any, given: Any) -> Any:
    if not (isinstance(usual, dict) and isinstance(given, dict)):
        return given
    return usual | {key: merged(usual.get(key), value) for key, value in given.items()}


@dataclass
class Figure:
    layout: dict[str, Any]
    data: list[Trace] = field(default_factory=list)

    def add(self, *traces: Trace) -> Self:
        """A trace with no "type" is a scatter trace."""
        self.data += ({"type": "scatter"} | trace for trace in traces)
        return self

    def draw(self, type: str = "scatter", **trace: Any) -> Self:
        return self.add({"type": type, **trace})

    def arrange(self, **layout: Any) -> Self:
        """Change these parts of the layout, and keep the rest."""
        self.layout = merged(self.layout, layout)
        return self

    def mark(self, shape: dict[str, Any]) -> Self:
        return self.arrange(shapes=[*self.layout.get("shapes", ()), shape])

    def footnote(self, text: str, **look: Any) -> Self:
        corner = {"x": 1, "y": 0, "xref": "paper", "yref": "paper", "showarrow": False}
        return self.arrange(annotations=[{"text": text, **corner, **look}])

"""The player's own settings. The ids stand in users' links, so they never change."""

from dataclasses import dataclass
from typing import Any

from ..fields import Choice, Choices, Field, Flag, Numbers, Text, Whole

ALL_LAYERS = ("ellipses", "trails", "density", "regions", "truth", "ambiguous", "stretch")


class Step(Field[int | None]):
    """A half-step's number, or "end"."""

    def parse(self, text: str) -> int | None:
        return None if text == "end" else Whole(self.id, 0, 0, 100_000).parse(text)


class Window(Numbers):
    """Left, right, bottom and top."""

    def parse(self, text: str) -> tuple[float, ...]:
        left, right, bottom, top = edges = super().parse(text)
        if not (right - left > 1e-100 and top - bottom > 1e-100):
            raise ValueError(text)
        return edges


STEP = Step("step", 1)
PLAY = Flag("play", False)
LAYERS = Choices("layers", ("ellipses", "trails"), ALL_LAYERS)
COLOURS = Choice("colours", "soft", ("soft", "hard"))
ZOOM = Window("zoom", ())
POINT = Whole("point", 0, 0, 1 << 40)

MEANS, WEIGHTS, COVS = (Text(id, "", text=f"player.{id}") for id in ("means", "weights", "covs"))
START_FIELDS = (MEANS, WEIGHTS, COVS)
HELD = "held"  # in a link, stands for parameters that are too long for one and stay in the session
HOMEWORK = Flag("homework", False, text="player.homework")
POINTS = Text("points", "1; 2; 3; 6; 7; 9", text="player.points")
FROM = Choice("from", "best", ("best", "k-means++", "random_from_data"), text="player.from")


@dataclass(frozen=True)
class View:
    """How a player opens. From then on, the browser holds these."""

    step: int | None = STEP.default
    layers: tuple[str, ...] = LAYERS.default
    play: bool = False
    hard: bool = False
    zoom: tuple[float, ...] | None = None

    def link_defaults(self) -> dict[str, Any]:
        return {"step": "end" if self.step is None else str(self.step), "layers": self.layers}

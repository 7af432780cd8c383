"""How long an iteration takes in each way of computing it."""

from collections.abc import Callable, Mapping

import engine

from . import style
from .figure import Figure

_COLOURS = {"cpu": style.colour(0), "gpu": style.colour(2)}


def race_chart(
    race: engine.scale.Race, labels: Mapping[str, str], axis: str, word: Callable[[float], str]
) -> Figure:
    """Bars on a linear axis, so that their lengths compare truly, in the order of `labels`."""
    seconds = [race.timings[name].seconds for name in labels]
    figure = style.figure(axis, height=90 + 58 * len(labels))
    figure.draw(
        "bar",
        x=[1e3 * each for each in seconds],
        y=list(labels.values()),
        orientation="h",
        marker={"color": [_COLOURS.get(name, style.NEUTRAL) for name in labels]},
        text=[word(each) for each in seconds],
        textposition="auto",
        textangle=0,
        textfont={"size": 16},
        insidetextfont={"color": "black"},
        hoverinfo="skip",
    )
    return figure.arrange(
        yaxis={
            "autorange": "reversed",
            "tickfont": {"size": 14},
            "fixedrange": True,
            "showgrid": False,
        },
        xaxis={"fixedrange": True, "showgrid": True},
    )

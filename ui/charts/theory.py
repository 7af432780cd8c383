"""Pictures of the one-unknown model: its rows, and the curves over its unknown mean."""

from collections.abc import Sequence

import numpy as np

import engine

from ..text import t
from . import style
from .figure import Figure
from .mixture import Array, rule

MEANS = np.linspace(-6, 7, 131)
LIKELIHOOD, BOUND = style.colour(2), "#9467e0"  # the bound has the colour that the player gives it
_X = np.linspace(-9, 9, 241)
_EDGES = np.linspace(-9, 9, 46)


def _name(k: int) -> str:
    return t(f"theory.parts.{('background', 'bump')[k]}")


def rows_chart(
    rows: Array, shares: Array | None, mixture: engine.Mixture | None, height: int
) -> Figure:
    """A histogram whose bars are split by `shares` (N, 2), under each component's π_k N_k."""
    figure = style.figure("x", t("charts.density"), height=height, barmode="stack", bargap=0.05)
    unit = 1 / (len(rows) * (_EDGES[1] - _EDGES[0]))
    for k, share in enumerate([np.ones(len(rows))] if shares is None else shares.T):
        colour = style.NEUTRAL if shares is None else style.colour(k)
        figure.draw(
            "bar",
            x=(_EDGES[1:] + _EDGES[:-1]) / 2,
            y=np.histogram(rows[:, 0], _EDGES, weights=unit * share)[0],
            marker={"color": style.translucent(colour, 0.45)},
            showlegend=False,
            hoverinfo="skip",
        )
    if mixture:
        for k, part in enumerate(np.exp(engine.log_joint(mixture, _X[:, None])).T):
            figure.draw(x=_X, y=part, name=_name(k), line={"color": style.colour(k)})
    return figure.arrange(xaxis={"range": _EDGES[[0, -1]]}, legend={"traceorder": "normal"})


def add_density(figure: Figure, mixture: engine.Mixture) -> Figure:
    density = np.exp(engine.evaluate(mixture, _X[:, None]).log_density)
    return figure.draw(x=_X, y=density, name="p(x)", line={"color": LIKELIHOOD}, showlegend=True)


def responsibility_chart(mixture: engine.Mixture, x: float, height: int) -> Figure:
    figure = style.figure("x", t("theory.responsibility"), height=height, showlegend=False)
    shares = engine.playback.worksheet(mixture, np.append(_X, x)[:, None]).responsibilities
    for k, share in enumerate(shares.T):
        figure.draw(x=_X, y=share[:-1], name=_name(k), line={"color": style.colour(k)})
        add_dot(figure, x, share[-1], style.colour(k), f"{share[-1]:.2f}", "middle right")
    return add_rule(figure, x).arrange(xaxis={"range": _X[[0, -1]]}, yaxis={"range": [-0.1, 1.1]})


def add_rule(figure: Figure, x: float) -> Figure:
    return figure.mark(rule("x", x, {"dash": "dot", "width": 1.5}))


def add_dot(
    figure: Figure, x: float, y: float, colour: str, text: str = "", place: str = "top center"
) -> Figure:
    return figure.draw(
        x=[x],
        y=[y],
        mode="markers+text",
        text=[text],
        textposition=place,
        marker={"color": colour, "size": 12},
        cliponaxis=False,
        showlegend=False,
        hoverinfo="skip",
    )


def over_means(title: str, values: Array, colour: str, height: int) -> Figure:
    """One curve over the unknown, which also sets the frame for whatever is added."""
    figure = style.figure(t("theory.mean"), height=height, showlegend=True)
    figure.draw(x=MEANS, y=values, name=title, line={"color": colour, "width": 3})
    span = float(np.ptp(values))
    return figure.arrange(
        yaxis={"range": [values.min() - 0.15 * span, values.max() + 0.15 * span]},
        xaxis={"range": MEANS[[0, -1]]},
    )


def add_bound(figure: Figure, values: Array, faded: bool = False) -> Figure:
    line = {"color": style.translucent(BOUND, 0.3 if faded else 1), "width": 1.5 if faded else 3}
    return figure.draw(
        x=MEANS, y=values, name=t("theory.lower_bound"), line=line, showlegend=not faded
    )


def add_path(figure: Figure, means: Sequence[float], heights: Sequence[float]) -> Figure:
    return figure.draw(
        x=means,
        y=heights,
        mode="lines+markers",
        name=t("theory.path"),
        line={"color": style.colour(4), "width": 2},
        marker={"size": 6},
        hoverinfo="skip",
    )


def jensen_chart(found: engine.lessons.Jensen, height: int) -> Figure:
    """The logarithm, and the chord between the two ratios."""
    figure = style.figure("u", height=height, showlegend=True)
    u, mean = np.geomspace(0.015, 0.7, 120), float(np.exp(found.log_of_mean))
    figure.draw(x=u, y=np.log(u), name="ln u", line={"color": LIKELIHOOD, "width": 3})
    figure.draw(
        x=found.ratios,
        y=np.log(found.ratios),
        mode="lines",
        name=t("theory.chord"),
        line={"color": BOUND},
    )
    for k, ratio in enumerate(found.ratios):
        add_dot(figure, ratio, np.log(ratio), style.colour(k), f"u{'₁₂'[k]}", "top left")
    for name, colour in (("log_of_mean", LIKELIHOOD), ("mean_of_logs", BOUND)):
        add_dot(figure, mean, getattr(found, name), colour)
        figure.data[-1].update(name=t(f"theory.{name}"), mode="markers", showlegend=True)
    return add_rule(figure, mean).arrange(xaxis={"range": [-0.02, 0.7]})

"""Criteria against K, and what the covariance families allow and cost."""

from collections.abc import Mapping, Sequence

import numpy as np

import engine

from ..text import t
from . import style
from .figure import Figure, Trace
from .mixture import ellipse, rule

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")
_DASHES = ("solid", "dot")


def _look(index: int) -> Trace:
    colour = style.colour(index % len(style.PALETTE))
    return {
        "line": {"color": colour, "width": 2, "dash": _DASHES[index // len(style.PALETTE)]},
        "marker": {"size": 8, "symbol": _SYMBOLS[index % len(_SYMBOLS)]},
    }


def criterion_chart(
    selection: engine.Selection, names: Mapping[str, str], shown: engine.Entry, height: int
) -> Figure:
    """A curve for each family in `names`. Each point's custom data is its K and family."""
    criterion = selection.criterion
    axis = t("selection.lower_better", criterion=t(f"selection.criterion.{criterion}"))
    figure = style.figure(t("settings.k.label"), axis, height=height, showlegend=True)
    counts = sorted({entry.n_components for entry in selection.entries})
    sound = {
        (entry.covariance_type, entry.n_components): getattr(entry, criterion)
        for entry in selection.entries
        if entry.flaw is None
    }
    for index, (family, name) in enumerate(names.items()):
        figure.draw(
            x=counts,
            y=[sound.get((family, k)) for k in counts],
            customdata=[(k, family) for k in counts],
            name=name,
            mode="lines+markers",
            hovertemplate=f"{name}, K=%{{x}}: %{{y:,.1f}}<extra></extra>",
            **_look(index),
        )
    if shown.flaw is None:
        figure.draw(
            x=[shown.n_components],
            y=[getattr(shown, criterion)],
            mode="markers",
            marker={
                "symbol": "circle-open",
                "size": 20,
                "color": style.NEUTRAL,
                "line": {"width": 3},
            },
            hoverinfo="skip",
            showlegend=False,
        )
    return figure.arrange(xaxis={"dtick": 1 + len(counts) // 16})


def portrait(mixture: engine.Mixture) -> str:
    """A family's ellipses as a small SVG picture. Pictures, unlike subplots, wrap on a phone."""
    shapes = []
    for k, (mean, covariance) in enumerate(zip(mixture.means, mixture.matrices, strict=True)):
        points = " ".join(f"{x:.2f},{-y:.2f}" for x, y in ellipse(mean, covariance, 0.7))
        colour = style.colour(k)
        shapes.append(f'<polygon points="{points}" fill="{colour}" stroke="{colour}"/>')
    frame = 'viewBox="-4.3 -3 8.6 6.2" fill-opacity="0.25" stroke-width="0.12"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'


def describe_family(code: str) -> str:
    """A family's three letters, in words."""
    if code not in engine.FAMILIES:
        return t("selection.letters.factor")
    parts = zip(
        ("volume", "shape", "orientation"), code[: 2 if code[1] == "I" else 3], strict=False
    )
    return t("selection.letters.all", parts=[t(f"selection.letters.{a}_{b}") for a, b in parts])


def cost_chart(names: Mapping[str, str], components: int, width: int, height: int) -> Figure:
    """Parameters against the number of columns, with a line at `width`."""
    widths: Sequence[int] = np.unique(np.geomspace(2, 200, 30).round().astype(int)).tolist()
    figure = style.figure(t("settings.dims.label"), t("selection.parameters"), height=height)
    for index, (code, name) in enumerate(names.items()):
        family = engine.family_of(code)
        counts = [family.n_parameters(components, each) for each in widths]
        figure.draw(x=widths, y=counts, name=name, mode="lines", **_look(index))
    figure.mark(rule("x", width, {"dash": "dot"}))
    return figure.arrange(
        xaxis={"type": "log", "tickvals": [2, 5, 10, 20, 50, 100, 200]},
        yaxis={"type": "log", "dtick": 1, "tickformat": ","},
        hovermode="x",
    )

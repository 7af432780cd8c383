"""A clip's features, its scores, and how the recogniser fares in noise.

Speakers stand at numbered ticks, since Plotly would read a name such as "7" as a number.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from plotly.colors import diverging, sequential

import engine

from ..numerals import signed
from ..text import t
from . import style
from .figure import Figure, Trace

_MOST_FRAMES = 800
_LONGEST_NAME = 22
_BOLD = {"size": 14, "weight": "bold"}
# Crowded names lean to the left, where there is a margin. Plotly hides one that passes the edge.
_LEANING = {"autotickangles": [0, -30, -90], "ticklabeloverflow": "allow"}


def _ticks(names: Sequence[str]) -> dict[str, Any]:
    short = [name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…" for name in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [style.plain(name) for name in short],
        "showgrid": False,
        "fixedrange": True,
    }


def _room(names: Sequence[str]) -> int:
    """Pixels for the longest name. Plotly draws a chart again if its labels outgrow the margin."""
    widths = (sum(7 if ord(c) < 0x2E80 else 13 for c in name[:_LONGEST_NAME]) for name in names)
    return 32 + max(widths)


def scores_chart(scores: NDArray[np.float64], names: Sequence[str], height: int) -> Figure:
    """Dots, since a log-likelihood has no zero that a bar could start from."""
    span = float(np.ptp(scores)) or 1.0
    figure = style.figure(
        t("voices.score"),
        height=max(height, 24 * len(names) + 60),
        margin={"l": _room(names)},
        xaxis={"range": [scores.min() - 0.1 * span, scores.max() + 0.3 * span]},
        yaxis=_ticks(names) | {"range": [len(names) - 0.5, -0.5], "showgrid": True},
    )
    figure.draw(
        x=scores,
        y=np.arange(len(names)),
        mode="markers+text",
        text=[signed(score, ".1f") for score in scores],
        textposition="middle right",
        marker={
            "color": style.colours(len(names)),
            "size": np.where(scores == scores.max(), 20, 11),
            "opacity": 1,
        },
        hoverinfo="skip",
    )
    return figure


def features_chart(found: engine.speakers.Identification, height: int) -> Figure:
    """On one time axis: the mel spectrogram, the MFCCs, and the speaker that each frame favours."""
    features, count = found.features, max(len(found.names), 2)
    step = -(-len(features.rows) // _MOST_FRAMES)
    cepstra = features.rows[:, : engine.audio.N_CEPSTRA]
    cepstra = cepstra / (features.speech[:, : engine.audio.N_CEPSTRA].std(axis=0) + 1e-9)
    favoured = np.full(len(cepstra), np.nan)
    favoured[features.is_speech] = found.frame_scores.argmax(axis=1)
    bands = engine.audio.BAND_CENTRES
    marks = (300, 1000, 3000)

    figure = style.figure(
        t("voices.seconds"),
        height=height,
        margin={"l": 80, "b": 58},
        yaxis={"domain": [0, 0.09], "showticklabels": False, "showgrid": False},
        yaxis2={"domain": [0.12, 0.54], "title": {"text": t("voices.mfcc")}, "automargin": True},
        yaxis3={
            "domain": [0.57, 1],
            "title": {"text": t("voices.hertz")},
            "tickvals": np.interp(marks, bands, np.arange(len(bands))),
            "ticktext": marks,
            "automargin": True,
        },
    )
    layers: tuple[tuple[Any, Trace, list[str]], ...] = (
        (favoured[:, None], {"zmin": 0, "zmax": count - 1}, style.colours(count)),
        (cepstra, {"zmin": -3, "zmax": 3, "y0": 1, "yaxis": "y2"}, diverging.RdBu),
        (features.decibels, {"yaxis": "y3"}, sequential.Viridis),
    )
    for values, look, colours in layers:
        figure.draw(
            "heatmap",
            z=values[::step].T.astype(np.float32),
            dx=step / engine.audio.FRAME_RATE,
            colorscale=style.scale(colours),
            showscale=False,
            hoverinfo="skip",
            **look,
        )
    return figure


def confusion_chart(counts: NDArray[np.int64], names: Sequence[str], height: int) -> Figure:
    figure = style.figure(
        t("voices.named"),
        t("voices.spoke"),
        height=max(height, 24 * len(names) + 100),
        margin={"l": _room(names) + 20, "b": 58},
        xaxis=_ticks(names) | _LEANING | {"range": [-0.5, len(names) - 0.5]},
        yaxis=_ticks(names) | {"range": [len(names) - 0.5, -0.5]},
    )
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    tint = [style.translucent(style.colour(0), opacity) for opacity in (0.05, 0.5)]
    figure.draw(
        "heatmap",
        z=shares,
        zmin=0,
        zmax=1,
        colorscale=style.scale(tint),
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    spoke, named = np.nonzero(counts)
    text = counts[spoke, named].astype(str)
    figure.draw(x=named, y=spoke, text=text, mode="text", hoverinfo="skip", textfont=_BOLD)
    return figure


def noise_chart(trial: engine.speakers.NoiseTrial, chosen: int, height: int) -> Figure:
    levels = [f"{level:.0%}" for level in engine.speakers.NOISE_LEVELS]
    figure = style.figure(
        t("voices.added"),
        t("voices.accuracy"),
        height=height,
        showlegend=False,
        xaxis=_ticks(levels),
        yaxis={"range": [0, 1.08], "tickformat": ".0%"},
    )
    figure.draw(
        y=trial.accuracy,
        mode="lines+markers",
        line={"color": style.colour(0)},
        marker={"size": [16 if n == chosen else 7 for n in range(len(levels))], "opacity": 1},
        hovertemplate="%{y:.0%}<extra></extra>",
    )
    figure.draw(
        x=[0, len(levels) - 1],
        y=[1 / len(trial.names)] * 2,
        mode="lines+text",
        text=[t("voices.chance"), ""],
        textposition="top right",
        line={"color": style.NEUTRAL, "dash": "dash"},
        hoverinfo="skip",
    )
    return figure

"""Laying out an experiment's pictures, each under a caption with its run's numbers."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import streamlit as st

from .. import shell
from ..charts.experiments import PICTURES, Picture, climbs_chart
from ..charts.figure import Figure
from ..text import language, t
from . import formulas
from .record import blamed_on
from .running import Result

_HEIGHT = 570  # of all the rows together, captions included
_CAPTION = 50
_SLACK = 10  # for the larger type of a presentation
_LEAST, _SQUAT, _ALONE = 160, 330, 450


def label(result: Result, run: str) -> str:
    return result.say(result.experiment.runs[run].label, language())


def show(result: Result, pictures: Sequence[str]) -> None:
    """Curves get a row each. Scatter plots stand two abreast, or three where the data is tall."""
    tall, rows, trims = _is_tall(result), [], []
    for wide, group in groupby(pictures, _is_wide):
        names = list(group)
        abreast = 1 if wide else min(len(names), 2 + tall)
        rows += [(names[at : at + abreast], abreast) for at in range(0, len(names), abreast)]
    shares = np.array([1 if _is_wide(names[0]) else 1.4 if tall else 1.1 for names, _ in rows])
    for (names, abreast), share in zip(rows, shares / shares.sum(), strict=True):
        most = _HEIGHT if tall else _SQUAT if abreast > 1 else _ALONE
        height = int(np.clip(share * _HEIGHT - _CAPTION, _LEAST, most))
        row = st.container(key=f"narrow-{names[0]}" if tall and abreast > 1 else None)
        for column, name in zip(row.columns(abreast, gap="small"), names, strict=False):
            with column, blamed_on(result.experiment.id):
                caption, figure = _panel(result, name, height)
                if caption:
                    st.caption(caption)
                place = f"panel-{pictures.index(name)}"
                with st.container(key=place):
                    shell.chart(figure, f"{result.experiment.id}-{name}")
                if filled := filled_height(figure):
                    trims.append(f".st-key-{place} > * {{ max-height: {filled}; overflow: clip; }}")
        if legend := _picture(names[-1]).legend:
            st.markdown(legend(), text_alignment="center")
    if trims:
        st.html(f"<style>@media (max-width: 640px) {{ {' '.join(trims)} }}</style>")


def filled_height(figure: Figure) -> str | None:
    """In CSS, how far down a picture with equal axes reaches. Only the browser knows its width."""
    across, up, margin = (figure.layout[part] for part in ("xaxis", "yaxis", "margin"))
    is_framed = all("range" in axis and axis.get("constrain") == "domain" for axis in (across, up))
    is_hung = "scaleanchor" in up and up.get("constraintoward") == "top"
    if not (is_framed and is_hung) or "annotations" in figure.layout:  # a footnote is at the foot
        return None
    ratio = np.ptp(up["range"]) / np.ptp(across["range"])
    sides, ends = margin["l"] + margin["r"], margin["t"] + margin["b"] + _SLACK
    return f"calc((100cqw - {sides}px) * {ratio:.3f} + {ends}px)"


def _picture(name: str) -> Picture:
    return PICTURES[name.rpartition(".")[2]]


def _is_wide(name: str) -> bool:
    return _picture(name).wide


def _is_tall(result: Result) -> bool:
    dataset = next(iter(result.readings.values())).dataset
    return bool(dataset and np.ptp(dataset.rows[:, -1]) > 1.3 * np.ptp(dataset.rows[:, 0]))


def _panel(result: Result, name: str, height: int) -> tuple[str, Figure]:
    run, _, kind = name.rpartition(".")
    if not run:
        # A run shown at its start only repeats the curve of the same run at its end.
        ended = [each for each, values in result.links.items() if values["step"] == "end"]
        readings = {label(result, each): result.readings[each] for each in ended or result.links}
        return "", climbs_chart(readings, height + _CAPTION // 2)
    reading = result.readings[run]
    lines = [f"**{label(result, run)}**"] * (len(result.readings) > 1)
    lines += filter(None, [formulas.fill(t(f"experiments.pictures.{kind}"), reading.facts)])
    return "  \n".join(lines), PICTURES[kind].draw(reading, height)

"""Runs as arrays for the browser, within a fixed number of bytes. No Streamlit here."""

import math
import uuid
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine

from ..cache import cached
from ..charts import style
from ..charts.mixture import coverage_radius
from .backdrop import Array, Backdrop, Columns, backdrop_of
from .packing import pack_arrays
from .runs import Run

COVERAGE = 0.95
# Of the 3 MB that a message may have, the rest is for code, words and an inspected row.
_BUDGET = 2_500_000
_WORTH_DEFLATING = 400_000  # inflating makes the browser wait its turn
_MOST_KEY_FRAMES = 120
_MARGIN = 0.04


@dataclass(frozen=True, eq=False)
class Film:
    runs: tuple[Run, ...]
    backdrop: Backdrop
    description: dict[str, Any]
    body: bytes
    truth_colours: list[int]  # of each true label

    @property
    def cache_key(self) -> str:
        return str(self.description["id"])


@cached
def film_of(dataset: engine.datasets.Dataset, columns: Columns, *runs: Run) -> Film:
    """The parameters go at every frame. Colours go at as many key frames as there is room for."""
    backdrop = backdrop_of(dataset, columns)
    truth = None if dataset.labels is None else dataset.labels[backdrop.rows]
    arrays: dict[str, NDArray[Any]] = {
        "points": backdrop.points,
        "rows": backdrop.rows.astype(np.uint32),
    }
    described = [_add_run(arrays, str(n), run, dataset, backdrop) for n, run in enumerate(runs)]
    if len(runs) == len(dataset.columns) == 1 and (
        slices := engine.playback.bound_slices(runs[0].reel, dataset.rows, dataset.weights)
    ):
        curves = slices.grid, slices.likelihood, slices.touching, slices.lagging
        arrays["slices0"], described[0]["sliced"] = np.stack(curves, axis=1), slices.component

    room = _BUDGET - sum(array.nbytes for array in arrays.values()) - 2 * len(backdrop.rows)
    most = int(np.clip(room // (4 * len(backdrop.rows) * len(runs)), 2, _MOST_KEY_FRAMES))
    for number, (run, description) in enumerate(zip(runs, described, strict=True)):
        keys = engine.playback.key_frames(run.reel, most)
        colours = np.array([_colours(run.reel, key, backdrop.source) for key in keys])
        labels = colours >> 24
        description["keys"] = keys.tolist()
        if len(runs) > 1 and truth is not None:
            description["scores"] = [agreement(dataset.known(row, backdrop.rows)) for row in labels]
        colours[1:] ^= colours[:-1].copy()  # mostly zeros, which deflate well
        arrays[f"colours{number}"] = colours

    truth_colours = [] if truth is None else _matched(truth, labels[-1], dataset.label_names)
    if truth is not None:
        arrays["truth"] = np.array([*truth_colours, -1], np.int16)[truth]
    large = [name for name in arrays if arrays[name].nbytes > _WORTH_DEFLATING]
    index, body = pack_arrays(arrays, [name for name in large if name.startswith("colours")])
    shapes = [arrays[f"shapes{number}"] for number in range(len(runs))]
    widest = max(len(truth_colours), *(each["width"] for each in described))
    description = {
        "id": uuid.uuid4().hex,
        "places": f"{dataset.cache_key} {columns}",
        "arrays": index,
        "runs": described,
        "flat": backdrop.flat,
        "equal": not backdrop.flat and (dataset.same_units or columns is None),
        "extent": _extent(backdrop, shapes),
        "histogram": backdrop.histogram,
        "radius": coverage_radius(COVERAGE),
        "palette": style.colours(widest),
        "neutral": style.NEUTRAL,
    }
    return Film(runs, backdrop, description, body, truth_colours)


def agreement(known: tuple[NDArray[Any], ...]) -> tuple[float, float] | None:
    """Purity and ARI, of what `Dataset.known` gives."""
    return (engine.purity(*known), engine.adjusted_rand_index(*known)) if known else None


def _add_run(
    arrays: dict[str, NDArray[Any]],
    suffix: str,
    run: Run,
    dataset: engine.datasets.Dataset,
    backdrop: Backdrop,
) -> dict[str, Any]:
    reel = run.reel
    shapes = arrays[f"shapes{suffix}"] = _shapes(reel, backdrop.plane)
    arrays[f"objectives{suffix}"] = reel.objectives
    if reel.bounds is not None:
        arrays[f"bounds{suffix}"] = reel.bounds
    drawn = dataset.rows[backdrop.rows]
    rows = backdrop.rows[engine.playback.ambiguous_rows(reel.mixtures[-1], drawn)[0]].tolist()
    frames = np.searchsorted(reel.iterations, [iteration for iteration, _ in reel.trace.events])
    return {
        "iterations": reel.iterations.tolist(),
        "width": shapes.shape[1],
        "gaussian": reel.algorithm != "kmeans",
        "hard": reel.hard,
        "formulas": run.formulas,
        "events": {int(frame): int(reel.iterations[frame]) for frame in frames},
        "ambiguous": [{"row": r + 1, "place": backdrop.place(r, dataset.rows[r])} for r in rows],
    }


def _shapes(reel: engine.playback.Reel, plane: engine.playback.Plane) -> Array:
    """(F, K, 7): weight, x, y, the covariance's xx, xy and yy, and ln of the density's peak."""
    mixtures, width = reel.mixtures, plane.axes.shape[1]
    shapes = np.full((len(mixtures), mixtures[-1].n_components, 7), np.nan)
    upper = np.triu_indices(width)
    for frame, mixture in zip(shapes, mixtures, strict=True):
        shadow, filled = plane.shadow(mixture), frame[: mixture.n_components]
        filled[:] = [0, 0, 0, 1, 0, 1, 0]
        filled[:, 0], filled[:, 1 : 1 + width] = shadow.weights, shadow.means
        filled[:, 3 : 2 + 2 * width] = shadow.matrices[:, *upper]
    weight, _, _, xx, xy, yy, _ = shapes.T
    log_determinant = np.log(xx) + np.log(np.maximum(yy - xy / xx * xy, 1e-15 * yy))
    peak = np.log(np.maximum(weight, 1e-300)) - (log_determinant + width * math.log(math.tau)) / 2
    shapes[..., 6] = peak.T
    return shapes


def _colours(reel: engine.playback.Reel, frame: int, source: engine.Source) -> NDArray[np.uint32]:
    """Four bytes a row: its responsibilities as a blend of colours, and its likeliest component."""
    labels, shares = reel.shares(frame, source)
    palette = np.pad(style.rgb(shares.shape[1]), ((0, 0), (0, 1))) + 0.5
    pixels = (shares @ palette).astype(np.uint8)
    pixels[:, 3] = labels
    return pixels.view(np.uint32)[:, 0]


def _matched(truth: NDArray[Any], labels: NDArray[Any], names: tuple[str, ...]) -> list[int]:
    """A different colour for each true label: where it can be, that of the component holding it."""
    count = max(len(names), int(truth.max()) + 1)
    size, known = max(count, int(labels.max()) + 1), truth >= 0
    tally = np.bincount(truth[known] * size + labels[known], minlength=count * size)
    overlap, colours = tally.reshape(count, size), [0] * count
    for _ in range(count):
        label, colour = divmod(int(overlap.argmax()), size)
        colours[label] = colour
        overlap[label], overlap[:, colour] = -1, -1
    return colours


def _extent(backdrop: Backdrop, shapes: list[Array]) -> list[float]:
    """The points and the starting means, with a margin, as left, right, bottom and top."""
    places = np.vstack([backdrop.points, *(each[0, :, 1:3] for each in shapes)])
    low, high = np.nanmin(places, axis=0), np.nanmax(places, axis=0)
    span = np.where(high > low, high - low, np.maximum(1e-3 * abs(high), 1.0))
    margin = span * (_MARGIN if len(backdrop.points) > 50 else 6 * _MARGIN)
    low, high = low - margin, high + margin
    if backdrop.flat:
        # A bell may outgrow the picture, but only if it is far taller than the bars.
        bars = max(backdrop.histogram["heights"]) if backdrop.histogram else 2 / span[0]
        bells = max(np.exp(np.nanmax(each[[0, -1], :, 6])) for each in shapes)
        high[1] = 1.15 * np.clip(bells, bars if backdrop.histogram else 0.1 * bars, 3 * bars)
        low[1] = -0.06 * high[1]
    return np.column_stack([low, high]).ravel().tolist()


@cached
def inspection(dataset: engine.datasets.Dataset, film: Film, row: int) -> tuple[Any, bytes]:
    """One row's arithmetic at every frame, in logarithms, as arrays that follow the film's own."""
    cells, arrays = dataset.rows[row], {}
    for number, run in enumerate(film.runs):
        mixtures = run.reel.mixtures
        table = np.full((len(mixtures), 3 * mixtures[-1].n_components + 1), np.nan)
        for line, mixture in zip(table, mixtures, strict=True):
            found = engine.playback.arithmetic_of(mixture, cells)
            first, shares = found.log_densities[0], found.log_products[0] - found.log_sums[0]
            if run.reel.algorithm == "kmeans":
                first = np.nansum((cells - mixture.means) ** 2, axis=1)
                shares = -first
            if run.reel.hard:
                shares = np.where(np.arange(len(shares)) == shares.argmax(), 0, -np.inf)
            numbers = np.column_stack([first, found.log_products[0], shares]).ravel()
            line[: len(numbers)], line[-1] = numbers, found.log_sums[0]
        arrays[f"arithmetic{number}"] = table.clip(-3e38, 3e38).astype(np.float32)
    index, body = pack_arrays(arrays, start=len(film.body))
    description = {
        "row": row + 1,
        "place": film.backdrop.place(row, cells),
        "cells": [None if math.isnan(cell) else cell for cell in cells[:4].tolist()],
        "more": len(cells) > 4,
        "arrays": index,
    }
    return description, body

"""What each gesture does to the data and the starting parameters. No Streamlit here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import engine

from .backdrop import Array

MOST_STROKE = 5000
_FEWEST_ROWS = 2

Message = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Sketch:
    """The state that the visitor had in front of them."""

    dataset: engine.datasets.Dataset
    mixture: engine.Mixture
    plane: engine.playback.Plane

    def on_plane(self, values: Any) -> Array:
        """The browser always reports two coordinates; a line uses the first."""
        return np.array(values, dtype=np.float64)[..., : self.plane.axes.shape[1]]


def _reshape(sketch: Sketch, message: Message) -> Sketch:
    centre = sketch.on_plane(message["centre"])
    warp = sketch.on_plane(message["warp"])[: len(centre)]
    mixture = engine.playback.reshaped(sketch.mixture, sketch.plane, message["k"], centre, warp)
    return replace(sketch, mixture=mixture)


def _add(sketch: Sketch, message: Message) -> Sketch:
    centre = sketch.on_plane(message["centre"])
    mixture = engine.playback.with_component(sketch.mixture, sketch.plane, centre)
    return replace(sketch, mixture=mixture)


def _remove(sketch: Sketch, message: Message) -> Sketch:
    if sketch.mixture.n_components == 1:
        raise engine.InputError("play_last_component")
    return replace(sketch, mixture=engine.playback.without_component(sketch.mixture, message["k"]))


def _paint(sketch: Sketch, message: Message) -> Sketch:
    fresh, dataset = sketch.on_plane(message["places"][:MOST_STROKE]), sketch.dataset

    def extended(values: Any, filler: Any) -> Any:
        return None if values is None else np.append(values, np.full(len(fresh), filler))

    typical = None if dataset.weights is None else dataset.weights.mean()
    rows = np.vstack([dataset.rows, fresh])
    return _with_rows(
        sketch, rows, extended(dataset.labels, -1), extended(dataset.weights, typical)
    )


def _erase(sketch: Sketch, message: Message) -> Sketch:
    dataset = sketch.dataset
    path, radii = (
        sketch.on_plane(message["places"][:MOST_STROKE]),
        sketch.on_plane(message["radii"]),
    )
    kept = ~engine.playback.erased(sketch.plane.place(dataset.rows), path, radii)
    if kept.all():
        return sketch
    if kept.sum() < _FEWEST_ROWS:
        raise engine.InputError("play_last_rows", least=_FEWEST_ROWS)
    parts = (dataset.rows, dataset.labels, dataset.weights)
    return _with_rows(sketch, *(None if part is None else part[kept] for part in parts))


def _with_rows(sketch: Sketch, rows: Any, labels: Any, weights: Any) -> Sketch:
    old = sketch.dataset
    dataset = engine.datasets.custom(
        rows,
        old.columns,
        labels=labels,
        label_names=old.label_names,
        weights=weights,
        n_components=old.n_components,
        same_units=old.same_units,
        title=old.title,
    )
    return replace(sketch, dataset=replace(dataset, view=old.view))


EDITS: dict[str, Callable[[Sketch, Message], Sketch]] = {
    "reshape": _reshape,
    "add": _add,
    "remove": _remove,
    "paint": _paint,
    "erase": _erase,
}

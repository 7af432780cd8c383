"""What a data set looks like before any fit: where its points go. No Streamlit here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine

from ..cache import cached

Array = NDArray[np.float64]
Columns = tuple[int, ...] | None

_FEWEST_BINNED = 30


@dataclass(frozen=True, eq=False)
class Backdrop:
    plane: engine.playback.Plane
    rows: NDArray[np.intp]  # (n,) the rows that are drawn
    source: engine.Source  # their cells
    points: Array  # (n, 2); with one column, the second number is a height within the histogram
    histogram: dict[str, Any] | None
    imputed: bool  # whether a drawn coordinate is an expectation

    @property
    def flat(self) -> bool:
        return self.plane.axes.shape[1] == 1

    def place(self, row: int, cells: Array) -> list[float]:
        """Where any row of the data set stands, drawn or not."""
        at = min(int(np.searchsorted(self.rows, row)), len(self.rows) - 1)
        found = self.points[at] if self.rows[at] == row else self.plane.place(cells[None])[0]
        return [*found.tolist(), 0.0][:2]


def columns_of(dataset: engine.datasets.Dataset) -> Columns:
    """The one or two columns to draw, or None for the principal axes."""
    if len(dataset.columns) <= 2:
        return tuple(range(len(dataset.columns)))
    return dataset.view and tuple(dict.fromkeys(dataset.view))


@cached
def backdrop_of(dataset: engine.datasets.Dataset, columns: Columns) -> Backdrop:
    plane = engine.playback.plane_of(dataset.rows, columns, standardize=not dataset.same_units)
    rows = engine.playback.shown_rows(*dataset.rows.shape)
    cells = dataset.rows[rows]
    points, histogram = plane.place(cells), None
    if points.shape[1] == 1:
        weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
        heights, histogram = _stacked(points[:, 0], weights)
        points = np.column_stack([points, heights])
    imputed = bool(np.isnan(cells[:, plane.axes.any(axis=1)]).any())
    return Backdrop(
        plane, rows, engine.open_source(cells, device="cpu"), points, histogram, imputed
    )


def _stacked(values: Array, weights: Array) -> tuple[Array, dict[str, Any] | None]:
    """A histogram of densities, with each value at a height that fills its bar evenly."""
    low, span = values.min(), np.ptp(values)
    if len(values) < _FEWEST_BINNED or not span > 0 or not weights.any():
        return np.zeros(len(values)), None
    count = int(min(1.8 * np.sqrt(len(values)), 70, 2 * len(np.unique(values))))
    bins = np.minimum(((values - low) / span * count).astype(np.intp), count - 1)
    heights = np.bincount(bins, weights, count) / weights.sum() / (span / count)
    sizes = np.bincount(bins, minlength=count)
    order = np.lexsort((np.random.default_rng(0).random(len(values)), bins))
    ranks = np.argsort(order) - (np.cumsum(sizes) - sizes)[bins]
    edges = np.linspace(low, low + span, count + 1)
    histogram = {"edges": edges.tolist(), "heights": heights.tolist()}
    return (ranks + 0.5) / sizes[bins] * heights[bins], histogram

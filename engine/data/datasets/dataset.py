"""Rows, with what is known about them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ...model.arrays import Labels, Matrix, Vector
from ...model.mixture import Mixture

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    rows: Matrix  # (N, D); NaN is a missing cell
    columns: tuple[str, ...] = ("x", "y")
    labels: Labels | None = None  # (N,) each row's true group, from 0; -1 where it has none
    label_names: tuple[str, ...] = ()
    n_components: int = 2  # a sensible K to begin with
    truth: Mixture | None = None  # what the rows were drawn from, if that is a mixture
    weights: Vector | None = None  # (N,)
    view: tuple[int, int] | None = (0, 1)  # the columns to draw; None for the principal axes
    same_units: bool = True  # whether a picture should have equal axes
    name: str = "custom"
    title: str = ""  # a user's own name for it
    cache_key: str = ""  # equal only for equal data sets, whatever their `view`
    scale: float = 1.0  # with `standardized`, how the rows were last rescaled
    standardized: bool = False

    def frame(self) -> "pd.DataFrame":
        """The rows, with their labels and weights where there are any."""
        import pandas as pd

        parts = [pd.DataFrame(self.rows, columns=list(self.columns))]
        if self.labels is not None:
            names = self.label_names or range(self.labels.max() + 1)
            parts.append(pd.Series(np.array([*map(str, names), None])[self.labels], name="label"))
        if self.weights is not None:
            parts.append(pd.Series(self.weights, name="weight"))
        return pd.concat(parts, axis=1)

    def known(self, clusters: Labels, rows: Labels | slice = slice(None)) -> tuple[Labels, ...]:
        """Of the `rows` that have a true group, that group and their cluster. Empty if none has."""
        if self.labels is None or not (has_group := self.labels[rows] >= 0).any():
            return ()
        return self.labels[rows][has_group], clusters[has_group]

    def rescaled(self, scale: float = 1.0, standardize: bool = False) -> "Dataset":
        """The columns at mean 0 and variance 1 if asked, and then multiplied by `scale`."""
        if scale == 1 and not standardize:
            return self
        origin, factors = np.zeros(len(self.columns)), np.full(len(self.columns), float(scale))
        if standardize:
            origin, deviations = np.nanmean(self.rows, axis=0), np.nanstd(self.rows, axis=0)
            factors /= np.where(np.nanmax(self.rows, 0) > np.nanmin(self.rows, 0), deviations, 1)
        return replace(
            self,
            rows=(self.rows - origin) * factors,
            truth=self.truth and self.truth.project(np.diag(factors), origin),
            same_units=self.same_units or standardize,
            cache_key=f"{self.cache_key} {scale!r} {standardize}",
            scale=scale,
            standardized=standardize,
        )


def custom(
    rows: ArrayLike,
    columns: Sequence[str] = ("x", "y"),
    *,
    labels: ArrayLike | None = None,
    label_names: Sequence[str] = (),
    weights: ArrayLike | None = None,
    n_components: int = 2,
    same_units: bool = True,
    title: str = "",
) -> Dataset:
    """A user's own rows. The cache key is a hash of everything given."""
    dataset = Dataset(
        np.array(rows, dtype=np.float64, order="C").reshape(-1, len(columns)),
        tuple(map(str, columns)),
        None if labels is None else np.array(labels, dtype=np.intp),
        tuple(map(str, label_names)),
        n_components,
        weights=None if weights is None else np.array(weights, dtype=np.float64),
        same_units=same_units,
        title=title,
    )
    described = (dataset.columns, dataset.label_names, n_components, same_units, title)
    digest = hashlib.sha256(repr(described).encode())
    for array in (dataset.rows, dataset.labels, dataset.weights):
        digest.update(b"none" if array is None else hashlib.sha256(array.data).digest())
    return replace(dataset, cache_key=digest.hexdigest())

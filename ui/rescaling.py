"""A data set that remembers how it was rescaled, so that its axes can say so."""

from dataclasses import dataclass, fields

import engine


@dataclass(frozen=True, eq=False)
class Rescaled(engine.datasets.Dataset):
    scale: float = 1.0
    standardized: bool = False


def noted(
    dataset: engine.datasets.Dataset, scale: float, standardized: bool
) -> engine.datasets.Dataset:
    """`dataset` has been rescaled in this way already."""
    if scale == 1 and not standardized:
        return dataset
    parts = {each.name: getattr(dataset, each.name) for each in fields(engine.datasets.Dataset)}
    return Rescaled(**parts, scale=scale, standardized=standardized)

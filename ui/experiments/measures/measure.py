"""What a measure is, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import engine

from ... import settings
from ...fields import Field, Text

Fields = tuple[Field[Any], ...]

DATA: Fields = (
    settings.DATA,
    settings.SCALE,
    settings.STANDARDIZE,
    *settings.DATA_OPTIONS.values(),
)
FIT: Fields = (*DATA, *settings.RECIPE.values())


@dataclass(frozen=True, eq=False)
class Reading:
    facts: Mapping[str, Any]  # for formulas, which docs/experiments.md lists
    dataset: engine.datasets.Dataset | None = None
    detail: Any = None  # the engine's own result, for the pictures


@dataclass(frozen=True, eq=False)
class Measure:
    name: str  # the page or, for one of its views, "PAGE/VIEW"
    take: Callable[[settings.Values], Reading]
    reads: Fields
    pictures: tuple[str, ...]  # by default, the first goes with the question and the second after
    defaults: Mapping[str, Any] = field(default_factory=dict)
    passes_on: tuple[str, ...] = ()  # ids that change only the look of the page

    @property
    def page(self) -> str:
        return self.name.partition("/")[0]

    @property
    def fields(self) -> dict[str, Field[Any]]:
        return {id: Text(id, "") for id in self.passes_on} | {each.id: each for each in self.reads}


def inputs(values: settings.Values) -> tuple[engine.datasets.Dataset, engine.Recipe]:
    dataset = settings.dataset_from(values)
    return dataset, settings.recipe_from(values, dataset)


def agreement(dataset: engine.datasets.Dataset, labels: Any) -> dict[str, Any]:
    """The clusters and, where the true groups are known, how well they match."""
    if dataset.labels is None:
        return {"labels": labels}
    return {
        "labels": labels,
        "purity": engine.purity(dataset.labels, labels),
        "ari": engine.adjusted_rand_index(dataset.labels, labels),
    }

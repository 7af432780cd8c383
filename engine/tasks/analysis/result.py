"""The analysis of a table, from the file to the result."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ...em.loop import Progress, within
from ...model.arrays import Vector
from ...model.fit import bic
from ...model.notices import InputError
from . import explaining, unusual
from .model import Scored, SegmentModel, as_table
from .offers import Offers, offers_for
from .preparing import Plan, fitted_rows, plan_of, row_weights
from .segmenting import Segmentation, segment
from .settings import MOST_SEGMENTS, Settings


def _kept[Part](compute: Callable[["Analysis"], Part]) -> Callable[["Analysis"], Part]:
    """Work a part out once, for an analysis and all its renamed copies. It must hold no name."""

    @wraps(compute)
    def part(analysis: "Analysis") -> Part:
        if compute.__name__ not in analysis._parts:
            analysis._parts[compute.__name__] = compute(analysis)
        return analysis._parts[compute.__name__]

    return part


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Scored):
    """A table's segments and their explanation. Segments count from 1 in every table."""

    settings: Settings
    plan: Plan
    segmentation: Segmentation
    log_likelihood: float  # of the rows and cells that were fitted, in the file's units
    offers: Offers
    _parts: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def set_aside(self) -> dict[str, str]:
        return self.plan.set_aside

    def __repr__(self) -> str:
        return f"Analysis(k={self.k}, columns={self.columns}, rows={len(self.labels)})"

    @property
    def covariance_type(self) -> str:
        return self.model.covariance_type

    @property
    def bic(self) -> float:
        found = self.segmentation
        return bic(self.log_likelihood, found.n_parameters, found.fit.n_rows)

    @property
    def weights(self) -> Vector:
        return row_weights(self.table, self.plan.weights)

    @property
    @_kept
    def summary(self) -> explaining.Summary:
        return explaining.summarise(self, self.weights)

    @property
    def profiles(self) -> pd.DataFrame:
        """A row for each segment: its size, and every column's mean and standard deviation."""
        return explaining.profile_table(self.model, self.summary)

    @property
    def separation(self) -> pd.Series:
        """The share of each column's variance that lies between segments, the largest first."""
        shares = pd.Series(self.summary.separation, self.columns, name="separation")
        return shares.iloc[self.summary.order]

    @property
    @_kept
    def candidates(self) -> pd.DataFrame:
        """The chosen model and its runners-up, with how far each falls behind."""
        return explaining.candidate_table(self.segmentation, self.settings)

    @property
    @_kept
    def uncertain(self) -> pd.DataFrame:
        """The rows that no segment claims with a probability of 0.8, the least sure first."""
        return explaining.uncertain_rows(self)

    @property
    @_kept
    def unusual(self) -> pd.DataFrame:
        """The rows that lie far from their segment, each with the column that is most to blame."""
        return unusual.unusual_rows(self)

    @property
    @_kept
    def agreements(self) -> tuple[explaining.Agreement, ...]:
        """With the known labels first, then with every column that could be such, best first."""
        return explaining.agreements(self, self.set_aside)

    def renamed(self, names: Sequence[str]) -> "Analysis":
        return replace(self, model=self.model.renamed(names))

    def _more_sheets(self) -> dict[str, pd.DataFrame]:
        return {"Profiles": self.profiles}


def analyze(
    path: Any,
    columns: Iterable[str] | None = None,
    n_components: Iterable[int] | int = range(1, 10),
    covariance_types: Iterable[str] | str | None = None,
    *,
    criterion: str = "auto",
    weights: str | None = None,
    labels: str | None = None,
    log: Iterable[str] = (),
    n_principal: int | None = None,
    count_repeats: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Analysis:
    """Find and explain the segments of a file, a DataFrame or a Table. See docs/analysis.md.

    `progress` is called with the share done, and cancels the work by raising.
    """
    settings = Settings(
        None if columns is None else _names(columns),
        _as_tuple(n_components, MOST_SEGMENTS + 1),
        None if covariance_types is None else _as_tuple(covariance_types),
        str(criterion),
        _column("weights", weights),
        _column("labels", labels),
        _names(log),
        _plain(n_principal),
        bool(count_repeats),
        _plain(seed),
    )
    return analyze_with(path, settings, progress)


def analyze_with(source: Any, settings: Settings, progress: Progress | None = None) -> Analysis:
    table, report = as_table(source), progress or (lambda _: None)
    report(0.0)
    plan = plan_of(table, settings)
    report(0.04)
    rows, counted, notices = fitted_rows(table, plan, settings)
    report(0.08)
    found = segment(rows, counted, settings, within(progress, 0.08, 0.92))
    del rows
    names = ("",) * (int(found.segments.max()) + 1)
    family = found.fit.recipe.covariance_type
    model = SegmentModel(plan.features, found.mixture, found.segments, family, names)
    scored = model.placed(table, within(progress, 0.92, 1))
    rare = float(np.quantile(scored.log_density[counted > 0], 0.01, method="lower"))
    offers = offers_for(scored, settings)
    return Analysis(
        table,
        replace(model, rare_log_density=rare),
        scored.labels,
        scored.probabilities,
        scored.log_density,
        (*table.notices, *plan.notices, *notices, *found.notices, *offers.notices),
        settings,
        plan,
        found,
        _log_likelihood(scored, counted),
        offers,
    )


def _log_likelihood(scored: Scored, counted: Vector) -> float:
    """Of the rows as they were fitted: a row's log density counts its wild cells, and this not."""
    model, log_density = scored.model, scored.log_density.copy()
    wild = np.zeros(len(counted), bool)
    for feature in model.features:
        wild |= feature.is_wild(feature.read(scored.table))
    if wild.any():
        for at, _, tame in model.blocks(scored.table, np.flatnonzero(wild)):
            log_density[at] = model.log_density(tame)
    return float(log_density[counted > 0] @ counted[counted > 0])


def _as_tuple(values: Any, most: int | None = None) -> tuple[Any, ...]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(dict.fromkeys(map(_plain, islice(values, most) if several else [values])))


def _plain(value: Any) -> Any:
    """Settings are written into a script, which does not import NumPy."""
    return value.item() if isinstance(value, np.generic) else value


def _names(columns: Any) -> tuple[str, ...]:
    """A DataFrame may number its columns."""
    return tuple(map(str, _as_tuple(columns)))


def _column(setting: str, name: Any) -> str | None:
    if not isinstance(_plain(name), str | int | None):
        raise InputError("analysis_not_a_name", name=setting)
    return None if name is None else str(name)

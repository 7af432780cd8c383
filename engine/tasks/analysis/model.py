"""A fitted model of segments, and what it says of any table that has its columns."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...data import tables
from ...data.tables import Table
from ...data.tables.percent import percent_factor
from ...em.loop import Progress
from ...em.queries import evaluate
from ...model.arrays import Labels, Matrix, Vector
from ...model.mixture import Mixture
from ...model.notices import InputError, Notice
from .cleaning import far_placeholders
from .features import Feature, as_flag, found_in, require_columns
from .merging import membership, pooled
from .preparing import row_notice, wild_notices

LONGEST_NAME = 80
_BLOCK_CELLS = 500_000
_FOREIGN_SHARE = 0.25
_REACH = 4  # deviations


@dataclass(frozen=True, eq=False)
class SegmentModel:
    features: tuple[Feature, ...]
    mixture: Mixture  # in the file's units, or their logarithms where a feature says so
    segments: Labels  # of each component, from 0
    covariance_type: str  # the family on standardised columns
    names: tuple[str, ...]  # of each segment; an empty one stands for its number
    rare_log_density: float = -np.inf  # 1% of the fitted rows lay below it

    @property
    def k(self) -> int:
        return len(self.names)

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def titles(self) -> list[str]:
        """Each segment's number, followed by its name if it has one."""
        return [f"{number} {name}".strip() for number, name in enumerate(self.names, 1)]

    @cached_property
    def outlines(self) -> Mixture:
        """One Gaussian a segment."""
        return pooled(self.mixture, self.segments)

    @cached_property
    def _ranges(self) -> Matrix:
        """The least and the greatest value to expect in each column, on the fitted scale."""
        means, reach = self.mixture.means, _REACH * np.sqrt(self.mixture.variances)
        return np.column_stack([(means - reach).min(axis=0), (means + reach).max(axis=0)])

    def renamed(self, names: Sequence[str]) -> "SegmentModel":
        if isinstance(names, str) or len(names) != self.k:
            raise InputError("analysis_wrong_names", k=self.k)
        return replace(self, names=tuple(" ".join(str(n).split())[:LONGEST_NAME] for n in names))

    def blocks(
        self, table: Table, rows: Labels | None = None
    ) -> Iterator[tuple[Labels, Matrix, Matrix]]:
        """Row numbers, those rows on the fitted scale, and the same with wild cells missing."""
        columns = [feature.read(table) for feature in self.features]
        rows = np.arange(len(table.frame)) if rows is None else rows
        size = _BLOCK_CELLS // len(columns)
        for at in np.split(rows, range(size, len(rows), size)):
            pairs = [(f, column[at]) for f, column in zip(self.features, columns, strict=True)]
            values = np.column_stack([f.to_fitted(cells) for f, cells in pairs])
            for j, (feature, cells) in enumerate(pairs):
                if feature.log_shift == 0:  # the fitted table had no zero
                    values[cells == 0, j] = self._ranges[j, 0]
            wild = np.column_stack([f.is_wild(cells) for f, cells in pairs])
            # A row that has nothing but wild cells must be placed by them.
            wild[(wild | np.isnan(values)).all(axis=1)] = False
            yield at, values, np.where(wild, np.nan, values) if wild.any() else values

    def log_density(self, fitted: Matrix) -> Vector:
        """In the file's units: the density of x is that of ln x, divided by x."""
        logged = [feature.log_shift is not None for feature in self.features]
        return evaluate(self.mixture, fitted).log_density - np.nansum(fitted[:, logged], axis=1)

    def score(self, source: Any, progress: Progress | None = None) -> "Scored":
        """Give each row of a table, or of a file, its segment. Columns are found by name."""
        table = as_table(source)
        model = self._for(table)
        scored = model.placed(table, progress)
        return replace(scored, notices=(*table.notices, *model._doubts(scored)))

    def _for(self, table: Table) -> "SegmentModel":
        """With the table's spelling of the columns, their scale, and their placeholders."""
        features = [found_in(table, each) for each in self.features]
        if len({each.name for each in features}) < len(features):  # two differ only in case
            features = list(self.features)
        require_columns(table, [each.name for each in features])
        could_be_flag = (np.abs(self.mixture.means - 0.5) < 0.501).all(axis=0)
        features = [
            self._in_percent_or_not(as_flag(f, table) if could_be_flag[j] else f, j, table)
            for j, f in enumerate(features)
        ]
        wary = (
            replace(f, placeholders=far_placeholders(f.read(table), *f.to_file(ends).tolist()))
            for f, ends in zip(features, self._ranges, strict=True)
        )
        return replace(self, features=tuple(wary))

    def _in_percent_or_not(self, feature: Feature, at: int, table: Table) -> Feature:
        """The reading of a column, as it is or a hundredfold, that the model finds more usual."""
        if (factor := percent_factor(feature.unit, table.column(feature.name).unit)) == 1:
            return feature
        alone = self.mixture.project(np.eye(len(self.features))[:, [at]])

        def usualness(reading: Feature) -> float:
            values = reading.to_fitted(reading.read(table))
            return float(np.median(evaluate(alone, values[:, None]).log_density[~np.isnan(values)]))

        if np.isnan(feature.to_fitted(feature.read(table))).all():
            return feature
        # Percentages lie far beyond a model of fractions, while fractions may just look low.
        scaled, doubt = replace(feature, factor=factor), _REACH**2 if factor < 1 else 0
        return scaled if usualness(scaled) > usualness(feature) + doubt else feature

    def placed(self, table: Table, progress: Progress | None = None) -> "Scored":
        """The verdicts alone, on a table that has the model's columns."""
        count, members = len(table.frame), membership(self.segments)
        probabilities, log_density = np.empty((count, self.k)), np.empty(count)
        for at, values, tame in self.blocks(table):
            if progress:
                progress(at[0] / count)
            shares = evaluate(self.mixture, tame, probabilities=True).probabilities
            assert shares is not None
            blank = np.where(np.isnan(values).all(axis=1), np.nan, 0.0)
            probabilities[at] = np.minimum(shares @ members, 1) + blank[:, None]
            log_density[at] = self.log_density(values) + blank
        if np.isnan(log_density).all():
            raise InputError("analysis_nothing_to_score", columns=self.columns)
        labels = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
        return Scored(table, self, labels, probabilities, log_density, ())

    def _doubts(self, scored: "Scored") -> Iterator[Notice]:
        labels, log_density, empty = scored.labels, scored.log_density, []
        for feature in self.features:
            values, cells = feature.read(scored.table), scored.table.frame[feature.name]
            unusable = np.isnan(feature.to_fitted(values)) & (values != 0)
            unit = scored.table.column(feature.name).unit
            if feature.factor != 1:
                yield Notice("analysis_percent_scaled", column=feature.name, factor=feature.factor)
            elif unit and feature.unit and unit != feature.unit:
                yield Notice("analysis_other_unit", column=feature.name, own=feature.unit, new=unit)
            yield from wild_notices("analysis_wild_scored", feature, values)
            if unusable.all():
                empty.append(feature.name)
            elif len(lost := np.flatnonzero(unusable & cells.notna() & ~feature.is_wild(values))):
                shown = str(cells.iloc[lost[0]])[:LONGEST_NAME]
                yield row_notice("analysis_unusable", lost, column=feature.name, value=shown)
        if empty:
            yield Notice("analysis_unscored_columns", columns=empty)
        if (labels < 0).any():
            yield row_notice("analysis_blank", np.flatnonzero(labels < 0))
        rare = float(np.mean(log_density[labels >= 0] < self.rare_log_density))
        if rare > _FOREIGN_SHARE:
            yield Notice("analysis_foreign", share=rare)


@dataclass(frozen=True, eq=False)
class Scored:
    """A table with a verdict on each row."""

    table: Table
    model: SegmentModel
    labels: Labels  # each row's segment from 0, or -1 for a row without any value
    probabilities: Matrix  # (rows, segments)
    log_density: Vector
    notices: tuple[Notice, ...]

    @property
    def k(self) -> int:
        return self.model.k

    @property
    def columns(self) -> list[str]:
        return self.model.columns

    @property
    def sizes(self) -> Labels:
        """The number of rows in each segment."""
        return np.bincount(self.labels + 1, minlength=self.k + 1)[1:]

    @property
    def added(self) -> pd.DataFrame:
        """`cluster` from 1, `segment` if any is named, `probability_1`, …, and `log_density`."""
        added: dict[str, Any] = {
            "cluster": pd.arrays.IntegerArray(self.labels + 1, self.labels < 0)
        }
        if any(self.model.names):
            names = [name or str(number) for number, name in enumerate(self.model.names, 1)]
            added["segment"] = np.array([*names, None], dtype=object)[self.labels]
        added |= {f"probability_{k + 1}": self.probabilities[:, k] for k in range(self.k)}
        added["log_density"] = self.log_density
        # The file's own columns keep their names, even if it is an earlier result.
        suffix, attempt = "", 1
        while any(name + suffix in self.table.frame.columns for name in added):
            attempt += 1
            suffix = f"_{attempt}" if attempt > 2 else "_new"
        return pd.DataFrame(added, copy=False).add_suffix(suffix)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The file's rows in their order, with the added columns."""
        rows = pd.concat([self.table.frame, self.added], axis=1)
        return rows if self.table.index is None else rows.set_axis(self.table.index)

    def to_csv(self) -> bytes:
        """The cells as they were written, with the added columns."""
        return tables.write_csv(self.table, self.added.round(6))

    def to_xlsx(self) -> bytes:
        return tables.write_xlsx(self.table, self.added.round(6), more=self._more_sheets())

    def to_parquet(self) -> bytes:
        return tables.write_parquet(self.table, self.added, self.columns)

    def to_npy(self) -> bytes:
        """Each row's segment from 1, or 0 for a row without any value."""
        np.save(file := io.BytesIO(), (self.labels + 1).astype("<i4"))
        return file.getvalue()

    def _more_sheets(self) -> dict[str, pd.DataFrame]:
        return {}


def as_table(source: Any) -> Table:
    return source if isinstance(source, Table) else tables.read_table(source)

"""From two tables to flagged rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data.tables import Table, read_table
from ...em.loop import Progress
from ...model.arrays import Matrix, Vector
from ...model.notices import Notice
from ..analysis.unusual import oddest_columns
from .curves import Curves, curves_of
from .detector import METHODS, MOST_ROWS, Detector, train
from .pairing import AUTO, Pairing, pair


class Outcome(NamedTuple):
    """What a threshold does to the labelled rows."""

    found: int
    anomalies: int
    false_alarms: int
    normal: int


@dataclass(frozen=True, eq=False)
class Findings:
    """Every new row's scores. The threshold comes last, so that moving it costs nothing."""

    pairing: Pairing
    detector: Detector
    scores: dict[str, Vector]  # by method; NaN for a row with no value
    curves: dict[str, Curves]  # by method; empty without labels of both kinds
    oddest: NDArray[np.object_]  # by name, the column without which each row is most normal
    table_notices: tuple[Notice, ...]  # from reading the two tables, each table's under a heading
    own_notices: tuple[Notice, ...]
    index: pd.Index | None  # of the new table, if it was a DataFrame

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.table_notices + self.own_notices

    def flags(self, rate: float = 0.05, method: str = "density") -> NDArray[np.bool_]:
        """The new rows below the score that `rate` of normal rows fall below."""
        return self.detector.threshold(rate, method) > self.scores[method]

    def outcome(self, rate: float = 0.05, method: str = "density") -> Outcome | None:
        if (truth := self.pairing.truth) is None:
            return None
        flags, odd, usual = self.flags(rate, method), truth == 1, truth == 0
        return Outcome(*(int(each.sum()) for each in (flags & odd, odd, flags & usual, usual)))

    def verdicts(self, rate: float = 0.05) -> pd.DataFrame:
        """Columns to set beside the new table's own."""
        flags = self.flags(rate)
        verdicts = pd.DataFrame(
            {
                "row": np.arange(1, len(flags) + 1),
                "log_density": self.scores["density"],
                "flagged": flags,
                "oddest_column": np.where(flags, self.oddest, ""),
            }
        )
        return verdicts if self.index is None else verdicts.set_axis(self.index)

    def flagged(self, rate: float = 0.05) -> pd.DataFrame:
        """The verdicts of the flagged rows, the most unusual first, indexed as in the new table."""
        verdicts = self.verdicts(rate)
        flagged = verdicts[verdicts.pop("flagged").to_numpy()]
        return flagged.sort_values("log_density", kind="stable")

    def on_plane(self, columns: Sequence[int], points: Matrix, method: str = "density") -> Vector:
        """The scores of rows of which only these columns are known: for drawing a boundary."""
        rows = np.full((len(points), len(self.pairing.columns)), np.nan)
        rows[:, list(columns)] = points
        return self.detector.score(rows, method)


def detect(
    normal: Any,
    new: Any,
    *,
    columns: Sequence[str] | None = None,
    label: str | None = AUTO,
    n_components: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Findings:
    """Train on one table and score another. Each is a Table, or anything `read_table` takes."""
    tables = [each if isinstance(each, Table) else read_table(each) for each in (normal, new)]
    pairing = pair(tables[0], tables[1], [columns] if isinstance(columns, str) else columns, label)
    detector = train(pairing.normal, n_components, seed, progress)
    if tables[1].reading.header_row != 0:
        detector = replace(detector, columns=pairing.columns)
    scores = {method: detector.score(pairing.new, method) for method in METHODS}
    oddest = np.array(pairing.columns, dtype=object)[oddest_columns(detector.mixture, pairing.new)]
    for name, departs in pairing.departures.items():
        scores["density"][departs], oddest[departs] = -np.inf, name

    notices = [*pairing.notices, *detector.fit.notices]
    if len(pairing.normal) > MOST_ROWS:
        notices.append(Notice("anomaly_sampled", used=MOST_ROWS, rows=len(pairing.normal)))
    if unscored := int(np.isnan(scores["density"]).sum()):
        notices.append(Notice("anomaly_unscored", rows=unscored))
    curves = {}
    if pairing.truth is not None:
        for method, values in scores.items():
            judged = ~np.isnan(values) & ~np.isnan(pairing.truth)
            if found := curves_of(values[judged], pairing.truth[judged] == 1):
                curves[method] = found
    return Findings(
        pairing,
        detector,
        scores,
        curves,
        oddest,
        _table_notices(*tables),
        tuple(notices),
        tables[1].index,
    )


def _table_notices(normal: Table, new: Table) -> tuple[Notice, ...]:
    headings = Notice("anomaly_reading_normal"), Notice("anomaly_reading_new")
    return tuple(
        notice
        for heading, table in zip(headings, (normal, new), strict=True)
        if table.notices
        for notice in (heading, *table.notices)
    )

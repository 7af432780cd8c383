"""The tables below the player. Every figure is of the whole run, on all rows."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

import engine

from ..cache import cached
from ..charts.mixture import column_names
from ..data import Dataset
from ..numerals import signed
from ..text import t
from .film import agreement
from .runs import Run, source_of
from .wording import objective_name, run_name, stop_reason

ROUNDS = (1, 2, 3, 5, 10, 20, 40, 60)
_MOST_LISTED = 8  # columns or components, across a table
_STYLE = Path(__file__).with_name("reports.css").read_text(encoding="utf-8")


def number(value: float, decimals: int = 2, scale: float = 1.0) -> str:
    """With `decimals` for values of about `scale`, which is between 1 and 10, and more below."""
    place = decimals - int(np.floor(np.log10(scale) + 0.5)) * (scale < 0.3)
    return signed(value, f".{place}f" if place < 8 and abs(value) < 1e13 else f".{decimals + 2}g")


def vector(values: Any, decimals: int, scales: Any) -> str:
    pairs = list(zip(values, scales, strict=True))
    shown = [number(value, decimals, scale) for value, scale in pairs[:_MOST_LISTED]]
    text = _listing(shown, len(pairs))
    return f"({text})" if len(pairs) > 1 else text


def _listing(shown: list[str], total: int, separator: str = ", ") -> str:
    return separator.join(shown + ["…"] * (total > len(shown)))


def _largest(sizes: np.ndarray) -> np.ndarray:
    """The indexes of as many as a table lists, in their own order."""
    return np.sort(np.argsort(-sizes, kind="stable")[:_MOST_LISTED])


def table(title: str, columns: Mapping[str, Sequence[object]], note: str = "") -> str:
    """As HTML, which a browser draws much sooner than a data grid. All that goes in stays text."""

    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in zip(*columns.values(), strict=True))
    grid = f"<div><table>{line('th', columns)}{body}</table></div>"
    return f"<section><h4>{escape(title)}</h4>{grid}<p>{escape(note)}</p></section>"


def show(*tables: str) -> None:
    """Side by side, as far as there is room."""
    st.html(f"<div class='reports'><style>{_STYLE}</style>{''.join(tables)}</div>")


def parameters(dataset: Dataset, title: str, mixture: engine.Mixture) -> str:
    scale, deviations = source_of(dataset).profile.scale, np.sqrt(mixture.variances)
    columns = {
        t("player.component"): range(1, mixture.n_components + 1),
        t("player.web.weight"): [number(weight, 3) for weight in mixture.weights],
        t("player.web.mean"): [vector(mean, 2, scale) for mean in mixture.means],
        t("player.web.deviation"): [vector(each, 3, scale) for each in deviations],
        t("player.spread_ratio"): [
            vector(each / deviations.min(axis=0), 1, np.ones(len(each))) for each in deviations
        ],
    }
    names = _listing(column_names(dataset)[:_MOST_LISTED], len(dataset.columns))
    return table(title, columns, f"{t('player.columns')} {names}")


@cached
def _continued(dataset: Dataset, run: Run) -> np.ndarray:
    """The objective at each round. A settled EM run is carried on, as the notes' table is."""
    values, fit = run.reel.trace.objectives, run.fit
    missing = ROUNDS[-1] - len(values)
    quick = dataset.rows.size * len(dataset.columns) <= 20_000
    if fit and fit.recipe.algorithm == "em" and fit.trace.converged and missing > 0 and quick:
        return np.append(values, engine.playback.carried_on(fit, source_of(dataset), missing))
    return values


def climb(dataset: Dataset, run: Run) -> str:
    values = _continued(dataset, run)
    last = len(run.reel.trace.objectives)
    rounds = sorted({last, *(each for each in ROUNDS if each <= len(values))})
    columns: dict[str, Any] = {
        t("player.round"): [t("player.unmade", round=n) if n > last else n for n in rounds],
        objective_name(run): [number(values[each - 1]) for each in rounds],
    }
    return table(t("player.climb"), columns, f"{t('player.round_note')} {stop_reason(run)}")


@cached
def _ambiguous(dataset: Dataset, run: Run) -> tuple[np.ndarray, np.ndarray]:
    return engine.playback.ambiguous_rows(run.reel.mixtures[-1], dataset.rows)


def ambiguous(dataset: Dataset, run: Run) -> str:
    rows, shares = _ambiguous(dataset, run)
    listed = _largest(shares.max(axis=0))
    columns: dict[str, Any] = {t("player.row"): rows + 1}
    columns |= {t("player.share", k=k + 1): [number(s, 4) for s in shares[:, k]] for k in listed}
    note = t("player.ambiguous_note")
    if len(listed) < (total := shares.shape[1]):
        note += " " + t("player.shares_cut", listed=len(listed), total=total)
    return table(t("player.ambiguous"), columns, note)


@cached
def _labels(dataset: Dataset, run: Run) -> np.ndarray:
    return source_of(dataset).evaluate(run.reel.scorer(-1)).labels


@cached
def _agreement(dataset: Dataset, run: Run) -> tuple[float, float] | None:
    return None if dataset.labels is None else agreement(dataset.known(_labels(dataset, run)))


@cached
def _both_objectives(dataset: Dataset, run: Run) -> tuple[float, float]:
    """Inertia about the run's means, and the log-likelihood of its (implied) mixture."""
    return engine.playback.inertia_and_likelihood(run.reel, source_of(dataset))


@cached
def alike(dataset: Dataset, first: Run, second: Run) -> float:
    return float((_labels(dataset, first) == _labels(dataset, second)).mean())


def _centres(dataset: Dataset, run: Run) -> str:
    mixture, scale = run.reel.mixtures[-1], source_of(dataset).profile.scale
    count = mixture.n_components
    # K-means has no weights, so its clusters go by their rows.
    sizes = (
        mixture.weights if run.fit else np.bincount(_labels(dataset, run), dataset.weights, count)
    )
    shown = [vector(mean, 2, scale) for mean in mixture.means[_largest(sizes)]]
    return _listing(shown, count, t("player.and"))


def comparison(dataset: Dataset, runs: Sequence[Run], note: str = "") -> str:
    scale = source_of(dataset).profile.scale
    inertia, likelihood = zip(*(_both_objectives(dataset, run) for run in runs), strict=True)
    columns: dict[str, Any] = {t("player.method"): [run_name(run) for run in runs]}
    if all(scores := [_agreement(dataset, run) for run in runs]):
        for name, values in zip(("purity", "ari"), zip(*scores, strict=True), strict=True):
            columns[t(f"player.web.{name}")] = [number(value, 4) for value in values]
    columns[t("player.objective.inertia")] = [number(v, 2, scale.max() ** 2) for v in inertia]
    columns[t("player.objective.log_likelihood")] = [number(value) for value in likelihood]
    # Last, since it is as wide as a phone.
    total = max(run.reel.mixtures[-1].n_components for run in runs)
    heading = "player.centres_cut" if total > _MOST_LISTED else "player.centres"
    columns[t(heading, listed=_MOST_LISTED, total=total)] = [_centres(dataset, run) for run in runs]
    if len(runs) == 1:
        return table(t("player.outcome"), columns)
    return table(t("player.comparison"), columns, f"{note} {t('player.comparison_note')}".strip())

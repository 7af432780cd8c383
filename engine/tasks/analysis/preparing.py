"""From a table to the rows that are fitted, with a notice of every decision on the way."""

from dataclasses import dataclass, replace

import numpy as np

from ...data.tables import Table
from ...model.arrays import Labels, Matrix, Vector
from ...model.notices import InputError, Notice
from .cleaning import could_be_tallied, fences, repeated_rows
from .dependence import dependent_columns
from .features import Feature, feature_of, log_shift, require_columns
from .roles import REASONS, count_column, is_named_as_counts, reasons_to_set_aside, value_columns
from .settings import Settings

MOST_COLUMNS = 300
_NAMED_ROWS = 8
_LEAST_EFFECTIVE = 8  # rows; BIC means nothing below
_MOST_LABELS, _LABEL_COLUMNS = 20, 12


@dataclass(frozen=True, eq=False)
class Plan:
    """What is fitted, and what is not."""

    features: tuple[Feature, ...]
    set_aside: dict[str, str]  # column name: one of REASONS
    weights: str | None
    notices: tuple[Notice, ...]


def plan_of(table: Table, settings: Settings) -> Plan:
    special = {settings.weights: "weights", settings.labels: "labels"}
    require_columns(table, [*(settings.columns or ()), *settings.log, *filter(None, special)])
    automatic = settings.columns is None
    counts = count_column(table)
    weights = settings.weights or (None if counts in (settings.columns or ()) else counts)
    set_aside = _set_aside(table, settings, weights)

    features = [feature_of(table, n) for n in settings.columns or table.frame if n not in set_aside]
    if not features:
        raise _refusal(table, settings, set_aside)
    if len(features) > MOST_COLUMNS:
        raise InputError("analysis_too_many_columns", count=len(features), most=MOST_COLUMNS)
    features = [_fenced(feature, table, feature.name in settings.log) for feature in features]

    sample = spread_rows(len(table.frame), 20_000)
    dependent = dependent_columns(
        np.column_stack([f.tame(f.read(table)[sample]) for f in features])
    )
    notices = [
        Notice(
            "analysis_dependent" if automatic else "analysis_dependent_kept",
            column=features[j].name,
            others=[features[i].name for i in others],
        )
        for j, others in dependent.items()
    ]
    if automatic:
        set_aside |= {features[j].name: "dependent" for j in dependent}
    if compared := [name for name in label_columns(table, set_aside) if set_aside[name] == "text"]:
        notices.append(Notice("analysis_compared", columns=compared))
    for reason in REASONS:
        names = [name for name, why in set_aside.items() if why == reason and name not in compared]
        if names and reason not in ("dependent", "labels", "unchosen"):
            notices.append(Notice(f"analysis_aside_{reason}", columns=names))
    kept = tuple(feature for feature in features if feature.name not in set_aside)
    if logged := [feature.name for feature in kept if feature.log_shift is not None]:
        notices.append(Notice("analysis_logarithms", columns=logged))
    in_order = {name: set_aside[name] for name in table.frame if name in set_aside}
    return Plan(kept, in_order, weights, tuple(notices))


def label_columns(table: Table, set_aside: dict[str, str]) -> list[str]:
    """The columns with few enough values to be known groups."""
    frame = table.frame
    glimpse, most = spread_rows(len(frame), 2000), min(_MOST_LABELS, len(frame) // 3)
    return [
        name
        for name, why in set_aside.items()
        if why in ("text", "category", "flag") and 2 <= frame[name].iloc[glimpse].nunique() <= most
    ][:_LABEL_COLUMNS]


def _set_aside(table: Table, settings: Settings, weights: str | None) -> dict[str, str]:
    reasons = reasons_to_set_aside(table)
    if settings.columns is not None:
        reasons = {n: reasons.get(n, "unchosen") for n in table.frame if n not in settings.columns}
        for name in settings.columns:
            if (kinds := table.frame[name].nunique()) < 2:
                reasons[name] = "constant" if kinds else "empty"
    elif weights and len(values := value_columns(table)) == 2:
        # The values of a frequency table rise in even steps, as a row number does.
        reasons = {n: why for n, why in reasons.items() if why == "constant" or n not in values}
    special = ((settings.labels, "labels"), (weights, "weights"))
    return reasons | {name: role for name, role in special if name}


def _refusal(table: Table, settings: Settings, set_aside: dict[str, str]) -> InputError:
    wanted = table.number_columns if settings.columns is None else list(settings.columns)
    if not wanted:
        return InputError("analysis_no_columns" if table.number_columns else "table_no_numbers")
    if len(table.frame) < 2:
        return InputError("analysis_too_few_rows", rows=len(table.frame))
    constant = all(set_aside[name] == "constant" for name in wanted)
    return InputError(f"analysis_{'all_constant' if constant else 'no_measure'}", columns=wanted)


def _fenced(feature: Feature, table: Table, logarithm: bool) -> Feature:
    """The feature with its transform, and the limits of its tame cells on the fitted scale."""
    values = feature.read(table)
    low, high = fences(values)
    if not logarithm:
        return replace(feature, low=low, high=high)
    values = np.where(values < low, np.nan, values)
    if (shift := log_shift(values)) is None:
        raise InputError("analysis_no_logarithm", column=feature.name)
    feature = replace(feature, log_shift=shift)
    top = feature.to_file(np.array(fences(feature.to_fitted(values))))[1]
    return replace(feature, low=low, high=float(top) if top < 1e100 else np.inf)


def spread_rows(count: int, most: int, seed: int = 0) -> Labels:
    """All row numbers or, past `most`, a random sample of them in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False, shuffle=False))


def row_notice(code: str, rows: Labels, **values: object) -> Notice:
    """A notice that counts rows and names the first few, counting from 1."""
    named = [*(rows[:_NAMED_ROWS] + 1).tolist(), *["…"][: len(rows) > _NAMED_ROWS]]
    return Notice(code, count=len(rows), rows=named, **values)


def wild_notices(code: str, feature: Feature, values: Vector) -> list[Notice]:
    if not len(wild := np.flatnonzero(feature.is_wild(values))):
        return []
    return [row_notice(code, wild, column=feature.name, value=f"{values[wild[0]]:.10g}")]


def row_weights(table: Table, name: str | None) -> Vector:
    if name is None:
        return np.ones(len(table.frame))
    weights = np.nan_to_num(Feature(name).read(table))
    if weights.min() < 0 or not 0 < weights.sum() < 1e100:
        raise InputError("analysis_bad_weights", column=name)
    return without_unit(weights)


def without_unit(weights: Vector) -> Vector:
    """Whole numbers count rows. Other weights are scaled to a mean of one."""
    return weights if (weights % 1 == 0).all() else weights / weights[weights > 0].mean()


def as_evidence(rows: Matrix, weights: Vector, name: str | None) -> tuple[Vector, list[Notice]]:
    """Taken for counts, populations or survey weights would make every row a group of its own."""
    if weights.max() <= 1 or could_be_tallied(rows[weights > 0], is_named_as_counts(name or "")):
        return weights, []
    notices = [Notice("analysis_weights_scaled", column=name)] if (weights % 1 == 0).all() else []
    effective = weights.sum() ** 2 / (weights**2).sum()  # Kish's sample size
    least = min(int(np.count_nonzero(weights)), _LEAST_EFFECTIVE) + 1e-6
    return weights * (max(effective, least) / weights.sum()), notices


def fitted_rows(
    table: Table, plan: Plan, settings: Settings
) -> tuple[Matrix, Vector, list[Notice]]:
    """The rows on the fitted scale, wild cells missing, and how much each row counts."""
    rows, notices = np.empty((len(table.frame), len(plan.features))), []
    gaps = np.zeros(len(rows), np.int16)
    for j, feature in enumerate(plan.features):
        values = feature.read(table)
        rows[:, j] = feature.to_fitted(feature.tame(values))
        gaps += np.isnan(values)
        notices += wild_notices("analysis_wild", feature, values)
    weights = row_weights(table, plan.weights)
    marked = {
        "analysis_incomplete": (gaps > 0) & (gaps < rows.shape[1]),
        "analysis_blank": gaps == rows.shape[1],
        "analysis_weightless": weights == 0,
    }
    if not (plan.weights or settings.count_repeats):
        marked["analysis_repeats"] = repeated_rows(rows)
        weights[marked["analysis_repeats"]] = 0
    notices += [row_notice(code, np.flatnonzero(at)) for code, at in marked.items() if at.any()]
    weights[np.isnan(rows).all(axis=1)] = 0
    if (counted := int(np.count_nonzero(weights))) < 2:
        raise InputError("analysis_too_few_rows", rows=counted)
    if not settings.count_repeats:
        weights, scaled = as_evidence(rows, weights, plan.weights)
        notices += scaled
    return rows, weights, notices

"""Comparing families and numbers of components on a sample of standardised rows."""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from ...compute.memory import MemorySource
from ...compute.profile import Profile
from ...em.fitting import fit
from ...em.loop import Progress
from ...model.arrays import Labels
from ...model.fit import Fit
from ...model.mixture import Mixture
from ...model.notices import InputError, Notice
from ...model.recipe import MCLUST_CODES
from ..selection import Entry, select_model
from .merging import valleys
from .settings import Settings

STRONG_EVIDENCE = 25.0  # in BIC
_ROWS_A_COMPONENT, _ALWAYS_TRIED = 5, 12
# Families that turn each component's axes cost D³ a step, and wide tables cannot afford them.
_FAMILIES_BY_WIDTH = (
    (32, MCLUST_CODES),
    (64, ("EII", "VII", "EEI", "VVI", "EEE", "VVV")),
    (math.inf, ("EII", "VII", "EEI", "VVI", "EEE")),
)


@dataclass(frozen=True, eq=False)
class Choice:
    fit: Fit
    entries: tuple[Entry, ...]  # the sound models, the chosen one first
    notices: tuple[Notice, ...]


def score_of(entry: Entry, sample: MemorySource, settings: Settings) -> float:
    """For "auto", BIC; but a component without a peak of its own needs strong evidence.

    So do correlations with more parameters than there are rows, which can fit a chance subgroup.
    """
    if settings.criterion != "auto":
        return float(getattr(entry, settings.criterion))
    if entry.n_components == min(settings.n_components):
        return entry.bic
    loose = entry.mixture.covariances.ndim == 3 and entry.n_parameters > sample.total_weight
    return entry.bic + STRONG_EVIDENCE * (loose + (not valleys(entry.mixture).all()))


def choose(sample: MemorySource, settings: Settings, progress: Progress | None) -> Choice:
    families, notices = settings.covariance_types, []
    if families is None:
        # So many components cost as much as a middling width.
        width = max(sample.n_columns, min(max(settings.n_components), 64))
        families = next(codes for most, codes in _FAMILIES_BY_WIDTH if width <= most)
        if sample.total_weight <= sample.n_columns:
            families = tuple(code for code in families if code.endswith("I"))
            notices.append(Notice("analysis_wide", rows=sample.n_rows, columns=sample.n_columns))
    # Among a handful of rows, some always lie close enough to pass for a group.
    fewest, most = min(settings.n_components), int(sample.total_weight // _ROWS_A_COMPONENT)
    if fewest > max(most, _ALWAYS_TRIED):
        rows, most = round(sample.total_weight), max(most, _ALWAYS_TRIED)
        raise InputError("analysis_segments_beyond_rows", k=fewest, rows=rows, most=most)
    ordered, places = _in_own_order(sample)
    selection = select_model(
        ordered,
        [k for k in settings.n_components if k <= max(most, fewest)],
        families,
        "bic" if settings.criterion == "auto" else settings.criterion,
        random_state=settings.seed,
        progress=progress,
    )
    notices += [notice for notice in selection.notices if notice.code == "k_limited"]
    sound = [
        replace(entry, mixture=_with_columns(entry.mixture, places))
        for entry in selection.entries
        if entry.flaw is None
    ]
    if settings.criterion == "auto" and settings.covariance_types is None:
        sound = [entry for entry in sound if not _is_threadbare(entry, sample)] or sound
    best = sound[0]
    if settings.criterion == "auto":
        least = score_of(best, sample, settings)
        for entry in sound[1:]:
            if entry.bic < least and (score := score_of(entry, sample, settings)) < least - 1e-3:
                best, least = entry, score
    recipe = replace(
        selection.fit.recipe, n_components=best.n_components, covariance_type=best.covariance_type
    )
    found = fit(sample, recipe, start=best.mixture)
    if found.flaw:  # the tight finish slid into a collapse, so the sound fit before it stands
        found = fit(sample, replace(recipe, max_iter=0, tol=0), start=best.mixture)
        found = replace(found, recipe=recipe)
    return Choice(found, (best, *(entry for entry in sound if entry is not best)), tuple(notices))


def _is_threadbare(entry: Entry, sample: MemorySource) -> bool:
    """A few rows always lie close to some plane, so components that turn freely need more."""
    turning = entry.n_components > 1 and entry.covariance_type.endswith("V")
    return turning and sample.total_weight < entry.n_components * 2 * (sample.n_columns + 1)


def _in_own_order(sample: MemorySource) -> tuple[MemorySource, Labels]:
    """The sample with columns and rows sorted by their values, and where each column went.

    The search draws rows at random, so sorting a file could otherwise lead it to another optimum.
    """
    columns = np.argsort(np.nansum(np.abs(sample.rows), axis=0).round(6), kind="stable")
    ordered = MemorySource(sample.rows[:, columns], sample.weights)
    ordered = ordered.take(np.lexsort(ordered.rows.T))
    ordered.profile = Profile(*(part[columns] for part in astuple(sample.profile)))
    return ordered, np.argsort(columns)


def _with_columns(mixture: Mixture, columns: Labels) -> Mixture:
    spread = mixture.covariances[:, columns]
    spread = spread if spread.ndim == 2 else spread[:, :, columns]
    means = np.ascontiguousarray(mixture.means[:, columns])
    return Mixture(mixture.weights, means, np.ascontiguousarray(spread), None, mixture.floored)

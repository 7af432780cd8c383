"""A second opinion on which rows belong together, from columns that are first made Gaussian.

Gaussians pile up against the edge of a skewed column, with valleys that are not in the rows, and
spread along its tail, over valleys that are.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...compute.kernels.reference import weighted_moments
from ...compute.memory import MemorySource
from ...em.fitting import fit
from ...em.loop import Progress, within
from ...em.queries import evaluate
from ...em.samples import weights_of
from ...em.seeding import filled
from ...em.starts import from_partition
from ...em.steps import Problem
from ...model.arrays import Labels, Matrix
from ...model.fit import Fit
from ...model.notices import InputError
from ..agreement import adjusted_rand_index
from .choosing import STRONG_EVIDENCE, choose
from .cleaning import with_floors
from .merging import grouping, membership, regrouped
from .rescaling import best_root, probit
from .settings import MOST_SEGMENTS, Settings
from .shapes import SHAPED_ROWS, lead_over_one_group, shows_two_peaks
from .zeros import Flags, crossed, parted, piled_zeros, placed

_LEAD_A_ROW = 0.025  # in BIC: among many rows, any flaw of a lone shape is strong evidence
_CLOSER = 0.05  # in adjusted Rand index


def reconsidered(
    chosen: Fit, sample: MemorySource, settings: Settings, progress: Progress | None = None
) -> tuple[Fit, Labels | None]:
    """The fit to go on with, and each row's group if a better model than that clearly tells it."""
    count = chosen.recipe.n_components
    if settings.criterion != "auto" or min(settings.n_components) > 1 or count == 1:
        return chosen, None
    if (zeros := piled_zeros(sample.rows)).any():
        return _beyond_zeros(chosen, sample, zeros, settings, progress)
    (rows, stretch), straight, rival = _straightened(sample, chosen), sample, chosen
    if stretch:
        straight = with_floors(rows, sample.weights)
        try:
            rival = choose(straight, _no_larger(settings, chosen), within(progress, 0, 0.6)).fit
        except InputError:
            return chosen, None
    # If NaN, it fails every comparison.
    lead = lead_over_one_group(rival, straight, within(progress, 0.6, 1))
    ahead = chosen.bic - (rival.bic - 2 * stretch)
    if (rival.recipe.n_components == 1 and ahead > 0) or (
        -lead > STRONG_EVIDENCE + max(0, -ahead) and not shows_two_peaks(rival.mixture, straight)
    ):
        return chosen, np.zeros(sample.n_rows, np.intp)
    own = grouping(chosen.mixture, sample, settings)
    clear = _LEAD_A_ROW * min(sample.n_rows, SHAPED_ROWS)
    owners = evaluate(rival.mixture, straight).labels
    if rival is chosen and not own.any() and lead > STRONG_EVIDENCE + clear:
        return chosen, owners  # whatever these rows are, they are no one group
    if ahead <= 0:
        return chosen, None
    groups = grouping(rival.mixture, straight, settings)
    if groups.max() > own.max():  # more segments need proof that the root made them Gaussian
        trusted = lead > clear and len(groups) - len(set(groups)) <= 1
    else:
        trusted = math.isnan(lead) or lead > STRONG_EVIDENCE + clear
    if not trusted:
        return chosen, None
    opinion = groups[owners]
    return _closest(chosen, [owners], rival, sample, opinion), opinion


def _no_larger(settings: Settings, chosen: Fit) -> Settings:
    return replace(settings, n_components=tuple(range(1, chosen.recipe.n_components + 1)))


def _beyond_zeros(
    chosen: Fit, sample: MemorySource, zeros: Flags, settings: Settings, progress: Progress | None
) -> tuple[Fit, Labels | None]:
    """No root makes a pile of zeros Gaussian, so the groups are sought without those cells."""
    without = MemorySource(np.where(zeros, np.nan, sample.rows), sample.weights)
    rows, most = _straightened(without, chosen)[0], max(settings.n_components)
    filled_in = np.flatnonzero(~np.isnan(rows).all(axis=1))
    straight = with_floors(rows[filled_in], weights_of(sample)[filled_in])
    try:
        rival = choose(straight, _no_larger(settings, chosen), within(progress, 0, 0.6)).fit
    except InputError:
        return chosen, None
    groups = np.zeros(sample.n_rows, np.intp)
    if rival.recipe.n_components > 1:
        lead = lead_over_one_group(rival, straight, within(progress, 0.6, 1))
        if not -lead > STRONG_EVIDENCE or shows_two_peaks(rival.mixture, straight):
            groups = placed(rival.mixture, grouping(rival.mixture, straight, settings), rows, zeros)
    opinion = parted(groups, sample.rows, zeros, most)
    parts = crossed(opinion, evaluate(chosen.mixture, sample).labels)
    starts = (each for each in (opinion, parts) if each.max() < min(2 * most, MOST_SEGMENTS))
    return _closest(chosen, starts, chosen, sample, opinion), opinion


def _closest(
    chosen: Fit, starts: Iterable[Labels], like: Fit, sample: MemorySource, opinion: Labels
) -> Fit:
    """The best fit may have spent its components on the tails, and cut across the groups."""

    def agreement(found: Fit) -> float:
        segments = regrouped(found.mixture, sample, opinion)
        return adjusted_rand_index(opinion, segments[evaluate(found.mixture, sample).labels])

    best = agreement(chosen)
    for owners in starts:
        if best + _CLOSER >= 1:  # no fit could be clearly closer
            break
        other = _fit_from(owners, sample, like)
        if not other.flaw and (closeness := agreement(other)) > best + _CLOSER:
            chosen, best = other, closeness
    return chosen


def _fit_from(owners: Labels, sample: MemorySource, like: Fit) -> Fit:
    """EM in the same family, from a partition of the rows."""
    owners = np.unique(owners, return_inverse=True)[1]
    shares = membership(owners).T * weights_of(sample)
    problem = Problem.of(sample, replace(like.recipe, n_components=len(shares)))
    origin = np.zeros((len(shares), sample.n_columns))
    moments = weighted_moments(filled(sample), shares, origin, problem.family.diagonal)
    return fit(sample, problem.recipe, start=from_partition(problem, moments))


def _straightened(sample: MemorySource, chosen: Fit) -> tuple[Matrix, float]:
    """The rows with skewed and even columns made Gaussian, and what that adds to a likelihood."""
    rows, stretch = sample.rows.copy(), np.zeros(sample.n_rows)
    for column, axis in zip(rows.T, np.eye(sample.n_columns), strict=True):
        present = ~np.isnan(column)
        values, drawn = column[present], chosen.mixture.project(axis[:, None])
        if root := best_root(values) or probit(values, drawn):
            column[present] = root[0]
            stretch[present] += root[1]
            stretch -= math.log(sample.total_weight) / sample.total_weight  # two parameters
    return rows, float(np.average(stretch, weights=sample.weights) * sample.total_weight)

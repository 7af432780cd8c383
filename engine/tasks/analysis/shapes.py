"""Whether one group that is not Gaussian would explain rows as well as several Gaussians do."""

import math
from itertools import combinations

import numpy as np

from ...compute.memory import MemorySource
from ...compute.scoring import scorer_of
from ...em.loop import Progress
from ...em.queries import evaluate, impute, log_likelihood
from ...model.arrays import Matrix, Vector
from ...model.fit import Fit, bic
from ...model.mixture import Mixture
from .informed import informed
from .lone import MOST_SHAPES, lone_shapes

_FLAT_LEAD = 1.5  # in log-likelihood; by chance, the best of several plateaus gains nearly that
_PLATEAU_POWERS = (2, 3, 5, 16)  # from a Gaussian to nearly uniform
SHAPED_ROWS, _MOST_COLUMNS = 5000, 12  # rows and columns that a lone shape is fitted to
_ROWS_A_COLUMN = 10  # with fewer, a lone shape is mostly fitted to chance
_PEAKS_LEAD, _PEAKS_A_ROW = 12.5, 0.0125  # in log-likelihood
_COARSE = 0.01  # a variance floor, on standardised columns


def is_flat(both: Mixture, held: MemorySource) -> bool:
    """Whether, along the axis that parts two components, one bell or plateau fits their rows.

    Gaussians draw evenly spread rows, such as ratings, with a valley that is not in the rows.
    """
    held = informed(both, held)
    z, peaked = _seen_along(_parting_axis(both), both, held)
    rivals = (_plateau(z, power) for power in _PLATEAU_POWERS)
    least = _FLAT_LEAD / held.total_weight
    leads = (np.average(rival - peaked, weights=held.weights) for rival in rivals)
    return bool(z.any()) and any(lead > least for lead in leads)


def are_gaussian_groups(group: Mixture, held: MemorySource) -> bool:
    """Whether the components beat every lone shape by what BIC asks for their means and weights.

    They may do so on the axes that part them, or in all columns, where their shapes count too.
    """
    held, extra = informed(group, held).sample(SHAPED_ROWS), group.n_components - 1
    rows, views = impute(group, held.rows), []
    if extra < group.n_columns:
        within = np.tensordot(group.weights, group.matrices, 1)
        parting = np.linalg.solve(within, (group.means[1:] - group.means[0]).T)
        views.append(np.linalg.qr(parting)[0])
    if group.n_columns <= _MOST_COLUMNS:
        views.append(np.eye(group.n_columns)[:, np.ptp(rows, axis=0) > 0])
    for axes in views:
        if axes.size and np.ptp(along := rows @ axes, axis=0).all():
            # On the parting axes, a lone shape's skews and tails are half as many parameters.
            more = extra * (axes.shape[1] + 1) / (2 if axes.shape[1] == extra else 1)
            price = more * math.log(held.total_weight) / 2
            bar = log_likelihood(group.project(axes), MemorySource(along, held.weights)) - price
            if all(height < bar for height, _ in lone_shapes(along, held.weights)):
                return True
    return False


def lead_over_one_group(
    model: Fit, sample: MemorySource, progress: Progress | None = None
) -> float:
    """By how much a model's BIC is better than the best lone shape's; NaN if that is unknown.

    A lone shape has no variance floor, so on coarse values it would win by sitting on the ties.
    """
    coarse = model.mixture.floored or sample.profile.rounding_floor.max() > _COARSE
    sample = sample.sample(SHAPED_ROWS)
    complete = np.flatnonzero(~np.isnan(sample.rows).any(axis=1))
    enough = max(sample.n_rows / 2, _ROWS_A_COLUMN * sample.n_columns)
    if sample.n_columns > _MOST_COLUMNS or coarse or len(complete) < enough:
        return math.nan
    whole = sample.take(complete)
    if not np.ptp(whole.rows, axis=0).all():
        return math.nan
    least = math.inf
    for done, (height, parameters) in enumerate(lone_shapes(whole.rows, whole.weights), 1):
        least = min(least, bic(height, parameters, whole.total_weight))
        if progress:
            progress(done / MOST_SHAPES)
    mixture = model.mixture
    if whole.n_rows < sample.n_rows:  # one group may have most of the gaps
        counts = whole.summarize(scorer_of(mixture)).counts + 1e-9
        mixture = Mixture(counts / counts.sum(), mixture.means, mixture.covariances)
    return least - bic(log_likelihood(mixture, whole), model.n_parameters, whole.total_weight)


def shows_two_peaks(mixture: Mixture, sample: MemorySource) -> bool:
    """Whether, on the axis that parts some two of the largest components, no lone shape will do.

    In all columns, a lone shape can win on some other feature, and still miss such a valley.
    """
    sample = sample.sample(SHAPED_ROWS)
    for pair in combinations(np.argsort(-mixture.weights)[:4], 2):
        seen = informed(both := mixture.select(pair), sample)
        z, peaked = _seen_along(_parting_axis(both), mixture, seen)
        bar = (np.average(peaked, weights=seen.weights) - _PEAKS_A_ROW) * seen.total_weight
        shapes = lone_shapes(z[:, None], seen.weights)
        if z.any() and all(height < bar - _PEAKS_LEAD for height, _ in shapes):
            return True
    return False


def _parting_axis(both: Mixture) -> Matrix:
    within = np.tensordot(both.weights, both.matrices, 1)
    return np.linalg.solve(within, both.means[0] - both.means[1])[:, None]


def _seen_along(axis: Matrix, group: Mixture, held: MemorySource) -> tuple[Vector, Vector]:
    """The rows' standard scores on an axis, and the components' log density of those scores."""
    along = impute(group, held.rows) @ axis
    gaps = along[:, 0] - np.average(along[:, 0], weights=held.weights)
    if not (deviation := math.sqrt(np.average(gaps**2, weights=held.weights))):
        return np.zeros_like(gaps), np.zeros_like(gaps)
    return gaps / deviation, evaluate(group.project(axis), along).log_density + math.log(deviation)


def _plateau(z: Vector, power: float) -> Vector:
    """The log of the density exp(-|z/w|^power) of unit variance, with a thin Gaussian tail."""
    width = math.sqrt(math.gamma(1 / power) / math.gamma(3 / power))
    height = math.log(0.98 * power / (2 * width * math.gamma(1 / power)))
    tail = math.log(0.02 / math.sqrt(2 * math.pi)) - z**2 / 2
    return np.logaddexp(height - np.abs(z / width) ** power, tail)

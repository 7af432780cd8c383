"""A mixture as a density estimate, beside a kernel density estimate, judged on held-out rows."""

import math
import timeit
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..compute.memory import as_rows, as_weights
from ..compute.profile import profile_of
from ..data.datasets import Dataset, custom
from ..em.fitting import fit
from ..em.loop import Progress
from ..em.queries import evaluate
from ..model.arrays import Labels, Matrix, Vector
from ..model.fit import bic
from ..model.mixture import Mixture
from ..model.notices import InputError, Notice
from ..model.recipe import Recipe

if TYPE_CHECKING:
    from ..data.tables import Table

MOST_ROWS = 5000  # a kernel estimate costs rows × rows
_LEAST_ROWS = 10
_MOST_LEVELS = 30  # of one column, such as prices, that have counts however they are spaced
_HELD_OUT = 0.3
_FOLDS = 5
_TIMED_SCORES = 250_000  # rows × components: about a millisecond
_MOST_SEARCHED = 6  # with more components, many optima give about the same density


@dataclass(frozen=True, eq=False)
class Split:
    training: Matrix
    held_out: Matrix
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Estimate:
    """A density, and what it is worth. A kernel estimate is a mixture with a component a row."""

    mixture: Mixture
    training: float  # mean log density of the rows that it was made from
    held_out: Vector  # the log density of each row that it has not seen
    n_numbers: int  # that it must store
    notices: tuple[Notice, ...] = ()

    @property
    def score(self) -> float:
        return float(self.held_out.mean())

    @cached_property
    def seconds_per_row(self) -> float:
        """To score. On a few rows, the clock would show only the cost of the call."""
        count = max(min(MOST_ROWS, _TIMED_SCORES // self.mixture.n_components), 256)
        many = np.resize(self.mixture.means, (count, self.mixture.n_columns))
        runs = timeit.repeat(lambda: evaluate(self.mixture, many), repeat=2, number=1)
        return min(runs) / count

    def lead_over(self, other: "Estimate") -> tuple[float, float]:
        """The held-out gain per row, and its standard error. Rows are compared in pairs."""
        gains = self.held_out - other.held_out
        return float(gains.mean()), float(gains.std(ddof=1) / math.sqrt(len(gains)))


def table_dataset(table: "Table") -> Dataset:
    """A table's number columns, with measurements before identifiers and the like."""
    from .analysis.roles import reasons_to_set_aside  # brings pandas

    if not table.number_columns:
        raise InputError("table_no_numbers")
    aside = reasons_to_set_aside(table)
    names = sorted(table.number_columns, key=aside.__contains__)
    alone = len(set(names) - set(aside)) == 1
    dataset = custom(table.frame[names], names, same_units=False)
    return replace(dataset, view=(0, 0) if alone else (0, 1))


def split(rows: ArrayLike, seed: int = 0, weights: ArrayLike | None = None) -> Split:
    """Hold out 30% of the complete rows, or of MOST_ROWS of them."""
    given, notices = as_rows(rows), []
    counts = (~np.isnan(given).any(axis=1)).astype(np.int64)
    if not counts.all():
        notices.append(Notice("density_incomplete", rows=int((counts == 0).sum())))
    weights = None if weights is None else as_weights(weights, len(given))
    counts = _counts(given, counts, weights, notices)
    if (total := int(counts.sum())) < _LEAST_ROWS:
        raise InputError("density_too_few_rows", rows=total, least=_LEAST_ROWS)
    if total > MOST_ROWS:
        notices.append(Notice("density_sampled", used=MOST_ROWS, rows=total))
    picks = np.random.default_rng(seed).choice(total, min(total, MOST_ROWS), replace=False)
    used = given[np.searchsorted(np.cumsum(counts), picks, side="right")]
    held_out, training = np.split(used, [round(_HELD_OUT * len(used))])
    if not np.ptp(training, axis=0).all():
        raise InputError("density_constant")
    return Split(training, held_out, tuple(notices))


def _counts(rows: Matrix, usable: Labels, weights: Vector | None, notices: list[Notice]) -> Labels:
    """How often each row occurs. Only rounding makes true twins; other copies count once.

    Held out, a copy of a training row would reward a kernel estimate for being a spike.
    """
    if weights is None and len(np.unique(rows[:, 0])) == len(rows):
        return usable
    from .analysis.cleaning import could_be_tallied, repeated_rows  # brings pandas

    if weights is not None:
        usable = usable * (weights > 0)
        whole = (weights % 1 == 0).all() and weights.sum() < 1e15
        is_short_list = rows.shape[1] == 1 and usable.sum() <= _MOST_LEVELS
        if whole and usable.any() and (is_short_list or could_be_tallied(rows[usable > 0], True)):
            return usable * weights.astype(np.int64)
        if np.ptp(weights[weights > 0]):
            notices.append(Notice("density_unweighted"))
    at = np.flatnonzero(usable)
    if 0 < len(repeats := at[repeated_rows(rows[at])]) <= len(at) - _LEAST_ROWS:
        notices.append(Notice("density_repeats", rows=len(repeats)))
        usable[repeats] = 0
    return usable


def mixture_estimate(
    data: Split, n_components: int, seed: int = 0, progress: Progress | None = None
) -> Estimate:
    # Held-out likelihood is settled long before the last digits of the parameters are.
    recipe = Recipe(n_components, seed=seed, tol=1e-5)
    if n_components > _MOST_SEARCHED:
        recipe = replace(recipe, algorithm="squarem", n_init=3, tol=1e-4)
    found = fit(data.training, recipe, progress=progress)
    return _judged(data, found.mixture, found.n_parameters, found.notices)


def bic_choice(data: Split, estimates: Mapping[int, Estimate]) -> int:
    """The K that BIC prefers. It sees the training rows alone, so held-out scores stay fair."""
    rows = len(data.training)

    def standing(k: int) -> tuple[bool, float]:
        each = estimates[k]
        return bool(each.notices), bic(each.training * rows, each.n_numbers, rows)

    return min(estimates, key=standing)


def kernel_estimate(data: Split) -> Estimate:
    """A Gaussian on every training row, as wide as cross-validation on those rows finds best.

    Widths follow the columns' scales and respect their rounding, as a mixture's do.
    """
    rows = data.training
    profile = profile_of(rows, None)
    scott = profile.scale * len(rows) ** (-1 / (rows.shape[1] + 4))

    def variances(step: int) -> Vector:
        return np.maximum(2.0**step * scott**2, profile.rounding_floor)

    @cache
    def merit(step: int) -> float:
        return _cross_validated(rows, variances(step))

    # Climb from Scott's rule. At the rounding floor the merit stops rising.
    step = 0
    while (best := max((step, step - 1, step + 1), key=merit)) != step:
        step = best
    return _judged(data, _kernels(rows, variances(step)), rows.size + rows.shape[1])


def _kernels(rows: Matrix, variances: Vector) -> Mixture:
    return Mixture(np.full(len(rows), 1 / len(rows)), rows, np.tile(variances, (len(rows), 1)))


def _cross_validated(rows: Matrix, variances: Vector) -> float:
    folds = np.arange(len(rows)) % _FOLDS
    return sum(
        evaluate(_kernels(rows[folds != fold], variances), rows[folds == fold]).log_density.sum()
        for fold in range(_FOLDS)
    )


def _judged(
    data: Split, mixture: Mixture, n_numbers: int, notices: tuple[Notice, ...] = ()
) -> Estimate:
    training = float(evaluate(mixture, data.training).log_density.mean())
    held_out = evaluate(mixture, data.held_out).log_density
    return Estimate(mixture, training, held_out, n_numbers, notices)


def grid_axes(rows: Matrix, size: int) -> list[Vector]:
    """For each column, `size` even steps over its values and a margin, less any wild values."""
    low, high = np.nanquantile(rows, [0.01, 0.99], axis=0)
    reach = np.where(high > low, high - low, np.inf)
    low = np.maximum(np.nanmin(rows, axis=0), low - 2 * reach)
    high = np.minimum(np.nanmax(rows, axis=0), high + 2 * reach)
    margin = np.where(high > low, 0.08 * (high - low), 1.0)
    return list(np.linspace(low - margin, high + margin, size).T)


def grid_points(axes: list[Vector]) -> Matrix:
    """Every point of the grid, with the first axis running fastest."""
    return np.column_stack([each.ravel() for each in np.meshgrid(*axes)])


def on_grid(mixture: Mixture, axes: list[Vector]) -> np.ndarray:
    """The density along one axis (x,), or over two (y, x)."""
    densities = np.exp(evaluate(mixture, grid_points(axes)).log_density)
    return densities.reshape([len(axis) for axis in reversed(axes)])


def draws(mixture: Mixture, count: int, seed: int = 0) -> tuple[Matrix, Labels]:
    """New rows and the component picked for each. A larger count only adds to a smaller one."""
    rows, labels = mixture.sample(max(count, MOST_ROWS), np.random.default_rng(seed))
    return rows[:count], labels[:count]


def daily_returns(days: int = 5000, seed: int = 0) -> Matrix:
    """Generated returns in percent, of shape (days, 1): Student's t with 4 degrees of freedom."""
    return 0.03 + 0.8 * np.random.default_rng(seed).standard_t(4, (days, 1))


class Tail(NamedTuple):
    deviations: int  # from the mean, either way
    observed: int  # held-out rows beyond that
    expected: tuple[float, ...]  # by each mixture


def tails(
    data: Split, *mixtures: Mixture, deviations: tuple[int, ...] = (2, 3, 4, 5)
) -> list[Tail]:
    """For one column: how many held-out rows lie far out, and how many each mixture expects."""
    centre, spread = data.training.mean(), data.training.std()
    erfc = np.vectorize(math.erfc)

    def expected(mixture: Mixture, distance: float) -> float:
        gaps, widths = mixture.means[:, 0] - centre, np.sqrt(2 * mixture.variances[:, 0])
        shares = (erfc((distance - gaps) / widths) + erfc((distance + gaps) / widths)) / 2
        return float(len(data.held_out) * mixture.weights @ shares)

    return [
        Tail(
            far,
            int((np.abs(data.held_out - centre) > far * spread).sum()),
            tuple(expected(mixture, far * spread) for mixture in mixtures),
        )
        for far in deviations
    ]

"""Choosing the number of components and the covariance family."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..compute import blas
from ..compute.opening import open_source
from ..compute.source import Source
from ..em.fitting import lifted, numbered
from ..em.grid import Cell
from ..em.loop import Progress
from ..em.principal import PrincipalAxes, principal_axes
from ..em.seeding import are_levels, count_distinct, require_distinct
from ..em.steps import Problem
from ..model.fit import Fit
from ..model.notices import InputError, Notice
from ..model.recipe import MCLUST_CODES, RandomState, Recipe, seed_of
from .comparison import Comparison, Entry

if TYPE_CHECKING:
    import pandas as pd

    from ..estimator import GaussianMixture

CRITERIA = ("bic", "aic", "icl", "cv")
NEAR_TIE = 2.0
_LEAST_WEIGHT = 8  # below e² rows, BIC charges less for a parameter than chance gains


@dataclass(frozen=True, eq=False)
class Selection:
    criterion: str
    entries: tuple[Entry, ...]  # the best first, and flawed ones last
    fit: Fit  # of the best entry
    notices: tuple[Notice, ...]
    feature_names: tuple[str, ...] | None = None

    @property
    def near_ties(self) -> tuple[Entry, ...]:
        limit = getattr(self.entries[0], self.criterion) + NEAR_TIE
        return tuple(
            e for e in self.entries[1:] if e.flaw is None and getattr(e, self.criterion) <= limit
        )

    @cached_property
    def best(self) -> "GaussianMixture":
        from ..estimator import GaussianMixture

        return GaussianMixture.from_fit(self.fit, self.feature_names)

    @cached_property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        criteria = CRITERIA if self.criterion == "cv" else CRITERIA[:-1]
        columns = ("covariance_type", "n_components", "log_likelihood", "n_parameters", *criteria)
        table = pd.DataFrame({name: [getattr(e, name) for e in self.entries] for name in columns})
        return table.assign(
            delta=table[self.criterion] - table[self.criterion][0],
            eligible=[entry.flaw is None for entry in self.entries],
            note=[str(entry.flaw or "") for entry in self.entries],
        )


def select_model(
    X: Any,
    n_components: Iterable[int] | int = range(1, 10),
    covariance_types: Iterable[str] | str | None = None,
    criterion: str = "bic",
    *,
    sample_weight: ArrayLike | None = None,
    random_state: RandomState = 0,
    thorough: bool = False,
    recipe: Recipe | None = None,
    progress: Progress | None = None,
    device: str = "auto",
) -> Selection:
    """Compare mixtures over K and covariance families; `None` means all 14 families.

    Every model gets a brief search, and those that might win a full one; with `thorough`, all do.
    `recipe` gives the remaining settings. `progress` is called with the share done, and cancels the
    work by raising.
    """
    if criterion not in CRITERIA:
        raise InputError("unknown_choice", name="criterion", value=str(criterion), choices=CRITERIA)
    base = replace(recipe or Recipe(), algorithm="auto", seed=seed_of(random_state or 0))
    families = MCLUST_CODES if covariance_types is None else _as_list(covariance_types)
    counts = _as_list(n_components)
    if not (families and counts):
        raise InputError("nothing_to_select")
    asked = (
        replace(base, covariance_type=f, n_components=k, n_principal=None)
        for k in counts
        for f in families
    )
    recipes = {Cell(str(each.covariance_type), each.n_components): each for each in asked}
    counts = [cell.components for cell in recipes]

    source = whole = open_source(X, sample_weight, device)
    require_distinct(source, min(counts))
    if source.total_weight < min(source.n_counted, _LEAST_WEIGHT):
        raise InputError("weights_are_shares", total=source.total_weight, rows=source.n_counted)
    if axes := principal_axes(whole, base.n_principal) if base.n_principal else None:
        source = whole.mapped(axes.transform, axes.axes.shape[1])
        require_distinct(source, min(counts))
    notices = []
    if (distinct := count_distinct(source, max(counts))) < max(counts):
        notices.append(Notice("k_limited", distinct=distinct))
    # Different K can be compared only above one floor.
    if min(counts) == max(counts) and are_levels(source, counts[0]):
        recipes = {cell: replace(each, rounding_floor=False) for cell, each in recipes.items()}
    problems = {
        cell: Problem.of(source, each)
        for cell, each in recipes.items()
        if cell.components <= distinct
    }
    if any(problem.family.n_factors >= source.n_columns for problem in problems.values()):
        raise InputError("too_many_factors", wanted=base.n_factors, columns=source.n_columns)

    with blas.on_one_thread(source.n_columns):
        entries, fit = Comparison(problems, criterion, thorough).run(progress)
    best = entries[0]
    if best.flaw and best.flaw.code == "too_few_rows":
        raise InputError(best.flaw.code, **best.flaw.values)
    if best.flaw or fit is None:
        raise InputError("no_eligible_model")
    if axes:
        entries, fit = _in_own_columns(entries, fit, axes, whole)
        best = entries[0]
    if best.n_components == max(counts) > min(counts):
        notices.append(Notice("largest_k_won", k=best.n_components))
    is_frame = all(isinstance(name, str) for name in getattr(X, "columns", [0]))
    names = tuple(X.columns) if is_frame else whole.feature_names
    selection = Selection(criterion, entries, fit, (), names)
    if ties := [tie.name for tie in selection.near_ties if not _same_model(tie, best)]:
        notices.append(Notice("near_ties", models=ties))
    return replace(selection, notices=(*notices, *selection.fit.notices))


def _in_own_columns(
    entries: tuple[Entry, ...], inner: Fit, axes: PrincipalAxes, source: Source
) -> tuple[tuple[Entry, ...], Fit]:
    """The dropped axes add the same likelihood and parameters to every model."""
    fit = numbered(lifted(inner, axes, source))
    gain = fit.log_likelihood - inner.log_likelihood
    return tuple(
        replace(
            entry,
            mixture=axes.lift(entry.mixture).numbered(),
            log_likelihood=entry.log_likelihood + gain,
            n_parameters=entry.n_parameters + axes.n_parameters,
            bic=entry.bic + fit.bic - inner.bic,
            aic=entry.aic + fit.aic - inner.aic,
            icl=entry.icl + fit.bic - inner.bic,
            cv=entry.cv - 2 * gain,
        )
        for entry in entries
    ), fit


def _as_list(values: Any) -> list[Any]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def _same_model(one: Entry, other: Entry) -> bool:
    """Families coincide on one component or one column."""
    sizes = [(entry.n_components, entry.n_parameters) for entry in (one, other)]
    return sizes[0] == sizes[1] and abs(one.log_likelihood - other.log_likelihood) < 1e-3

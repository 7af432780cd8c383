"""A model of normal rows, with the scores that normal rows get."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...compute.memory import as_rows
from ...em.fitting import fit
from ...em.kmeans import kmeans
from ...em.loop import Progress, within
from ...em.queries import impute
from ...model.arrays import Matrix, Vector
from ...model.fit import Fit
from ...model.mixture import Mixture
from ...model.notices import InputError
from ..selection import select_model
from . import scores
from .names import in_order, names_of

LEAST_ROWS = 10
MOST_COMPONENTS = 8  # that BIC chooses among
MOST_ROWS = 50_000  # that are trained on
METHODS = ("density", "distance", "responsibility")
_FOLDS = 5
_ROWS_PER_COMPONENT = 20  # with fewer, BIC would give single rows a component each


@dataclass(frozen=True, eq=False)
class Detector:
    fit: Fit
    centres: Matrix  # of K-means on the columns divided by `scale`, for comparison
    scale: Vector
    normal_scores: dict[str, Vector]  # of the training rows, by method
    columns: tuple[str, ...] = ()  # their names, if the training rows had any

    @property
    def mixture(self) -> Mixture:
        return self.fit.mixture

    def score(self, rows: ArrayLike, method: str = "density") -> Vector:
        """Lower is more unusual. The methods are those of METHODS.

        A DataFrame's columns are found by name, and an array's by position.
        """
        _check_method(method)
        given = as_rows(in_order(rows, self.columns))
        if given.shape != (expected := (len(given), self.mixture.n_columns)):
            raise InputError(
                "wrong_shape", name="rows", expected=str(expected), shape=str(given.shape)
            )
        return {
            "density": lambda: scores.log_density(self.mixture, given),
            "distance": lambda: scores.nearness(self.centres, self.scale, given),
            "responsibility": lambda: scores.responsibility(self.mixture, given),
        }[method]()

    def threshold(self, rate: float = 0.05, method: str = "density") -> float:
        """The score that this share of new normal rows is expected to fall below."""
        _check_method(method)
        if not 0 < rate < 1:
            raise InputError("anomaly_rate", rate=rate)
        return float(np.quantile(self.normal_scores[method], rate, method="weibull"))


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError("unknown_choice", name="method", value=method, choices=METHODS)


def train(
    rows: ArrayLike,
    n_components: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Detector:
    """Model normal rows (N, D), which may hold NaN. BIC chooses the family and, if not given, K."""
    normal = as_rows(rows)
    normal = normal[~np.isnan(normal).all(axis=1)]
    if len(normal) < LEAST_ROWS:
        raise InputError("anomaly_too_few_rows", rows=len(normal), least=LEAST_ROWS)
    normal = normal[np.random.default_rng(seed).permutation(len(normal))[:MOST_ROWS]]
    most = min(MOST_COMPONENTS, max(1, len(normal) // _ROWS_PER_COMPONENT))
    found = select_model(
        normal,
        range(1, most + 1) if n_components is None else n_components,
        ("full", "diag"),
        random_state=seed,
        progress=within(progress, 0, 0.8),
    ).fit
    spread = np.nanstd(normal, axis=0)
    scale = np.where(spread > 0, spread, 1.0)
    complete = impute(found.mixture, normal) / scale
    centres = kmeans(complete, found.mixture.n_components, seed=seed, n_init=3, tol=1e-6).centres
    detector = Detector(found, centres, scale, {}, names_of(rows))
    normal_scores = {"density": _out_of_fold(found, normal, within(progress, 0.8, 1))}
    normal_scores |= {method: detector.score(normal, method) for method in METHODS[1:]}
    return replace(detector, normal_scores=normal_scores)


def _out_of_fold(found: Fit, rows: Matrix, progress: Progress | None) -> Vector:
    """Each row's log density under the mixture refitted without it.

    A mixture flatters the rows that it was fitted to. On a short, wide table, a threshold from
    their own scores would flag several times the share asked for.
    """
    recipe = replace(found.recipe, algorithm="em", max_iter=25, tol=1e-4)
    densities, folds = np.empty(len(rows)), np.arange(len(rows)) % _FOLDS
    for fold in range(_FOLDS):
        if progress:
            progress(fold / _FOLDS)
        refitted = fit(rows[folds != fold], recipe, start=found.mixture).mixture
        densities[folds == fold] = scores.log_density(refitted, rows[folds == fold])
    return densities

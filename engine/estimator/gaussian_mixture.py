"""The scikit-learn estimator."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ..compute.memory import as_rows
from ..compute.opening import is_streamed, open_source
from ..compute.scoring import scorer_of
from ..compute.source import Source
from ..em import queries
from ..em.checks import check_mixture
from ..em.families import family_of
from ..em.fitting import fit
from ..em.seeding import are_levels
from ..model.arrays import Labels, Matrix, Vector
from ..model.fit import Fit, aic, bic
from ..model.mixture import Mixture
from ..model.notices import InputError
from ..model.recipe import RandomState, Recipe, seed_of
from .shapes import compact, expanded, given_start

# Settings that have the same name and meaning in a Recipe.
_SHARED = (
    *("n_components", "covariance_type", "algorithm", "tol", "max_iter", "n_init", "parameter_tol"),
    *("min_variance", "min_weight", "reseed"),
    *("n_principal", "n_factors", "batch_size", "learning_rate"),
)


class GaussianMixture(DensityMixin, BaseEstimator):
    """A Gaussian mixture with the methods, attributes and shapes of scikit-learn's.

    By default it searches for the best optimum, and bounds the variances instead of adding a ridge.
    X may hold NaN. docs/python.md describes every setting.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        algorithm: str = "auto",
        device: str = "auto",
        tol: float = Recipe.tol,
        max_iter: int = Recipe.max_iter,
        n_init: int = 1,
        init_params: str = "kmeans",
        reg_covar: float | None = None,
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: RandomState = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
        parameter_tol: float = 0.0,
        min_variance: float = 0.0,
        min_weight: float = 0.0,
        reseed: bool = False,
        n_principal: int | None = None,
        n_factors: int = Recipe.n_factors,
        batch_size: int = Recipe.batch_size,
        learning_rate: float = Recipe.learning_rate,
        weight_concentration_prior: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.algorithm = algorithm
        self.device = device
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.reg_covar = reg_covar
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval
        self.parameter_tol = parameter_tol
        self.min_variance = min_variance
        self.min_weight = min_weight
        self.reseed = reseed
        self.n_principal = n_principal
        self.n_factors = n_factors
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_concentration_prior = weight_concentration_prior

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @classmethod
    def from_fit(cls, result: Fit, feature_names: Sequence[str] | None = None) -> Self:
        """A fitted estimator that holds a Fit made elsewhere."""
        recipe = result.recipe
        model = cls(
            **{name: getattr(recipe, name) for name in _SHARED},
            init_params=recipe.start,
            reg_covar=None if recipe.rounding_floor and not recipe.ridge else recipe.ridge,
            random_state=recipe.seed,
            weight_concentration_prior=recipe.concentration,
        )
        model.n_features_in_ = result.mixture.n_columns
        if feature_names is not None:
            model.feature_names_in_ = np.array(feature_names, dtype=object)
        return model._adopt(result)

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        recipe, continuing = self._recipe(), self.warm_start and hasattr(self, "fit_")
        draft = copy.copy(self)  # so that a refusal leaves the last fit whole
        source = draft._source(X, sample_weight, reset=not continuing)
        given = self.weights_init, self.means_init, self.precisions_init
        start = self._mixture if continuing else given_start(source, recipe, *given)
        if are_levels(source, recipe.n_components):
            recipe = replace(recipe, rounding_floor=False)
        result = fit(source, recipe, start=start)
        self.__dict__ = draft.__dict__
        if self.verbose:
            _print_trace(result, max(1, self.verbose_interval))
        for notice in result.notices:
            warnings.warn(str(notice), ConvergenceWarning, stacklevel=2)
        return self._adopt(result)

    def fit_predict(
        self, X: Any, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Labels:
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def predict(self, X: Any) -> Labels:
        return queries.evaluate(self._mixture, self._source(X)).labels

    def predict_proba(self, X: Any) -> Matrix:
        return np.asarray(queries.evaluate(self._mixture, self._source(X), True).probabilities)

    def score_samples(self, X: Any) -> Vector:
        return queries.evaluate(self._mixture, self._source(X)).log_density

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of a row."""
        total, n_rows = self._log_likelihood(X, sample_weight)
        return total / n_rows

    def bic(self, X: Any, sample_weight: ArrayLike | None = None) -> float:
        total, n_rows = self._log_likelihood(X, sample_weight)
        return bic(total, self._n_parameters(), n_rows)

    def aic(self, X: Any, sample_weight: ArrayLike | None = None) -> float:
        return aic(self._log_likelihood(X, sample_weight)[0], self._n_parameters())

    def icl(self, X: Any, sample_weight: ArrayLike | None = None) -> float:
        """BIC - 2 Σ ln max_k r_nk, which also charges for overlap. Lower is better."""
        total, n_rows = self._log_likelihood(X, sample_weight, hard=True)
        return bic(total, self._n_parameters(), n_rows)

    def impute(self, X: ArrayLike) -> Matrix:
        """X with each NaN replaced by its expectation, given the rest of its row."""
        return queries.impute(self._mixture, self._validated(X))

    def sample(self, n_samples: int = 1) -> tuple[Matrix, Labels]:
        if not isinstance(n_samples, Integral) or n_samples < 1:
            raise InputError("not_whole_number", name="n_samples", value=str(n_samples), least=1)
        return self._mixture.sample(n_samples, np.random.default_rng(seed_of(self.random_state)))

    @property
    def _mixture(self) -> Mixture:
        """What the fitted attributes say now: users reorder them, or set them with no fit."""
        check_is_fitted(self, ["weights_", "means_", "covariances_"])
        weights, means, spread = (
            np.asarray(each, np.float64) for each in (self.weights_, self.means_, self.covariances_)
        )
        fitted = self.fit_ if hasattr(self, "fit_") else None
        settings = fitted.recipe if fitted else self
        spread = expanded(spread, settings.covariance_type, len(means), means.shape[-1])
        if fitted:
            own = fitted.mixture.in_layout(spread.ndim == 2)
            parts = own.weights, own.means, own.covariances
            if all(map(np.array_equal, (weights, means, spread), parts)):
                return fitted.mixture
        mixture = Mixture(weights, means, spread)
        check_mixture(mixture, len(means), means.shape[-1])
        return mixture

    def _n_parameters(self) -> int:
        if hasattr(self, "fit_") and self.fit_.recipe.n_components == len(self.means_):
            return self.n_parameters_
        family = family_of(self.covariance_type, self.n_factors)
        return family.n_parameters(*np.shape(self.means_))

    def _log_likelihood(
        self, X: Any, weights: ArrayLike | None, hard: bool = False
    ) -> tuple[float, float]:
        mixture, source = self._mixture, self._source(X, weights)
        if not source.total_weight:
            raise InputError("empty_columns", columns=list(range(1, source.n_columns + 1)))
        return queries.log_likelihood(mixture, source, hard=hard), source.total_weight

    def _validated(self, X: Any, reset: bool = False) -> Any:
        try:
            if isinstance(X, Source):
                validate_data(self, _heading(X), reset=reset, skip_check_array=True)
                return X
            return validate_data(
                self,
                _with_gaps_as_nan(X),
                reset=reset,
                dtype=np.float64,
                order="C",
                ensure_all_finite=False,
                ensure_min_samples=2 if reset else 1,
            )
        except (ValueError, np.exceptions.DTypePromotionError) as error:
            raise InputError("bad_rows", reason=str(error)) from error

    def _source(self, X: Any, weights: ArrayLike | None = None, reset: bool = False) -> Source:
        if is_streamed(X):
            return self._validated(open_source(X, weights, self.device), reset)
        return open_source(self._validated(X, reset), weights, self.device)

    def _recipe(self) -> Recipe:
        return Recipe(
            **{name: getattr(self, name) for name in _SHARED},
            start=self.init_params,
            seed=seed_of(self.random_state),
            ridge=self.reg_covar or 0.0,
            rounding_floor=self.reg_covar is None,
            concentration=self.weight_concentration_prior,
        )

    def _adopt(self, result: Fit) -> Self:
        # Carried back from principal components, every covariance is dense.
        kind = self.covariance_type if self.n_principal is None else "full"
        diagonal = kind in ("diag", "spherical")
        mixture = result.mixture.in_layout(diagonal)
        factors = scorer_of(mixture).factors
        upper = factors if diagonal else factors.swapaxes(1, 2)
        self.fit_ = result
        self.weights_, self.means_ = mixture.weights, mixture.means
        self.covariances_ = compact(mixture.covariances, kind)
        self.precisions_cholesky_ = compact(upper, kind)
        self.precisions_ = compact(factors**2 if diagonal else upper @ factors, kind)
        self.converged_, self.n_iter_ = result.trace.converged, result.trace.n_iterations
        climb = result.trace.objectives
        if self.n_principal is not None and result.trace.objective_name == "log_likelihood":
            climb = climb + (result.log_likelihood - climb[-1])  # what the dropped axes add
        self.lower_bounds_ = climb[1:] / result.n_rows
        self.lower_bound_ = float(climb[-1] / result.n_rows)
        self.stop_reason_, self.n_parameters_ = str(result.trace.stop), result.n_parameters
        self.n_starts_, self.n_starts_agreed_ = result.starts, result.agreed
        self.notices_, self.device_ = result.notices, result.device
        return self


def _with_gaps_as_nan(X: Any) -> Any:
    """scikit-learn would drop a mask, and read a missing time as -9e18."""
    if isinstance(X, np.ndarray):
        return as_rows(X) if np.ma.isMaskedArray(X) or X.dtype.kind in "mM" else X
    kinds = {each.kind for each in X.dtypes} if hasattr(X, "iloc") and X.ndim == 2 else set()
    return type(X)(as_rows(X), columns=X.columns) if kinds and kinds <= {"m", "M"} else X


def _heading(source: Source) -> Any:
    """What scikit-learn reads a source's width and column names from."""
    if source.feature_names is None:
        return source
    import pandas as pd

    return pd.DataFrame(columns=source.feature_names)


def _print_trace(result: Fit, interval: int) -> None:
    trace = result.trace
    for iteration in range(interval, trace.n_iterations + 1, interval):
        value = trace.objectives[iteration] / result.n_rows
        print(f"  Iteration {iteration}: {trace.objective_name} {value:.6f} a row")
    print(f"Best of {result.starts} starts: {trace.n_iterations} iterations, stop: {trace.stop}")

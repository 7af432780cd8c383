"""The settings of a fit. A Recipe is hashable, so it serves as a cache key and in a link."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from .notices import InputError

# mclust's codes give volume, shape and orientation: Equal, Variable or the Identity.
MCLUST_CODES = (
    *("EII", "VII", "EEI", "VEI", "EVI", "VVI"),
    *("EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV"),
)
FAMILY_ALIASES = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII"}
COVARIANCE_TYPES = (*FAMILY_ALIASES, *MCLUST_CODES, "factor")
ALGORITHMS = ("auto", "em", "hard", "stochastic", "minibatch", "gradient", "squarem", "variational")
STARTS = ("kmeans", "k-means++", "random_from_data", "random", "grow", "kmeans_wide", "rows_unit")

_CHOICES = {"covariance_type": COVARIANCE_TYPES, "algorithm": ALGORITHMS, "start": STARTS}
_LEAST_WHOLE = {
    "n_components": 1,
    "seed": 0,
    "n_init": 1,
    "max_iter": 0,
    "batch_size": 1,
    "n_factors": 1,
}
_NOT_NEGATIVE = ("tol", "parameter_tol", "ridge", "min_variance", "min_weight")
_POSITIVE = ("learning_rate", "concentration", "frozen_sigma")

type RandomState = int | np.random.RandomState | np.random.Generator | None


def seed_of(state: RandomState) -> int:
    """A seed from any `random_state`. None draws from NumPy's global state, as in scikit-learn."""
    if isinstance(state, np.random.Generator):
        return int(state.integers(1 << 31))
    if state is None or isinstance(state, np.random.RandomState):
        return int((state or np.random).randint(1 << 31))
    return Recipe(seed=state).seed


@dataclass(frozen=True)
class Recipe:
    n_components: int = 1
    covariance_type: str = "full"
    algorithm: str = "auto"
    start: str = "kmeans"  # unused by "auto", which tries many kinds
    seed: int = 0
    n_init: int = 1

    # The three stop rules. A tolerance of zero turns its rule off.
    max_iter: int = 1000
    tol: float = 1e-8  # change of the objective, per row
    parameter_tol: float = 0.0  # largest change of a parameter, in columns' standard deviations

    # Remedies for collapse.
    rounding_floor: bool = True  # keep every variance above what its column's rounding allows
    ridge: float = 0.0  # added to every variance, which lets the likelihood fall
    min_variance: float = 0.0
    min_weight: float = 0.0
    reseed: bool = False  # move a component that has lost its rows to the worst-explained row

    frozen_sigma: float | None = None  # σ²I and equal weights throughout: soft K-means
    n_principal: int | None = None  # fit on this many principal components
    n_factors: int = 1  # covariance_type="factor"
    batch_size: int = 1024  # algorithm="minibatch"
    learning_rate: float = 0.5  # algorithm="gradient"; 1 is EM
    concentration: float | None = None  # algorithm="variational": the weights' prior, else 1/K

    def __post_init__(self) -> None:
        self._check_each_setting()
        if self.min_weight * self.n_components > 1:
            raise InputError("min_weight_too_large", weight=self.min_weight, k=self.n_components)
        if self.algorithm == "variational":
            if self.family_code not in FAMILY_ALIASES.values():
                raise InputError("variational_family", family=self.covariance_type)
            for name in ("frozen_sigma", "reseed", "min_weight"):
                if getattr(self, name):
                    raise InputError("variational_setting", name=name)

    def _check_each_setting(self) -> None:
        for name, choices in _CHOICES.items():
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                raise InputError("unknown_choice", name=name, value=str(value), choices=choices)
        wholes = _LEAST_WHOLE if self.n_principal is None else {**_LEAST_WHOLE, "n_principal": 1}
        for name, least in wholes.items():
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise InputError("not_whole_number", name=name, value=str(value), least=least)
            object.__setattr__(self, name, int(value))  # NumPy's integers would overflow
        for name in _NOT_NEGATIVE:
            if (
                not isinstance(value := getattr(self, name), Real)
                or not 0 <= float(value) < math.inf
            ):
                raise InputError("negative_number", name=name, value=str(value))
        for name in _POSITIVE:
            if (value := getattr(self, name)) is None and name != "learning_rate":
                continue
            if not isinstance(value, Real) or not 1e-100 < float(value) < 1e100:
                raise InputError("not_positive_number", name=name, value=str(value))

    @property
    def settles(self) -> bool:
        """Whether the objective comes to rest. Where it does not, a small change is only chance."""
        return self.algorithm not in ("stochastic", "minibatch")

    @property
    def family_code(self) -> str:
        return FAMILY_ALIASES.get(self.covariance_type, self.covariance_type)

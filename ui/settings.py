"""The settings that pages share, and how their values become a Dataset and a Recipe.

The ids stand in users' links, so they never change. No Streamlit here.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import engine

from .cache import cached
from .fields import Choice, Field, Flag, Numbers, Real, Whole, to_text

Values = Mapping[str, Any]  # by id; each a value, or its text in a link


def _decades(first: int, last: int) -> tuple[float, ...]:
    return tuple(float(f"1e{power}") for power in range(first, last + 1))


_SIZES = (20, 50, 100, 200, 400, 500, 1000, 2000, 5000, 20_000, 100_000, 1_000_000)
_SEEDS = 2**32 - 1

DATA = Choice("data", "strip_ball", tuple(engine.datasets.CATALOGUE))
SIZE = Whole("n", 400, 2, 1_000_000, stops=_SIZES)
DATA_SEED = Whole("data_seed", 0, 0, _SEEDS, typed=True)
SCALE = Real("scale", 1.0, 1e-9, 1e12, stops=_decades(-4, 4))
STANDARDIZE = Flag("standardize", False)
MIX = Numbers("mix", ())

# By the name of the generators' argument that each one sets. The default is the generator's own.
DATA_OPTIONS: dict[str, Field[Any]] = {
    "size": SIZE,
    "seed": DATA_SEED,
    "ball_x": Real("ball_x", 0.0, -6.0, 6.0, 0.1),
    "ball_y": Real("ball_y", 0.0, -6.0, 6.0, 0.1),
    "groups": Whole("groups", 3, 1, 50),
    "spread": Real("spread", 1.0, 0.1, 5.0, 0.1),
    "gap": Real("gap", 2.0, 0.0, 8.0, 0.1),
    "dims": Whole("dims", 2, 1, 200, stops=(1, 2, 3, 5, 10, 20, 30, 50, 100, 200)),
    "noise": Real("noise", 0.1, 0.01, 0.5),
    "mix": MIX,
}
DATA_IDS = (DATA.id, SCALE.id, STANDARDIZE.id, *(field.id for field in DATA_OPTIONS.values()))

K = Whole("k", 2, 1, 100, typed=True)
COVARIANCE = Choice("cov", "full", engine.COVARIANCE_TYPES)
ALGORITHM = Choice("algorithm", "em", engine.ALGORITHMS)
START = Choice("start", "kmeans_wide", engine.STARTS)
SEED = Whole("seed", 0, 0, _SEEDS, typed=True)
RESTARTS = Whole("restarts", 1, 1, 50)
MAX_ITER = Whole("max_iter", 300, 0, 5000, stops=(0, 1, 2, 3, 5, 10, 20, 60, 100, 300, 1000, 5000))
TOL = Real("tol", 1e-8, 0.0, 1.0, stops=(0.0, *_decades(-12, -1)))
PARAMETER_TOL = Real("param_tol", 0.0, 0.0, 1.0, stops=(0.0, *_decades(-8, -1)))
FLOOR = Flag("floor", True)
RIDGE = Real("ridge", 0.0, 0.0, 1e6, stops=(0.0, *_decades(-8, 1)))
MIN_VARIANCE = Real("min_var", 0.0, 0.0, 1e6, stops=(0.0, *_decades(-8, 1)))
MIN_WEIGHT = Real("min_weight", 0.0, 0.0, 0.5)
RESEED = Flag("reseed", False)
SIGMA = Real("sigma", 0.0, 0.0, 1e6, stops=(0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0))
PRINCIPAL = Whole("pca", 0, 0, 200, typed=True)
FACTORS = Whole("factors", 1, 1, 20)
BATCH = Whole("batch", 64, 1, 1_000_000, stops=(8, 16, 32, 64, 128, 256, 1024, 4096))
RATE = Real("rate", 0.5, 0.01, 3.0)
CONCENTRATION = Real("prior", 0.0, 0.0, 1e6, stops=(0.0, *_decades(-3, 3)))

# By the name of the Recipe's field that each one sets.
RECIPE: dict[str, Field[Any]] = {
    "n_components": K,
    "covariance_type": COVARIANCE,
    "algorithm": ALGORITHM,
    "start": START,
    "seed": SEED,
    "n_init": RESTARTS,
    "max_iter": MAX_ITER,
    "tol": TOL,
    "parameter_tol": PARAMETER_TOL,
    "rounding_floor": FLOOR,
    "ridge": RIDGE,
    "min_variance": MIN_VARIANCE,
    "min_weight": MIN_WEIGHT,
    "reseed": RESEED,
    "frozen_sigma": SIGMA,
    "n_principal": PRINCIPAL,
    "n_factors": FACTORS,
    "batch_size": BATCH,
    "learning_rate": RATE,
    "concentration": CONCENTRATION,
}
_ZERO_IS_NONE = ("frozen_sigma", "n_principal", "concentration")

STOP_RULES: tuple[Field[Any], ...] = (MAX_ITER, TOL, PARAMETER_TOL)
REMEDIES = (FLOOR, RIDGE, MIN_VARIANCE, MIN_WEIGHT, RESEED)


def value_of(field: Field[Any], values: Values) -> Any:
    """Raises ValueError on a value that the field does not take."""
    return field.parse(to_text(values[field.id])) if field.id in values else field.default


def data_fields(name: str) -> dict[str, Field[Any]]:
    """The settings of one built-in data set, with its own defaults, by argument name."""
    defaults = engine.datasets.options(name)
    return {option: replace(DATA_OPTIONS[option], default=defaults[option]) for option in defaults}


def dataset_from(values: Values) -> engine.datasets.Dataset:
    name = value_of(DATA, values)
    options = {option: value_of(field, values) for option, field in data_fields(name).items()}
    scale, standardize = value_of(SCALE, values), value_of(STANDARDIZE, values)
    return _make(name, scale=scale, standardize=standardize, **options)


_make = cached(engine.datasets.make)


def recipe_from(values: Values, dataset: engine.datasets.Dataset) -> engine.Recipe:
    """K, unless the values give it, is the number of groups in the data set."""
    values = {K.id: min(dataset.n_components, K.high), **values}
    chosen = {name: value_of(field, values) for name, field in RECIPE.items()}
    for name in _ZERO_IS_NONE:
        chosen[name] = chosen[name] or None
    return engine.Recipe(**chosen)


def values_of(recipe: engine.Recipe) -> dict[str, Any]:
    """The link values from which `recipe_from` gives this recipe back.

    A setting for which the player has a default of its own is always written.
    """
    chosen = {field: getattr(recipe, name) for name, field in RECIPE.items()}
    return {
        field.id: value
        for field, value in chosen.items()
        if value is not None
        and (value != field.default or field in (K, ALGORITHM, START, MAX_ITER, TOL))
    }

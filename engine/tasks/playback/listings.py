"""Which of the engine's functions a student should read for each half-step."""

from collections.abc import Callable
from typing import Any

from ...compute.kernels import reference
from ...em import blended, families, remedies, squarem, steps
from ...em.kmeans import lloyd
from ...model.recipe import Recipe

Functions = list[Callable[..., Any]]

_COVARIANCES: dict[str, Functions] = {
    "VVV": [families.full],
    "EEE": [families.tied],
    "VVI": [families.diagonal],
    "VII": [families.spherical],
}
_ALGORITHMS: dict[str, Functions] = {
    "minibatch": [blended.minibatch_em],
    "gradient": [blended.gradient_em],
    "squarem": [squarem.cycle],
    "auto": [squarem.cycle],
}


def step_functions(recipe: Recipe | None) -> dict[str, Functions]:
    """Under "e" and "m". No recipe stands for K-means."""
    if recipe is None:
        return {"e": [lloyd], "m": [lloyd]}
    covariance = [remedies.freeze] if recipe.frozen_sigma else _COVARIANCES.get(recipe.family_code)
    update: Functions = [steps.m_step, reference.weighted_moments, families.counts_and_weights]
    update += covariance or []
    if recipe.algorithm == "variational":
        from ...em.variational import variational_em  # SciPy is slow to import

        return {"e": [variational_em], "m": [variational_em]}
    return {
        "e": [reference.e_step, reference.log_joint],
        "m": [*_ALGORITHMS.get(recipe.algorithm, []), *update],
    }

"""Covariance families: each is a function from scatter and counts to the likeliest covariances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compute import jit
from ..compute.jit import compiled, inlined
from ..model.arrays import Floats, Matrix, Stack, Vector
from ..model.mixture import State, as_stack
from ..model.recipe import FAMILY_ALIASES
from . import decomposed
from .factors import fit_factors

_AFRESH: Matrix = np.empty((0, 0))


@compiled
def counts_and_weights(counts: Vector) -> tuple[Vector, Vector]:
    """N_k, kept above zero since a component may have lost every row, and π_k = N_k / N."""
    kept = np.maximum(counts, 1e-100)
    return kept, kept / kept.sum()


@compiled
def full(scatter: Stack, counts: Vector) -> Stack:
    """Σ_k = S_k / N_k"""
    return scatter / counts[:, None, None]


def diagonal(scatter: Matrix, counts: Vector) -> Matrix:
    """σ²_kd = S_kd / N_k"""
    return scatter / counts[:, None]


@inlined
def tied(scatter: Floats, counts: Vector) -> Floats:
    """Σ = Σ_k S_k / N"""
    return np.ones(scatter.shape) * scatter.sum(axis=0) / counts.sum()


@inlined
def spherical(scatter: Matrix, counts: Vector) -> Matrix:
    """σ²_k = Σ_d S_kd / (D · N_k)"""
    width = scatter.shape[1]
    return np.repeat(scatter.sum(axis=1) / (width * counts), width).reshape(scatter.shape)


@inlined
def tied_spherical(scatter: Matrix, counts: Vector) -> Matrix:
    return np.full(scatter.shape, scatter.sum() / (scatter.shape[1] * counts.sum()))


@compiled
def closed_form(code: int, scatter: Stack, counts: Vector) -> Stack:
    """The formula that `Family.flags` names, for compiled code, where a diagonal is one row."""
    shared, scatter = code & decomposed.EQUAL_VOLUME, np.ascontiguousarray(scatter)
    if code & decomposed.ROUND:
        flat = scatter[:, 0]
        sizes = tied_spherical(flat, counts) if shared else spherical(flat, counts)
        return sizes.reshape(scatter.shape)
    return tied(scatter, counts) if shared else full(scatter, counts)


@dataclass(frozen=True)
class Family:
    code: str  # mclust's three letters for volume, shape and orientation, or "factor"
    formula: Callable[[Floats, Vector], Floats] | None = None  # where there is a closed one
    n_factors: int = 0

    def estimate(
        self, scatter: Floats, counts: Vector, state: State | None, floor: Vector
    ) -> tuple[Floats, State | None]:
        """The likeliest covariances, and where the next M-step resumes."""
        if self.formula:
            return self.formula(scatter, counts), None
        before = self.resumed(state)
        if self.n_factors:
            covariances, after = fit_factors(full(scatter, counts), before, floor, self.n_factors)
        else:
            turns_pairs_of_axes = self.code in ("EVE", "VVE")
            work = 1e-6 * scatter.size * (len(floor) if turns_pairs_of_axes else 1)
            fit = jit.choose(decomposed.estimate, work)
            covariances, after = fit(self.flags, as_stack(scatter), counts, before, floor)
        return covariances.reshape(scatter.shape), State(self.code, after)

    def resumed(self, state: State | None) -> Matrix:
        """The state's values, or none: a start that was fitted in another family brings its own."""
        return state.values if state and state.family == self.code else _AFRESH

    @cached_property
    def flags(self) -> int:
        volume, shape, orientation = self.code[0], self.code[1], self.code[2]
        return (
            decomposed.EQUAL_VOLUME * (volume == "E")
            | decomposed.EQUAL_SHAPE * (shape == "E")
            | decomposed.SHARED_AXES * (orientation == "E")
            | decomposed.ROUND * self.spherical
            | decomposed.CLOSED * bool(self.formula)
        )

    @property
    def diagonal(self) -> bool:
        return self.code[2] == "I"

    @property
    def exact_floor(self) -> bool:
        """Whether clipping at the floor gives the family's bounded maximum."""
        return bool(self.formula or self.n_factors)

    @property
    def spherical(self) -> bool:
        return self.code[1] == "I"

    def n_parameters(self, components: int, width: int) -> int:
        """Free parameters of the whole mixture: weights, means and covariances."""
        if self.n_factors:
            loadings = width * self.n_factors - self.n_factors * (self.n_factors - 1) // 2
            spread = components * (loadings + width)
        else:
            copies, sizes = (
                {"I": 0, "E": 1, "V": components},
                (1, width - 1, width * (width - 1) // 2),
            )
            spread = sum(
                copies[letter] * size for letter, size in zip(self.code, sizes, strict=True)
            )
        return components - 1 + components * width + spread

    def rows_needed(self, width: int) -> int:
        """The fewest rows on which a component's own covariance parameters can be believed."""
        if self.n_factors:
            return 2 * (self.n_factors + 2)
        if self.code[2] == "V":
            return 2 * (width + 1)
        if self.code[1:] == "VE":  # a shared axis can turn to where one component is flat
            return min(2 * (width + 1), width + 8)
        return min(2 * (width + 1), 8) if "V" in self.code else 2

    def spare_rows_needed(self, components: int, width: int) -> int:
        """The same for what the components share, beyond one row for each mean."""
        if self.diagonal or self.n_factors:
            return max(min(2 * (width + 1), 8), 2 * components)
        return components * (width + 1)


FAMILIES = {
    family.code: family
    for family in (
        Family("EII", tied_spherical),
        Family("VII", spherical),
        Family("EEI", tied),
        *map(Family, ("VEI", "EVI")),
        Family("VVI", diagonal),
        Family("EEE", tied),
        *map(Family, ("VEE", "EVE", "VVE", "EEV", "VEV", "EVV")),
        Family("VVV", full),
    )
}


def family_of(covariance_type: str, n_factors: int = 1) -> Family:
    if covariance_type == "factor":
        return Family("factor", n_factors=n_factors)
    return FAMILIES[FAMILY_ALIASES.get(covariance_type, covariance_type)]

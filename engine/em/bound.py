"""The lower bound that EM climbs: ln p(X | θ) = bound(q, θ) + KL(q ‖ posterior)."""

from itertools import pairwise

import numpy as np

from ..compute.jit import compiled
from ..compute.linalg import product
from ..compute.scoring import scorer_of
from ..model.arrays import Matrix, Stack, Vector
from ..model.mixture import Mixture, as_stack
from ..model.moments import Moments, Scorer
from ..model.trace import HalfStep, Trace


def expected_log_joint(mixture: Mixture, moments: Moments) -> float:
    """The Q function, Σ_n Σ_k r_nk ln π_k N(x_n | μ_k, Σ_k), with r known through `moments`."""
    return expected_score(scorer_of(mixture), moments)


def expected_score(scorer: Scorer, moments: Moments) -> float:
    constants, means, factors = scorer
    held = moments.in_layout(scorer.diagonal).stacked
    return expected_stack_score(constants, means, as_stack(factors), *held)


@compiled
def expected_stack_score(
    constants: Vector,
    centres: Matrix,
    factors: Stack,
    counts: Vector,
    means: Matrix,
    scatter: Stack,
) -> float:
    total = 0.0
    for k in range(len(counts)):
        shift, factor = means[k] - centres[k], factors[k]
        if len(factor) == 1:
            squares = factor[0] ** 2 * (counts[k] * shift**2 + scatter[k, 0])
            total -= squares.sum() / 2
        else:
            total -= counts[k] * (product(factor, shift.reshape(-1, 1)) ** 2).sum() / 2
            total -= (product(factor, scatter[k]) * factor).sum() / 2
        if counts[k] > 0 and np.isfinite(constants[k]):
            total += counts[k] * constants[k]
    return float(total)


def half_steps(trace: Trace) -> list[HalfStep]:
    """Each E-step and M-step of a recorded run whose objective is the log-likelihood."""
    halves = []
    for iteration, (before, after) in enumerate(pairwise(trace.steps), start=1):
        old, new, touching = before.mixture, after.mixture, before.objective
        if old.n_components != new.n_components:
            continue
        gain = expected_log_joint(new, before.moments) - expected_log_joint(old, before.moments)
        halves.append(HalfStep("E", iteration, old, old, touching, touching))
        halves.append(HalfStep("M", iteration, new, old, after.objective, touching + gain))
    return halves

"""Variational Bayes (Bishop, 2006, §10.2), with scikit-learn's default priors.

The weights have a Dirichlet prior and each precision a Wishart prior: one D-dimensional Wishart
for full covariance, and a one-dimensional one for each variance of the diagonal families.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..compute.jit import compiled, in_place
from ..compute.linalg import factorize
from ..compute.scoring import LOG_2PI, scorer_of
from ..model.arrays import Floats, Stack, Vector
from ..model.mixture import Mixture, as_stack
from ..model.moments import Moments, Scorer
from ..model.trace import Step
from .bound import expected_score
from .families import Family
from .floor import bound
from .starts import whole_moments
from .steps import Problem

_DIGAMMA_SERIES = (1 / 12, -691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12)


def variational_em(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    """Each step's mixture is the posterior's expectation, and its objective the evidence bound."""
    (components, width), family = start.means.shape, problem.family
    concentration = problem.recipe.concentration or 1 / components
    whole = whole_moments(problem)
    spread = bound(whole.scatter / max(whole.counts[0] - 1, 1e-9), problem.floor)[0]
    if family.spherical:
        spread = np.full_like(spread, spread.mean())
    # The prior on each mean weighs as much as one row at the data's mean.
    ones = np.ones(components)
    prior_mean = Moments(ones, np.repeat(whole.means, components, axis=0), 0 * spread)
    ridge = problem.recipe.ridge * (1.0 if family.diagonal else np.eye(width))
    tied = family.code == "EEE"
    prior_scale = np.repeat(spread, components, axis=0)
    prior = as_stack(prior_scale), width * ones, concentration * ones, ones
    prior_evidence = _normaliser_and_doubt(*prior, tied, family.spherical)[0]

    scorer = scorer_of(start)
    while True:
        moments = problem.source.summarize(scorer)
        # Of all that is hidden: each row's component and, where there are gaps, their values.
        entropy = moments.log_likelihood - expected_score(scorer, moments)
        pooled, alpha = moments + prior_mean, concentration + moments.counts
        scale, total = prior_scale + _shared(pooled.scatter, family), moments.counts.sum()
        freedom = width + (total * ones if tied else moments.counts)
        covariances, floored = bound((scale.T / freedom).T + ridge, problem.floor)
        mixture = Mixture(alpha / alpha.sum(), pooled.means, covariances, None, floored)

        posterior = as_stack(scale), freedom, alpha, pooled.counts
        evidence, doubt = _normaliser_and_doubt(*posterior, tied, family.spherical)
        evidence -= prior_evidence + 0.5 * width * total * LOG_2PI
        yield Step(mixture, moments, float(evidence + entropy), 1.0)

        # The E-step is the usual one, except that uncertainty lowers each component's constant.
        constants, means, factors = scorer_of(Mixture(ones, pooled.means, covariances))
        scorer = Scorer(constants + doubt, means, factors)


def _shared(scatter: Floats, family: Family) -> Floats:
    """The scatter behind each variance, to be broadcast over those that the family holds equal."""
    if family.spherical:
        return scatter.mean(axis=1, keepdims=True)
    return scatter.sum(axis=0) if family.code == "EEE" else scatter


@compiled
def _normaliser_and_doubt(
    scale: Stack, freedom: Vector, alpha: Vector, beta: Vector, tied: bool, spherical: bool
) -> tuple[float, Vector]:
    """Of a Dirichlet(alpha), and Gauss–Wisharts whose means weigh as much as `beta` rows.

    The logarithm of their normaliser lacks the terms in π, which cancel. A component's doubt is
    E[ln π] + ½ (E[ln det Λ] - ln det E[Λ] - D / beta).
    """
    (components, size, width), total = scale.shape, alpha.sum()
    repeats = width if spherical else 1  # columns that one variance serves
    roots, doubt, normaliser = scale.copy(), np.empty(components), -math.lgamma(total)
    for k in range(components):
        if size > 1:
            factorize(roots[k])
        half, wishart, shortfall = repeats * freedom[k] / 2, 0.0, 0.0
        for d in range(width):
            own = half - d / 2 if size > 1 else half
            pivot = roots[k, d, d] ** 2 if size > 1 else scale[k, 0, d]
            wishart += (math.lgamma(own) - half * math.log(pivot * repeats / 2)) / repeats
            shortfall += digamma(own) - math.log(half)
        normaliser += 0.0 if tied and k else wishart
        normaliser += math.lgamma(alpha[k]) - width / 2 * math.log(beta[k])
        doubt[k] = digamma(alpha[k]) - digamma(total) + (shortfall - width / beta[k]) / 2
    return normaliser, doubt


@in_place
def digamma(x: float) -> float:
    """For x > 0, by recurrence and the asymptotic series. Cached code cannot call SciPy's."""
    lowered = series = 0.0
    while x < 10:
        lowered, x = lowered + 1 / x, x + 1
    for coefficient in _DIGAMMA_SERIES:
        series = (series + coefficient) / (x * x)
    return math.log(x) - 0.5 / x - series - lowered

"""K-means, on the same seam as EM: hard assignment, equal weights and identity covariance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..compute.opening import open_source
from ..compute.scoring import distance_scorer
from ..compute.source import Source
from ..model.arrays import Labels, Matrix, Vector
from ..model.mixture import Mixture
from ..model.moments import LARGEST, Moments
from ..model.recipe import Recipe
from ..model.trace import Step, Trace
from .checks import check_mixture
from .loop import Progress, StopRules, run, within
from .seeding import filled, require_distinct, spread_centres
from .steps import longest_stride

_RESTART_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class KMeansFit:
    centres: Matrix
    inertia: float  # the weighted sum of squared distances to the nearest centre
    trace: Trace  # its objective is minus the inertia; a step's centres are `step.mixture.means`

    def predict(self, rows: Any, device: str = "auto") -> Labels:
        return open_source(rows, device=device).evaluate(distance_scorer(self.centres)).labels


def lloyd(source: Source, centres: Matrix, scale: Vector | float = 1.0) -> Iterator[Step]:
    """Lloyd's algorithm, with columns measured in units of `scale`."""
    weights, variances = np.full(len(centres), 1 / len(centres)), np.ones(centres.shape) * scale**2
    while True:
        moments = source.summarize(distance_scorer(centres, scale), LARGEST)
        yield Step(Mixture(weights, centres, variances), moments, 2 * moments.log_likelihood)
        centres = moments.means
        if not moments.counts.all():
            centres = _relocate(source, centres, np.flatnonzero(moments.counts == 0), scale)


def descent(source: Source, step: Step, rules: StopRules) -> Iterator[Step]:
    """`lloyd` from its first step on, skipping the steps at which the rules cannot stop it."""
    left, longest = rules.max_iter, longest_stride(source, step.moments)
    while True:
        yield step
        counts, centres = step.moments.counts, step.moments.means
        if not counts.all():
            centres = _relocate(source, centres, np.flatnonzero(counts == 0), 1.0)
        if held := source.at_hand(centres.shape, LARGEST.rule):
            from .stride import lloyd_stride

            least_gain, most = rules.least_change or -math.inf, min(left, longest)
            objectives, centres, counts, means, scatter = lloyd_stride(
                *held, centres, -step.objective, least_gain, most
            )
            *skipped, objective = objectives.tolist()
            moments = Moments(counts, means, scatter[:, 0], objective / 2)
            step = Step(replace(step.mixture, means=centres), moments, objective, skipped=skipped)
        else:
            step = next(lloyd(source, centres))
        left -= 1 + len(step.skipped)


def _relocate(source: Source, centres: Matrix, empty: Labels, scale: Vector | float) -> Matrix:
    """Move the centres that hold no row to the rows farthest from every centre."""
    sample, centres = source.sample(_RESTART_ROWS), centres.copy()
    nearness = sample.evaluate(distance_scorer(centres, scale)).log_density
    farthest = np.argsort(nearness)[: len(empty)]
    centres[empty[: len(farthest)]] = filled(sample)[farthest]
    return centres


def kmeans(
    rows: Any,
    n_clusters: int,
    *,
    weights: ArrayLike | None = None,
    start: Matrix | None = None,
    seed: int = 0,
    n_init: int = 10,
    max_iter: int = 300,
    tol: float = 1e-12,
    record: bool = False,
    progress: Progress | None = None,
    device: str = "auto",
) -> KMeansFit:
    """The lowest-inertia run of `n_init` from k-means++, or one run from the centres `start`.

    A run ends when the inertia falls by less than `tol` times the data's own. Centres are numbered
    by their first column, unless the run is recorded or its start given.
    """
    Recipe(n_clusters, seed=seed, n_init=n_init, max_iter=max_iter, tol=tol)
    source = open_source(rows, weights, device)
    require_distinct(source, n_clusters)

    def descend(on: Source, centres: Matrix, done: float, share: float) -> Trace:
        rules = StopRules(max_iter, tol * on.total_weight * float((source.profile.scale**2).sum()))
        steps = lloyd(on, centres)
        steps = steps if record else descent(on, next(steps), rules)
        return run(steps, rules, "inertia", record, within(progress, done, done + share))

    if start is not None:
        centres = np.array(start, dtype=np.float64)
        even = np.full(n_clusters, 1 / n_clusters)
        check_mixture(
            Mixture(even, centres, np.ones((n_clusters, source.n_columns))),
            n_clusters,
            source.n_columns,
        )
        trace = descend(source, centres, 0, 1)
    else:
        # Restarts compete on a sample of large data, and only the winner sees every row.
        sample, rng = source.sample(_RESTART_ROWS, seed), np.random.default_rng(seed)
        metric, share = np.ones(source.n_columns), 0.8 / n_init
        traces = (
            descend(sample, spread_centres(source, n_clusters, metric, rng), number * share, share)
            for number in range(n_init)
        )
        trace = max(traces, key=lambda each: each.objectives[-1])
        if source.n_rows > _RESTART_ROWS:
            trace = descend(source, trace.steps[-1].mixture.means, 0.8, 0.2)
    centres = trace.steps[-1].mixture.means
    if start is None and not record:
        centres = centres[np.lexsort(centres.T[::-1])]
    return KMeansFit(centres, abs(float(trace.objectives[-1])), trace)

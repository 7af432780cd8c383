"""The default fit's search for the best optimum.

Short runs from varied starts give an incumbent. Then, while it helps, one component is moved from
where it is least needed to where it is most needed: by measured splits and merges, and at random.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import cycle, islice

import numpy as np

from ..compute.kernels.reference import log_joint
from ..compute.memory import MemorySource
from ..compute.scoring import scorer_of
from ..model.arrays import Vector
from ..model.mixture import Mixture
from ..model.moments import Moments
from ..model.notices import Notice
from ..model.trace import Step
from . import moves
from .collapse import find_flaw
from .floor import bound
from .kmeans import lloyd
from .loop import Progress
from .seeding import filled, spread_centres
from .squarem import ascend
from .starts import from_moments, from_partition, partition, whole_moments
from .steps import Problem, at_a_stride, e_step, em

LOOSE = 1e-4  # gain per row at which a trial run has shown what it is worth
_SAME = 5e-4  # per row: two trial runs this close found the same optimum
_LONGEST_CLIMB = 25


@dataclass(frozen=True, eq=False)
class Candidate:
    problem: Problem
    step: Step

    @cached_property
    def flaw(self) -> Notice | None:
        return find_flaw(self.problem, self.step.mixture)

    @property
    def rank(self) -> tuple[bool, float]:
        return self.flaw is None, self.step.objective

    @property
    def target(self) -> float:
        """The log-likelihood that another fit must reach to replace this one."""
        return self.step.objective if self.flaw is None else -math.inf

    def beats(self, other: "Candidate", margin: float) -> bool:
        ahead = self.step.objective > other.step.objective + margin
        return (ahead and not self.flaw) if other.flaw is None else (ahead or not self.flaw)


def climb(
    problem: Problem,
    step: Step,
    target: float = -math.inf,
    cycles: int = _LONGEST_CLIMB,
    tol: float = LOOSE,
) -> Candidate:
    """Accelerated EM at a loose tolerance, given up once it plainly cannot reach `target`."""
    least = tol * problem.source.total_weight
    end = at_a_stride(
        problem, step.moments, step.mixture, most=cycles, least_gain=least, target=target
    )
    return Candidate(problem, end or ascend(problem, step, target, cycles, least))


def first_step(problem: Problem, moments: Moments) -> Step:
    moments = moments.in_layout(problem.family.diagonal)
    quick = None if problem.recipe.ridge else at_a_stride(problem, moments, None)
    return quick or e_step(problem, from_moments(problem, moments))


def varied_starts(problem: Problem, components: int, rng: np.random.Generator) -> Iterator[Mixture]:
    """Partitions from k-means++: on standardised columns with Lloyd's steps, or whitened."""
    source, scale = problem.source, problem.scale
    whole = whole_moments(problem)
    spread = bound(whole.scatter / whole.counts[0], np.maximum(problem.floor, 1e-6 * scale**2))[0]
    whitening = scorer_of(Mixture(np.ones(1), whole.means, spread)).factors[0]
    for metric in cycle((1 / scale, whitening)):
        centres = spread_centres(source, components, metric, rng)
        if metric.ndim == 1:
            centres = list(islice(lloyd(source, centres, 1 / metric), 3))[-1].moments.means
        yield from_partition(problem, partition(problem, centres, metric))


def _measured_moves(
    problem: Problem, best: Step, rng: np.random.Generator | None
) -> Iterator[Moments]:
    """Split-and-merge moves, the most promising first."""
    source, moments, components = problem.source, best.moments, best.mixture.n_components
    assert isinstance(source, MemorySource)
    # Split every component at once. The rows that each one held then tell what its split gains.
    doubled = list(
        islice(em(problem, from_moments(problem, moves.halves(moments, problem.scale, rng))), 5)
    )[-1]
    before, after = (source.evaluate(scorer_of(step.mixture)) for step in (best, doubled))
    change = (after.log_density - before.log_density) * (
        1.0 if source.weights is None else source.weights
    )
    gains = np.bincount(before.labels, change, components)

    pairs = moves.neighbouring_pairs(best.mixture)
    losses = [
        best.objective - first_step(problem, moves.merge(moments, *pair)).objective
        for pair in pairs
    ]
    options = sorted(
        (loss - gains[k], k, pair)
        for loss, pair in zip(losses, pairs, strict=True)
        for k in np.argsort(-gains)[:4].tolist()
        if k not in pair
    )
    for _, k, (a, b) in options:
        merged = moments.select([a]) + moments.select([b])
        yield moves.join(
            moves.without(moments, k, a, b), merged, doubled.moments.select([k, components + k])
        )


def _random_moves(problem: Problem, best: Step, rng: np.random.Generator) -> Iterator[Moments]:
    """Merge a random component into its neighbour, then split another or plant one on a row."""
    source, mixture = problem.source, best.mixture
    assert isinstance(source, MemorySource)
    odds, nearest = 1 / np.sqrt(np.maximum(mixture.weights, 1e-12)), moves.neighbours(mixture)
    rows, merged = filled(source), cache(partial(moves.merge, best.moments))
    while True:
        k = _drawn(odds, rng)
        fewer = merged(k, int(nearest[k]))
        if rng.random() < 0.5:
            yield moves.split(fewer, _drawn(fewer.counts, rng), problem.scale, rng)
        else:
            row = rows[rng.integers(source.n_rows)]
            owner = log_joint(row[None], scorer_of(from_moments(problem, fewer))).argmax()
            yield moves.plant(fewer, row, int(owner))


def _drawn(odds: Vector, rng: np.random.Generator) -> int:
    """As `rng.choice` draws, without its checks, which take longer than an iteration."""
    passed = odds.cumsum()
    return int(passed[:-1].searchsorted(rng.random() * passed[-1], "right"))


def improve(
    problem: Problem,
    best: Candidate,
    rng: np.random.Generator,
    patience: int,
    progress: Progress | None = None,
) -> Candidate:
    """Move components until the measured moves, and `patience` random ones, have all failed."""
    components = best.step.mixture.n_components
    margin = LOOSE * problem.source.total_weight

    def proposals(incumbent: Step) -> Iterator[Moments]:
        if components > 2:
            yield from islice(_measured_moves(problem, incumbent, None), 2)
            yield from islice(_measured_moves(problem, incumbent, rng), 2)
        yield from islice(_random_moves(problem, incumbent, rng), patience)

    for round_number in range(2 * components + 4):
        for moments in proposals(best.step):
            if progress:
                progress(1 - 0.7**round_number)
            trial = climb(problem, first_step(problem, moments), best.target)
            if trial.beats(best, margin):
                best = trial
                break
        else:
            break
    return best


def effort(problem: Problem, components: int) -> int:
    """How many starts, and how many random moves, a problem of this size gets."""
    width = problem.source.n_columns
    cost = (
        problem.source.n_rows
        * components
        * (1 + width * (1 if problem.family.diagonal else width) / 25)
    )
    return int(np.clip(round(5 * (1e5 / (cost + 4e3)) ** 0.5), 4, 16))


def _is_starved(problem: Problem, components: int) -> bool:
    """Whether rows are so few that the likeliest fit is just the most overfitted one."""
    source = problem.source
    rows = max(source.total_weight, source.n_counted)
    return rows < components * problem.family.rows_needed(source.n_columns)


def _looseness(candidate: Candidate) -> float:
    """K-means' error on standardised columns."""
    mixture = candidate.step.mixture
    return float((mixture.weights @ mixture.variances / candidate.problem.scale**2).sum())


def search(
    problem: Problem,
    components: int,
    seed: int,
    known: Iterable[Candidate] = (),
    progress: Progress | None = None,
) -> tuple[Candidate, int, int]:
    """The best fit found, the number of starts, and how many of them were as good.

    The problem's rows must be in memory. `known` fits compete with the starts.
    """
    if components == 1:
        return climb(problem, first_step(problem, whole_moments(problem))), 1, 1
    rng, starts = np.random.default_rng(seed), effort(problem, components)
    found = list(known)
    for number, start in enumerate(islice(varied_starts(problem, components, rng), starts)):
        if progress:
            progress(0.4 * number / starts)
        target = max((candidate.target for candidate in found), default=-math.inf)
        found.append(climb(problem, e_step(problem, start), target))
    best = max(found, key=lambda candidate: candidate.rank)
    best = improve(
        problem, best, rng, starts, progress and (lambda share: progress(0.4 + 0.6 * share))
    )
    if best.flaw and _is_starved(problem, components):
        best = min(found, key=_looseness)
    agreed = sum(
        not best.beats(other, _SAME * problem.source.total_weight) for other in found[-starts:]
    )
    return best, starts, agreed

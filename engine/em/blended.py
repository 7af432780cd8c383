"""Two algorithms that move only part of the way to each E-step's Moments."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ..compute.jit import compiled, inlined
from ..model.arrays import Matrix, Stack, Vector
from ..model.mixture import Mixture, as_stack
from ..model.moments import Moments, pooled
from ..model.trace import Step
from .floor import is_scatter
from .steps import Problem, advance, e_step

_DECAY = 0.6  # between ½ and 1, so that the rates' sum diverges and that of their squares does not


def minibatch_em(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    """Stepwise EM (Cappé and Moulines, 2009): one M-step for every random batch of rows.

    Its objective is the batch's log-likelihood, scaled up to all rows.
    """
    source = problem.source
    batches = source.batches(problem.recipe.batch_size, np.random.default_rng(seed))
    batch, running, held = next(batches), _implied_moments(start, 1.0), 1.0
    step = e_step(problem.on(batch), start)
    for iteration in count():
        objective = step.objective * (source.total_weight / batch.total_weight)
        yield Step(step.mixture, step.moments, objective, batch.n_rows / source.n_rows, step.events)
        # (1 - rate) · old + rate · new, at the new one's scale: no M-step depends on the scale.
        rate = (iteration + 2) ** -_DECAY
        running = blend(running, batch.total_weight * (1 / rate - 1) / held, step.moments, 1.0)
        held, batch = batch.total_weight / rate, next(batches)
        step = advance(problem, running, step.mixture, batch=batch)


def gradient_em(problem: Problem, start: Mixture, seed: int = 0) -> Iterator[Step]:
    """Natural-gradient ascent. In expected Moments, that gradient is (E-step's - the model's own).

    A learning rate of 1 is therefore EM. Above 2 the run oscillates or diverges.
    """
    rate = problem.recipe.learning_rate
    step = e_step(problem, start)
    while True:
        yield step
        own = _implied_moments(step.mixture, problem.source.total_weight)
        moved = blend(own, 1 - rate, step.moments, rate)
        possible = is_scatter(moved.counts, as_stack(moved.scatter), problem.floor)
        if not (possible and abs(moved.scatter).max() < 1e250):
            return
        step = advance(problem, moved, step.mixture)


def blend(old: Moments, kept: float, new: Moments, added: float) -> Moments:
    """kept · old + added · new"""
    counts, means, scatter = _blend(*old.stacked, kept, *new.stacked, added)
    return Moments(counts, means, scatter.reshape(new.scatter.shape))


inlined(pooled)


@compiled
def _blend(
    counts: Vector,
    means: Matrix,
    scatter: Stack,
    kept: float,
    more: Vector,
    others: Matrix,
    theirs: Stack,
    added: float,
) -> tuple[Vector, Matrix, Stack]:
    return pooled(kept * counts, means, kept * scatter, added * more, others, added * theirs)


def _implied_moments(mixture: Mixture, total: float) -> Moments:
    counts = total * mixture.weights
    return Moments(counts, mixture.means, (counts * mixture.covariances.T).T)

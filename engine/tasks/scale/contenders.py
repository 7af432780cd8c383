"""The same EM iterations, with full covariance, computed in several ways.

Each way calls `lap()` at the same point of every iteration, and gives the mixture that it reached.
"""

import warnings
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from ...compute import jit
from ...compute.kernels import gpu
from ...compute.memory import MemorySource
from ...compute.opening import open_source
from ...compute.source import Source
from ...em.steps import Problem, em
from ...model.arrays import Matrix
from ...model.mixture import Mixture
from ...model.moments import SOFT, Assignment, Moments, Scorer
from ...model.recipe import Recipe

Lap = Callable[[], object]
RIDGE = 1e-6  # what the course notes and scikit-learn both add to every variance


def plain_numpy(rows: Matrix, start: Mixture, iterations: int, lap: Lap) -> Mixture:
    """The course notes' method: a table of densities, outside the log domain."""
    from scipy.stats import multivariate_normal

    mixture = start
    for _ in range(iterations):
        gaussians = map(multivariate_normal, mixture.means, mixture.covariances)
        table = np.column_stack([gaussian.pdf(rows) for gaussian in gaussians]) * mixture.weights
        table /= table.sum(axis=1, keepdims=True)
        counts = table.sum(axis=0)
        means = table.T @ rows / counts[:, None]
        spreads = []
        for shares, mean, count in zip(table.T, means, counts, strict=True):
            offsets = rows - mean
            spreads.append((offsets.T * shares) @ offsets / count + RIDGE * np.eye(len(mean)))
        mixture = Mixture(counts / len(rows), means, np.array(spreads))
        lap()
    return mixture


def scikit_learn(rows: Matrix, start: Mixture, iterations: int, lap: Lap) -> Mixture:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    class Lapping(GaussianMixture):
        """Timing from one M-step to the next leaves out its checks and its last E-step."""

        def _m_step(self, *arguments: Any, **keywords: Any) -> None:
            super()._m_step(*arguments, **keywords)
            lap()

    model = Lapping(
        start.n_components,
        tol=0,
        max_iter=iterations,
        reg_covar=RIDGE,
        init_params="random_from_data",
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(rows)
    return Mixture(model.weights_, model.means_, model.covariances_)


def _iterate(source: Source, start: Mixture, iterations: int, lap: Lap) -> Mixture:
    recipe = Recipe(start.n_components, algorithm="em", ridge=RIDGE, rounding_floor=False)
    mixture = start
    for step in islice(em(Problem.of(source, recipe), start), 1, iterations + 1):
        mixture = step.mixture
        lap()
    return mixture


def own_cpu(rows: Matrix, start: Mixture, iterations: int, lap: Lap) -> Mixture:
    jit.compile_all()
    return _iterate(open_source(rows, device="cpu"), start, iterations, lap)


def own_gpu(rows: Matrix, start: Mixture, iterations: int, lap: Lap) -> Mixture:
    jit.compile_all()
    return _iterate(open_source(rows, device="gpu"), start, iterations, lap)


class _PlainCupySource(MemorySource):
    def __init__(self, rows: Matrix) -> None:
        super().__init__(rows)
        self._uploaded = gpu.upload(self.rows)

    def at_hand(self, *_: object, **__: object) -> None:
        """No pass is the CPU's, however small."""

    def summarize(self, scorer: Scorer, assignment: Assignment = SOFT) -> Moments:
        draws = assignment.draws(0, self.n_rows)
        return gpu.summarize_plainly(self._uploaded, None, scorer, assignment.rule, draws)


def plain_cupy(rows: Matrix, start: Mixture, iterations: int, lap: Lap) -> Mixture:
    gpu.require()
    return _iterate(_PlainCupySource(rows), start, iterations, lap)

"""One EM iteration of each library, from the same means: in float64, but for float32-only gmmx.

Each function gives seconds per iteration, or None where the library is absent or lacks the family.
"""

import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

import engine
from engine.model.arrays import Matrix

from . import mclust

_ENOUGH_SECONDS = 0.3


def per_iteration(run: Callable[[int], object]) -> float:
    """The extra time of a longer run, so that checks and set-up cancel. Each is the best of 3."""

    def seconds(iterations: int) -> float:
        began = time.perf_counter()
        run(iterations)
        return time.perf_counter() - began

    run(1)
    short, extra = min(seconds(1) for _ in range(3)), 2
    # The second of two runs is free of any compilation for that number of iterations.
    while (long := min(seconds(1 + extra), seconds(1 + extra))) - short < _ENOUGH_SECONDS:
        extra *= 3
    return (min(long, seconds(1 + extra)) - short) / extra


def _estimator_time(estimator: Any, rows: Matrix, means: Matrix, family: str, **more: Any) -> float:
    components, width = means.shape
    precisions = {
        "full": np.tile(np.eye(width), (components, 1, 1)),
        "tied": np.eye(width),
        "diag": np.ones(means.shape),
        "spherical": np.ones(components),
    }
    model = estimator(
        components,
        covariance_type=family,
        tol=0,
        init_params="random_from_data",
        weights_init=np.full(components, 1 / components),
        means_init=means,
        precisions_init=precisions[family],
        **more,
    )
    with warnings.catch_warnings(action="ignore"):
        return per_iteration(lambda count: model.set_params(max_iter=count).fit(rows))


def ours(rows: Matrix, means: Matrix, family: str) -> float:
    return _estimator_time(
        engine.GaussianMixture, rows, means, family, algorithm="em", device="cpu"
    )


def scikit_learn(rows: Matrix, means: Matrix, family: str) -> float:
    from sklearn.mixture import GaussianMixture

    return _estimator_time(GaussianMixture, rows, means, family)


def gmmx(rows: Matrix, means: Matrix, family: str) -> float | None:
    if family != "full" or not find_spec("gmmx"):
        return None
    import jax
    from gmmx import EMFitter, GaussianMixtureModelJax

    components, width = means.shape
    parts = means, np.tile(np.eye(width), (components, 1, 1)), np.full(components, 1 / components)
    start = GaussianMixtureModelJax.from_squeezed(*(part.astype(np.float32) for part in parts))
    resident = jax.device_put(rows.astype(np.float32))

    def run(count: int) -> None:
        result = EMFitter(max_iter=count, tol=-1).fit(resident, start)
        assert int(result.n_iter) == count

    return per_iteration(run)


def pomegranate(rows: Matrix, means: Matrix, family: str, device: str = "cpu") -> float | None:
    if family != "full" or not find_spec("pomegranate"):
        return None
    import torch
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel

    torch.set_default_dtype(torch.float64)
    tensor, identity = torch.from_numpy(rows).to(device), torch.eye(rows.shape[1])

    def run(count: int) -> None:
        parts = [Normal(torch.tensor(mean), identity.clone(), check_data=False) for mean in means]
        model = GeneralMixtureModel(parts, max_iter=count, tol=-np.inf, check_data=False)
        float(model.to(device).fit(tensor).priors.sum())  # waits for the device

    return per_iteration(run)


def r_mclust(rows: Matrix, means: Matrix, family: str) -> float | None:
    if family != "full" or not mclust.available():
        return None
    # Its loop ends at a fixed point, so the iterations that it did run are counted.
    program = """
    z <- unmap(max.col(2 * X %*% t(M) - rep(rowSums(M^2), each = nrow(X))), groups = 1:nrow(M))
    repeats <- max(1, 200000 %/% length(z))
    run <- function(most) {
      seconds <- min(replicate(3, system.time(for (i in 1:repeats)
        fit <<- meVVV(X, z, control = emControl(tol = 0, itmax = most)))[3]))
      c(seconds / repeats, abs(attr(fit, "info")[1]))
    }
    short <- run(1); long <- run(6)
    cat((long[1] - short[1]) / (long[2] - short[2]))
    """
    return float(mclust.run(program, X=rows, M=means)[0])


PEERS = {"scikit-learn": scikit_learn, "gmmx": gmmx, "pomegranate": pomegranate, "mclust": r_mclust}

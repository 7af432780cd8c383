"""M-steps for covariances of the form Σ_k = λ_k · R_k · A_k · R_kᵀ (Celeux and Govaert, 1995).

λ is a volume, A a diagonal shape of determinant one, and R an orientation. Each is equal for all
components or varies. Every function maximises -½ Σ_k [N_k ln det Σ_k + tr(S_k Σ_k⁻¹)] over its
family, for scatter S_k and counts N_k that are positive.
"""

import math

import numpy as np

from ..compute.jit import compiled, in_place, inlined
from ..compute.linalg import assign, product, whiten
from ..compute.linking import Linked
from ..model.arrays import Matrix, Stack, Vector
from .floor import bound_stack

# A family as compiled code knows it. Whether it is diagonal shows in the scatter's layout.
EQUAL_VOLUME, EQUAL_SHAPE, SHARED_AXES, ROUND, CLOSED = (1 << bit for bit in range(5))

_ROUNDS = 100
_SETTLED = 1e-9
_bound = Linked(bound_stack)


@compiled
def estimate(
    code: int, scatter: Stack, counts: Vector, state: Matrix, floor: Vector
) -> tuple[Stack, Matrix]:
    """The covariances of a family with no closed form, and the state from which it goes on.

    At first the state is empty.
    """
    equal_volume, equal_shape = bool(code & EQUAL_VOLUME), bool(code & EQUAL_SHAPE)
    definite, resumed = _definite(scatter, counts, floor), state.copy()
    if scatter.shape[1] == 1:
        spectra = definite.reshape(len(counts), -1)
        return fit_axes(spectra, counts, equal_volume, equal_shape).reshape(scatter.shape), resumed
    if not code & SHARED_AXES:
        if equal_shape:
            return fit_own_axes(definite, counts, equal_volume), resumed
        return fit_equal_volume(definite, counts), resumed
    if equal_shape:
        volumes = resumed[0] if len(state) else np.ones(len(counts))
        covariances, volumes = fit_proportional(definite, counts, volumes, 2 if len(state) else 20)
        return covariances, volumes.reshape(1, -1)
    axes = resumed if len(state) else np.linalg.eigh(definite.sum(axis=0))[1].T.copy()
    return fit_shared_axes(definite, counts, equal_volume, axes, 1 if len(state) else 3)


@inlined
def _definite(scatter: Stack, counts: Vector, floor: Vector) -> Stack:
    """Scatter that has a determinant. The bound that it is held to lies far below the floor."""
    spread, raised = _bound(_times(scatter.copy(), 1 / counts), 1e-3 * floor)
    return _times(spread, counts) if raised else scatter.copy()


@inlined
def _times(stack: Stack, factors: Vector) -> Stack:
    for k in range(len(factors)):
        matrix = stack[k]
        matrix *= factors[k]
    return stack


@inlined
def fit_equal_volume(scatter: Stack, counts: Vector) -> Stack:
    """EVV: each component's own scatter, scaled to one volume."""
    sizes, spoiled = np.empty(len(counts)), scatter.copy()
    for k in range(len(counts)):
        sizes[k] = math.exp(whiten(spoiled[k]) / scatter.shape[1])
    return _times(scatter.copy(), sizes.sum() / counts.sum() / sizes)


@inlined
def _update_volumes(volumes: Vector, traces: Vector, counts: Vector, equal: bool) -> float:
    """λ_k = traces[k] / N_k, pooled when `equal`. Returns the largest relative change."""
    pooled, change = traces.sum() / counts.sum(), 0.0
    for k in range(len(counts)):
        volume = pooled if equal else traces[k] / counts[k]
        change = max(change, abs(volume / volumes[k] - 1))
        volumes[k] = volume
    return change


@inlined
def fit_axes(spectra: Matrix, counts: Vector, equal_volume: bool, equal_shape: bool) -> Matrix:
    """Variances λ_k · A_k along known axes, from the scatter (K, D) along those axes."""
    components, width = spectra.shape
    volumes, traces, shapes = np.ones(components), np.empty(components), np.empty(spectra.shape)
    # Only a shared shape under varying volumes has no closed form.
    for _ in range(_ROUNDS if equal_shape and not equal_volume else 1):
        pooled = np.zeros(width)
        for k in range(components):
            for d in range(width):
                pooled[d] += spectra[k, d] / volumes[k]
        size = 1.0
        for k in range(components):
            if k == 0 or not equal_shape:
                size = 0.0
                for d in range(width):
                    size += math.log(pooled[d] if equal_shape else spectra[k, d])
                size = math.exp(size / width)
            traces[k] = 0.0
            for d in range(width):
                shapes[k, d] = (pooled[d] if equal_shape else spectra[k, d]) / size
                traces[k] += spectra[k, d] / shapes[k, d] / width
        if _update_volumes(volumes, traces, counts, equal_volume) < _SETTLED:
            break
    for k in range(components):
        for d in range(width):
            shapes[k, d] *= volumes[k]
    return shapes


@in_place
def _dot(left: Vector, right: Vector) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inlined
def _compose(axes: Matrix, variances: Vector, out: Matrix) -> None:
    """out = axesᵀ · diag(variances) · axes, exactly symmetric. Here, an axis is a row."""
    whole = product(axes.T * variances, axes)
    for a in range(len(axes)):
        for b in range(a + 1):
            out[a, b] = out[b, a] = whole[a, b]


@in_place
def _spectrum(axes: Matrix, images: Matrix, out: Vector) -> None:
    """The scatter along each axis, from images = axes · scatter."""
    for d in range(len(axes)):
        out[d] = max(abs(_dot(axes[d], images[d])), 1e-300)


@inlined
def fit_own_axes(scatter: Stack, counts: Vector, equal_volume: bool) -> Stack:
    """EEV and VEV: one shape, which each component turns to its own scatter's eigenvectors."""
    axes, spectra = np.empty(scatter.shape), np.empty(scatter.shape[:2])
    for k in range(len(counts)):
        assign(axes[k], np.linalg.eigh(scatter[k])[1].T)
        # Unlike the eigenvalues, these stay accurate when columns differ hugely in scale.
        _spectrum(axes[k], product(axes[k], scatter[k]), spectra[k])
    variances = fit_axes(spectra, counts, equal_volume, True)
    covariances = np.empty(scatter.shape)
    for k in range(len(counts)):
        _compose(axes[k], variances[k], covariances[k])
    return covariances


@in_place
def _rotate(first: Vector, second: Vector, cosine: float, sine: float) -> None:
    for i in range(len(first)):
        left, right = first[i], second[i]
        first[i], second[i] = cosine * left + sine * right, cosine * right - sine * left


@inlined
def fit_shared_axes(
    scatter: Stack, counts: Vector, equal_volume: bool, start: Matrix, sweeps: int
) -> tuple[Stack, Matrix]:
    """EVE and VVE: alternate the variances with the best rotation of each pair of shared axes."""
    axes, images, spectra = start.copy(), np.empty(scatter.shape), np.empty(scatter.shape[:2])
    for k in range(len(counts)):
        assign(images[k], product(axes, scatter[k]))
        _spectrum(axes, images[k], spectra[k])
    variances = fit_axes(spectra, counts, equal_volume, False)
    for _ in range(sweeps):
        largest = 0.0
        for p in range(len(axes)):
            for q in range(p):
                # Turning by θ changes the cost as -(along · cos 2θ + across · sin 2θ) does.
                along = across = 0.0
                for k in range(len(counts)):
                    contrast = 1 / variances[k, q] - 1 / variances[k, p]
                    excess = _dot(axes[p], images[k, p]) - _dot(axes[q], images[k, q])
                    along += contrast * excess / 2
                    across += contrast * _dot(axes[q], images[k, p])
                angle = math.atan2(across, along) / 2
                cosine, sine = math.cos(angle), math.sin(angle)
                largest = max(largest, abs(angle))
                _rotate(axes[p], axes[q], cosine, sine)
                for k in range(len(counts)):
                    _rotate(images[k, p], images[k, q], cosine, sine)
        for k in range(len(counts)):
            _spectrum(axes, images[k], spectra[k])
        variances = fit_axes(spectra, counts, equal_volume, False)
        if largest < 1e-6:
            break
    covariances = np.empty(scatter.shape)
    for k in range(len(counts)):
        _compose(axes, variances[k], covariances[k])
    return covariances, axes


@inlined
def fit_proportional(
    scatter: Stack, counts: Vector, start: Vector, rounds: int
) -> tuple[Stack, Vector]:
    """VEE: one matrix, scaled by each component's volume."""
    components, width, _ = scatter.shape
    volumes, traces, shared = start.copy(), np.empty(components), np.empty((width, width))
    for _ in range(rounds):
        shared = np.zeros((width, width))
        for k in range(components):
            shared += scatter[k] / (volumes[k] * counts.sum())
        factor = shared.copy()
        whiten(factor)
        precision = product(factor.T, factor)
        for k in range(components):
            traces[k] = abs((precision * scatter[k]).sum()) / width
        if _update_volumes(volumes, traces, counts, False) < _SETTLED:
            break
    covariances = np.empty(scatter.shape)
    for k in range(components):
        assign(covariances[k], volumes[k] * shared)
    return covariances, volumes

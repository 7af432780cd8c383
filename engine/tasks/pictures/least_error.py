"""The search for the 8-bit palette of least squared error.

K-means stops at the first local optimum. This search leaves it by splitting some clusters and then
merging as many (after Fritzke's breathing K-means), on a few thousand boxes that stand in for the
colours. The best palettes are then refined on finer boxes, and at last on the colours themselves.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from ...compute.opening import open_source
from ...compute.scoring import distance_scorer
from ...compute.source import Source
from ...data.images import Colours
from ...em import moves
from ...em.kmeans import descent, lloyd
from ...em.loop import Progress, StopRules, run
from ...em.seeding import spread_centres
from ...model.arrays import Matrix
from ...model.moments import LARGEST, Moments

_RGB = np.ones(3)
_COARSE_BOXES, _COARSE_BOXES_PER_COLOUR = 1024, 32
_FINE_BOXES = 24_000
_MOST_RUNS, _RUNS_TIMES_COLOURS, _BREATHS = 10, 128, 8
_CONTENDING = 1.002  # on coarse boxes: a run with more error than this times the least has lost
_EXACT_WORK = 4e8  # colours × palette entries × passes


class _Candidate(NamedTuple):
    error: float
    moments: Moments  # their means are the palette


def least_error_palette(
    colours: Colours, exact: Source, size: int, seed: int, device: str, progress: Progress
) -> Matrix:
    if colours.is_grey:
        return _optimal_greys(colours, size)
    rng = np.random.default_rng(seed)
    coarse = open_source(*colours.boxes(_COARSE_BOXES + _COARSE_BOXES_PER_COLOUR * size), device)
    fine = open_source(*colours.boxes(_FINE_BOXES), device)
    runs = int(np.clip(_RUNS_TIMES_COLOURS // size, 1, _MOST_RUNS))
    found = []
    for number in range(runs):
        best = _descend(coarse, spread_centres(coarse, size, _RGB, rng), 1e-3)
        for breath in range(_BREATHS):
            progress(0.9 * (number + breath / _BREATHS) / runs)
            depth = 1 + round(size / 4 * (1 - breath / _BREATHS) ** 2)
            best = min(best, _breathe(coarse, best.moments, depth, rng), key=_error)
        found.append(best)
    bar = _CONTENDING * min(found, key=_error).error
    finalists = [_descend(fine, each.moments.means, 2e-5) for each in found if each.error <= bar]
    passes = int(np.clip(_EXACT_WORK / (len(colours) * size), 2, 100))
    centres = _descend(exact, min(finalists, key=_error).moments.means, 1e-6, passes).moments.means
    # Rounding to the nearest level is not always the best rounding.
    nudges = rng.uniform(-0.7, 0.7, (passes // 8, size, 3))
    nudged = sorted((_whole_numbers(fine, centres + each, passes) for each in nudges), key=_error)
    starts = [centres, *(each.moments.means for each in nudged[:1])]
    rounded = (_whole_numbers(exact, each, passes) for each in starts)
    return np.rint(min(rounded, key=_error).moments.means)


def _error(candidate: _Candidate) -> float:
    return candidate.error


def _descend(source: Source, centres: Matrix, tol: float, max_iter: int = 100) -> _Candidate:
    """K-means, until an iteration gains less than `tol` of the error."""
    first, second = islice(lloyd(source, centres), 2)
    rules = StopRules(max_iter - 1, max(-tol * first.objective, 1e-9))
    last = run(descent(source, second, rules), rules).steps[-1]
    return _Candidate(-last.objective, last.moments)


def _breathe(source: Source, moments: Moments, depth: int, rng: np.random.Generator) -> _Candidate:
    """Split `depth` clusters, likeliest those with most error, and then merge as many pairs."""
    size = len(moments.counts)
    chosen = np.argsort(-moments.scatter.sum(axis=1) * rng.random(size))
    halves = moves.halves(moments.select(chosen[:depth]), _RGB, rng)
    crowded = _descend(source, np.vstack([moments.means[chosen[depth:]], halves.means]), 3e-3, 8)
    return _descend(source, _merged(crowded.moments, size), 3e-4, 30)


def _merged(moments: Moments, size: int) -> Matrix:
    """`size` centres, after merging the separate pairs that add least error (Ward's cost)."""
    counts, means = moments.counts + 1e-9, moments.means.copy()
    costs = ((means[:, None] - means) ** 2).sum(axis=2) / np.add.outer(1 / counts, 1 / counts)
    np.fill_diagonal(costs, np.inf)
    gone = []
    for _ in range(len(counts) - size):
        pair = list(divmod(int(costs.argmin()), len(counts)))
        means[pair[0]] = counts[pair] @ means[pair] / counts[pair].sum()
        costs[pair] = costs[:, pair] = np.inf
        gone.append(pair[1])
    return np.delete(means, gone, axis=0)


def _whole_numbers(source: Source, centres: Matrix, passes: int) -> _Candidate:
    """K-means held to whole numbers: a rounded mean is the best such centre of its cluster."""
    for _ in range(passes):
        palette = np.rint(centres).clip(0, 255)
        moments = source.summarize(distance_scorer(palette), LARGEST)
        centres = moments.means
        if np.array_equal(np.rint(centres), palette):
            break
    return _Candidate(-2 * moments.log_likelihood, moments)


def _optimal_greys(colours: Colours, size: int) -> Matrix:
    """On a line, clusters are runs of levels, and dynamic programming finds the very best."""
    levels = colours.rows[:, 0]
    # Entry [i, j] of each table is a sum over levels i to j - 1.
    totals = (np.append(0, np.cumsum(colours.weights * levels**power)) for power in range(3))
    weight, first, second = (total - total[:, None] for total in totals)
    centre = np.rint(first / np.where(weight > 0, weight, 1))
    cost = np.where(weight > 0, second - 2 * centre * first + centre**2 * weight, np.inf)
    least, starts = np.append(0, np.full(len(levels), np.inf)), []
    for _ in range(size):
        options = least[:, None] + cost
        least = options.min(axis=0)
        starts.append(options.argmin(axis=0))
    end, greys = len(levels), []
    for start in reversed(starts):
        greys.append(centre[start[end], end])
        end = start[end]
    return np.outer(greys, _RGB)

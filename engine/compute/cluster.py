"""Rows in a Dask array. Its blocks stay on the workers, and only Moments and samples travel.

Every block keeps its recipe, so Dask rebuilds the blocks of a worker that is lost.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import chain
from operator import add, itemgetter, methodcaller
from typing import Any
from uuid import uuid4

import dask
import dask.array
import dask.bag
import dask.threaded
import numpy as np
from dask.task_spec import Task, TaskRef

from ..model.arrays import Labels, Matrix
from ..model.moments import SOFT, Assignment, Moments, Scorer, Verdicts
from . import jit
from .device import placed
from .memory import MemorySource
from .source import FAN_IN, LocalSource, Source, block_rows
from .survey import check_layout, checked_block, combined, survey_of

Sums = list[tuple[int, Moments]]  # each with its first row

_BLOCKS_AT_ONCE = 8  # that one task needs in memory, or whose verdicts the client holds together


def open_dask(rows: Any, weights: Any = None, device: str = "auto") -> "DaskSource":
    """A source for a Dask array or DataFrame, cut again where every source cuts its rows."""
    names, rows = getattr(rows, "columns", None), _sized(rows)
    weights = None if weights is None else _sized(weights)
    check_layout(rows, weights)
    rows = rows.rechunk((block_rows(rows.shape[1]), -1), method="tasks")
    (sizes, _), chunks = rows.chunks, rows.to_delayed().ravel()
    shares = [None] * len(sizes)
    if weights is not None:
        shares = weights.rechunk((sizes,), method="tasks").to_delayed()
    bounds = np.cumsum([0, *sizes])
    blocks = dask.bag.from_delayed(
        [
            dask.delayed(_load)(chunk, share, start, len(rows), device)
            for chunk, share, start in zip(chunks, shares, bounds[:-1].tolist(), strict=True)
        ]
    )
    source = DaskSource(blocks, bounds, rows.shape[1], weights is not None, device)
    source.column_names = None if names is None else tuple(map(str, names))
    return source


def _sized(values: Any) -> Any:
    if hasattr(values, "to_dask_array"):
        return values.to_dask_array(lengths=True)
    if not dask.is_dask_collection(values):
        return dask.array.from_array(np.asarray(values), name=False)
    return values.copy().compute_chunk_sizes() if np.isnan(values.shape).any() else values


def _load(rows: Any, weights: Any, first_row: int, n_rows: int, device: str) -> list[Source]:
    jit.use_compiled(1.0)  # a worker has many passes ahead, and each should round alike
    block = checked_block(rows, weights, first_row, n_rows)
    return [placed(block, "gpu") if device == "gpu" else block]


def _survey(block: LocalSource) -> Any:
    return survey_of(block.between(0, block.n_rows))


def _summarize(scorer: Scorer, assignment: Assignment, *partitions: list[LocalSource]) -> Sums:
    return [(block.first_row, block.summarize(scorer, assignment)) for (block,) in partitions]


def _added(*parts: Sums) -> Sums:
    """In the order of the rows, wherever each block was summarized."""
    first_rows, moments = zip(*sorted(chain(*parts), key=itemgetter(0)), strict=True)
    return [(first_rows[0], reduce(add, moments))]


def _take(partition: list[Source], indices: Labels) -> tuple[Matrix, Any]:
    taken = partition[0].take(indices)
    return taken.rows, taken.weights


def _scheduler() -> Any:
    # With no client, a bag would choose processes, and copy every block into them.
    return dask.base.get_scheduler() or dask.threaded.get


def _client() -> Any:
    client = getattr(_scheduler(), "__self__", None)
    return client if hasattr(client, "who_has") else None


def _compute(*work: Any) -> Any:
    return dask.compute(*work, scheduler=_scheduler(), optimize_graph=False)


def _kept(blocks: Any) -> Any:
    """The blocks, held by the workers if there are any. They spill what does not fit."""
    if not (client := _client()):
        return blocks  # keeping them would load them all into this process
    from distributed import futures_of, wait

    blocks = blocks.persist()
    by_key = {future.key: future for future in futures_of(blocks)}
    futures = [by_key[key] for key in blocks.__dask_keys__()]
    wait(futures)
    holders = client.who_has(futures)
    moves = _evening_moves([holders[future.key] for future in futures], client.nthreads())
    for number, worker in moves.items():
        futures[number] = client.submit(
            list, futures[number], workers=[worker], allow_other_workers=True, pure=False
        )
    return dask.bag.from_delayed(futures).persist() if moves else blocks


def _evening_moves(holders: list[list[str]], threads: dict[str, int]) -> dict[int, str]:
    """New workers for the fewest blocks that leave each worker its share.

    Dask leaves a block where its chunks were, and an iteration waits for the fullest worker.
    """
    load, surplus = dict.fromkeys(threads, 0), []
    share = len(holders) / max(sum(threads.values()), 1)
    for number, workers in enumerate(holders):
        if workers and (worker := workers[0]) in load:
            if load[worker] < math.ceil(share * threads[worker]):
                load[worker] += 1
            else:
                surplus.append(number)
    moves = {}
    for number in surplus:
        moves[number] = min(load, key=lambda worker: (load[worker] + 1) / threads[worker])
        load[moves[number]] += 1
    return moves


def _bundles(holders: list[list[str]], threads: dict[str, int]) -> list[list[int]]:
    """The blocks of each task: a few from one branch of the tree, for one worker thread."""
    bundles: dict[object, list[int]] = defaultdict(list)
    dealt: Counter[tuple[int, str]] = Counter()
    for number, workers in enumerate(holders):
        if not (workers and (lanes := threads.get(workers[0]))):
            bundles[number].append(number)
            continue
        place = number // FAN_IN, workers[0]
        turn, thread = divmod(dealt[place], lanes)
        dealt[place] += 1
        bundles[place, thread, turn // _BLOCKS_AT_ONCE].append(number)
    return list(bundles.values())


class DaskSource(Source):
    """`blocks` is a bag with one source in each partition; block i starts at row `bounds[i]`."""

    def __init__(
        self, blocks: Any, bounds: Labels, n_columns: int, weighted: bool, device: str
    ) -> None:
        self._blocks = _kept(blocks)
        self._graph = dict(self._blocks.dask)
        self._threads = client.nthreads() if (client := _client()) else {}
        self._partitions = self._blocks.to_delayed(optimize_graph=False)
        self._bounds, self.n_rows, self.n_columns = bounds, int(bounds[-1]), n_columns
        self.device = "gpu" if device == "gpu" else "cpu"
        (surveys,) = _compute(self._blocks.map(_survey))
        self.total_weight, self.weightless, self.empty, _ = combined(surveys, weighted)

    def summarize(self, scorer: Scorer, assignment: Assignment = SOFT) -> Moments:
        """A task costs as much as a block's arithmetic may, and so does a collection's bookkeeping.

        So the tree is written as plain tasks, its leaves take several blocks, and its root is here.
        """
        graph, name, keys = dict(self._graph), uuid4().hex, self._blocks.__dask_keys__()

        def task(function: Callable[..., Sums], inputs: list[Any]) -> tuple[str, int]:
            key = f"summarize-{name}", len(graph)
            graph[key] = Task(key, function, *map(TaskRef, inputs))
            return key

        work, span = partial(_summarize, scorer, assignment), FAN_IN
        bundles = _bundles(self._holders(), self._threads)
        level = {numbers[0]: task(work, [keys[n] for n in numbers]) for numbers in bundles}
        while span < len(keys):
            branches = defaultdict(list)
            for first, key in level.items():
                branches[first - first % span].append(key)
            level = {first: task(_added, inputs) for first, inputs in branches.items()}
            span *= FAN_IN
        return _added(*_scheduler()(graph, list(level.values())))[0][1]

    def _holders(self) -> list[list[str]]:
        """Each block's workers. It is asked anew for each pass, since workers come and go."""
        keys, client = self._blocks.__dask_keys__(), _client()
        held = client.who_has(self._blocks) if client and self._threads else {}
        return [held.get(key, []) for key in keys]

    def verdicts(self, scorer: Scorer, probabilities: bool = False) -> Iterator[Verdicts]:
        judged = self._blocks.map(methodcaller("evaluate", scorer, probabilities)).to_delayed()
        for first in range(0, len(judged), _BLOCKS_AT_ONCE):
            for partition in _compute(*judged[first : first + _BLOCKS_AT_ONCE]):
                yield from partition

    def take(self, indices: Labels) -> MemorySource:
        groups = np.split(indices, np.searchsorted(indices, self._bounds[1:-1]))
        found = _compute(
            *(
                dask.delayed(_take)(partition, group - start)
                for partition, group, start in zip(
                    self._partitions, groups, self._bounds[:-1], strict=True
                )
                if len(group)
            )
        )
        weights = None
        if any(given is not None for _, given in found):
            weights = np.concatenate([np.ones(len(r)) if w is None else w for r, w in found])
        return MemorySource(np.concatenate([rows for rows, _ in found]), weights)

    def mapped(self, function: Callable[[Matrix], Matrix], n_columns: int) -> "DaskSource":
        blocks = self._blocks.map(methodcaller("mapped", function, n_columns))
        return DaskSource(blocks, self._bounds, n_columns, False, self.device)

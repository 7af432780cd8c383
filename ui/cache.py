"""One store of results for all visitors, bounded in bytes. No Streamlit here.

Streamlit's own caches hash every array on every call, count entries rather than bytes, and do not
let a cached function report its progress.
"""

import bisect
import functools
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .jobs import Job

_LIGHT_BYTES, _LIGHT_SECONDS = 4_000_000, 0.5
_SAMPLED = 8


@dataclass
class _Shelf:
    """Results with their sizes, the least recently used first."""

    budget: int
    results: OrderedDict[Hashable, tuple[Any, int]] = field(default_factory=OrderedDict)
    sizes: list[int] = field(default_factory=list)  # sorted

    def add(self, key: Hashable, result: Any, size: int) -> None:
        """The largest result is not counted: else a page that needs it and one more would have
        each evict the other, on every run."""
        self.results[key] = (result, size)
        bisect.insort(self.sizes, size)
        while sum(self.sizes) - self.sizes[-1] > self.budget:
            self.sizes.remove(self.results.popitem(last=False)[1][1])


_lock = threading.Lock()
# Apart, so that a class's many small results and an analyst's large ones never evict each other.
_light, _heavy = _Shelf(60_000_000), _Shelf(200_000_000)
_underway: dict[tuple[Hashable, ...], Job[Any]] = {}
_spare = threading.Lock()


def cached[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Remember results by the arguments, which must be hashable; `progress=` is left out.

    An argument with a `cache_key` (a Dataset) counts by that alone, and is not kept alive.
    Results are shared, so nobody may change one, and none may hold translated text.
    Identical calls at one time compute once. With `progress=`, that happens on another thread.
    """
    # A page's functions are defined anew on every run, so identity would not do.
    name = (function.__code__.co_filename, function.__qualname__)

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        named = sorted((key, _key(value)) for key, value in kwargs.items() if key != "progress")
        key = (name, *map(_key, args), *named)
        progress: Any = kwargs.get("progress")

        def compute(job: Job[Result]) -> Result:
            try:
                if progress:
                    kwargs["progress"] = job.report
                began = time.thread_time()
                result = function(*args, **kwargs)
                _keep(key, result, time.thread_time() - began)
                return result
            finally:
                with _lock:
                    del _underway[key]

        while True:
            with _lock:
                for shelf in (_light, _heavy):
                    if key in shelf.results:
                        shelf.results.move_to_end(key)
                        return shelf.results[key][0]
                if (is_new := key not in _underway) and progress:
                    for other in (job for (kind, *_), job in _underway.items() if kind == name):
                        other.supersede()
                job = _underway.setdefault(key, Job())
            work = functools.partial(compute, job)
            if is_new and progress:
                threading.Thread(target=job.run, args=(work,), name="em-job", daemon=True).start()
            elif is_new:
                job.run(work)
            job.watch(progress)
            if not job.abandoned:
                return job.outcome.result()

    return call


def ahead(calls: Callable[[], object]) -> None:
    """Begin brief cached calls on another core, for a page that will make them further down.

    Nothing can cancel them. So they never queue: while that core is taken, the page does the work.
    """

    def work() -> None:
        with suppress(Exception):  # the page's own call will raise it again
            calls()
        _spare.release()

    if _spare.acquire(blocking=False):
        threading.Thread(target=work, name="em-ahead", daemon=True).start()


def _key(argument: Any) -> Hashable:
    return getattr(argument, "cache_key", argument)


def _keep(key: Hashable, result: Any, seconds: float) -> None:
    size = _size((key, result), set())
    shelf = _light if size < _LIGHT_BYTES and seconds < _LIGHT_SECONDS else _heavy
    with _lock:
        shelf.add(key, result, size)


def clear() -> None:
    with _lock:
        for shelf in (_light, _heavy):
            shelf.results.clear()
            shelf.sizes.clear()


def _size(value: Any, seen: set[int]) -> int:
    """Roughly, the bytes that a value keeps alive."""
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if hasattr(value, "nbytes"):
        return int(value.nbytes) + 128
    if hasattr(value, "memory_usage"):  # a DataFrame
        return sys.getsizeof(value)
    if hasattr(value, "getbands"):  # an image
        return int(4 * value.width * value.height)
    parts = value if isinstance(value, tuple | list | dict) else getattr(value, "__dict__", ())
    parts = list(parts.values()) if isinstance(parts, dict) else parts
    # Only a long list is of like things, a few of which can stand for all.
    stride = max(1, len(parts) // _SAMPLED) if type(value) in (tuple, list) else 1
    return sys.getsizeof(value) + stride * sum(_size(part, seen) for part in parts[::stride])

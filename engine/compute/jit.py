"""Functions that are written once and run either as plain Python or as compiled code.

Compiling takes tens of seconds, so a small job never waits for it: it runs the Python source while
another process fills numba's cache. A job that would be slower than compiling compiles at once.
Importing this module does not import numba.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import subprocess
import sys
import threading
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from .linking import link_callees

# Work is counted in estimated seconds of the Python path.
_WORTH_LOADING = 0.01
_SLOW_CALL = 0.1
_CLASSROOM_CALL = 0.005
_PATIENCE = 2.0

_ENGINE = Path(__file__).parents[1]
_PACKAGE = __name__.rsplit(".", 2)[0]
# Reordering sums lets loops vectorise. Infinities and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "reassoc"}}

_lock = threading.RLock()
_undeclared: list[tuple[Callable[..., Any], Callable[..., Any], bool]] = []
_loaders: list[Callable[[], object]] = []
_active = _preparing = False
_work_done = 0.0


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Run `function` compiled once that is possible. Its annotations give the signature."""

    native: Callable[..., Any] | None = None

    def load() -> Callable[..., Any]:
        nonlocal native
        native = native or build(function, _signature(function))
        return native

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return ((native or load()) if _active else function)(*arguments)

    call.load = load  # type: ignore[attr-defined]
    _loaders.append(load)
    _undeclared.append((call, function, True))
    return typing.cast(Function, call)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled functions call `function`."""
    return replaces(function)(function)


def in_place[Function: Callable[..., Any]](function: Function) -> Function:
    """`inlined`, for a function that makes no array. It is spared numba's reference counting."""
    return replaces(function, allocates=False)(function)


def replaces[Function: Callable[..., Any]](
    original: Callable[..., Any], allocates: bool = True
) -> Callable[[Function], Function]:
    """Make compiled functions call the decorated function wherever they name `original`."""

    def declare(function: Function) -> Function:
        _undeclared.append((original, function, allocates))
        return function

    return declare


def choose[Function: Callable[..., Any]](function: Function, work: float) -> Function:
    """A `compiled` function, made to compile now if its Python path would be too slow."""
    forced = use_compiled(work) and not _active
    return typing.cast(Function, function.load() if forced else function)  # type: ignore[attr-defined]


def build(function: Callable[..., Any], signature: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile `function`, or load it from the cache."""
    import numba
    from numba.extending import overload

    with _lock:
        link_callees(function)
        while _undeclared:
            name, body, allocates = _undeclared.pop()
            overload(name, jit_options={**_OPTIONS, "_nrt": allocates}, strict=False)(_always(body))
        # The folder is read when the function is declared, so other users of numba keep theirs.
        their_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            return numba.njit(signature, cache=_can_cache(), nogil=True, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = their_folder


def _always(body: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: body


def _signature(function: Callable[..., Any]) -> tuple[Any, ...]:
    from numba import types

    scalars = {int: types.intp, float: types.float64, bool: types.boolean}
    hints = typing.get_type_hints(function, include_extras=True)
    return tuple(
        scalars.get(hint) or types.Array(types.float64, hint.__metadata__[0], "A", readonly=True)
        for name, hint in hints.items()
        if name != "return"
    )


def _compiled_sources() -> list[Path]:
    marks = (
        b"@compiled",
        b"@inlined",
        b"@in_place",
        b"@inner",
        b"@njit",
        b"@intrinsic",
        b"Linked",
    )
    files = sorted([*_ENGINE.glob("compute/**/*.py"), *_ENGINE.glob("em/**/*.py")])
    marked = [file for file in files if any(mark in file.read_bytes() for mark in marks)]
    return [*marked, _ENGINE / "model" / "moments.py"]  # whose `pooled` is inlined from above


@functools.cache
def cache_folder() -> Path:
    """A folder for each state of the compiled sources: numba does not see a callee change."""
    stamps = [(str(file), file.stat().st_mtime) for file in _compiled_sources()]
    versions = (_PACKAGE, sys.version, importlib.metadata.version("numba"))
    digest = hashlib.sha256(repr((stamps, versions)).encode()).hexdigest()[:16]
    root = os.environ.get("EM_EXPLORER_CACHE") or platformdirs.user_cache_dir("em-explorer")
    return Path(root, digest)


@functools.cache
def _can_cache() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(cache_folder(), os.W_OK)


def is_cached() -> bool:
    """numba does not read from a folder to which it cannot write."""
    return _can_cache() and (cache_folder() / "complete").exists()


def is_active() -> bool:
    return _active


def use_compiled(work: float) -> bool:
    """Say whether a call of this many Python-path seconds should run compiled."""
    global _active, _work_done
    if _active:
        return True
    _work_done += work
    if _work_done > _WORTH_LOADING and not _preparing:
        if is_cached() or (not _can_cache() and _work_done > 10 * _PATIENCE):
            _active = True
        elif _can_cache():
            _compile_elsewhere()
    return _active or work > _SLOW_CALL or (work > _CLASSROOM_CALL and _work_done > _PATIENCE)


@functools.cache
def prepare_in_background() -> None:
    """Get compiled code ready without making any small job wait, even for loading it."""
    global _preparing
    _preparing = True

    def prepare() -> None:
        if _can_cache() and not is_cached():
            _compile_elsewhere().wait()
        compile_all()

    threading.Thread(target=prepare, name="em-prepare", daemon=True).start()


def compile_all() -> None:
    """Compile or load everything now, and use it from here on."""
    global _active
    from filelock import FileLock

    from .kernels import cpu

    for file in _compiled_sources():
        if b"@compiled" in file.read_bytes():
            module = ".".join(file.relative_to(_ENGINE).with_suffix("").parts)
            importlib.import_module(f"{_PACKAGE}.{module}")
    loaders: list[Callable[[], object]] = [cpu.load, *_loaders]
    if _can_cache() and not is_cached():
        with FileLock(cache_folder() / "lock"):
            for load in loaders:
                load()
            (cache_folder() / "complete").touch()
    for load in loaders:
        load()
    _active = True


@functools.cache
def _compile_elsewhere() -> subprocess.Popen[bytes]:
    """Fill the cache from another process, since compiling in a thread would hold the GIL."""
    root = _ENGINE.parents[_PACKAGE.count(".")]
    program = (
        f"import sys; sys.path.insert(0, {str(root)!r}); import {_PACKAGE} as e; e.compile_all()"
    )
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", program], stdin=quiet, stdout=quiet, stderr=quiet
    )
    if hasattr(os, "setpriority"):
        with contextlib.suppress(OSError):  # refused where the priority is lower already
            os.setpriority(os.PRIO_PROCESS, process.pid, 10)
    threading.Thread(target=process.wait, daemon=True).start()
    return process

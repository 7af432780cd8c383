"""Work that outlives the page run which began it. No Streamlit here.

Every click ends a run and begins another, even one that only opens a fold or changes the language.
So a job has a thread of its own, and goes on for as long as some run is waiting for it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future

_GLANCE_SECONDS = 0.1
GRACE_SECONDS = 5.0  # for the next run to find a job that its last watcher has left


class Job[Result]:
    def __init__(self) -> None:
        self.outcome: Future[Result] = Future()
        self.abandoned = False
        self._share, self._grace = 0.0, GRACE_SECONDS
        self._watching = self._waiting = 0
        self._changed = threading.Condition()

    def run(self, work: Callable[[], Result]) -> None:
        try:
            self.outcome.set_result(work())
        except BaseException as failure:
            self.outcome.set_exception(failure)
        with self._changed:
            self._changed.notify_all()

    def report(self, share: float) -> None:
        """The work's `progress=`. It rests while no watcher waits, and raises if all have left."""
        with self._changed:
            self._share = share
            while not self._waiting:
                if not self._changed.wait(None if self._watching else self._grace):
                    self.abandoned = True
                    raise CancelledError

    def watch(self, progress: Callable[[float], object] | None) -> None:
        """Wait for the end. `progress` may take its time, or raise to leave."""
        with self._changed:
            self._watching += 1
        try:
            while not self._glance():
                if progress:
                    progress(self._share)
        finally:
            with self._changed:
                self._watching -= 1
                self._changed.notify_all()

    def _glance(self) -> bool:
        with self._changed:
            self._waiting += 1
            self._changed.notify_all()
            ended = self._changed.wait_for(self.outcome.done, _GLANCE_SECONDS)
            self._waiting -= 1
        return ended

    def supersede(self) -> None:
        """Nobody is likely to come back for it, so it ends as soon as it is unwatched."""
        with self._changed:
            self._grace = 0.0
            self._changed.notify_all()

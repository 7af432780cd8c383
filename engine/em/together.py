"""Independent fits on several threads, for rows so few that a single pass cannot use them."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial

from ..compute.kernels.cpu import thread_count
from .loop import Progress

_MOST_THREADS = 3  # about a third of such a fit holds the GIL
_REPORT_SECONDS = 0.02


def together[Result](
    jobs: Sequence[Callable[..., Result]], at_once: bool, progress: Progress | None
) -> list[Result]:
    """Each job's result. Jobs take a `progress` of their own, and without `at_once` take turns.

    The given `progress` is called on this thread alone, and the jobs rest while it runs.
    """
    shares, reporting, ended = [0.0] * len(jobs), threading.Lock(), False

    def note(number: int, share: float) -> None:
        with reporting:
            if ended:
                raise CancelledError
            shares[number] = share

    def work(number: int) -> Result:
        note(number, 0.0)
        result = jobs[number](progress=partial(note, number))
        note(number, 1.0)
        return result

    def report() -> None:
        with reporting:
            if progress:
                progress(sum(shares) / len(jobs))

    report()
    threads = min(thread_count(), _MOST_THREADS) if at_once else 1
    with ThreadPoolExecutor(threads, "em-fit") as pool:
        futures = [pool.submit(work, number) for number in range(len(jobs))]
        try:
            while True:
                done, pending = wait(futures, _REPORT_SECONDS, "FIRST_EXCEPTION")
                report()
                if not pending or any(future.exception() for future in done):
                    return [future.result() for future in futures]
        finally:
            ended = True

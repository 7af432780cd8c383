import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ui import cache, jobs


class Work:
    """A cached function that reports until it is told to finish."""

    def __init__(self):
        self.begun, self.beats = [], 0
        self.finish, self.ended = threading.Event(), threading.Event()

        @cache.cached
        def call(name, progress):
            self.begun.append(name)
            try:
                while not self.finish.wait(0.002):
                    self.beats += 1
                    progress(0.5)
                return [name]
            finally:
                self.ended.set()

        self.call = call


@pytest.fixture
def work():
    cache.clear()
    yield (made := Work())
    made.finish.set()
    for job in list(cache._underway.values()):
        job.watch(None)


def leave(share):
    raise InterruptedError


def begin_and_leave(work, name):
    with pytest.raises(InterruptedError):
        work.call(name, progress=leave)


def test_identical_calls_compute_once_and_outlive_a_cancelled_first(work):
    begin_and_leave(work, "a")
    all_wait = threading.Barrier(3, work.finish.set, timeout=30)

    def follow(_):
        heard = []

        def hear(share):
            heard.append(share)
            if len(heard) == 1:
                all_wait.wait()

        return work.call("a", progress=hear), heard[0]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(follow, range(3))) == [(["a"], 0.5)] * 3
    assert work.begun == ["a"]


def test_an_unwatched_job_rests(work):
    begin_and_leave(work, "a")
    beats = work.beats
    time.sleep(0.1)
    assert work.beats <= beats + 1 and not work.ended.is_set()


def test_a_job_that_nobody_comes_back_for_ends_and_can_begin_again(work, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0.01)
    begin_and_leave(work, "a")
    assert work.ended.wait(30)
    assert work.call("a", progress=lambda _: work.finish.set()) == ["a"]
    assert work.begun == ["a", "a"]


def test_a_call_with_other_arguments_ends_the_unwatched_one_at_once(work, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 600)
    begin_and_leave(work, "a")
    begin_and_leave(work, "b")
    assert work.ended.wait(30)


def test_abandoning_a_job_abandons_the_one_that_it_waits_for(work, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0.01)
    outer = cache.cached(lambda progress: work.call("inner", progress=progress))
    with pytest.raises(InterruptedError):
        outer(progress=leave)
    assert work.ended.wait(30) and work.begun == ["inner"]


def test_a_failure_reaches_the_caller_and_is_not_kept():
    divisors = iter((0, 2))
    divide = cache.cached(lambda progress: 6 / next(divisors))
    with pytest.raises(ZeroDivisionError):
        divide(progress=print)
    assert divide(progress=print) == 3


def test_a_call_begun_ahead_is_joined_and_none_queues_behind_it():
    for thread in threading.enumerate():
        if thread.name == "em-ahead":
            thread.join()
    begun, finish, threads = threading.Event(), threading.Event(), []

    @cache.cached
    def slow(name):
        threads.append(threading.current_thread().name)
        begun.set()
        finish.wait(10)
        return name.upper()

    cache.ahead(lambda: slow("rival"))
    assert begun.wait(10)
    cache.ahead(lambda: slow("one too many"))
    threading.Timer(0.05, finish.set).start()
    assert slow("rival") == "RIVAL"
    assert threads == ["em-ahead"]

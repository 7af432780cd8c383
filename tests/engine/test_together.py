import threading
import time
from functools import partial

import pytest

from engine.em.together import together


def nap(number, progress, naps=3):
    for done in range(naps):
        time.sleep(0.005)
        progress(done / naps)
    return number


@pytest.mark.parametrize("at_once", [True, False])
def test_results_keep_their_order_and_only_the_caller_reports(at_once):
    reports = []
    jobs = [partial(nap, number, naps=9 - number) for number in range(9)]
    found = together(jobs, at_once, lambda share: reports.append((threading.get_ident(), share)))
    threads, shares = zip(*reports, strict=True)
    assert found == list(range(9))
    assert set(threads) == {threading.get_ident()}
    assert list(shares) == sorted(shares) and shares[-1] <= 1


def test_jobs_rest_during_a_report_and_end_when_it_raises():
    beats, counts = [], []

    def endless(progress):
        while True:
            beats.append(1)
            progress(0.5)

    def cancel(share):
        if not beats:  # the first report comes before any job has begun
            return
        for _ in range(2):
            time.sleep(0.05)
            counts.append(len(beats))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        together([endless] * 5, True, cancel)
    assert counts[1] - counts[0] <= 3
    assert not [each for each in threading.enumerate() if each.name.startswith("em-fit")]


def test_the_first_jobs_failure_is_the_one_raised():
    def fail(number, progress):
        raise ValueError(nap(number, progress, naps=4 - number))

    with pytest.raises(ValueError, match="0"):
        together([partial(fail, number) for number in range(4)], True, None)


def test_progress_has_both_ends_however_quick_the_jobs():
    reports = []
    assert together([lambda progress: 7] * 3, True, reports.append) == [7, 7, 7]
    assert (reports[0], reports[-1]) == (0, 1)

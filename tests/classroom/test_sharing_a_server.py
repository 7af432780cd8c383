import asyncio
import gc
from types import SimpleNamespace

import numpy as np
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

import engine
from benchmarks.visitor import visiting
from tests.support.app import open_page, run
from tests.support.server import server
from ui import cache, turns


def test_small_and_large_results_do_not_evict_each_other(monkeypatch):
    monkeypatch.setattr(cache, "_light", cache._Shelf(1_000_000))
    monkeypatch.setattr(cache, "_heavy", cache._Shelf(6_000_000))
    made = cache.cached(lambda size, _: np.empty(size, np.uint8))
    oversized, large = made(50_000_000, 0), made(5_000_000, 0)
    small = [made(100_000, n) for n in range(50)]
    assert made(50_000_000, 0) is oversized and made(5_000_000, 0) is large
    assert made(100_000, 0) is not small[0]
    for n in range(1, 5):
        made(5_000_000, n)
    assert made(100_000, 49) is small[49] and made(50_000_000, 0) is not oversized


@pytest.mark.parametrize(
    ("age", "others", "rest"),
    [(5, [], 0), (5, [9], 0), (1, [0], 0), (5, [0], 0.3), (5, [0, 9], 0.7), (5, [1.4], 0.1)],
)
def test_a_long_job_rests_only_for_quick_runs_and_keeps_its_share(monkeypatch, age, others, rest):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(turns, "time", clock)
    monkeypatch.setattr(turns, "_began", {})
    with turns.taking_part():
        clock.now = age - 0.1
        turns.give_way(lambda: None)
        clock.now = age
        turns._began.update({-n: age - other for n, other in enumerate(others)})
        turns.give_way(lambda: None)
    assert clock.now - age == pytest.approx(rest, abs=0.021)


def test_equal_files_do_not_show_one_visitor_the_name_of_anothers():
    name_of = cache.cached(lambda table: table.name)
    for name in ("salaries.csv", "mine.csv"):
        assert name_of(engine.read_table(b"a,b\n1,2\n3,4\n", name=name)) == name


@pytest.fixture(scope="module")
def port():
    with server("--classroom", "--address", "127.0.0.1") as (port, _):
        yield port


def shown(visitor):
    return " ".join(str(element) for _, element in visitor.elements)


def test_a_class_arriving_at_once_meets_no_error(port):
    async def student(seed):
        async with visiting(port) as visitor:
            await visitor.open("experiments", seed=seed)
            await visitor.click("guess-none")
            await visitor.click("next")
            return visitor.errors, "scatter" in shown(visitor)

    async def everyone():
        return await asyncio.gather(*map(student, range(8)))

    assert asyncio.run(everyone()) == [([], True)] * 8


def test_a_link_does_not_open_another_visitors_upload(port, fixtures):
    table = (fixtures / "faithful.csv").read_bytes().replace(b"waiting", b"confidential")

    async def both():
        async with visiting(port) as owner, visiting(port) as other:
            for page in ("analyze", "data"):
                await owner.open(page)
                await owner.upload("private.csv", table)
                other.page, other.query = page, owner.query
                await other._act()
                assert "confidential" in shown(owner) and not other.errors
                assert "confidential" not in shown(other) and "private" not in shown(other)

    asyncio.run(both())


def test_a_session_is_refused_under_a_foreign_host_name(port):
    async def knock():
        address = "ws://rebound.example/_stcore/stream"  # only the header: the socket is loopback
        await connect(address, host="127.0.0.1", port=port, proxy=None)

    with pytest.raises(InvalidStatus, match="403"):
        asyncio.run(knock())


@pytest.mark.parametrize(
    ("page", "values", "kind"),
    [("analyze", {"segments": 2}, "Analysis"), ("starts", {"runs": 2}, "Survey")],
)
def test_a_session_does_not_hoard_its_earlier_results(page, values, kind):
    def alive():
        gc.collect()
        return sum(type(each).__name__ == kind for each in gc.get_objects())

    app = open_page(page, **values)
    for seed in "123":
        app.query_params["seed"] = seed
        run(app)
    before = alive()
    cache.clear()
    assert before - alive() >= 3  # at most the latest of the four is still held

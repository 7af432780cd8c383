"""One EM iteration beside scikit-learn, and beside gmmx, pomegranate and mclust on request."""

import argparse
import statistics

from threadpoolctl import threadpool_info

import engine

from . import peers
from .synthetic import blobs

_ROUNDS = 3
HEADLINE = [
    (500, 2, 3),
    (100_000, 2, 5),
    (1_000_000, 2, 8),
    (273_280, 3, 16),
    (100_000, 10, 10),
    (50_000, 50, 8),
]
BETWEEN = [
    *[(100_000, columns, 8) for columns in (1, 4, 6, 7, 16)],
    *[(5000, 2, 4), (20_000, 3, 100), (30_000, 32, 2), (10_000, 200, 4)],
]


def compare(
    shapes: list[tuple[int, int, int]], family: str, names: list[str], spread: float = 3.0
) -> None:
    print(f"\n{family} covariance, centres of standard deviation {spread}\n")
    print("| N × D, K | Ours, ms | " + " | ".join(names) + " |\n" + "|---" * (len(names) + 2) + "|")
    for rows, columns, components in shapes:
        table, centres = blobs(rows, columns, components, spread)
        means = centres + 0.3
        # A shared machine's speed drifts, so the libraries take turns.
        timers = [peers.ours, *(peers.PEERS[name] for name in names)]
        rounds = [[timer(table, means, family) or 0 for timer in timers] for _ in range(_ROUNDS)]
        own, *times = map(statistics.median, zip(*rounds, strict=True))
        cells = [f"{time * 1e3:.3g} ms, {time / own:.1f}×" if time else "absent" for time in times]
        print(
            f"| {rows:,} × {columns}, {components} | {own * 1e3:.3g} | {' | '.join(cells)} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", action="store_true", help="time every peer that is installed")
    parser.add_argument("--sweep", action="store_true", help="add other shapes and families")
    options = parser.parse_args()
    engine.compile_all()
    for pool in threadpool_info():
        print(pool["internal_api"], pool.get("architecture", ""), pool["num_threads"], "threads")
    compare(HEADLINE, "full", list(peers.PEERS) if options.peers else ["scikit-learn"])
    if options.sweep:
        compare(BETWEEN, "full", ["scikit-learn"])
        compare(HEADLINE[-2:], "full", ["scikit-learn"], spread=0.3)
        for family in ("tied", "diag", "spherical"):
            compare([HEADLINE[0], HEADLINE[1], *HEADLINE[-2:]], family, ["scikit-learn"])


if __name__ == "__main__":
    main()

"""One EM iteration on the GPU, beside the CPU kernel, plain CuPy, and the peers that use a GPU."""

import sys
from collections.abc import Callable

import engine

from . import peers
from .synthetic import blobs

SHAPES = [
    (100_000, 2, 5),
    (1_000_000, 2, 8),
    (10_000_000, 3, 16),
    (1_000_000, 3, 100),
    (1_000_000, 10, 10),
    (500_000, 50, 8),
    (100_000, 200, 4),
]


def _attempt(timer: Callable[..., float | None], *arguments: object) -> float | None:
    try:
        return timer(*arguments)
    except RuntimeError as failure:  # a peer that runs out of the GPU's memory
        print(str(failure)[:200], file=sys.stderr)
        return None


def main() -> None:
    engine.compile_all()
    print(engine.scale.gpu_name())
    print(
        "| N × D, K | GPU, ms | CPU kernel | Plain CuPy | gmmx | pomegranate |\n" + "|---" * 6 + "|"
    )
    for shape in SHAPES:
        timings = engine.scale.race(*shape, ["gpu", "cpu", "cupy"], iterations=8).timings
        own, *times = [timing.seconds for timing in timings.values()]
        rows, centres = blobs(*shape)
        rivals = (
            _attempt(peers.gmmx, rows, centres + 0.3, "full"),
            _attempt(peers.pomegranate, rows, centres + 0.3, "full", "cuda"),
        )
        cells = " | ".join(f"{time / own:.1f}×" if time else "absent" for time in (*times, *rivals))
        print("| {:,} × {}, {} |".format(*shape), f"{own * 1e3:.3g} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

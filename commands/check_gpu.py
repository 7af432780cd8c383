"""`em-explorer check-gpu`: check the GPU against the CPU, then time both."""

import argparse
import sys

import engine

_NAMES = {
    "sklearn": "scikit-learn",
    "cpu": "CPU kernel",
    "cupy": "plain CuPy",
    "gpu": "GPU kernel",
}
_TARGETS = {"sklearn": 1000, "cpu": 10, "cupy": 10}  # on an H100, at the default size


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=_positive, default=10_000_000, help="of the timed data")
    parser.add_argument("--columns", type=_positive, default=3, help="of the timed data")
    parser.add_argument("--k", type=_positive, default=16, help="components in the timed fit")
    parser.add_argument("--no-timing", action="store_true", help="only check the results")


def run(args: argparse.Namespace) -> int:
    """0 if the GPU agrees with the CPU, 1 if it does not, and 2 if it cannot be used."""
    try:
        if fault := engine.scale.gpu_fault():
            print(fault, file=sys.stderr)
            return 2
        print(f"GPU: {engine.scale.gpu_name()}\n")
        passed = _check() and (args.no_timing or _time(args))
    except engine.InputError as refusal:
        print(refusal, file=sys.stderr)
        return 2
    print("\nThe GPU agrees with the CPU." if passed else "\nThe GPU check FAILED.")
    return 0 if passed else 1


def _check() -> bool:
    print("| K | D | Layout | Pass | Path | Difference from the CPU | |\n" + "|---" * 7 + "|")
    passed = True
    for check in engine.scale.check_gpu():
        passed &= check.passed
        print(
            f"| {check.n_components} | {check.n_columns} "
            f"| {'diagonal' if check.diagonal else 'dense'} | {check.job} "
            f"| {check.path} | {check.difference:.1e} "
            f"| {'ok' if check.passed else 'FAILED'} |",
            flush=True,
        )
    return passed


def _time(args: argparse.Namespace) -> bool:
    print(f"\nOne EM iteration at {args.rows:,} × {args.columns}, K={args.k}:\n", flush=True)
    race = engine.scale.race(args.rows, args.columns, args.k, list(_NAMES), iterations=4)
    print("| Way | ms | GPU kernel's gain | H100 target | Difference from scikit-learn |")
    print("|---" * 5 + "|")
    for name, (seconds, difference) in race.timings.items():
        target = f"{_TARGETS[name]:,}×" if name in _TARGETS else ""
        print(
            f"| {_NAMES[name]} | {seconds * 1e3:,.2f} | {race.speedup('gpu', name):,.1f}× "
            f"| {target} | {difference:.1e} |"
        )
    print(f"\nThe CPU kernel had {race.threads} threads.")
    return all(timing.difference < 1e-6 for timing in race.timings.values())

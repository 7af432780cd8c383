"""`em-explorer fit` for .npy files, large Parquet data and Dask clusters."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import engine

from .output import printable, write

_MOST_ROWS, _MOST_CELLS = 5_000_000, 50_000_000  # of a Parquet file that is analysed in memory
_BAR_WIDTH = 30
_IN_MEMORY_ONLY = ("labels", "log", "principal", "stability", "profiles", "report", "script")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "large data",
        "A .npy file, a folder of Parquet files or a very large Parquet file is read block by "
        "block. So is any Parquet file, with one of these options.",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    group.add_argument("--device", choices=("auto", "cpu", "gpu"), help="default: auto")
    group.add_argument(
        "--algorithm", metavar="NAME", help="for the fit on all rows, such as em or minibatch"
    )
    group.add_argument("--batch-size", type=int, metavar="ROWS", help="of a mini-batch")


def wanted(args: argparse.Namespace) -> bool:
    path, suffix = Path(args.file), Path(args.file).suffix.lower()
    if args.scheduler or args.algorithm or args.batch_size is not None or args.device == "gpu":
        return True
    if suffix == ".npy" or path.is_dir():
        return True
    if suffix not in (".parquet", ".pq"):
        return False
    rows, columns = engine.scale.file_shape(path)
    return bool(rows > _MOST_ROWS or rows * columns > _MOST_CELLS)


def run(args: argparse.Namespace) -> int:
    path, scale = Path(args.file), engine.scale
    if given := [name for name in _IN_MEMORY_ONLY if getattr(args, name)]:
        flags = ["--" + name.replace("_", "-") for name in given]
        raise engine.InputError("scale_not_for_large", settings=flags)
    batches = {} if args.batch_size is None else {"batch_size": args.batch_size}
    recipe = engine.Recipe(
        algorithm=args.algorithm or ("minibatch" if batches else "auto"), **batches
    )
    if args.out:
        scale.check_destination(args.out, path)
    with scale.connected(args.scheduler) if args.scheduler else nullcontext():
        with _bar("Fitting") as progress:
            result = scale.fit_file(
                path,
                _settings(args),
                recipe,
                device=args.device or "auto",
                on_dask=bool(args.scheduler),
                progress=progress,
            )
        print(
            json.dumps(_facts(result), indent=2) if args.json else printable(_summary(result)),
            flush=True,
        )
        write(args.model, lambda: engine.analysis.model_json(result.segment_model()).encode())
        if args.out:
            with _bar("Labelling") as progress:
                scale.write_labels(result.fit.mixture, result.source, args.out, progress=progress)
    return 0


def _settings(args: argparse.Namespace) -> Any:
    return engine.analysis.Settings(
        columns=args.columns and tuple(args.columns),
        n_components=tuple(args.k),
        covariance_types=args.covariance and tuple(args.covariance),
        criterion=args.criterion,
        weights=args.weights,
        count_repeats=args.count_repeats,
        seed=args.seed,
    )


@contextmanager
def _bar(label: str) -> Iterator[engine.Progress]:
    """A bar on a terminal. A log gets a line for each tenth."""
    live, shown = sys.stderr.isatty(), -1

    def report(share: float) -> None:
        nonlocal shown
        percent = int(100 * share) if live else 10 * int(10 * share)
        if percent > shown:
            shown, filled = percent, "#" * (percent * _BAR_WIDTH // 100)
            line = f"{label} [{filled:<{_BAR_WIDTH}}] {percent:3}%"
            print(line, end="\r" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield report
        report(1.0)
    finally:
        if live and shown >= 0:
            print(file=sys.stderr)


def _facts(result: "engine.scale.LargeFit") -> dict[str, Any]:
    fit = result.fit
    return {
        "k": fit.mixture.n_components,
        "columns": result.columns,
        "rows": result.source.n_rows,
        "covariance_type": fit.recipe.covariance_type,
        "criterion": result.selection.criterion,
        "algorithm": fit.recipe.algorithm,
        "device": fit.device,
        "iterations": fit.trace.n_iterations,
        "log_likelihood": fit.log_likelihood,
        "bic": fit.bic,
        "weights": fit.mixture.weights.tolist(),
        "means": fit.mixture.means.tolist(),
        "covariances": fit.mixture.matrices.tolist(),
        "notices": [str(notice) for notice in result.notices],
    }


def _summary(result: "engine.scale.LargeFit") -> str:
    import pandas as pd

    fit, mixture = result.fit, result.fit.mixture
    names = [f"column {name}" if name.isdecimal() else name for name in result.columns]
    table = pd.DataFrame(mixture.means, range(1, mixture.n_components + 1), names)
    table.insert(0, "share", [f"{weight:.1%}" for weight in mixture.weights], allow_duplicates=True)
    lines = [
        f"{result.source.n_rows:,} rows, K = {mixture.n_components}, "
        f"{fit.recipe.covariance_type} covariance, by {result.selection.criterion.upper()}",
        f"Log-likelihood {fit.log_likelihood:,.1f} after {fit.trace.n_iterations} iterations "
        f"on the {fit.device.upper()}",
        "",
        table.rename_axis(columns="cluster").to_string(float_format="{:.6g}".format),
        *(f"Note: {notice}" for notice in result.notices),
    ]
    return "\n".join(lines)

"""`em-explorer fit`: the analysis of the /analyze page, from the command line."""

import argparse
import json
import sys
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

import engine

from . import fit_large
from .output import printable, write

_CSV = (".csv", ".txt", "")
_ROW_FORMATS = dict.fromkeys(_CSV, "to_csv") | {
    ".xlsx": "to_xlsx",
    ".parquet": "to_parquet",
    ".npy": "to_npy",
}
_PROFILE_FORMATS = (*_CSV, ".xlsx")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _counts(text: str) -> range:
    low, _, high = text.partition("-")
    if not (low.isdecimal() and (high or low).isdecimal() and 0 < int(low) <= int(high or low)):
        raise argparse.ArgumentTypeError(f"expected a number or a range such as 1-9, not {text!r}")
    return range(int(low), int(high or low) + 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, help="a CSV, TSV, xlsx, xls, ods, Parquet or .npy table")
    add("--columns", type=_names, metavar="A,B", help="default: every measurement")
    add("--k", type=_counts, default=range(1, 10), help="a number or a range; default: 1-9")
    add("--covariance", type=_names, metavar="A,B", help="such as full,diag,VEV; default: all")
    add("--criterion", default="auto", choices=("auto", "bic", "icl", "aic", "cv"))
    add("--weights", metavar="COLUMN", help="a column of row weights")
    add("--labels", metavar="COLUMN", help="a column of known labels to compare with")
    add("--log", type=_names, default=[], metavar="A,B", help="fit these columns as logarithms")
    add("--principal", type=int, metavar="N", help="fit on N principal components")
    add("--count-repeats", action="store_true", help="count every exact repeat of a row")
    add("--stability", action="store_true", help="check the segments under the bootstrap")
    add("--seed", type=int, default=0)
    add("--score", type=Path, metavar="MODEL", help="fit nothing; use this saved model")

    add = parser.add_argument_group("reading, where the guess is wrong").add_argument
    add("--encoding")
    add("--separator")
    add("--decimal", choices=(".", ","))
    add("--header-row", type=int, metavar="N", help="counting from 1; 0 for none")
    add("--sheet")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as JSON")
    add("--out", type=Path, metavar="FILE", help="the labelled rows: .csv, .xlsx or .parquet")
    add("--profiles", type=Path, metavar="FILE", help="the segments' profiles: .csv or .xlsx")
    add("--report", type=Path, metavar="FILE", help="a self-contained HTML report")
    add("--script", type=Path, metavar="FILE", help="a Python script that repeats the fit")
    add("--model", type=Path, metavar="FILE", help="the model as JSON, for --score")
    fit_large.add_arguments(parser)
    parser.set_defaults(complain=parser.error)


def run(args: argparse.Namespace) -> int:
    if args.score and (args.profiles or args.report or args.script or args.model or args.stability):
        args.complain("--score fits nothing, so its only outputs are --out and --json")
    if args.score and (args.columns or args.weights or args.labels or args.log or args.principal):
        args.complain("--score takes its columns and their scales from the model")
    try:
        _refuse_overwriting(args)
        if not args.score and fit_large.wanted(args):
            return fit_large.run(args)
        _check_format(args.out, _ROW_FORMATS)
        _check_format(args.profiles, _PROFILE_FORMATS)
        (_score if args.score else _analyze)(_table(args), args)
    except engine.InputError as refusal:
        print(f"em-explorer fit: {printable(str(refusal))}", file=sys.stderr)
        return 2
    return 0


def _refuse_overwriting(args: argparse.Namespace) -> None:
    taken = {path.resolve() for path in (args.file, args.score) if path}
    for path in filter(None, (args.out, args.profiles, args.report, args.script, args.model)):
        # Where letter case does not count, two spellings can be one file.
        is_alias = path.is_file() and any(each.exists() and path.samefile(each) for each in taken)
        if is_alias or path.resolve() in taken:
            raise engine.InputError("analysis_would_overwrite", name=str(path))
        if path.resolve().is_relative_to(args.file.resolve()):
            raise engine.InputError("scale_overwrites_input", name=path.name)
        taken.add(path.resolve())


def _check_format(path: Path | None, formats: Collection[str]) -> None:
    if path and path.suffix.lower() not in formats:
        raise engine.InputError(
            "analysis_output_format", name=path.name, choices=[*filter(None, formats)]
        )


def _table(args: argparse.Namespace) -> "engine.tables.Table":
    if args.file.suffix.lower() == ".npy":
        return engine.read_table(engine.scale.npy_rows(args.file))
    options = ("encoding", "separator", "decimal", "header_row", "sheet")
    return engine.read_table(args.file, **{name: getattr(args, name) for name in options})


def _analyze(table: "engine.tables.Table", args: argparse.Namespace) -> None:
    analysis, wording = engine.analysis, engine.analysis.wording
    result = engine.analyze(
        table,
        args.columns,
        args.k,
        args.covariance,
        criterion=args.criterion,
        weights=args.weights,
        labels=args.labels,
        log=args.log,
        n_principal=args.principal,
        count_repeats=args.count_repeats,
        seed=args.seed,
    )
    stability = analysis.stability(result) if args.stability else None
    if args.json:
        _print_json(
            result,
            components=result.model.mixture.n_components,
            log_likelihood=result.log_likelihood,
            bic=result.bic,
            set_aside=result.set_aside,
            profiles=json.loads(result.profiles.to_json(orient="records", double_precision=15)),
            agreement={each.column: each.ari for each in result.agreements},
            stability=stability and stability.jaccard.tolist(),
        )
    else:
        parts = [f"{wording.headline(result)}\n{wording.model_line(result)}"]
        parts += [_text(wording.segment_table(result)), _text(wording.profile_table(result))]
        parts += [str(wording.agreement_line(each)) for each in result.agreements[:1]]
        parts += [_text(wording.stability_table(result, stability))] if stability else []
        _print_text(result, parts)
    _write_rows(result, args.out)
    if args.profiles:
        as_csv = partial(engine.tables.write_csv, like=table)
        writer = as_csv if args.profiles.suffix.lower() in _CSV else engine.tables.write_xlsx
        write(args.profiles, lambda: writer(result.profiles))
    write(args.report, lambda: analysis.report(result, stability).encode())
    write(args.script, lambda: analysis.script(result).encode())
    write(args.model, lambda: analysis.model_json(result.model).encode())


def _score(table: "engine.tables.Table", args: argparse.Namespace) -> None:
    scored = engine.analysis.load_model(args.score).score(table)
    if args.json:
        _print_json(scored)
    else:
        _print_text(scored, [_text(engine.analysis.wording.size_table(scored))])
    _write_rows(scored, args.out)


def _text(table: Any) -> str:
    return str(table.to_string(index=False))


def _print_text(scored: "engine.analysis.Scored", parts: list[str]) -> None:
    notices = "\n".join(f"- {notice}" for notice in scored.notices)
    print(printable("\n\n".join([*parts, notices]).rstrip()))


def _print_json(scored: "engine.analysis.Scored", **more: Any) -> None:
    document = {
        "k": scored.k,
        "columns": scored.columns,
        "rows": len(scored.labels),
        "sizes": scored.sizes.tolist(),
        "covariance_type": scored.model.covariance_type,
        **more,
        "notices": [str(notice) for notice in scored.notices],
    }
    print(json.dumps(document, indent=2))


def _write_rows(scored: "engine.analysis.Scored", path: Path | None) -> None:
    if path:
        write(path, getattr(scored, _ROW_FORMATS[path.suffix.lower()]))

"""An analysis in sentences and worded tables, shared by the page, the report and the command."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ...model.notices import Notice
from .explaining import Agreement, traits
from .model import Scored
from .result import Analysis
from .stability import DISSOLVED, STABLE, Stability

# Puts a notice into words. `str` gives English.
Word = Callable[[Notice], str]


def number(value: float) -> str:
    """Four significant figures, but never fewer than the whole part has."""
    if np.isnan(value):
        return "–"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def headline(analysis: Analysis) -> Notice:
    rows = int(analysis.summary.rows.sum())
    code = "analysis_found_one" if analysis.k == 1 else "analysis_found"
    return Notice(code, k=analysis.k, rows=rows)


def model_line(analysis: Analysis) -> Notice:
    return Notice(
        "analysis_model",
        components=analysis.model.mixture.n_components,
        family=analysis.covariance_type,
        bic=analysis.bic,
    )


def agreement_line(agreement: Agreement) -> Notice:
    return Notice(
        "analysis_agreement", column=agreement.column, ari=agreement.ari, purity=agreement.purity
    )


def character(analysis: Analysis, segment: int, word: Word = str, most: int = 3) -> str:
    """What sets a segment apart, such as "High in mass, length · Low in depth"."""
    sides: dict[str, list[str]] = {}
    for j, high in traits(analysis.summary, segment, most):
        sides.setdefault("analysis_high" if high else "analysis_low", []).append(
            analysis.columns[j]
        )
    found = [Notice(code, columns=names) for code, names in sides.items()]
    return " · ".join(map(word, found or [Notice("analysis_middling")]))


def _headed(columns: Mapping[str, object], word: Word) -> pd.DataFrame:
    return pd.DataFrame({word(Notice(f"analysis_head_{k}")): v for k, v in columns.items()})


def size_table(scored: Scored, word: Word = str) -> pd.DataFrame:
    shares = [f"{share:.1%}" for share in scored.sizes / scored.sizes.sum()]
    return _headed({"segment": scored.model.titles, "rows": scored.sizes, "share": shares}, word)


def segment_table(analysis: Analysis, word: Word = str) -> pd.DataFrame:
    shares = "weight_share" if analysis.plan.weights else "share"
    return _headed(
        {
            "segment": analysis.model.titles,
            "rows": analysis.summary.rows,
            shares: [f"{share:.1%}" for share in analysis.summary.shares],
            "character": [character(analysis, k, word) for k in range(analysis.k)],
        },
        word,
    )


def profile_table(analysis: Analysis, word: Word = str) -> pd.DataFrame:
    """A row for each column, the most separating first, with "mean ± deviation" by segment."""
    summary, order = analysis.summary, analysis.summary.order
    cells = [list(map(_with_spread, summary.means[:, j], summary.deviations[:, j])) for j in order]
    heads = {
        "column": [analysis.columns[j] for j in order],
        "separation": [f"{share:.0%}" for share in summary.separation[order]],
    }
    return _headed(heads, word).join(pd.DataFrame(cells, columns=analysis.model.titles))


def _with_spread(mean: float, deviation: float) -> str:
    """Both to the deviation's second figure, which is as far as the mean is worth reading."""
    if not 1e-6 <= deviation < 1e12:
        return number(mean) if np.isnan(mean) or not deviation else f"{mean:.4g} ± {deviation:.2g}"
    places = max(0, 1 - int(np.floor(np.log10(deviation))))
    return f"{mean:,.{places}f} ± {deviation:,.{places}f}"


def candidate_table(analysis: Analysis, word: Word = str) -> pd.DataFrame:
    return _headed(dict(analysis.candidates.round(1).items()), word)


def uncertain_table(analysis: Analysis, most: int, word: Word = str) -> pd.DataFrame:
    rows, titles = analysis.uncertain.head(most), np.array(analysis.model.titles)
    return _headed(
        {
            "row": rows["row"],
            "segment": titles[rows["cluster"] - 1],
            "probability": rows["probability"].round(2),
            "runner_up": titles[rows["runner_up"] - 1],
            "runner_up_probability": rows["runner_up_probability"].round(2),
        },
        word,
    )


def unusual_table(analysis: Analysis, most: int, word: Word = str) -> pd.DataFrame:
    rows, titles = analysis.unusual.head(most), np.array(analysis.model.titles)
    return _headed(
        {
            "row": rows["row"],
            "segment": titles[rows["cluster"].to_numpy(np.intp) - 1],
            "column": rows["column"],
            "value": [f"{value:.10g}" for value in rows["value"]],
            "expected": [number(value) for value in rows["expected"]],
            "deviations": [f"{value:+,.1f}" for value in rows["deviations"]],
        },
        word,
    )


def agreement_table(analysis: Analysis, agreement: Agreement) -> pd.DataFrame:
    return agreement.counts.set_axis(analysis.model.titles, axis=1)


def stability_table(analysis: Analysis, stability: Stability, word: Word = str) -> pd.DataFrame:
    grades = np.array(["dissolves", "doubtful", "stable"])[
        np.searchsorted([DISSOLVED, STABLE], stability.jaccard)
    ]
    return _headed(
        {
            "segment": analysis.model.titles,
            "jaccard": stability.jaccard.round(2),
            "verdict": [word(Notice(f"analysis_{grade}")) for grade in grades],
        },
        word,
    )

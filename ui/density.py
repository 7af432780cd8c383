"""The views of the density page. Each shows one Study."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

import engine

from . import shell, space
from .cache import cached
from .charts import density as charts
from .charts.mixture import Array
from .charts.space import surface
from .controls import control
from .fields import Whole
from .numerals import signed
from .text import md, t

Estimate = engine.density.Estimate

DRAWS = Whole(
    "draws", 200, 1, 5000, stops=(*range(1, 11), 20, 50, 200, 1000, 5000), text="density.draws"
)
GALLERY = (2, 4, 8)
_COMPARED = (1, 2, 3, 4, 6, 8, 12, 16)
_HEIGHT = 290


@dataclass(frozen=True, eq=False)
class Ground:
    """What does not depend on K."""

    split: engine.density.Split
    axes: list[Array]
    kernels: Estimate
    kernel_heights: Array
    cache_key: tuple[str, tuple[int, ...], int]


@dataclass(frozen=True, eq=False)
class Study:
    ground: Ground
    mixtures: dict[int, Estimate]
    k: int
    seed: int
    columns: list[str]
    equal: bool
    table: engine.tables.Table | None = None  # the visitor's own, whose marks a download keeps

    def heights(self, k: int) -> Array:
        return engine.density.on_grid(self.mixtures[k].mixture, self.ground.axes)

    @cached_property
    def top(self) -> float:
        """A collapsed component's spike must not flatten the rest of the picture."""
        level = self.ground.kernel_heights.max() or self.heights(1).max()
        return float(np.clip(self.heights(self.k).max(), level, 3 * level))


@cached
def ground_of(dataset: engine.datasets.Dataset, columns: tuple[int, ...], seed: int) -> Ground:
    split = engine.density.split(dataset.rows[:, columns], seed, dataset.weights)
    rows = np.vstack([split.training, split.held_out])
    axes = engine.density.grid_axes(rows, 500 if len(columns) == 1 else 75)
    kernels = engine.density.kernel_estimate(split)
    heights = engine.density.on_grid(kernels.mixture, axes)
    return Ground(split, axes, kernels, heights, (dataset.cache_key, columns, seed))


@cached
def estimate(ground: Ground, k: int, seed: int, progress: engine.Progress) -> Estimate:
    return engine.density.mixture_estimate(ground.split, k, seed, progress)


def estimates(ground: Ground, seed: int, progress: engine.Progress) -> dict[int, Estimate]:
    """For those of the usual K that the rows can carry."""
    distinct = len(np.unique(ground.split.training, axis=0))
    counts = [each for each in _COMPARED if each <= distinct]
    found: dict[int, Estimate] = {}

    def report(share: float) -> None:
        progress((len(found) + share) / len(counts))

    for each in counts:
        found[each] = estimate(ground, each, seed, progress=report)
    return found


def _contours(study: Study, k: int | None, key: str) -> None:
    """The mixture of k components, or with None the kernel estimate."""
    figure = charts.contour_chart(
        study.ground.axes,
        study.heights(k) if k else study.ground.kernel_heights,
        study.ground.split.training,
        top=study.top,
        colour=charts.MIXTURE if k else charts.KERNELS,
        mixture=study.mixtures[k].mixture if k else None,
        columns=study.columns,
        equal=study.equal,
        height=_HEIGHT,
    )
    shell.chart(figure, key)


def _curves(study: Study, k: int, logarithmic: bool, key: str) -> None:
    ground = study.ground
    curves = {
        t("density.single"): (study.heights(1), charts.SINGLE),
        t("density.kernels"): (ground.kernel_heights, charts.KERNELS),
        t("density.mixture", k=k): (study.heights(k), charts.MIXTURE),
    }
    values = np.append(ground.split.training, ground.split.held_out)
    column = study.columns[0]
    shell.chart(
        charts.curves_chart(ground.axes[0], curves, values, column, logarithmic, _HEIGHT + 30), key
    )


def side_by_side(study: Study) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        if len(study.columns) == 1:
            _curves(study, study.k, False, "mixture")
        else:
            st.markdown(md("density.mixture_title", k=study.k))
            _contours(study, study.k, "mixture")
    with right:
        if len(study.columns) == 1:
            _curves(study, study.k, True, "tails")
        else:
            st.markdown(md("density.kernels_title", rows=len(study.ground.split.training)))
            _contours(study, None, "kernels")


def surfaces(study: Study) -> None:
    if len(study.columns) == 1:
        side_by_side(study)  # over one column, a surface is a curve
        return
    ground = study.ground
    titles = (
        f"**{md('density.mixture', k=study.k)}**",
        md("density.kernels_title", rows=len(ground.split.training)),
    )
    both = (study.heights(study.k), ground.kernel_heights)
    for n, (column, title, heights) in enumerate(zip(st.columns(2), titles, both, strict=True)):
        with column:
            st.markdown(title)
            shown = surface(ground.axes, heights, study.top, study.columns, _HEIGHT)
            space.show(shown, f"surface-{n}")


def gallery(study: Study) -> None:
    for column, k in zip(st.columns(len(GALLERY)), GALLERY, strict=True):
        if k in study.mixtures:
            with column:
                st.markdown(md("density.gallery_title", k=k, score=study.mixtures[k].score))
                if len(study.columns) == 1:
                    _curves(study, k, True, f"gallery-{k}")
                else:
                    _contours(study, k, f"gallery-{k}")


def sampling(study: Study) -> None:
    mixture = study.mixtures[study.k].mixture
    left, right = st.columns([2, 3], gap="medium")
    with left:
        title = st.empty()
        count = control(DRAWS)
        drawn = rows, labels = engine.density.draws(mixture, count, study.seed)
        last = int(labels[-1])
        title.markdown(md("density.stage_one", n=count, k=last + 1, weight=mixture.weights[last]))
        shell.chart(charts.picks_chart(mixture, labels, _HEIGHT - 70), "picks")
    with right:
        point = ", ".join(signed(value, ".4g") for value in rows[-1])
        st.markdown(md("density.stage_two", point=point))
        axes = study.ground.axes
        figure = charts.draws_chart(axes, mixture, drawn, study.columns, study.equal, _HEIGHT)
        shell.chart(figure, "draws")
    with st.sidebar:
        frame = pd.DataFrame(rows, columns=study.columns)
        added = pd.DataFrame({"component": labels + 1})
        st.download_button(
            t("density.download"),
            lambda: engine.tables.write_csv(frame, added, like=study.table),
            "samples.csv",
            "text/csv",
            on_click="ignore",
        )


VIEWS: dict[str, Callable[[Study], None]] = {
    "compare": side_by_side,
    "surface": surfaces,
    "gallery": gallery,
    "sample": sampling,
}


def comparison(study: Study) -> None:
    """What each estimate scores and costs, and whether the difference is more than chance."""
    mixture, kernels = study.mixtures[study.k], study.ground.kernels
    rows = {t("density.mixture", k=study.k): mixture, t("density.kernels"): kernels}
    rows |= {t("density.single"): study.mixtures[1]}
    table = {
        t("density.held_out"): [signed(each.score, ".3f") for each in rows.values()],
        t("density.numbers"): [f"{each.n_numbers:,}" for each in rows.values()],
        t("density.time"): [f"{1e6 * each.seconds_per_row:.2g}" for each in rows.values()],
    }
    st.table({"": list(rows), **table}, border="horizontal", hide_index=True)
    lead, error = mixture.lead_over(kernels)
    verdict = "tie" if abs(lead) <= 2 * error else "ahead" if lead > 0 else "behind"
    held_out = len(mixture.held_out)
    st.caption(md(f"density.{verdict}", lead=abs(lead), error=2 * error, rows=held_out))


def tail_table(study: Study) -> None:
    pair = study.mixtures[1].mixture, study.mixtures[study.k].mixture
    tails = engine.density.tails(study.ground.split, *pair)
    table = {t("density.observed"): [str(tail.observed) for tail in tails]}
    for n, name in enumerate((t("density.single"), t("density.mixture", k=study.k))):
        table[name] = [f"{tail.expected[n]:.3g}" for tail in tails]
    index = [t("density.beyond", n=tail.deviations) for tail in tails]
    st.markdown(t("density.tails_title"))
    st.table({"": index, **table}, border="horizontal", hide_index=True)

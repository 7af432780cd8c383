"""The views of a quantized picture. What is cached never holds the original."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import streamlit as st

import engine

from .. import shell, space
from ..cache import ahead, cached
from ..charts.pictures import rate_distortion
from ..charts.space import COVERAGE, colour_cloud
from ..feedback import progress
from ..text import t
from . import wipe
from .subject import Subject, file_name

Quantized = engine.pictures.Quantized

_HEIGHT = 470
_CLOUD_PIXELS = 3000
_BRIEF_COLOURS, _BRIEF_PIXELS = 32, 1_000_000  # beyond these, a fit needs a progress bar and Cancel


@dataclass(frozen=True)
class Request:
    colours: int
    method: str
    dither: bool
    seed: int

    def run(self, subject: Subject, report: engine.Progress | None = None) -> Quantized:
        return Quantized(subject.picture, **_fields(subject, self, progress=report))


@cached
def _fields(subject: Subject, request: Request, progress: engine.Progress | None) -> dict[str, Any]:
    """A result without its picture. One fit serves every view, dithering and the rivals' table."""
    if request.dither:
        made = replace(request, dither=False).run(subject, progress).with_dither(True)
    else:
        picture, colours, method = subject.picture, request.colours, request.method
        made = engine.quantize(picture, colours, method, seed=request.seed, progress=progress)
    return {each.name: getattr(made, each.name) for each in fields(made) if each.name != "original"}


@cached
def _clusters(subject: Subject, request: Request) -> engine.Mixture:
    return request.run(subject).clusters()


@cached
def _preview(subject: Subject, request: Request) -> str:
    if max(subject.picture.size) <= wipe.PREVIEW_SIDE:
        return wipe.png_url(_png(subject, request))
    return wipe.data_url(request.run(subject).preview(wipe.PREVIEW_SIDE))


@cached
def _png(subject: Subject, request: Request) -> bytes:
    return request.run(subject).png


@cached
def _psnr(subject: Subject, request: Request, progress: engine.Progress | None = None) -> float:
    return request.run(subject, progress).psnr


@cached
def _curve(subject: Subject, progress: engine.Progress) -> list[engine.pictures.CurvePoint]:
    """It takes seconds, and another seed would barely move it."""
    return engine.pictures.rate_distortion(subject.picture, progress=progress)


def _before_and_after(subject: Subject, request: Request, result: Quantized) -> None:
    method = t(f"images.method.{request.method}")
    label = t("images.after", method=method, colours=len(result.palette))
    wipe.show(subject, _preview(subject, request), label, _HEIGHT)


def _cloud(subject: Subject, request: Request, result: Quantized) -> None:
    pixels = subject.picture.colours.sample(_CLOUD_PIXELS)[0]
    space.show(colour_cloud(pixels, _clusters(subject, request), _HEIGHT - 30), "cloud")
    st.caption(t("images.cloud_note", coverage=COVERAGE))


def _rate_distortion(subject: Subject, request: Request, result: Quantized) -> None:
    with progress(t("images.working_curve"), "curve") as report:
        points = _curve(subject, progress=report)
    shown = (result.bits / subject.picture.n_pixels, _psnr(subject, request))
    shell.chart(rate_distortion(points, shown, _HEIGHT - 30), "curve")
    st.caption(t("images.curve_note"))


VIEWS = {"compare": _before_and_after, "cloud": _cloud, "curve": _rate_distortion}


def _decibels(psnr: float) -> str:
    return t("images.lossless") if math.isinf(psnr) else f"{psnr:.2f} dB"


def _file_size(size: float) -> str:
    power = int(np.clip(math.log10(size) // 3, 0, 2))
    return f"{size / 1000**power:.{1 if power else 0}f} {('B', 'kB', 'MB')[power]}"


def show_figures(subject: Subject, request: Request, result: Quantized) -> None:
    """PSNR, sizes, the palette and the downloads."""
    size, png = len(result.palette), _png(subject, request)
    figures = {
        "psnr": _decibels(_psnr(subject, request)),
        "ratio": f"{result.ratio:.1f} : 1",
        "bits": f"{result.bits:,}",
        "png": _file_size(len(png)),
    }
    values = {"k": size, "n": subject.picture.n_pixels, "original": result.original_bits}
    for pair in (("psnr", "ratio"), ("png", "bits")):
        for column, name in zip(st.columns(2, wrap=False), pair, strict=True):
            about = t(f"images.{name}.help", **values, raw=_file_size(result.bits / 8))
            column.metric(t(f"images.{name}.label"), figures[name], help=about)
    st.html(_swatches(dict(zip(result.hex_codes, result.shares.tolist(), strict=True))))
    with st.container(horizontal=True):
        for kind, content, ending, mime in (
            ("png", png, f"{size}.png", "image/png"),
            ("palette", result.palette_csv(), f"{size}-palette.csv", "text/csv"),
        ):
            name = file_name(subject, ending)
            st.download_button(t(f"images.download.{kind}"), content, name, mime, on_click="ignore")


def _swatches(shares: dict[str, float]) -> str:
    columns = min(len(shares), 8 if len(shares) <= 16 else 16 if len(shares) <= 64 else 32)
    height = min(32, 72 // math.ceil(len(shares) / columns))
    cells = "".join(
        f'<div title="{code} · {share:.1%}" style="background:{code};height:{height}px"></div>'
        for code, share in shares.items()
    )
    grid = f"display:grid;grid-template-columns:repeat({columns},1fr);border:1px solid #8888"
    return f'<div role="img" aria-label="{t("images.palette")}" style="{grid}">{cells}</div>'


def _rivals(request: Request) -> list[Request]:
    """Every method at this K, without dithering, which would blur the comparison."""
    return [replace(request, method=method, dither=False) for method in engine.pictures.METHODS]


def begin_rivals(subject: Subject, request: Request) -> None:
    is_brief = subject.picture.n_pixels <= _BRIEF_PIXELS and request.colours <= _BRIEF_COLOURS
    # Counting the colours here also keeps two threads from doing so at once.
    if is_brief and request.colours <= len(subject.picture.colours):
        others = [rival for rival in _rivals(request) if rival.method != request.method]
        ahead(lambda: [_psnr(subject, rival) for rival in others])


def show_rivals(subject: Subject, request: Request) -> None:
    title = t("images.undithered" if request.dither else "images.psnr.label")
    lines = [f"| {t('images.method.label')} | {title} |", "|:--|--:|"]
    with progress(t("images.working"), "rivals") as report:
        for rival in _rivals(request):
            psnr, method = _psnr(subject, rival, progress=report), rival.method
            name, bold = t(f"images.method.{method}"), "**" * (method == request.method)
            lines.append(f"| {bold}{name}{bold} | {bold}{_decibels(psnr)}{bold} |")
    st.markdown("\n".join(lines))

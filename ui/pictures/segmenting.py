"""The views of a segmented picture."""

from dataclasses import dataclass

import streamlit as st
from PIL import Image

import engine

from ..cache import cached
from ..charts import style
from ..feedback import progress, show_notices
from ..text import t
from . import wipe
from .subject import Subject, file_name

_HEIGHT = 350
_MASK_SIDE = 320


@dataclass(frozen=True)
class Maps:
    mixture: engine.Mixture
    labels: str  # data URLs of previews
    uncertainty: str
    masks: list[str]
    colours: list[str]
    shares: list[float]
    notices: tuple[engine.Notice, ...]


@cached
def _maps(
    subject: Subject, size: int, position: bool, natural: bool, seed: int, progress: engine.Progress
) -> Maps:
    found = engine.pictures.segment(
        subject.picture, size, position=position, seed=seed, progress=progress
    )
    preview, size = found.thinned(wipe.PREVIEW_SIDE), found.mixture.n_components
    return Maps(
        found.mixture,
        wipe.data_url(preview.label_image(None if natural else style.rgb(size))),
        wipe.data_url(Image.fromarray(preview.uncertainty)),
        [wipe.data_url(Image.fromarray(mask)) for mask in found.thinned(_MASK_SIDE).masks],
        found.hex_codes if natural else style.colours(size),
        found.shares.tolist(),
        found.notices,
    )


def show(subject: Subject, size: int, position: bool, natural: bool, seed: int) -> None:
    with progress(t("images.working_segments"), "segments") as report:
        maps = _maps(subject, size, position, natural, seed, progress=report)
    show_notices(maps.notices)
    left, right = st.columns([3, 2])
    with left:
        wipe.show(subject, maps.labels, t("images.labels"), _HEIGHT)
    with right:
        st.html(_picture(maps.uncertainty, t("images.uncertainty"), _HEIGHT - 110))
        st.caption(f"**{t('images.uncertainty')}** {t('images.uncertainty_note')}")
        st.download_button(
            t("images.download.masks"),
            # The full-size maps are drawn only when they are asked for.
            lambda: engine.pictures.Segmentation(subject.picture, maps.mixture).archive(),
            file_name(subject, f"{len(maps.masks)}-segments.zip"),
            "application/zip",
            on_click="ignore",
        )
    st.caption(f"**{t('images.masks')}** {t('images.masks_note')}")
    st.html(_gallery(maps))


def _picture(url: str, label: str, tallest: int) -> str:
    look = f"width:100%;max-height:{tallest}px;object-fit:contain;object-position:left"
    look += ";display:block;filter:drop-shadow(0 0 1px #888)"  # white must not merge with the page
    return f'<img src="{url}" alt="{label}" style="{look}">'


def _gallery(maps: Maps) -> str:
    cells = []
    for k, (url, colour, share) in enumerate(
        zip(maps.masks, maps.colours, maps.shares, strict=True)
    ):
        label = t("images.segment", k=k + 1, share=share)
        key = f'<span style="color:{colour};text-shadow:0 0 1px #888">■</span>'
        cells.append(f"<div>{_picture(url, label, 140)}<small>{key} {label}</small></div>")
    grid = "display:grid;gap:8px;grid-template-columns:repeat(auto-fit,minmax(150px,1fr))"
    return f'<div style="{grid}">{"".join(cells)}</div>'

"""Two pictures under one slider, which moves in the browser alone."""

import base64
import io
from pathlib import Path

import streamlit as st
from PIL import Image
from streamlit import runtime

from ..cache import cached
from ..text import t
from .subject import Subject

PREVIEW_SIDE = 1200

_LOSSLESS_PIXELS = 400_000
_WEB = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("css", "js")}
_HTML = """<figure><img class="after"><img class="before"><i></i>
<span class="before"></span><span class="after"></span>
<input type="range" min="0" max="100" step="any" value="35"></figure>"""


def _encoded(image: Image.Image, exact: bool = True) -> tuple[bytes, str]:
    file = io.BytesIO()
    if exact:
        image.save(file, "PNG", compress_level=1)
    else:
        image.save(file, "WEBP", quality=92, method=0)
    return file.getvalue(), "image/png" if exact else "image/webp"


def data_url(image: Image.Image) -> str:
    return png_url(_encoded(image)[0])


def png_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


@cached
def _original(subject: Subject) -> tuple[bytes, str]:
    preview = subject.picture.thinned(PREVIEW_SIDE)
    return _encoded(preview.image, exact=preview.n_pixels <= _LOSSLESS_PIXELS)


def _original_url(subject: Subject) -> str:
    """Served as `st.image` serves a file, so that it travels once and not with every result."""
    files = runtime.get_instance().media_file_mgr
    return "." + files.add(*_original(subject), "wipe", subject.cache_key)


def show(subject: Subject, after: str, label: str, tallest: int) -> None:
    """The original on the left and, on the right, the picture at the data URL `after`."""
    mount = st.components.v2.component("wipe", html=_HTML, css=_WEB["css"], js=_WEB["js"])
    width, height = subject.picture.size
    data = {
        "before": {"url": _original_url(subject), "label": t("images.original")},
        "after": {"url": after, "label": label},
        "slider": t("images.wipe"),
        "width": width,
        "height": height,
        "tallest": tallest,
    }
    mount(key="wipe", data=data)

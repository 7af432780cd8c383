"""The files that Python makes for the player, and the scene files that visitors bring."""

import base64
import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

import engine

from .. import controls, data, settings, shell
from ..text import t, word_md
from . import history, links, starts
from .component import Message, memory
from .film import Film
from .runs import Start
from .scenes import Scene, read_scene, write_scene

_MOST_GIF_FRAMES = 120
_MOST_GIF_PIXELS = 1_500_000  # in one frame


class File(NamedTuple):
    name: str
    content: bytes
    mime: str


def animated_gif(frames: Sequence[bytes], durations: Sequence[int]) -> bytes:
    """Frames that the browser drew, on one palette so that nothing flickers."""
    from PIL import Image

    kinds = ("PNG", "WEBP")  # Safari gives the first when asked for the second
    images = [Image.open(io.BytesIO(frame), formats=kinds) for frame in frames[:_MOST_GIF_FRAMES]]
    width, height = images[0].size
    if width * height > _MOST_GIF_PIXELS or any(each.size != (width, height) for each in images):
        raise engine.InputError("play_gif_size")
    samples = images[:: max(1, len(images) // 4)] + images[-1:]
    sheet = Image.new("RGB", (width, height * len(samples)))
    for number, sample in enumerate(samples):
        sheet.paste(sample, (0, number * height))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (
        each.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for each in images
    )
    out = io.BytesIO()
    first.save(out, "GIF", save_all=True, append_images=rest, duration=list(durations), loop=0)
    return out.getvalue()


def trace_csv(film: Film, columns: Sequence[str]) -> bytes:
    import pandas as pd

    records = [r for run in film.runs for r in engine.playback.trace_table(run.reel, list(columns))]
    return engine.tables.write_csv(pd.DataFrame(records))


def _gif(page: str, dataset: data.Dataset, film: Film, message: Message) -> File:
    frames = [base64.b64decode(frame) for frame in message["frames"]]
    return File("em-run.gif", animated_gif(frames, message["durations"]), "image/gif")


def _csv(page: str, dataset: data.Dataset, film: Film, message: Message) -> File:
    return File("em-trace.csv", trace_csv(film, dataset.columns), "text/csv")


def _scene(page: str, dataset: data.Dataset, film: Film, message: Message) -> File:
    values = {**st.query_params, **message["view"], **starts.read()._asdict()}
    values |= dict.fromkeys(shell.SITE_IDS)
    if len(dataset.columns) > 2:  # the file does not keep the data set's own favourite view
        values["axes"] = "columns" if dataset.view else "principal"
        values |= {id: str(at + 1) for id, at in zip("xy", dataset.view or (), strict=False)}
    texts = {id: text for id, text in values.items() if text or (text == "" and id == "layers")}
    own = data.own() if texts.get(settings.DATA.id) == data.CUSTOM else None
    return File("em-scene.json", write_scene(Scene(page, texts, own)), "application/json")


MAKERS: dict[str, Callable[[str, data.Dataset, Film, Message], File]] = {
    "gif": _gif,
    "csv": _csv,
    "scene": _scene,
}


def offer(file: File) -> None:
    @st.dialog(t("player.file_ready"), width="medium" if file.mime == "image/gif" else "small")
    def dialog() -> None:
        label = t("player.download", name=file.name, size=max(1, len(file.content) // 1000))
        st.download_button(
            label, file.content, file.name, file.mime, type="primary", on_click="ignore"
        )
        if file.mime == "image/gif":
            st.image(file.content)

    dialog()


def scene_uploader(page: str) -> None:
    def chosen() -> None:
        memory(page)["upload"] = st.session_state["scene-file"]

    with st.expander(t("player.open_scene")):
        st.file_uploader(t("player.scene_file"), "json", key="scene-file", on_change=chosen)


def open_uploaded_scene(page: str) -> None:
    """Call it before the controls are drawn. A file that is refused changes nothing."""
    if (upload := memory(page).pop("upload", None)) is None:
        return
    try:
        scene = read_scene(upload.getvalue())
    except engine.InputError as refusal:
        st.toast(word_md(refusal), duration="infinite")
        return
    if scene.dataset is not None:
        if data.own():
            history.note(memory(scene.page), {}, scene.dataset)
        data.install(scene.dataset)
    start = Start(*(scene.settings.get(field.id, "") for field in links.START_FIELDS))
    values = {id[:40]: text[:4000] for id, text in scene.settings.items() if id.isidentifier()}
    given = {settings.DATA.id: settings.DATA.default} | values | starts.link_values(start)
    memory(scene.page)["opening"] = memory(scene.page).get("opening", 0) + 1
    if scene.page != page:
        shell.go(scene.page, given)
    controls.write(dict.fromkeys(set(st.query_params) - set(shell.SITE_IDS)) | given)
    starts.remember()

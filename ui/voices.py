"""The speakers that a visitor has enrolled, and the clip that they want named."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

import engine

from .cache import cached
from .controls import control
from .feedback import show_notices
from .fields import Choice, Flag
from .text import md, t

Clip = engine.audio.Clip

BUILT_IN = Flag("built_in", True, text="voices.built_in")
CLIP = Choice("clip", "tenor", (*engine.audio.VOICES, "microphone", "file"), text="voices.clip")
_MOST_SPEAKERS = 20
_MOST_MINUTES = 20


class Synthesised(NamedTuple):
    """A built-in speaker, whom no name that a visitor types can be mistaken for."""

    voice: str


@dataclass(frozen=True, eq=False)
class Roster:
    clips: tuple[Clip, ...]
    names: tuple[str | Synthesised, ...]  # one a clip

    @property
    def cache_key(self) -> Any:
        return self.names, tuple(clip.cache_key for clip in self.clips)


def label(name: str | Synthesised) -> str:
    return t(f"voices.names.{name.voice}") if isinstance(name, Synthesised) else name


@cached
def _synthesised(voice: str, seconds: float, seed: int) -> Clip:
    return engine.audio.synthesise(voice, seconds, seed)


def _enrolled() -> dict[str, list[Clip]]:
    return st.session_state.setdefault("voices-enrolled", {})


def enrolment() -> Roster:
    """The controls for enrolling and removing speakers, and everybody enrolled."""
    built_in = control(BUILT_IN)
    # New keys empty the form after an enrolment.
    form = f"voices-form-{st.session_state.get('voices-forms', 0)}"
    st.subheader(t("voices.enrol_title"), anchor=False, help=t("voices.enrol_help"))
    st.text_input(t("voices.name"), max_chars=40, key=f"{form}-name")
    st.audio_input(t("voices.record"), key=f"{form}-recording")
    with st.container(key="voices-enrol-files"):
        st.file_uploader(t("voices.files"), accept_multiple_files=True, key=f"{form}-files")
    st.button(
        t("voices.enrol"),
        "voices-enrol",
        type="primary",
        width="stretch",
        disabled=not _sounds(form),
        on_click=_enrol,
        args=(form,),
    )
    show_notices(st.session_state.pop("voices-refusals", ()), warn=True)
    for number, (name, clips) in enumerate(_enrolled().items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            seconds = sum(clip.seconds for clip in clips)
            st.text(t("voices.enrolled", name=name, seconds=seconds), width="stretch")
            st.button(t("voices.remove"), f"voices-remove-{number}", on_click=_remove, args=(name,))

    voices = engine.audio.VOICES if built_in else {}
    pairs: list[tuple[Clip, str | Synthesised]] = [
        *((_synthesised(voice, 10, 0), Synthesised(voice)) for voice in voices),
        *((clip, name) for name, clips in _enrolled().items() for clip in clips),
    ]
    return Roster(tuple(clip for clip, _ in pairs), tuple(name for _, name in pairs))


def _sounds(form: str) -> list[tuple[Any, str]]:
    """Each file or recording in the form, with what to call it."""
    sounds = [(file, file.name) for file in st.session_state.get(f"{form}-files") or ()]
    if recording := st.session_state.get(f"{form}-recording"):
        # With no name typed this becomes one, so it must be nobody else's.
        titles = (t("voices.recording", n=number) for number in count(1))
        sounds.append((recording, next(each for each in titles if each not in _enrolled())))
    return sounds


def _enrol(form: str) -> None:
    """Keep every good clip. The form stays filled if any was refused."""
    enrolled, refusals = _enrolled(), []
    typed = st.session_state[f"{form}-name"].strip()
    for file, title in _sounds(form):
        name = typed or Path(title).stem
        try:
            clip = engine.audio.read_clip(file.getvalue(), title)
            engine.audio.speech_of(clip)
            if any(clip.cache_key == kept.cache_key for kept in enrolled.get(name, ())):
                continue
            seconds = clip.seconds + sum(c.seconds for own in enrolled.values() for c in own)
            if len({*enrolled, name}) > _MOST_SPEAKERS or seconds > 60 * _MOST_MINUTES:
                limits = {"speakers": _MOST_SPEAKERS, "minutes": _MOST_MINUTES}
                raise engine.InputError("speakers_full", name=title, **limits)
            enrolled.setdefault(name, []).append(clip)
        except engine.InputError as refusal:
            refusals.append(refusal)
            if refusal.code == "speakers_full":
                break
    st.session_state["voices-refusals"] = refusals
    if not refusals:
        st.session_state["voices-forms"] = st.session_state.get("voices-forms", 0) + 1


def _remove(name: str) -> None:
    _enrolled().pop(name, None)


@cached
def _decoded(sound: bytes, title: str) -> Clip:
    return engine.audio.read_clip(sound, title)


def clip_to_name() -> Clip | None:
    """The controls for choosing a clip, and the clip, if there is one yet."""
    source = control(CLIP)
    if source in engine.audio.VOICES:
        return _synthesised(source, 2, 1)
    if source == "microphone":
        sound = st.audio_input(t("voices.record"), label_visibility="collapsed", key="voices-heard")
        return _decoded(sound.getvalue(), t("voices.the_recording")) if sound else None
    sound = st.file_uploader(t("voices.clip.file"), label_visibility="collapsed", key="voices-file")
    return _decoded(sound.getvalue(), sound.name) if sound else None


def verdict(found: engine.speakers.Identification) -> None:
    st.subheader(md("voices.verdict", name=label(found.name)), anchor=False)
    if len(found.names) > 1:
        st.caption(md("voices.margin", margin=found.margin, frames=len(found.frame_scores)))

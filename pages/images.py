"""Colour quantization and segmentation, on a built-in picture or the visitor's own."""

import streamlit as st

import engine
from ui import settings, shell
from ui.controls import control
from ui.feedback import progress, show_notices
from ui.fields import Choice, Flag, Whole
from ui.pictures import quantizing, segmenting, subject
from ui.text import t

STOPS = (*range(2, 17), 20, 24, 32, 48, 64, 96, 128, 192, 256)

TASK = Choice("task", "quantize", ("quantize", "segment"), buttons=True, text="images.task")
COLOURS = Whole("k", 16, 2, engine.pictures.MOST_COLOURS, stops=STOPS, text="images.colours")
METHOD = Choice("method", "gmm", tuple(engine.pictures.METHODS), buttons=True, text="images.method")
DITHER = Flag("dither", False, text="images.dither")
VIEW = Choice("view", "compare", tuple(quantizing.VIEWS), buttons=True, text="images.view")
SEGMENTS = Whole("segments", 4, 2, engine.pictures.MOST_SEGMENTS, text="images.segments")
POSITION = Flag("position", False, text="images.position")
NATURAL = Flag("natural", False, text="images.natural")


def quantize(chosen: subject.Subject) -> None:
    with st.sidebar:
        request = quantizing.Request(
            control(COLOURS), control(METHOD), control(DITHER), control(settings.SEED)
        )
    quantizing.begin_rivals(chosen, request)
    left, right = st.columns([5, 2])
    with left:
        view = control(VIEW, hide_label=True)
        with progress(t("images.working")) as report:
            result = request.run(chosen, report)
        quantizing.VIEWS[view](chosen, request, result)
        show_notices(result.notices)
        subject.describe(chosen)
    st.subheader(t("images.why.title"), anchor=False)
    st.markdown(t("images.why.text"))
    with right:
        quantizing.show_figures(chosen, request, result)
        quantizing.show_rivals(chosen, request)


def segment(chosen: subject.Subject) -> None:
    with st.sidebar:
        choices = control(SEGMENTS), control(POSITION), control(NATURAL), control(settings.SEED)
    segmenting.show(chosen, *choices)
    subject.describe(chosen)
    st.subheader(t("images.how.title"), anchor=False)
    st.markdown(t("images.how.text"))


shell.page("images")
with st.sidebar:
    task = control(TASK, hide_label=True)
    picked = subject.picker()
subject.show_refusal()
{"quantize": quantize, "segment": segment}[task](picked)

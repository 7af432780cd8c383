"""Speaker recognition: MFCCs, and one mixture a speaker."""

import streamlit as st

import engine
from ui import controls, feedback, settings, shell, voices
from ui.cache import cached
from ui.charts import voices as charts
from ui.fields import Whole
from ui.text import md, t

shell.page("voices")

PERCENTS = tuple(round(100 * level) for level in engine.speakers.NOISE_LEVELS)
NOISE = Whole("hiss", 0, 0, PERCENTS[-1], stops=PERCENTS, text="voices.noise")


@cached
def enrol(roster: voices.Roster, k: int, progress: engine.Progress) -> engine.SpeakerRecognizer:
    return engine.SpeakerRecognizer(k).fit(roster.clips, roster.names, progress)


@cached
def try_out(roster: voices.Roster, k: int, progress: engine.Progress) -> engine.speakers.NoiseTrial:
    return engine.speakers.noise_trial(roster.clips, roster.names, k, progress)


with st.sidebar:
    percent = controls.control(NOISE)
    k = controls.control(settings.K, default=16, high=32, typed=False, text="voices.k")
    roster = voices.enrolment()
if not roster.clips:
    st.info(t("voices.nobody"))
    st.stop()

left, right = st.columns([2, 3], gap="medium")
clip = None
with left, feedback.refusals():
    clip = voices.clip_to_name()
with feedback.progress(t("shell.fitting")) as report:
    recognizer = enrol(roster, k, progress=report)
    trial = try_out(roster, k, progress=report)
names = [voices.label(name) for name in recognizer.names_]

with left, feedback.refusals():
    if clip is not None:
        found = recognizer.identify(clip, percent / 100)
        st.audio(found.clip.as_wav())
        voices.verdict(found)
        shell.chart(charts.scores_chart(found.scores, names, 150), "scores")
        with right:
            shell.chart(charts.features_chart(found, 300), "features")
            st.caption(t("voices.features"))

if len(names) < 2:
    st.info(t("voices.alone"))
    st.stop()
level = min(range(len(PERCENTS)), key=lambda n: abs(PERCENTS[n] - percent))
left, right = st.columns([3, 2], gap="medium")
with left:
    shell.chart(charts.confusion_chart(trial.confusions[level], names, 220), "confusion")
with right:
    shell.chart(charts.noise_chart(trial, level, 220), "noise")
st.caption(
    md(
        "voices.trial",
        percent=PERCENTS[level],
        accuracy=trial.accuracy[level],
        pieces=int(trial.confusions[level].sum()),
        right=int(trial.confusions[level].trace()),
        seconds=engine.speakers.PIECE_SECONDS,
    )
)
st.markdown(t("voices.lesson"))

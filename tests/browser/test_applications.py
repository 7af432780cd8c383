import base64
import io
import re

import numpy as np
import pandas as pd
import soundfile
from playwright.sync_api import expect

import engine
from tests.support.browser import settle

MARKUP = "![x](x.png) <b>y"
WAIT = {"timeout": 60_000}


def upload(scope, *files):
    given = [{"name": name, "mimeType": "", "buffer": contents} for name, contents in files]
    scope.locator("input[type=file]").set_input_files(given)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible(**WAIT)
    settle(page)


def download(page, button, **marks):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return pd.read_csv(started.value.path(), **marks)


def test_density_of_an_uploaded_table(visit, fixtures):
    table = pd.read_csv(fixtures / "faithful.csv").set_axis([MARKUP, "wait"], axis=1)
    table.insert(0, "id", range(len(table)))
    page = visit("/density?example=file&view=sample")
    upload(page, ("geyser.csv", table.to_csv(index=False, sep=";", decimal=",").encode()))
    shows(page, "Mixture, K = 2")
    expect(page.locator(".st-key-plot-draws .xtitle")).to_have_text(MARKUP)
    samples = download(page, "Download the samples", sep=";", decimal=",")
    assert list(samples) == [MARKUP, "wait", "component"]
    assert abs(samples["wait"].mean() - table["wait"].mean()) < 4


def test_anomalies_in_two_uploaded_tables(visit, fixtures):
    normal = (fixtures / "notes" / "anomaly_train.csv").read_bytes()
    new = pd.read_csv(fixtures / "notes" / "anomaly_test.csv")[["label", "y", "x"]]
    new = new.assign(note="=1+1", ticket=[f"{n:05}" for n in range(200)])
    page = visit("/anomalies?example=upload")
    upload(page.locator(".st-key-anomalies-normal"), ("normal.csv", normal))
    shows(page, "Normal rows, to learn from: normal.csv")
    upload(page.locator(".st-key-anomalies-new"), ("new.csv", new.to_csv(index=False).encode()))
    shows(page, "Finds 37 of 50")
    flagged = download(page, "Download flagged rows")
    assert (len(flagged), flagged["label"].sum()) == (46, 37)
    assert (flagged["ticket"] + 1 == flagged["row"]).all()
    assert not flagged["note"].str.startswith("=").any()
    assert download(page, "Download all rows")["flagged"].sum() == 46


def test_voices_enrolled_and_named_from_files(visit):
    def voice(name, seconds, seed):
        return engine.audio.synthesise(name, seconds, seed).as_wav()

    silence = io.BytesIO()
    soundfile.write(silence, np.zeros(8000), 8000, format="WAV")
    page = visit("/voices?built_in=0&clip=file")
    files = [("7.wav", voice("bass", 6, 2)), ("*Li*.wav", voice("alto", 6, 2))]
    upload(page.locator(".st-key-voices-enrol-files"), *files, ("mute.wav", silence.getvalue()))
    shows(page, "mute.wav")
    page.locator(".st-key-voices-enrol button").click()
    shows(page, "No speech was heard in mute.wav")
    upload(page.locator(".st-key-voices-file"), ("who.wav", voice("alto", 2, 3)))
    shows(page, "Best match: *Li*")
    expect(visit("/voices?built_in=0").get_by_text("Nobody is enrolled")).to_be_visible()


_MICROPHONE = """async wav => {
    const sound = new AudioContext(), file = Uint8Array.from(atob(wav), each => each.charCodeAt(0));
    const buffer = await sound.decodeAudioData(file.buffer);
    navigator.mediaDevices.getUserMedia = async () => {
        const voice = new AudioBufferSourceNode(sound, { buffer, loop: true });
        const microphone = voice.connect(sound.createMediaStreamDestination());
        voice.start();
        await sound.resume();
        return microphone.stream;
    };
}"""


def record(page, scope, voice, seed):
    """Speak into the page's recorder, through a stand-in for the microphone alone."""
    wav = engine.audio.synthesise(voice, 3, seed).as_wav()
    page.evaluate(_MICROPHONE, base64.b64encode(wav).decode())
    recorder = scope.get_by_test_id("stAudioInput")
    recorder.get_by_role("button", name="Record", exact=True).click()
    expect(recorder).to_contain_text(re.compile("00:0[2-9]"), **WAIT)
    recorder.get_by_role("button", name="Stop recording").click()


def test_a_voice_enrolled_and_named_by_microphone(visit):
    page = visit("/voices?built_in=0&clip=microphone")
    upload(page, ("Low.wav", engine.audio.synthesise("bass", 4).as_wav()))
    record(settle(page), page.get_by_test_id("stSidebar"), "alto", 1)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible(**WAIT)
    settle(page).locator(".st-key-voices-enrol button").click()
    shows(page, "Recording 1 ·")
    record(page, page.get_by_test_id("stMain"), "alto", 2)
    shows(page, "Best match: Recording 1")

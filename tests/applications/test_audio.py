import io

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

import engine
from engine import InputError, audio

NAMES = list(audio.VOICES)


def saved(samples, rate=audio.RATE, format="WAV", **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=format, **options)
    return file.getvalue()


def code_of(call, *arguments):
    with pytest.raises(InputError) as refusal:
        call(*arguments)
    assert str(refusal.value)
    return refusal.value.code


@pytest.fixture(scope="module")
def enrolled():
    return [audio.synthesise(name, 8) for name in NAMES]


@pytest.fixture(scope="module")
def recognizer(enrolled):
    return engine.SpeakerRecognizer().fit(enrolled, NAMES)


@pytest.fixture(scope="module")
def unheard():
    return [audio.synthesise(name, 2, seed=5).samples for name in NAMES]


def at(rate, samples):
    return resample_poly(samples, rate, audio.RATE)


HISS = np.random.default_rng(0).standard_normal(10 * audio.RATE)
FORMS = {
    "quiet": lambda x: saved(x / 50),
    "float, very quiet": lambda x: saved(x / 1e5, subtype="FLOAT"),
    "44.1 kHz": lambda x: saved(at(44_100, x), 44_100),
    "11.025 kHz, 24 bits": lambda x: saved(at(11_025, x), 11_025, subtype="PCM_24"),
    "opposite channels": lambda x: saved(np.outer(at(48_000, x), [1, -1]), 48_000),
    "one dead channel": lambda x: saved(np.outer(x, [0, 1])),
    "offset": lambda x: saved(x / 2 + 0.3),
    "long pauses in hiss": lambda x: saved(np.pad(x, 4 * audio.RATE) + 0.002 * HISS),
    "long digital pauses": lambda x: saved(np.pad(x, 15 * audio.RATE)),
    "a loud click": lambda x: saved(np.concatenate([np.zeros(999), [1, -1], x / 100])),
    "flac": lambda x: saved(x, format="FLAC"),
    "ogg": lambda x: saved(at(22_050, x), 22_050, format="OGG"),
    "mp3": lambda x: saved(at(44_100, x), 44_100, format="MP3"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_way_a_clip_was_saved_does_not_change_the_name(recognizer, unheard, form):
    assert recognizer.predict([FORMS[form](samples) for samples in unheard]) == NAMES


def test_loudness_changes_no_feature(unheard):
    loud, quiet = (audio.features_of(audio.Clip("", unheard[0] * gain)) for gain in (1, 1e-3))
    np.testing.assert_allclose(loud.speech, quiet.speech, atol=1e-8)


def test_a_tone_lights_its_own_band():
    tone = np.sin(2 * np.pi * 1000 * np.arange(44_100) / 44_100) / 2
    decibels = audio.features_of(audio.read_clip(saved(tone, 44_100))).decibels
    assert decibels.mean(axis=0).argmax() == np.abs(audio.BAND_CENTRES - 1000).argmin()


def test_paths_and_names_of_any_kind(tmp_path, enrolled, unheard):
    paths = [tmp_path / f"声音 {n}.wav" for n in range(4)]
    for path, clip in zip(paths, enrolled, strict=True):
        path.write_bytes(clip.as_wav())
    recognizer = engine.SpeakerRecognizer().fit(map(str, paths), np.arange(4))
    assert recognizer.predict([io.BytesIO(saved(unheard[2]))]) == [2]
    assert recognizer.predict(paths[1]) == [1]
    assert recognizer.predict(bytearray(saved(unheard[3]))) == [3]


HUM = np.sin(2 * np.pi * 100 * np.arange(16_000) / audio.RATE) / 9
FLAC = saved(HUM, format="FLAC")
REFUSED = {
    "zeros": (saved(np.zeros(8000)), "audio_silent"),
    "offset": (saved(np.full(44_100, 0.2), 44_100), "audio_silent"),
    "hiss": (saved(HISS / 300), "audio_silent"),
    "hiss after a dropout": (saved(np.pad(HISS / 300, (2000, 0))), "audio_silent"),
    "brief hiss": (saved(HISS[:1600] / 300), "audio_silent"),
    "rumble": (saved(np.convolve(HISS, 0.97 ** np.arange(200)) / 300), "audio_silent"),
    "hum": (saved(HUM), "audio_silent"),
    "short": (saved(HISS[:300] / 9), "audio_too_short"),
    "no samples": (saved(np.zeros(0)), "audio_too_short"),
    "long": (saved(np.zeros(301 * audio.RATE), format="FLAC"), "audio_too_long"),
    "low rate": (saved(HUM, 4000), "audio_rate"),
    "not a number": (saved(HUM * np.nan, subtype="FLOAT"), "audio_unreadable"),
    "of unknown length": (FLAC[:22] + bytes(4) + FLAC[26:], "audio_unreadable"),
    "m4a": (b"\0\0\0\x1cftypM4A \0\0\2\0M4A isomiso2", "audio_unreadable"),
    "text": (b"a,b\n1,2\n", "audio_unreadable"),
    "empty": (b"", "audio_unreadable"),
    "missing": ("no such file.wav", "audio_not_found"),
    "bare samples": (HUM, "audio_bad_source"),
    "samples and rate": ((HUM, 8000), "audio_bad_source"),
    "open as text": (io.StringIO("RIFF"), "audio_bad_source"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(recognizer, case):
    sound, code = REFUSED[case]
    assert code_of(recognizer.predict, [sound]) == code


def test_misuse(enrolled):
    assert code_of(engine.SpeakerRecognizer().fit, enrolled, NAMES[:2]) == "speakers_unmatched"
    assert code_of(engine.SpeakerRecognizer().predict, enrolled) == "speakers_not_enrolled"
    assert code_of(engine.SpeakerRecognizer().fit, HUM, ["Ann"]) == "audio_bad_source"


def test_noise_degrades_the_trial(enrolled):
    trial = engine.speakers.noise_trial(enrolled, NAMES)
    assert trial.accuracy[0] > 0.9 > 0.7 > trial.accuracy[-1]


def test_the_trial_never_tries_what_it_enrolled():
    """Four takes of one voice can be told apart only by remembering them."""
    takes = [audio.synthesise("bass", 8, seed) for seed in range(4)]
    assert engine.speakers.noise_trial(takes, list("abcd")).accuracy[0] < 0.5

"""Any recording, as one channel at one sample rate."""

import hashlib
import io
import os
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from ...model.arrays import Vector
from ...model.notices import InputError

# The telephone band is the part of speech that every recording has, so all clips are comparable.
RATE = 8000
MAX_SECONDS = 300
_MAX_RATE = 384_000
_UNKNOWN_LENGTH = 2**63 - 1  # of a FLAC stream that was never finished, which soundfile cannot read
_MAX_SAMPLES = 60_000_000  # over all channels: five minutes of stereo at 96 kHz fit


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    samples: Vector  # mono, at RATE

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @cached_property
    def cache_key(self) -> str:
        """Equal only for equal clips."""
        return f"{hashlib.sha256(self.samples.tobytes()).hexdigest()} {self.name}"

    def with_noise(self, level: float, seed: int = 0) -> "Clip":
        """With white noise whose root mean square is `level` times the clip's own."""
        if not level:
            return self
        noise = np.random.default_rng(seed).standard_normal(len(self.samples))
        return replace(self, samples=self.samples + noise * self.samples.std() * level)

    def as_wav(self) -> bytes:
        """A file to listen to, at a comfortable level."""
        file, peak = io.BytesIO(), np.abs(self.samples).max(initial=1e-12)
        soundfile.write(file, 0.8 * self.samples / peak, RATE, format="WAV")
        return file.getvalue()


Sound = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Clip


def read_clip(sound: Sound, name: str | None = None) -> Clip:
    """Decode a path, a file's bytes or an open file. `name` is what refusals call it."""
    if isinstance(sound, Clip):
        return sound
    if isinstance(sound, str | os.PathLike):
        name = name or Path(sound).name
        try:
            file = Path(sound).open("rb")  # noqa: SIM115
        except OSError:
            raise InputError("audio_not_found", name=name) from None
        with file:
            return _decode(file, name)
    name = name or Path(str(getattr(sound, "name", "audio"))).name
    if isinstance(sound, bytes | bytearray | memoryview):
        return _decode(io.BytesIO(sound), name)
    if not hasattr(sound, "read") or isinstance(sound, io.TextIOBase):
        raise InputError("audio_bad_source", kind=type(sound).__name__)
    return _decode(sound, name)


def _decode(source: IO[bytes], name: str) -> Clip:
    try:
        source.seek(0)
        with soundfile.SoundFile(source) as file:
            rate = file.samplerate
            if not RATE <= rate <= _MAX_RATE:
                raise InputError("audio_rate", name=name, rate=rate, least=RATE, most=_MAX_RATE)
            if file.frames == _UNKNOWN_LENGTH:
                raise InputError("audio_unreadable", name=name)
            limit = min(MAX_SECONDS, _MAX_SAMPLES // (rate * file.channels))
            if file.frames > limit * rate:
                raise InputError("audio_too_long", name=name, limit=limit)
            channels = file.read(file.frames, dtype="float32", always_2d=True)
    except soundfile.SoundFileError:
        raise InputError("audio_unreadable", name=name) from None
    if not len(channels):
        return Clip(name, np.zeros(0))
    if not np.abs(channels).max() < 1e12:
        raise InputError("audio_unreadable", name=name)
    # Averaging would cancel channels of opposite phase, and add the hiss of an unused one.
    samples = max(channels.T, key=np.var).astype(np.float64)
    return Clip(name, _resampled(samples - samples.mean(), rate))


def _resampled(samples: Vector, rate: int) -> Vector:
    if rate == RATE:
        return samples
    from scipy.signal import resample_poly  # slow to import

    ratio = Fraction(RATE, rate).limit_denominator(1000)
    return np.asarray(resample_poly(samples, ratio.numerator, ratio.denominator))

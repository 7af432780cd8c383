"""Enrolling speakers, and naming the one whose mixture finds a clip likeliest."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...data.audio import FRAME_RATE, Clip, Features, Sound, features_of, read_clip, speech_of
from ...em.fitting import fit
from ...em.loop import Progress
from ...em.queries import evaluate
from ...model.arrays import Matrix, Vector
from ...model.mixture import Mixture
from ...model.notices import InputError
from ...model.recipe import Recipe

_FRAMES_PER_COMPONENT = 80
_MAX_FRAMES = 12_000  # two minutes a speaker
# In units of each feature's variance. A wide ridge lets seconds of speech fill a 48 × 48
# covariance, and keeps a speaker recognisable on words that they were not enrolled on.
_RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Identification:
    clip: Clip
    features: Features
    names: tuple[Any, ...]
    frame_scores: Matrix  # (speech frames, speakers) ln p(frame | speaker)

    @property
    def scores(self) -> Vector:
        """Each speaker's mean log-likelihood per frame."""
        return self.frame_scores.mean(axis=0)

    @property
    def name(self) -> Any:
        return self.names[int(self.scores.argmax())]

    @property
    def margin(self) -> float:
        """The winner's lead over the runner-up, per frame."""
        return float(np.ptp(np.sort(self.scores)[-2:]))


class SpeakerRecognizer:
    """Closed-set recognition: the answer is always one of the enrolled names.

    `n_components` is the most that a speaker's mixture gets; little speech gets fewer.
    """

    names_: tuple[Any, ...] = ()
    mixtures_: tuple[Mixture, ...]  # over the features divided by `scale_`
    scale_: Vector
    seconds_: dict[Any, float]  # of speech that each speaker was enrolled on

    def __init__(self, n_components: int = 16, random_state: int = 0) -> None:
        self.n_components, self.random_state = n_components, random_state

    def fit(
        self, paths: Iterable[Sound], names: Iterable[Hashable], progress: Progress | None = None
    ) -> Self:
        """Enrol from clips, each with its speaker's name. A speaker may have any number."""
        frames = {
            name: np.vstack([speech_of(clip).speech for clip in clips])
            for name, clips in by_speaker(paths, names).items()
        }
        return self.fit_frames(frames, progress)

    def fit_frames(self, frames: Mapping[Any, Matrix], progress: Progress | None = None) -> Self:
        """Enrol from each speaker's rows of features."""
        Recipe(self.n_components, seed=self.random_state)
        kept = [rows[:: -(-len(rows) // _MAX_FRAMES)] for rows in frames.values()]
        scale = np.vstack(kept).std(axis=0) + 1e-9
        mixtures = []
        for done, rows in enumerate(kept):
            if progress:
                progress(done / len(kept))
            afforded = len(np.unique(rows[:, 0])) // _FRAMES_PER_COMPONENT
            recipe = Recipe(
                max(1, min(self.n_components, afforded)),
                algorithm="em",
                seed=self.random_state,
                max_iter=20,
                tol=1e-3,
                rounding_floor=False,
                ridge=_RIDGE,
            )
            mixtures.append(fit(rows / scale, recipe).mixture)
        self.names_, self.mixtures_, self.scale_ = tuple(frames), tuple(mixtures), scale
        self.seconds_ = {name: len(rows) / FRAME_RATE for name, rows in frames.items()}
        return self

    def frame_scores(self, rows: Matrix) -> Matrix:
        """ln p(frame | speaker), of shape (frames, speakers)."""
        if not self.names_:
            raise InputError("speakers_not_enrolled")
        scaled, stretch = rows / self.scale_, np.log(self.scale_).sum()
        return np.transpose([evaluate(m, scaled).log_density for m in self.mixtures_]) - stretch

    def identify(self, sound: Sound, noise: float = 0.0) -> Identification:
        """One clip's scores. `noise` adds white noise first, as a multiple of the clip's level."""
        clip = read_clip(sound)
        features = speech_of(clip)
        if noise:
            clip = clip.with_noise(noise)
            features = features_of(clip)
        return Identification(clip, features, self.names_, self.frame_scores(features.speech))

    def predict(self, paths: Iterable[Sound]) -> list[Any]:
        """The likeliest speaker of each clip."""
        return [self.identify(sound).name for sound in _as_sounds(paths)]


def by_speaker(paths: Iterable[Sound], names: Iterable[Hashable]) -> dict[Any, list[Clip]]:
    sounds, labels = _as_sounds(paths), [names] if isinstance(names, str) else list(names)
    if len(sounds) != len(labels) or not sounds:
        raise InputError("speakers_unmatched", clips=len(sounds), names=len(labels))
    clips: dict[Any, list[Clip]] = {}
    for sound, name in zip(sounds, labels, strict=True):
        clips.setdefault(name, []).append(read_clip(sound))
    return clips


def _as_sounds(paths: Any) -> list[Sound]:
    """Whatever is no collection of sounds counts as one, for `read_clip` to read or refuse."""
    whole = isinstance(paths, str | bytes | bytearray | memoryview) or hasattr(paths, "read")
    samples = isinstance(paths, np.ndarray) and np.issubdtype(paths.dtype, np.number)
    return [paths] if whole or samples or not np.iterable(paths) else list(paths)

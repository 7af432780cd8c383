"""The pages that put mixtures to work: density, anomalies and voices."""

from __future__ import annotations  # or naming a field's type would load that part of the engine

from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

import engine

from ... import settings
from ...fields import Real, Whole
from ...settings import Values, value_of
from .measure import DATA, Measure, Reading, inputs

_ALARMS = Real("alarms", 5.0, 0.01, 50.0)
_HISS = Whole("hiss", 0, 0, 200)
_SECONDS = 10


class Estimates(NamedTuple):
    training: np.ndarray
    mixture: engine.Mixture
    kernels: engine.Mixture


def _density(values: Values) -> Reading:
    dataset, recipe = inputs(values)
    columns = dataset.view or (0, 1)
    if len(dataset.columns) == 1:
        raise engine.InputError("experiment_bad_value", name="data", value=dataset.name)
    dataset = replace(
        dataset, rows=dataset.rows[:, columns], columns=tuple(dataset.columns[c] for c in columns)
    )
    split = engine.density.split(dataset.rows, recipe.seed)
    mixture = engine.density.mixture_estimate(split, recipe.n_components, recipe.seed)
    kernels = engine.density.kernel_estimate(split)
    lead, error = mixture.lead_over(kernels)
    facts = {
        "rows": len(split.training),
        "held_out": len(split.held_out),
        "k": recipe.n_components,
        "mixture": SimpleNamespace(score=mixture.score, numbers=mixture.n_numbers),
        "kernels": SimpleNamespace(score=kernels.score, numbers=kernels.n_numbers),
        "lead": lead,
        "margin": 2 * error,
    }
    estimates = Estimates(split.training, mixture.mixture, kernels.mixture)
    return Reading(facts, replace(dataset, view=(0, 1)), estimates)


def _anomalies(values: Values) -> Reading:
    findings = engine.anomalies.detect(*engine.anomalies.EXAMPLES["notes"]())
    rate, scores = value_of(_ALARMS, values) / 100, findings.scores
    facts: dict[str, Any] = {"rate": rate, "rows": len(scores["density"])}
    for method, curves in findings.curves.items():
        outcome = findings.outcome(rate, method)
        assert outcome
        facts[method] = SimpleNamespace(auc=curves.auc, **outcome._asdict())
    odd, oddest = findings.pairing.truth == 1, scores["density"].argmin()
    quota = quota_flags(scores["density"], rate)
    facts["quota"] = SimpleNamespace(
        found=int((quota & odd).sum()), false_alarms=int((quota & ~odd).sum())
    )
    facts["oddest"] = SimpleNamespace(
        log_density=float(scores["density"][oddest]),
        responsibility=float(scores["responsibility"][oddest]),
    )
    return Reading(facts, settings.dataset_from({"data": "anomaly_test"}), findings)


def quota_flags(scores: np.ndarray, rate: float) -> np.ndarray:
    """The mistaken rule: flag a fixed share of the very rows that are being scored."""
    return scores < np.quantile(scores, rate)


class Hearing(NamedTuple):
    trial: engine.speakers.NoiseTrial
    level: int
    clean: np.ndarray  # (frames, 2) the first two MFCCs
    speakers: np.ndarray  # (frames,)


def _voices(values: Values) -> Reading:
    names, k = list(engine.audio.VOICES), value_of(settings.K, values)
    clips = [engine.audio.synthesise(name, _SECONDS) for name in names]
    trial = engine.speakers.noise_trial(clips, names, k)
    levels = np.array(engine.speakers.NOISE_LEVELS)
    level = int(np.abs(100 * levels - value_of(_HISS, values)).argmin())
    frames = [engine.audio.features_of(clip).speech[::4, :2] for clip in clips]
    speakers = np.repeat(np.arange(len(names)), [len(each) for each in frames])
    facts = {
        "speakers": len(names),
        "k": k,
        "seconds": engine.speakers.PIECE_SECONDS,
        "noise": float(levels[level]),
        "clean": float(trial.accuracy[0]),
        "accuracy": float(trial.accuracy[level]),
        "pieces": int(trial.confusions[level].sum()),
        "right": int(trial.confusions[level].trace()),
    }
    return Reading(facts, None, Hearing(trial, level, np.vstack(frames), speakers))


MEASURES = (
    Measure(
        "density",
        _density,
        (*DATA, settings.K, settings.SEED),
        ("data", "contours", "kernels"),
        {"data": "moons", "k": 8},
    ),
    Measure(
        "anomalies",
        _anomalies,
        (_ALARMS,),
        ("truth", "by_density", "by_responsibility", "by_quota"),
    ),
    Measure("voices", _voices, (_HISS, settings.K), ("frames", "confusion", "hiss"), {"k": 16}),
)

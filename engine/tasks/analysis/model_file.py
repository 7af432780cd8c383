"""A model as versioned JSON. A file of any earlier version must open in every later release."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...em.checks import check_mixture
from ...model.arrays import Floats
from ...model.mixture import Mixture
from ...model.notices import InputError
from ...model.recipe import COVARIANCE_TYPES
from .features import Feature
from .model import SegmentModel
from .preparing import MOST_COLUMNS
from .settings import MOST_SEGMENTS

FORMAT, VERSION = "em-explorer-segments", 2
MOST_BYTES = 64 << 20
_PARAMETERS = ("weights", "means", "covariances")
_LEAST_VARIANCE = 1e-280  # its inverse must be finite
_DAYS_OF_VERSION_1 = 20_000, 40_000  # since 1970


def model_json(model: SegmentModel) -> str:
    mixture = model.mixture
    columns = [
        {
            "name": feature.name,
            "levels": feature.levels,
            "log_shift": feature.log_shift,
            "low": _finite(feature.low),
            "high": _finite(feature.high),
            "clock_day": feature.clock_day,
            "unit": feature.unit,
        }
        for feature in model.features
    ]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "columns": columns,
        "segment_names": model.names,
        "covariance_type": model.covariance_type,
        "rare_log_density": _finite(model.rare_log_density),
        "segments": (model.segments + 1).tolist(),
        "weights": mixture.weights.tolist(),
        "means": mixture.means.tolist(),
        "covariances": mixture.covariances.tolist(),
    }
    fields = (f' "{k}": {json.dumps(v, ensure_ascii=False)}' for k, v in document.items())
    return "{\n" + ",\n".join(fields) + "\n}\n"


def load_model(source: str | Path | bytes) -> SegmentModel:
    """Open a saved model, from a path or from the file's bytes."""
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError("model_unreadable", name=str(source)) from error
    if len(source) > MOST_BYTES:
        raise InputError("model_too_large", most=MOST_BYTES >> 20)
    try:
        document = json.loads(source)
    except (ValueError, RecursionError) as error:
        raise InputError("model_not_a_model") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("model_not_a_model")
    version = document.get("version", 0)
    _require(type(version) is int and version >= 1, "version")
    if version > VERSION:
        raise InputError("model_newer", version=str(version)[:20], known=VERSION)
    return _from_version_1(_model(document)) if version == 1 else _model(document)


def _from_version_1(model: SegmentModel) -> SegmentModel:
    """It took a time without a date for a moment of the day of the fit, which its mean reveals."""
    features = []
    for feature, mean in zip(
        model.features, model.mixture.weights @ model.mixture.means, strict=True
    ):
        day = float(np.floor(feature.to_file(mean)))
        could_be = _DAYS_OF_VERSION_1[0] < day < _DAYS_OF_VERSION_1[1]
        features.append(replace(feature, clock_day=day) if could_be else feature)
    return replace(model, features=tuple(features))


def _model(document: dict[str, Any]) -> SegmentModel:
    columns = document.get("columns")
    _require(isinstance(columns, list) and 0 < len(columns) <= MOST_COLUMNS, "columns")
    features = tuple(_feature(column) for column in document["columns"])
    _require(len({feature.name for feature in features}) == len(features), "columns")
    names = _texts(document.get("segment_names"), "segment_names")
    _require(document.get("covariance_type") in COVARIANCE_TYPES, "covariance_type")

    segments = _array(document, "segments")
    _require(segments.ndim == 1 and 0 < len(segments) <= MOST_SEGMENTS, "segments")
    _require(set(segments.tolist()) == set(range(1, len(names) + 1)), "segments")
    weights, means, covariances = (_array(document, name) for name in _PARAMETERS)
    mixture = Mixture(weights, means, covariances)
    try:
        with np.errstate(all="ignore"):
            check_mixture(mixture, len(segments), len(features))
    except InputError as error:
        raise InputError("model_damaged", field=_PARAMETERS) from error
    _require(float(mixture.variances.min()) > _LEAST_VARIANCE, "covariances")
    rare = _number(document, "rare_log_density", -math.inf)
    model = SegmentModel(
        features, mixture, segments.astype(np.intp) - 1, document["covariance_type"], names, rare
    )
    return model.renamed(names)


def _feature(column: Any) -> Feature:
    _require(isinstance(column, dict), "columns")
    (name,), levels = _texts([column.get("name")], "name"), _texts(column.get("levels"), "levels")
    low, high = _number(column, "low", -math.inf), _number(column, "high", math.inf)
    _require(len(levels) <= 2, "levels")
    _require(low < high, "low, high")
    shift, day = (_number(column, field, None) for field in ("log_shift", "clock_day"))
    (unit,) = _texts([column.get("unit", "")], "unit")
    return Feature(name, levels, shift, low, high, day, unit)


def _require(holds: bool, field: str) -> None:
    if not holds:
        raise InputError("model_damaged", field=field)


def _texts(value: Any, field: str) -> tuple[str, ...]:
    _require(isinstance(value, list) and all(isinstance(text, str) for text in value), field)
    # JSON can spell half a surrogate pair, which no file or page can then hold.
    _require(all(text.encode(errors="replace").decode() == text for text in value), field)
    return tuple(value)


def _number(holder: dict[str, Any], field: str, absent: Any) -> Any:
    if (value := holder.get(field)) is None:
        return absent
    _require(type(value) in (int, float) and abs(value) < 1e300, field)
    return float(value)


def _array(document: dict[str, Any], field: str) -> Floats:
    try:
        return np.array(document[field], dtype=np.float64)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError("model_damaged", field=field) from error


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None

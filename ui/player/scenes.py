"""The scene file: a link's values, and the rows that a link cannot hold. No Streamlit here."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

import engine

FORMAT, VERSION = "em-explorer-scene", 1
MOST_CELLS = 5_000_000
MOST_BYTES = 150_000_000
_MOST_LABELS = 1000
_MOST_SETTINGS = 100


@dataclass(frozen=True, eq=False)
class Scene:
    page: str  # "em" or "kmeans"
    settings: dict[str, str]  # as in a link, but of any length
    dataset: engine.datasets.Dataset | None = None  # None for a built-in one


def write_scene(scene: Scene) -> bytes:
    document: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "page": scene.page,
        "settings": scene.settings,
    }
    if (dataset := scene.dataset) is not None:
        if dataset.rows.size > MOST_CELLS:
            raise engine.InputError("scene_too_large", cells=MOST_CELLS)
        document["data"] = {
            "title": dataset.title,
            "columns": dataset.columns,
            "same_units": dataset.same_units,
            "n_components": dataset.n_components,
            "rows": np.where(np.isnan(dataset.rows), None, dataset.rows).tolist(),  # type: ignore[call-overload]
            "weights": None if dataset.weights is None else dataset.weights.tolist(),
            "labels": None if dataset.labels is None else dataset.labels.tolist(),
            "label_names": dataset.label_names,
        }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


def read_scene(content: bytes) -> Scene:
    """Settings are checked later, one by one, as a link's are."""
    # Every number but the last is followed by a comma, so this refuses before parsing.
    if len(content) > MOST_BYTES or content.count(b",") > 4 * MOST_CELLS:
        raise engine.InputError("scene_too_large", cells=MOST_CELLS)
    try:
        document = json.loads(content)
    except ValueError, RecursionError:
        raise engine.InputError("scene_unreadable") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise engine.InputError("scene_unreadable")
    if (version := document.get("version")) != VERSION:
        raise engine.InputError("scene_version", version=str(version)[:20], known=VERSION)
    page, settings, data = document.get("page"), document.get("settings"), document.get("data")
    _require(page in ("em", "kmeans"), "page")
    _require(isinstance(settings, dict) and len(settings) <= _MOST_SETTINGS, "settings")
    texts = {id: _text(value, "settings") for id, value in settings.items()}  # type: ignore[union-attr]
    _require(isinstance(data, dict) or (data is None and texts.get("data") != "custom"), "data")
    return Scene(str(page), texts, None if data is None else _dataset(data))


def _require(condition: object, part: str) -> None:
    if not condition:
        raise engine.InputError("scene_damaged", part=part)


def _text(value: Any, part: str) -> str:
    _require(isinstance(value, str | int | float), part)
    return str(value).encode(errors="replace").decode()  # JSON lets half a surrogate pair through


def _texts(data: dict[str, Any], part: str) -> list[str]:
    _require(isinstance(values := data.get(part, []), list), part)
    return [_text(value, part) for value in values]


def _numbers(data: dict[str, Any], part: str) -> Any:
    try:
        return None if data.get(part) is None else np.array(data[part], dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        raise engine.InputError("scene_damaged", part=part) from None


def _dataset(data: dict[str, Any]) -> engine.datasets.Dataset:
    columns, names = _texts(data, "columns"), _texts(data, "label_names")
    rows, weights, labels = (_numbers(data, part) for part in ("rows", "weights", "labels"))
    _require(rows is not None and rows.ndim == 2 and rows.shape[1] == len(columns), "rows")
    if rows.size > MOST_CELLS:
        raise engine.InputError("scene_too_large", cells=MOST_CELLS)
    engine.open_source(rows, weights)  # refuses infinite cells and bad weights
    if labels is not None:
        valid = np.isin(labels, np.arange(-1, _MOST_LABELS)).all()
        _require(labels.shape == (len(rows),) and valid, "labels")
    _require(len(names) <= _MOST_LABELS, "label_names")
    count = data.get("n_components", 2)
    _require(isinstance(count, int) and count > 0, "n_components")
    return engine.datasets.custom(
        rows,
        columns,
        labels=labels,
        label_names=names,
        weights=weights,
        n_components=int(count),
        same_units=bool(data.get("same_units", True)),
        title=_text(data.get("title", ""), "title"),
    )

"""Colour quantization: choose a palette, and give each distinct colour one of its entries."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import NamedTuple

import numpy as np

from ...compute.opening import open_source
from ...data.images import Readable, read_image
from ...em.loop import Progress
from ...em.together import together
from ...model.notices import InputError, Notice
from ...model.recipe import Recipe
from .methods import METHODS, Job
from .quantized import PNG_ENTRIES, Quantized

MOST_COLOURS = PNG_ENTRIES
CURVE_SIZES = (2, 4, 8, 16, 32, 64, 128, 256)

_FEW_COLOURS = 1_000_000  # with more, several palettes at once would cost too much memory
_BRIGHTNESS = np.array([0.299, 0.587, 0.114])


def check_count(name: str, value: int, most: int) -> None:
    if not isinstance(value, Integral) or not 1 <= value <= most:
        raise InputError("image_bad_count", name=name, value=str(value), most=most)


def quantize(
    path: Readable,
    n_colors: int,
    method: str = "best",
    *,
    dither: bool = False,
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> Quantized:
    """Redraw a picture in at most `n_colors` colours, by "best", "kmeans" or "gmm"."""
    check_count("n_colors", n_colors, MOST_COLOURS)
    if method not in METHODS:
        raise InputError("unknown_choice", name="method", value=str(method), choices=tuple(METHODS))
    Recipe(seed=seed)
    picture = read_image(path)
    colours, notices, size = picture.colours, list(picture.notices), int(n_colors)
    if min(size, len(colours)) == PNG_ENTRIES and picture.is_cut_out:
        size -= 1
        notices.append(Notice("image_transparent_entry", colours=size))
    if len(colours) <= size:
        notices.append(Notice("image_few_colours", colours=len(colours), asked=size))
        palette, labels, mixture = colours.rows, np.arange(len(colours)), None
    else:
        source = open_source(colours.rows, colours.weights, device)
        choice = METHODS[method](Job(colours, source, size, seed, device, progress or _unwatched))
        (palette, mixture), labels = choice, source.evaluate(choice.scorer).labels

    # Components may round to one colour, or win no pixel. The palette lists each used colour once.
    used = np.flatnonzero(np.bincount(labels))
    dark_first = np.column_stack([(palette * _BRIGHTNESS).sum(axis=1), palette])
    kept, entry = np.unique(dark_first[used], axis=0, return_inverse=True)
    entries = np.zeros(len(palette), np.uint8)
    entries[used] = entry
    if len(kept) < min(size, len(colours)):
        notices.append(Notice("image_unused_colours", colours=len(kept), asked=size))
    levels = kept[:, 1:].astype(np.uint8)
    result = Quantized(picture, levels, entries[labels], mixture, notices=tuple(notices))
    return result.with_dither(dither)


def _unwatched(share: float) -> None:
    """Progress that nobody asked for."""


class CurvePoint(NamedTuple):
    method: str
    n_colors: int
    bits_per_pixel: float
    psnr: float


def rate_distortion(
    path: Readable,
    sizes: Sequence[int] = CURVE_SIZES,
    *,
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> list[CurvePoint]:
    """Each method's bits and PSNR at each palette size, undithered, as `quantize` gives them."""
    picture = read_image(path)

    def point(method: str, size: int, progress: Progress) -> CurvePoint:
        result = quantize(picture, size, method, seed=seed, device=device, progress=progress)
        return CurvePoint(method, size, result.bits / picture.n_pixels, result.psnr)

    jobs = [partial(point, method, size) for size in sizes for method in METHODS]
    return together(jobs, len(picture.colours) <= _FEW_COLOURS, progress)

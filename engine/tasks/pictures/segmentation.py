"""Segmentation: one Gaussian a segment, over each pixel's colour and, on request, its position."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from ...data.images import Picture, Readable, read_image
from ...data.images.colours import Bytes
from ...data.images.picture import png_of, strips
from ...em.fitting import fit
from ...em.loop import Progress
from ...em.queries import evaluate
from ...model.arrays import Labels, Matrix, Vector
from ...model.mixture import Mixture
from ...model.moments import Verdicts
from ...model.notices import Notice
from ...model.recipe import Recipe
from .quantization import check_count
from .quantized import hex_codes

MOST_SEGMENTS = 16

_SAMPLE_PIXELS = 6000
# Without a floor of a few levels, a segment collapses onto the grey or the clipped pixels.
_LEAST_VARIANCE = 9.0


def _features(picture: Picture, at: Labels, position: bool) -> Matrix:
    """For pixels counted line by line: R, G, B and, scaled like them, x and y."""
    colours = picture.pixels.reshape(-1, 4).take(at, axis=0)[:, :3].astype(np.float64)
    if not position:
        return colours
    down, across = np.divmod(at, picture.size[0])
    scale = 255 / max(picture.size)
    return np.column_stack([colours, (across + 0.5) * scale, (down + 0.5) * scale])


@dataclass(frozen=True, eq=False)
class Segmentation:
    picture: Picture
    mixture: Mixture  # heaviest first; over R, G, B, or over R, G, B, x, y
    notices: tuple[Notice, ...] = ()
    device: str = "auto"

    @property
    def colours(self) -> Bytes:
        """(K, 3) each segment's mean colour."""
        return np.rint(self.mixture.means[:, :3]).astype(np.uint8)

    @property
    def hex_codes(self) -> list[str]:
        return hex_codes(self.colours)

    def thinned(self, longest_side: int) -> "Segmentation":
        """The same mixture on a smaller copy of the picture."""
        return replace(self, picture=self.picture.thinned(longest_side))

    def _verdicts(self, probabilities: bool) -> Iterator[tuple[slice, Verdicts]]:
        width, position = self.picture.size[0], self.mixture.n_columns > 3
        for lines in strips(*self.picture.size):
            at = np.arange(lines.start * width, lines.stop * width)
            rows = _features(self.picture, at, position)
            yield lines, evaluate(self.mixture, rows, probabilities, self.device)

    @cached_property
    def _maps(self) -> Bytes:
        """(2 + K, H, W): labels, uncertainty and the masks, all from one pass."""
        size, (width, height) = self.mixture.n_components, self.picture.size
        maps = np.empty((2 + size, height, width), np.uint8)
        for lines, (labels, _, shares) in self._verdicts(True):
            assert shares is not None
            doubt = (1 - shares[np.arange(len(labels)), labels]) * size / max(size - 1, 1)
            maps[0, lines] = labels.reshape(-1, width)
            maps[1, lines] = (255 * doubt + 0.5).reshape(-1, width)
            maps[2:, lines] = (255 * shares + 0.5).astype(np.uint8).T.reshape(size, -1, width)
        if not self.picture.is_opaque:
            hidden = self.picture.opacity == 0
            maps *= ~hidden
            maps[0, hidden] = size
        return maps

    @property
    def labels(self) -> Bytes:
        """(H, W) each pixel's likeliest segment, from 0; K where the pixel is transparent."""
        return self._maps[0]

    @property
    def uncertainty(self) -> Bytes:
        """(H, W) 1 − the largest responsibility, scaled so that 255 is an even K-way tie."""
        return self._maps[1]

    @property
    def masks(self) -> Bytes:
        """(K, H, W) each segment's responsibility for each pixel, times 255."""
        return self._maps[2:]

    @property
    def shares(self) -> Vector:
        """The part of the visible pixels that each segment wins."""
        counts = np.zeros(size := self.mixture.n_components)
        for lines, (labels, _, _) in self._verdicts(False):  # the maps would take K bytes a pixel
            visible = None if self.picture.is_opaque else self.picture.opacity[lines].ravel() > 0
            counts += np.bincount(labels, visible, size)
        return np.asarray(counts / max(counts.sum(), 1))

    def label_image(self, colours: Bytes | None = None) -> Image.Image:
        """The labels as an indexed image, in the segments' mean colours or in (K, 3) others."""
        size, image = self.mixture.n_components, Image.fromarray(self.labels)
        image.putpalette((self.colours if colours is None else colours[:size]).tobytes() + bytes(3))
        if not self.picture.is_opaque:
            image.info["transparency"] = size
        return image

    def archive(self) -> bytes:
        """A ZIP file of PNGs: the labels, the uncertainty, and each segment's soft mask."""
        greys = {f"mask-{k:02}": mask for k, mask in enumerate(self.masks, 1)}
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("labels.png", png_of(self.label_image()))
            for name, grey in {"uncertainty": self.uncertainty, **greys}.items():
                archive.writestr(f"{name}.png", png_of(Image.fromarray(grey)))
        return file.getvalue()


def segment(
    path: Readable,
    n_segments: int,
    *,
    position: bool = False,
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> Segmentation:
    """Fit a mixture to a sample of a picture's visible pixels. Its maps cover every pixel."""
    check_count("n_segments", n_segments, MOST_SEGMENTS)
    recipe = Recipe(seed=seed, tol=1e-5, rounding_floor=False, min_variance=_LEAST_VARIANCE)
    picture = read_image(path)
    at = _visible_sample(picture, np.random.default_rng(seed))
    rows, weights = _features(picture, at, position), picture.pixels.reshape(-1, 4)[at, 3] / 255
    if not position and len(np.unique(rows, axis=0)) < n_segments:
        rows, weights = picture.colours.boxes(_SAMPLE_PIXELS)  # the sample missed the rare colours
    notices, size = picture.notices, min(int(n_segments), len(np.unique(rows, axis=0)))
    if size < n_segments:
        notices += (Notice("image_few_segments", segments=size, asked=n_segments),)
    recipe = replace(recipe, n_components=size)
    mixture = fit(rows, recipe, weights=weights, progress=progress, device=device).mixture
    heaviest_first = np.argsort(-mixture.weights, kind="stable")
    return Segmentation(picture, mixture.select(heaviest_first), notices, device)


def _visible_sample(picture: Picture, rng: np.random.Generator) -> Labels:
    visible = None if picture.is_opaque else np.flatnonzero(picture.opacity)
    count = picture.n_pixels if visible is None else len(visible)
    chosen = np.sort(rng.choice(count, min(count, _SAMPLE_PIXELS), replace=False, shuffle=False))
    return chosen if visible is None else visible[chosen]

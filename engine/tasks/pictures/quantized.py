"""A picture redrawn in a palette, and the measures of it. Pixels are drawn only on request."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...compute.opening import open_source
from ...data.images import Picture
from ...data.images.colours import RGB_BITS, Bytes, pack, unpack
from ...data.images.picture import png_of, strips
from ...model.arrays import Vector
from ...model.mixture import Mixture, as_matrices
from ...model.moments import LARGEST, Scorer
from ...model.notices import Notice

PNG_ENTRIES = 256

_NOT_INDEXED = Notice("image_not_indexed")


def hex_codes(palette: Bytes) -> list[str]:
    return [f"#{colour.tobytes().hex()}" for colour in palette]


@dataclass(frozen=True, eq=False)
class Quantized:
    original: Picture
    palette: Bytes  # (K, 3), darkest first
    entries: Bytes  # the palette entry for each of `original.colours`
    mixture: Mixture | None = None  # of the method "gmm", in its own order
    dithered: bool = False
    notices: tuple[Notice, ...] = ()

    @property
    def hex_codes(self) -> list[str]:
        return hex_codes(self.palette)

    @property
    def original_bits(self) -> int:
        return 24 * self.original.n_pixels

    @property
    def bits(self) -> int:
        """24 K + N ⌈log₂ K⌉: the palette, and an index for each pixel."""
        size = len(self.palette)
        return 24 * size + self.original.n_pixels * (size - 1).bit_length()

    @property
    def ratio(self) -> float:
        return self.original_bits / self.bits

    @cached_property
    def shares(self) -> Vector:
        """The part of the picture that each entry stands for, before any dithering."""
        weights = np.bincount(self.entries, self.original.colours.weights)
        return weights / weights.sum()

    @cached_property
    def psnr(self) -> float:
        """10 log₁₀(255² / MSE) in decibels, with each pixel weighted by its opacity."""
        colours = self.original.colours
        if self.dithered:
            error = 0.0
            for lines in strips(*self.original.size):
                pixels = self.original.pixels[lines]
                opacity = pixels[..., 3].ravel() / 255
                error += float((self._errors(pixels, self.labels[lines]) * opacity).sum())
        else:
            errors = self._errors(unpack(colours.codes), self.entries)
            error = float((errors * colours.weights).sum())  # `@` would set BLAS's threads spinning
        return 10 * math.log10(255**2 * 3 * colours.weights.sum() / error) if error else math.inf

    def _errors(self, rgba: Bytes, entries: Bytes) -> NDArray[np.int32]:
        gaps = (
            np.subtract(rgba[..., c], self.palette[:, c].take(entries), dtype=np.int32).ravel()
            for c in range(3)
        )
        return np.asarray(sum(gap * gap for gap in gaps))

    @cached_property
    def labels(self) -> Bytes:
        """(H, W) each pixel's palette entry. That of a transparent pixel means nothing."""
        return self._labels_of(self.original)

    def _labels_of(self, picture: Picture) -> Bytes:
        if self.dithered:
            return self._diffused(picture)
        labels, table = np.empty(picture.pixels.shape[:2], np.uint8), self._table()
        for lines in strips(*picture.size):
            labels[lines] = table.take(pack(picture.pixels[lines]) & RGB_BITS)
        return labels

    def _table(self) -> Bytes:
        """The entry for every 24-bit colour of the original."""
        table = np.zeros(1 << 24, np.uint8)
        table[self.original.colours.codes] = self.entries
        return table

    def _diffused(self, picture: Picture) -> Bytes:
        """Floyd–Steinberg dithering. Colours hidden by transparency have no error to pass on."""
        palette, rgb = Image.new("P", (1, 1)), Image.fromarray(picture.pixels).convert("RGB")
        palette.putpalette(self.palette.tobytes())
        if not picture.is_opaque:
            rgb.paste(self.hex_codes[0], mask=Image.fromarray(picture.opacity == 0))
        return np.asarray(rgb.quantize(palette=palette, dither=Image.Dither.FLOYDSTEINBERG))

    @cached_property
    def image(self) -> Image.Image:
        """Indexed, unless the pairs of colour and opacity outnumber a PNG's entries: then RGBA."""
        return self._drawn(self.labels, self.original)

    def preview(self, longest_side: int) -> Image.Image:
        """The result for `original.thinned(longest_side)`."""
        picture = self.original.thinned(longest_side)
        return self._drawn(self._labels_of(picture), picture)

    def _drawn(self, labels: Bytes, picture: Picture) -> Image.Image:
        if picture.is_opaque:
            image = Image.fromarray(labels)
            image.putpalette(self.palette.tobytes())
            return image
        pairs = _pairs(labels, picture.opacity)
        if len(used := _distinct(pairs)) > PNG_ENTRIES:
            return Image.fromarray(np.dstack([self.palette[labels], picture.opacity]))
        numbers = np.zeros(1 << 16, np.uint8)
        numbers[used] = np.arange(len(used))
        image = Image.fromarray(numbers[pairs])
        image.putpalette(self.palette[used >> 8].tobytes())
        image.info["transparency"] = used.astype(np.uint8).tobytes()
        return image

    def with_dither(self, dither: bool) -> "Quantized":
        """The same palette, drawn with or without dithering. A lossless one has no need of it."""
        changed = dither and len(self.palette) < len(self.original.colours)
        notices = tuple(each for each in self.notices if each != _NOT_INDEXED)
        result = replace(self, dithered=changed, notices=notices)
        if self.original.is_opaque:
            return result
        if len(_distinct(_pairs(result.labels, self.original.opacity))) <= PNG_ENTRIES:
            return result
        return replace(result, notices=(*notices, _NOT_INDEXED))

    @cached_property
    def png(self) -> bytes:
        return png_of(self.image)

    def palette_csv(self) -> str:
        lines = (
            f"{code},{red},{green},{blue},{share:.6f}\n"
            for code, (red, green, blue), share in zip(
                self.hex_codes, self.palette, self.shares, strict=True
            )
        )
        return "hex,red,green,blue,share\n" + "".join(lines)

    def clusters(self) -> Mixture:
        """The fitted mixture or, without one, the mean and covariance of each entry's pixels."""
        if self.mixture is not None:
            return self.mixture
        colours, size = self.original.colours, len(self.palette)
        nearest = Scorer(
            np.zeros(size), self.palette.astype(float), as_matrices(np.ones((size, 3)))
        )
        parts = open_source(colours.rows, colours.weights).summarize(nearest, LARGEST)
        return Mixture(self.shares, parts.means, parts.scatter / parts.counts[:, None, None])


def _pairs(labels: Bytes, opacity: Bytes) -> NDArray[np.uint16]:
    """256 · entry + opacity, with every transparent pixel alike."""
    return np.asarray((labels * (opacity > 0)).astype(np.uint16) << 8 | opacity)


def _distinct(pairs: NDArray[np.uint16]) -> NDArray[np.intp]:
    present = np.zeros(1 << 16, bool)
    present[pairs] = True
    return np.flatnonzero(present)

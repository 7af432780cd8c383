"""From a file, as a camera or an editor saved it, to upright 8-bit sRGB with opacity."""

import io
from itertools import product
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from ...model.notices import InputError, Notice
from .colours import Bytes
from .picture import Picture, strips

Readable = str | PathLike[str] | bytes | IO[bytes] | Image.Image | np.ndarray | Picture

MOST_PIXELS = 80_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "TIFF", "GIF", "BMP")
_PROFILE_MODES = {"RGB": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_SENSOR_BITS = (8, 10, 12)  # with more, a picture cannot be told from one that is merely dark
_FEW_LEVELS = 64
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_image(source: Readable) -> Picture:
    """Read a path, a file's bytes, an open file, a Pillow image or an array of 8-bit values."""
    if isinstance(source, Picture):
        return source
    try:
        if isinstance(source, Image.Image):
            return _decode(source)
        if isinstance(source, np.ndarray):
            return _decode(_from_array(source))
        with Image.open(_as_file(source), formats=_FORMATS) as image:
            return _decode(image)
    except (InputError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_large() from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError("image_not_found", path=str(source)) from error
    except UnidentifiedImageError as error:
        raise InputError("image_unknown_format") from error
    except Exception as error:  # Pillow's parsers fail with errors of every kind
        raise InputError("image_damaged") from error


def _as_file(source: str | PathLike[str] | bytes | IO[bytes]) -> Path | IO[bytes]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    return Path(source) if isinstance(source, str | PathLike) else source


def _too_large() -> InputError:
    return InputError("image_too_large", megapixels=MOST_PIXELS // 1_000_000)


def _from_array(array: np.ndarray) -> Image.Image:
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))
    if array.dtype != np.uint8 or not shaped:
        raise InputError("image_bad_array", shape=str(array.shape), kind=str(array.dtype))
    return Image.fromarray(array)


def _decode(image: Image.Image) -> Picture:
    if image.width * image.height > MOST_PIXELS:
        raise _too_large()
    if image.mode in ("I", "F"):  # these do not say which value is white
        raise InputError("image_depth")
    if isinstance(image, TiffImageFile):
        _check_tiff(image)
    notices = []
    # The further frames of a camera's JPEG are previews and depth maps.
    if getattr(image, "is_animated", False) and image.format != "MPO":
        notices.append(Notice("image_first_frame"))
    _scale_transparent_colour(image)
    # Pillow opens 16-bit colour as 8-bit. In a BMP, 16 counts the bits of a whole pixel.
    is_deep = image.format != "BMP" and ";16" in str(getattr(image, "tile", ""))
    image.load()
    try:
        transform = _to_srgb(image)
    except (ImageCms.PyCMSError, OSError, KeyError):
        transform = None
        notices.append(Notice("image_bad_profile"))
    white = 65535
    if image.mode.startswith("I;16"):
        levels = _levels(image)
        is_deep = bool((levels % 257).any())  # else these are 8-bit levels, and none is lost
        bits = next((bits for bits in _SENSOR_BITS if not (levels >> bits).any()), None)
        if is_deep and bits and transform is None:  # a profile says itself which value is white
            white = 2**bits - 1
            notices.append(Notice("image_fewer_bits", bits=bits, white=white))
    if (turn := _turn_of(image)) is not None:
        image = image.transpose(turn)
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    for lines in strips(*image.size) if pixels.size else ():
        strip = image.crop((0, lines.start, image.width, lines.stop))
        pixels[lines] = _rgba(strip, transform, white)
    if not pixels[..., 3].any():
        raise InputError("image_invisible")
    if is_deep and white == 65535 and (top := int(pixels[..., :3].max())) <= _FEW_LEVELS:
        notices.append(Notice("image_few_levels", levels=top + 1))
    return Picture(pixels, tuple(notices))


def _levels(image: Image.Image) -> np.ndarray:
    """The values that a 16-bit grey picture shows."""
    seen = np.zeros(65536, bool)
    for lines in strips(*image.size) if image.width else ():
        seen[np.asarray(image.crop((0, lines.start, image.width, lines.stop)))] = True
    levels = np.flatnonzero(seen)
    return levels[levels != image.info.get("transparency", -1)]


def _check_tiff(image: TiffImageFile) -> None:
    """Refuse what Pillow would open as another picture than the one that the file holds."""
    tags, tag = image.tag_v2, ExifTags.Base
    if tags.get(tag.NewSubfileType, 0) & 1:  # a raw photograph begins with its thumbnail
        raise InputError("image_unknown_format")
    bits, signed = max(tags.get(tag.BitsPerSample, (1,))), 2 in tags.get(tag.SampleFormat, ())
    white_is_zero = tags.get(tag.PhotometricInterpretation) == 0
    raw_planes = tags.get(tag.PlanarConfiguration) == 2 and tags.get(tag.Compression, 1) == 1
    if signed or (bits > 8 and (bits != 16 or white_is_zero or raw_planes)):
        raise InputError("image_depth")


def _scale_transparent_colour(image: Image.Image) -> None:
    """Pillow scales a PNG's pixels to 8 bits, but not the value that marks them transparent."""
    tiles = getattr(image, "tile", None)
    if image.format != "PNG" or not tiles or (key := image.info.get("transparency")) is None:
        return
    if white := {"L;2": 3, "L;4": 15}.get(tiles[0].args):
        image.info["transparency"] = (key & white) * 255 // white
    elif tiles[0].args == "RGB;16B" and max(key) > 255:
        image.info["transparency"] = tuple(value >> 8 for value in key)


def _turn_of(image: Image.Image) -> Image.Transpose | None:
    """Not `ImageOps.exif_transpose`, which rewrites every tag and fails on a malformed one."""
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:
        return None  # as in a browser, unreadable tags turn nothing


def _to_srgb(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """The conversion that the picture's colour profile calls for, if any."""
    if not (embedded := image.info.get("icc_profile")):
        return None
    profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
    mode = _PROFILE_MODES[profile.profile.xcolor_space.strip()]
    if (mode == "CMYK") != (image.mode == "CMYK") or (mode == "L" and _has_colour(image)):
        raise ImageCms.PyCMSError("the profile describes another kind of picture")
    flags = ImageCms.Flags.NONE
    if image.mode == "I;16" and mode == "L":  # eight linear bits would lose the shadows
        mode, flags = image.mode, ImageCms.Flags.NOOPTIMIZE
    srgb = ImageCms.createProfile("sRGB")
    transform = ImageCms.buildTransform(profile, srgb, mode, "RGB", flags=flags)
    if mode == "RGB":
        # Converting from one of sRGB's many profiles would add nothing but rounding error.
        probe = np.array([list(product(range(0, 256, 51), repeat=3))], np.uint8)
        if np.allclose(np.asarray(transform.apply(Image.fromarray(probe))), probe, rtol=0, atol=1):
            return None
    return transform


def _has_colour(image: Image.Image) -> bool:
    if Image.getmodebase(image.mode) == "L":
        return False
    red, green, blue = image.convert("RGBA").split()[:3]
    return not red.tobytes() == green.tobytes() == blue.tobytes()


def _rgba(image: Image.Image, transform: ImageCms.ImageCmsTransform | None, white: int) -> Bytes:
    if image.mode.startswith("I;16"):  # Pillow's own conversion clips at 255
        deep = np.asarray(image)
        opacity = np.where(deep == image.info.get("transparency", -1), 0, 255)
        grey = np.rint(deep * (255 / white)).clip(max=255)
        rgba = Image.fromarray(np.dstack([grey, grey, grey, opacity]).astype(np.uint8))
    else:
        rgba = image.convert("RGBA")
    if transform is None:
        return np.asarray(rgba)
    mode = transform.input_mode
    converted = transform.apply(image if image.mode == mode else rgba.convert(mode))
    converted.putalpha(rgba.getchannel("A"))
    return np.asarray(converted)

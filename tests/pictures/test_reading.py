import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

import engine

read_image = engine.images.read_image
NOISE = np.random.default_rng(0).integers(0, 256, (12, 20, 4), dtype=np.uint8)


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def refusal(source):
    with pytest.raises(engine.InputError) as caught:
        read_image(source)
    assert str(caught.value)
    return caught.value.code


def profile(space, tags):
    """A minimal ICC profile, from its tags' contents."""
    tags = {b"wtpt": xyz(0.9642, 1, 0.8249), **tags}
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(body), len(content))
        body += content
    header = struct.pack(
        ">I4xI4s4s4s12x4s", start + len(body), 2 << 24, b"mntr", space, b"XYZ ", b"acsp"
    )
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def xyz(*values):
    return b"XYZ " + struct.pack(">4x3i", *(round(value * 65536) for value in values))


def gamma(power):
    return b"curv" + struct.pack(">4xIH2x", 1, round(power * 256))


def encode_srgb(linear):
    linear = linear.clip(0, 1)
    return 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


# The primaries of Display P3 and of sRGB, a row each, in D50 XYZ.
P3 = np.array([[0.5151, 0.2412, -0.0010], [0.2920, 0.6922, 0.0419], [0.1571, 0.0666, 0.7841]])
SRGB = np.array([[0.4361, 0.2225, 0.0139], [0.3851, 0.7169, 0.0971], [0.1431, 0.0606, 0.7141]])
WIDE_PROFILE = profile(
    b"RGB ",
    {f"{c}XYZ".encode(): xyz(*row) for c, row in zip("rgb", P3, strict=True)}
    | {f"{c}TRC".encode(): gamma(2) for c in "rgb"},
)
LINEAR_GREY_PROFILE = profile(b"GRAY", {b"kTRC": gamma(1)})


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_exif_orientation_is_undone(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = saved(Image.fromarray(NOISE[..., :3]), kind, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA")
    assert np.array_equal(read_image(file).pixels, upright)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        *(("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        ("PNG", "L", {"transparency": 100}),
        ("PNG", "RGB", {"transparency": tuple(NOISE[0, 0, :3].tolist())}),
        *(("JPEG", mode, {"progressive": True}) for mode in ("L", "RGB", "CMYK")),
        ("JPEG", "RGB", {"exif": b"Exif\0\0not tags at all"}),
        ("WEBP", "RGBA", {}),
        ("WEBP", "RGBA", {"lossless": True}),
        *(("TIFF", mode, {"compression": "tiff_lzw"}) for mode in ("1", "P", "RGBA", "CMYK")),
        ("AVIF", "RGBA", {}),
        ("GIF", "P", {}),
        ("BMP", "RGB", {}),
    ],
)
def test_each_way_of_saving_gives_the_colours_that_were_saved(kind, mode, options):
    opaque = (kind, mode) == ("TIFF", "P")  # its palette has no opacity
    file = saved(
        Image.fromarray(NOISE[..., :3] if opaque else NOISE).convert(mode), kind, **options
    )
    picture = read_image(file)
    assert np.array_equal(picture.pixels, Image.open(io.BytesIO(file)).convert("RGBA"))
    assert not picture.notices


def test_sixteen_bits_are_scaled_and_keep_their_transparent_value():
    deep = Image.fromarray(np.array([[0, 257 * 100, 257 * 100 + 1, 65535]], np.uint16))
    pixels = read_image(saved(deep, transparency=257 * 100)).pixels[0]
    assert pixels[:, 0].tolist() == [0, 100, 100, 255]
    assert pixels[:, 3].tolist() == [255, 0, 255, 255]


@pytest.mark.parametrize(
    ("depth", "kind", "line", "key"),
    [
        (2, 0, "60", "0001"),
        (4, 0, "f3", "000f"),
        (16, 2, "123456789abc003400780000", "123456789abc"),
    ],
)
def test_a_transparent_colour_is_found_at_any_bit_depth(depth, kind, line, key):
    chunks = {
        b"IHDR": struct.pack(">IIBB3x", 2, 1, depth, kind),
        b"tRNS": bytes.fromhex(key),
        b"IDAT": zlib.compress(bytes.fromhex("00" + line)),
        b"IEND": b"",
    }
    file = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks.items()
    )
    assert read_image(file).opacity.tolist() == [[0, 255]]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_wide_gamut_profile_is_converted_to_srgb(mode):
    image = Image.fromarray(NOISE // 3 + 100).convert(mode)
    stored = np.asarray(image.convert("RGBA"))
    expected = encode_srgb((stored[..., :3] / 255) ** 2 @ P3 @ np.linalg.inv(SRGB))
    pixels = read_image(saved(image, icc_profile=WIDE_PROFILE)).pixels
    assert abs(pixels[..., :3] - expected).max() < 1.5 < 10 < abs(stored[..., :3] - expected).max()
    assert np.array_equal(pixels[..., 3], stored[..., 3])


@pytest.mark.parametrize("mode", ["L", "LA", "I;16"])
def test_a_grey_profile_is_applied(mode):
    levels = np.array([[10, 64, 128, 250]], np.uint8)
    deep = Image.fromarray(levels.astype(np.uint16) * 257)
    image = deep if mode == "I;16" else Image.fromarray(levels).convert(mode)
    pixels = read_image(saved(image, icc_profile=LINEAR_GREY_PROFILE)).pixels
    assert abs(pixels[..., 1] - encode_srgb(levels / 255)).max() < 1.5


def test_linear_sixteen_bit_shadows_are_not_crushed():
    deep = np.arange(0, 2000, 20, dtype=np.uint16)[None]
    pixels = read_image(saved(Image.fromarray(deep), icc_profile=LINEAR_GREY_PROFILE)).pixels
    assert abs(pixels[..., 1] - encode_srgb(deep / 65535)).max() < 1.5


def test_an_srgb_profile_changes_nothing():
    embedded = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(
        read_image(saved(Image.fromarray(NOISE), icc_profile=embedded)).pixels, NOISE
    )


@pytest.mark.parametrize("embedded", [b"not a profile", WIDE_PROFILE[:200], LINEAR_GREY_PROFILE])
def test_an_unusable_profile_is_ignored_with_a_notice(embedded):
    picture = read_image(saved(Image.fromarray(NOISE), icc_profile=embedded))
    assert np.array_equal(picture.pixels, NOISE)
    assert picture.notices == (engine.Notice("image_bad_profile"),)


def test_an_animation_gives_its_first_frame_and_a_camera_file_its_photograph():
    first, second = Image.new("RGB", (8, 8), "white"), Image.new("RGB", (8, 8), "black")
    for kind, notices in (("GIF", 1), ("PNG", 1), ("WEBP", 1), ("TIFF", 1), ("MPO", 0)):
        picture = read_image(saved(first, kind, save_all=True, append_images=[second]))
        assert picture.pixels.min() > 250
        assert len(picture.notices) == notices


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    file = bytearray(saved(Image.new("L", (1, 1))))
    file[16:24] = struct.pack(">II", side, side)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    assert side**2 > engine.images.MOST_PIXELS
    assert refusal(bytes(file)) == "image_too_large"  # decoding would have found it damaged


def test_other_input_is_refused_by_its_cause(tmp_path):
    assert refusal(b"") == refusal(b"x,y\n1,2\n") == "image_unknown_format"
    assert refusal(tmp_path / "none.png") == refusal(tmp_path) == "image_not_found"
    assert refusal(saved(Image.new("RGBA", (4, 4)))) == "image_invisible"
    assert refusal(np.ones((4, 4, 3))) == refusal(NOISE[0, 0]) == "image_bad_array"


def test_what_would_open_as_another_picture_is_refused():
    deep, grey = Image.fromarray(NOISE[..., 0] * np.uint16(257)), Image.fromarray(NOISE[..., 0])
    assert np.array_equal(read_image(saved(deep, "TIFF")).pixels[..., 0], grey)
    raw_photograph = saved(grey, "TIFF", tiffinfo={254: 1})
    heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"
    assert refusal(raw_photograph) == refusal(heic) == "image_unknown_format"
    for image, tags in ((grey.convert("F"), {}), (grey, {339: 2}), (deep, {262: 0})):
        assert refusal(saved(image, "TIFF", tiffinfo=tags)) == "image_depth"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP"])
def test_a_damaged_file_gives_a_picture_or_a_refusal(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    whole = saved(Image.fromarray(NOISE[..., :3]), kind, exif=exif, icc_profile=WIDE_PROFILE)
    assert refusal(whole[: len(whole) * 9 // 10]) == "image_damaged"
    rng = np.random.default_rng(1)
    for _ in range(60):
        file = np.frombuffer(whole, np.uint8).copy()
        file[rng.integers(len(file), size=3)] = rng.integers(256, size=3)
        try:
            assert read_image(file.tobytes()).pixels.shape[2] == 4
        except engine.InputError as error:
            assert str(error)


def test_stand_ins_keep_the_weight_and_the_mean_of_the_colours():
    picture = engine.images.sample("flower")
    pixels = picture.pixels[..., :3].reshape(-1, 3)
    colours = picture.colours
    assert len(colours) == len(np.unique(pixels @ [65536, 256, 1]))
    for (rows, weights), tolerance in ((colours.boxes(500), 1e-9), (colours.sample(500), 0.5)):
        assert 400 < len(rows) <= 500
        assert weights.sum() == pytest.approx(len(pixels))
        mean = np.average(rows, axis=0, weights=weights)
        assert mean == pytest.approx(pixels.mean(axis=0), abs=tolerance)


@pytest.mark.parametrize(
    ("levels", "shown", "notices"),
    [
        ([0, 2048, 4080], [0, 128, 254], ["image_fewer_bits"]),
        ([0, 512, 1023], [0, 128, 255], ["image_fewer_bits"]),
        ([0, 8000, 16383], [0, 31, 64], ["image_few_levels"]),
        ([0, 257, 2570], [0, 1, 10], []),
        ([0, 8000, 20000], [0, 31, 78], []),
    ],
)
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits_that_hold_fewer_lose_no_levels_silently(kind, levels, shown, notices):
    picture = read_image(saved(Image.fromarray(np.array([levels], np.uint16)), kind))
    assert picture.pixels[0, :, 0].tolist() == shown
    assert [notice.code for notice in picture.notices] == notices

"""A rendition looks as a browser or photo viewer shows its source."""

import io
import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageSequence

from posts.engine.images import prepare_picture

RED, BLUE = (255, 0, 0), (0, 0, 255)


def encode(image, format, **options):
    stream = io.BytesIO()
    image.save(stream, format, **options)
    return stream.getvalue()


def render(content):
    return Image.open(io.BytesIO(prepare_picture(io.BytesIO(content), "image").full))


def create_halves():
    """Red on the left, blue on the right."""
    image = Image.new("RGB", (64, 32), BLUE)
    image.paste(RED, (0, 0, 32, 32))
    return image


def create_frames():
    return [Image.new("RGB", (16, 16), colour) for colour in (RED, BLUE)]


def assert_rotated_clockwise(image):
    assert image.size == (32, 64)
    assert image.getpixel((16, 8)) == pytest.approx(RED, abs=12)
    assert image.getpixel((16, 56)) == pytest.approx(BLUE, abs=12)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_orientation_is_applied_once(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert_rotated_clockwise(render(encode(create_halves(), format, exif=exif.tobytes())))


def test_a_mistyped_exif_tag_does_not_prevent_rotation():
    orientation = struct.pack("<HHIHH", ExifTags.Base.Orientation, 3, 1, 6, 0)
    resolution_as_text = struct.pack("<HHI4s", ExifTags.Base.XResolution, 2, 4, b"300")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    assert_rotated_clockwise(render(encode(create_halves(), "JPEG", exif=exif)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_unreadable_exif_is_ignored(format):
    assert render(encode(create_halves(), format, exif=b"Exif\0\0not a TIFF header")).size == (64, 32)


@pytest.mark.parametrize(
    ("format", "dtype", "maximum"),
    [("PNG", "<u2", 65535), ("TIFF", ">u2", 65535), ("TIFF", "<i4", 65535), ("TIFF", "<f4", 1)],
)
def test_deep_grey_is_scaled_and_not_clipped(format, dtype, maximum):
    levels = np.repeat([0, 0.25, 0.5, 1], 16) * maximum
    image = render(encode(Image.fromarray(np.tile(levels, (16, 1)).astype(dtype)), format))
    assert [image.getpixel((x, 8))[0] for x in (8, 24, 40, 56)] == pytest.approx([0, 64, 128, 255], abs=4)


def test_deep_grey_keeps_its_transparent_level():
    samples = np.tile(np.repeat([1000, 1001], 8), (8, 1)).astype("<u2")
    image = render(encode(Image.fromarray(samples), "PNG", transparency=1000))
    assert [image.getpixel((x, 4))[3] for x in (2, 12)] == [0, 255]


def test_an_rgb_profile_is_kept_and_another_is_converted():
    srgb, lab = (ImageCms.ImageCmsProfile(ImageCms.createProfile(name)).tobytes() for name in ("sRGB", "LAB"))
    assert render(encode(create_halves().convert("P"), "PNG", icc_profile=srgb)).info["icc_profile"] == srgb
    image = render(encode(create_halves().convert("LAB"), "TIFF", icc_profile=lab))
    assert "icc_profile" not in image.info
    assert image.getpixel((8, 8)) == pytest.approx(RED, abs=16)


@pytest.mark.parametrize(
    ("format", "options", "play_count"),
    [
        ("GIF", {}, 1),
        ("GIF", {"loop": 0}, 0),
        ("GIF", {"loop": 2}, 3),
        ("PNG", {"loop": 2}, 2),
        ("WEBP", {"loop": 1}, 1),
        ("AVIF", {}, 0),
    ],
)
def test_an_animation_keeps_its_play_count_and_timing(format, options, play_count):
    first, second = create_frames()
    image = render(encode(first, format, save_all=True, append_images=[second], duration=[200, 700], **options))
    assert image.info["loop"] == play_count
    assert [frame.copy().info["duration"] for frame in ImageSequence.Iterator(image)] == [200, 700]


def test_an_apng_fallback_image_is_not_published():
    fallback = Image.new("RGB", (16, 16), "white")
    image = render(encode(fallback, "PNG", save_all=True, append_images=create_frames(), default_image=True))
    assert image.n_frames == 2
    assert image.convert("RGB").getpixel((8, 8)) == pytest.approx(RED, abs=12)

"""Making an uploaded picture fit for the web: upright, without its metadata, and in several widths."""

import io
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence
from pillow_heif import register_heif_opener

from common.errors import InputError

FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "BMP", "TIFF"]
ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")  # in the others, further frames are pages or alternatives
MAX_PIXELS = 120_000_000  # over all frames
LARGEST_SIDE = 2560
SMALLER_WIDTHS = (480, 960, 1600)
MAX_WEBP_PLAYS = 2**16 - 1
_SRGB = ImageCms.createProfile("sRGB")

register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow warns above its own, lower, default


@dataclass(frozen=True)
class Picture:
    """WebP files."""

    width: int
    height: int
    full: bytes
    smaller: dict[int, bytes]


def prepare_picture(stream: IO[bytes], name: str) -> Picture:
    too_large = InputError(f"{name}: the picture is larger than the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        with Image.open(stream, formats=FORMATS) as image:
            is_animation = image.format in ANIMATED_FORMATS and getattr(image, "is_animated", False)
            if image.width * image.height * (getattr(image, "n_frames", 1) if is_animation else 1) > MAX_PIXELS:
                raise too_large
            return _encode_animation(image) if is_animation else _encode_still(image)
    except InputError, MemoryError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Exception as error:  # on malformed files, the decoders raise many unrelated types
        formats = "JPEG, PNG, GIF, WebP, AVIF, HEIC, BMP or TIFF"
        raise InputError(f"{name}: this is not a whole {formats} picture.") from error


def _encode_still(image: Image.Image) -> Picture:
    image.draft("RGB", (LARGEST_SIDE, LARGEST_SIDE))
    image, profile = _convert_for_display(image)
    smaller = {
        width: _encode_webp(image.resize((width, max(1, round(image.height * width / image.width)))), profile)
        for width in SMALLER_WIDTHS
        if width * 1.2 < image.width
    }
    return Picture(image.width, image.height, _encode_webp(image, profile), smaller)


def _encode_animation(image: Image.Image) -> Picture:
    play_count = _get_play_count(image)
    first_index = int(bool(image.info.get("default_image")))  # an APNG's fallback image is not one of its frames
    frames, durations = [], []
    for index, source in enumerate(ImageSequence.Iterator(image)):
        if index >= first_index:
            frame, profile = _convert_for_display(source)
            frames.append(frame)
            durations.append(source.info.get("duration") or 100)
    options = {"save_all": True, "append_images": frames[1:], "duration": durations, "loop": play_count}
    return Picture(frames[0].width, frames[0].height, _encode_webp(frames[0], profile, **options), {})


def _get_play_count(image: Image.Image) -> int:
    """0 means forever. A GIF stores the number of repeats after the first play, and without one it plays once."""
    loop = image.info.get("loop")
    if image.format == "GIF":
        loop = 1 if loop is None else loop and loop + 1
    return min(loop or 0, MAX_WEBP_PLAYS)


def _convert_for_display(source: Image.Image) -> tuple[Image.Image, bytes | None]:
    """Return an upright 8-bit RGB or RGBA copy within the size limit, and its ICC profile."""
    source.load()  # Pillow rotates a TIFF here, and clears its orientation
    profile = source.info.get("icc_profile")
    image = _reduce_to_8_bits(source) if source.mode.startswith(("I", "F")) else source
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile and profile[16:20] != b"RGB ":  # the header's colour space; WebP holds only RGB profiles
        with suppress(ImageCms.PyCMSError):
            if mode == "RGB":
                image = ImageCms.profileToProfile(image, io.BytesIO(profile), _SRGB, outputMode=mode) or image
        profile = None
    image = image.convert(mode)
    # Only the orientation is passed on: exif_transpose re-encodes the other tags, and fails on a mistyped one.
    image.info = {}
    with suppress(SyntaxError, ValueError, TypeError, KeyError):  # browsers ignore unreadable EXIF too
        image.getexif()[ExifTags.Base.Orientation] = source.getexif()[ExifTags.Base.Orientation]
    ImageOps.exif_transpose(image, in_place=True)
    image.thumbnail((LARGEST_SIDE, 4 * LARGEST_SIDE))  # tall screenshots stay readable
    return image, profile


def _reduce_to_8_bits(source: Image.Image) -> Image.Image:
    """Scale a 16-bit, 32-bit or floating-point grey image, which `convert` would clip."""
    samples = np.nan_to_num(np.array(source, np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(samples.min()), 0), max(float(samples.max()), 1 if source.mode == "F" else 2**16 - 1)
    alpha = samples != source.info["transparency"] if "transparency" in source.info else None
    samples -= low
    samples *= 255 / (high - low)
    image = Image.fromarray(samples.round(out=samples).astype(np.uint8))
    if alpha is not None:
        image.putalpha(Image.fromarray(alpha))
    return image


def _encode_webp(image: Image.Image, profile: bytes | None, **options: object) -> bytes:
    # Pillow writes EXIF and XMP, and with them a position, only when it is handed them.
    output = io.BytesIO()
    image.save(output, "WEBP", quality=84, method=2, icc_profile=profile, **options)
    return output.getvalue()

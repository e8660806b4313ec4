"""Checking an uploaded picture, and keeping only its pixels."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from PIL import Image, ImageCms, ImageOps, ImageSequence

from surveys.core.errors import InputError
from surveys.core.limits import MAX_PICTURE_BYTES, MEGABYTE

# SVG is not among them, because it can hold scripts.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
# Over all the frames of an animation.
MAX_PIXELS = 50_000_000
MAX_FRAMES = 1000
LONGEST_SIDE = 2400
QUALITY = 92
TOO_LARGE = f"A picture may have up to {MAX_PICTURE_BYTES // MEGABYTE} MB. Save a smaller copy."
TOO_DETAILED = (
    f"A picture may have up to {MAX_PIXELS // 10**6} million pixels, counting every frame, "
    f"and {MAX_FRAMES:,} frames. Save a smaller copy."
)
UNREADABLE = "This is not a whole PNG, JPEG, GIF or WebP picture. Save it as one of those."


@dataclass(frozen=True)
class PictureFile:
    content: bytes
    format: str  # as in its media type, such as "png"
    width: int
    height: int


def checked(content: bytes) -> PictureFile:
    """The file as it is, for one that was cleaned before."""
    with _opened(content) as image:
        image.load()
        return PictureFile(content, _format_of(image), *image.size)


def cleaned(content: bytes) -> PictureFile:
    """Written afresh, so that no camera, place or author travels with it."""
    with _opened(content) as image:
        kind = _format_of(image)
        # A camera's further frames are previews or depth maps.
        shown = [image] if kind == "jpeg" else ImageSequence.Iterator(image)
        frames, durations = [], []
        for frame in shown:
            frames.append(_pixels_of(frame))
            durations.append(frame.info.get("duration", 0))
        options: dict[str, Any] = {"quality": QUALITY, "subsampling": 0}
        if len(frames) > 1:
            options |= {"save_all": True, "append_images": frames[1:], "duration": durations}
            options |= {"loop": image.info["loop"]} if "loop" in image.info else {}
            options |= {"disposal": 2} if kind == "gif" else {}
        frames[0].save(written := BytesIO(), kind, **options)
    if written.tell() > MAX_PICTURE_BYTES:
        raise InputError(TOO_LARGE)
    return PictureFile(written.getvalue(), kind, *frames[0].size)


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    if len(content) > MAX_PICTURE_BYTES:
        raise InputError(TOO_LARGE)
    try:
        with Image.open(BytesIO(content), formats=FORMATS) as image:
            frames = 1 if _format_of(image) == "jpeg" else getattr(image, "n_frames", 1)
            if frames > MAX_FRAMES or frames * image.width * image.height > MAX_PIXELS:
                raise InputError(TOO_DETAILED)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(TOO_DETAILED) from None
    except Exception as error:  # Each of Pillow's decoders fails in ways of its own.
        raise InputError(UNREADABLE) from error


def _format_of(image: Image.Image) -> str:
    return "jpeg" if image.format == "MPO" else str(image.format).lower()


def _pixels_of(frame: Image.Image) -> Image.Image:
    """Upright and in sRGB, since the tags that told a browser how to show it are dropped."""
    pixels = ImageOps.exif_transpose(frame)
    if pixels.mode == "I;16":
        pixels = pixels.point(lambda level: level / 257)
    mode = "RGBA" if pixels.has_transparency_data else "RGB"
    if pixels.mode != "CMYK":
        pixels = pixels.convert(mode)
    if profile := frame.info.get("icc_profile"):
        # Browsers, too, ignore a profile that does not fit.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            pixels = (
                ImageCms.profileToProfile(pixels, BytesIO(profile), srgb, outputMode=mode) or pixels
            )
    pixels = pixels.convert(mode)
    pixels.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    pixels.info = {}
    return pixels

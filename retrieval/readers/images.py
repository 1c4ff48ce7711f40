"""Photos, screenshots and scans, read by OCR as a scanned PDF is."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from django.conf import settings
from django.utils.translation import gettext as _
from PIL import Image, ImageOps, ImageStat, TiffImagePlugin

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, Reading, Unreadable
from retrieval.readers.pdf import INSTALL_OCR, reading_of
from retrieval.readers.pdf.geometry import Box
from retrieval.readers.pdf.pages import Page, has_ocr, recognized

_FORMATS = ("PNG", "JPEG", "TIFF")
_BYTES_A_PIXEL = 4
_LARGEST_ICON, _LOWEST_LINE = 96, 12  # pixels, as are the sizes below
_PAGE_WIDTH, _PAGE_HEIGHT = 1400, 1984  # what OCR takes at once
_NARROWEST = 736  # OCR would enlarge a narrower one, however long it then became
_MOST_ENLARGED = 2
_SUBFILE_TYPE, _THUMBNAIL = 254, 1


def read_image(data: bytes) -> Reading:
    with TemporaryDirectory() as folder:
        with _refusing_damage(), Image.open(BytesIO(data), formats=_FORMATS) as image:
            frames = _checked_frames(image, data)
            pages = [Page(number, Box(0, 0, 0, 0), [], []) for number in range(1, len(frames) + 1)]
            for page, frame in zip(pages, frames, strict=True):
                image.seek(frame)
                prepared = for_ocr(image)
                page.needs_ocr = len(set(prepared.getextrema())) > 1
                prepared.save(Path(folder, f"{page.number}.png"), compress_level=1)
        if numbers := [page.number for page in pages if page.needs_ocr]:
            if not has_ocr():
                raise Unreadable(_("The file is a picture, and OCR is not installed (%s).") % INSTALL_OCR)
            for page in recognized(folder, numbers):
                pages[page.number - 1] = page
    if not any(page.phrases or page.tables for page in pages):
        raise Unreadable(_("No text was recognized in the picture."))
    return reading_of(pages)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_large() from error
    except Exception as error:  # the library refuses damage with errors of many kinds
        raise Unreadable(DAMAGED) from error


def _most_pixels() -> float:
    most: float = settings.LASTRO_MAX_UNPACKED_MB * 2**20 / _BYTES_A_PIXEL
    return min(most, Image.MAX_IMAGE_PIXELS or most)


def _too_large() -> Unreadable:
    return Unreadable(
        _("The picture has more than %d megapixels. Save a smaller copy.") % (_most_pixels() / 10**6)
    )


def _checked_frames(image: Image.Image, data: bytes) -> list[int]:
    """The frames that are pages. Only their headers are read, so nothing too large is ever decoded."""
    if image.format in ("JPEG", "MPO"):  # which can be decoded at a fraction of their size
        image.draft("L", (_PAGE_HEIGHT, _PAGE_HEIGHT))
    frames, pages = [], 0
    for frame in _frames(image, data):
        if image.width * image.height > _most_pixels():
            raise _too_large()
        if max(image.size) > _LARGEST_ICON and min(image.size) >= _LOWEST_LINE:
            frames.append(frame)
            pages += max(1, round(max(image.size) * _scale(image.size) / _PAGE_HEIGHT))
        limits.check_scanned_pages(pages)
    if not frames:
        raise Unreadable(_("The picture is too small to hold text."))
    if image.format == "PNG":  # its pixels may decode without its end
        Image.open(BytesIO(data), formats=_FORMATS).verify()
    return frames


def _frames(image: Image.Image, data: bytes) -> Iterator[int]:
    """Turns to each page. The further frames of a PNG or JPEG are an animation or a preview."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        yield 0
        return
    for frame in count():
        limits.check_pages(frame)
        try:
            image.seek(frame)
        except EOFError:
            if image.tag_v2.next:  # the list of pages breaks off
                raise Unreadable(DAMAGED) from None
            return
        tags = image.tag_v2
        starts = tags.get(TiffImagePlugin.STRIPOFFSETS) or tags[TiffImagePlugin.TILEOFFSETS]
        sizes = tags.get(TiffImagePlugin.STRIPBYTECOUNTS) or tags.get(TiffImagePlugin.TILEBYTECOUNTS, ())
        if any(start + size > len(data) for start, size in zip(starts, sizes, strict=False)):
            raise Unreadable(DAMAGED)
        if not frame or not tags.get(_SUBFILE_TYPE, 0) & _THUMBNAIL:
            yield frame


def for_ocr(image: Image.Image) -> Image.Image:
    """The picture upright, dark on light, in greys, and at a size that suits OCR."""
    across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
    stretch = across / down if down and 1.5 < across / down < 2.5 else 1  # a fax has half the lines
    grey = _grey(ImageOps.exif_transpose(image))
    size = grey.width, round(grey.height * stretch)
    scale = _scale(size)
    grey = grey.resize((math.ceil(size[0] * scale), math.ceil(size[1] * scale)), Image.Resampling.LANCZOS)
    centre = grey.crop((grey.width // 4, grey.height // 4, grey.width * 3 // 4, grey.height * 3 // 4))
    if ImageStat.Stat(centre).median[0] < 80:
        grey = ImageOps.invert(grey)
    # Letters that touch the edge are missed.
    padded = max(grey.width + 16, _NARROWEST), max(grey.height + 16, _NARROWEST)
    sheet = Image.new("L", padded, ImageStat.Stat(grey).median[0])
    sheet.paste(grey, (8, 8))
    return sheet


def _scale(size: tuple[int, int]) -> float:
    """Fits a page to what OCR takes at once. A long picture keeps its width, and is read in pieces."""
    short, long = sorted(size)
    fitting = min(_MOST_ENLARGED, _PAGE_HEIGHT / long)
    return fitting if long < 1.8 * short else max(fitting, min(1, _PAGE_WIDTH / short))


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # converting would make white of all but the darkest shades
        deep = image if image.mode == "F" else image.convert("I")
        lightest = cast(float, deep.getextrema()[1])
        return deep.point(lambda shade: shade * (255 / (lightest or 1))).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = (image if image.mode in ("LA", "RGBA") else image.convert("RGBA")).convert("LA").split()
    darkest = ImageStat.Stat(grey, opacity).extrema[0][0]
    ground = Image.new("L", image.size, 0 if darkest > 160 else 255)  # white letters are for a dark ground
    ground.paste(grey, mask=opacity)
    return ground

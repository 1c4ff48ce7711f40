from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageStat

from retrieval.readers import images
from retrieval.readers.base import Unreadable
from retrieval.readers.images import for_ocr, read_image


def written(text="Total 1.386,50", size=(400, 300), places=(20,)):
    picture = Image.new("L", size, 255)
    for place, line in zip(places, text.split("\n"), strict=True):
        ImageDraw.Draw(picture).text((12, place), line, 0, ImageFont.load_default(18))
    return picture


def saved(picture, kind, **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def ink(data):
    """Where the prepared picture is dark."""
    prepared = for_ocr(Image.open(BytesIO(data)))
    assert ImageStat.Stat(prepared).median[0] > 200
    return prepared.point(lambda shade: 255 * (shade < 128)).getbbox()


def on_nothing(shade):
    picture = Image.new("RGBA", (400, 300), (shade,) * 3)
    picture.putalpha(written().point(lambda value: 255 - value))
    return picture


def sideways():
    exif = Image.Exif()
    exif[274] = 6
    return written().rotate(90, expand=True), exif


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(images, "has_ocr", lambda: False)


@pytest.mark.parametrize(
    "data",
    [
        saved(sideways()[0], "JPEG", exif=sideways()[1]),
        saved(sideways()[0], "TIFF", exif=sideways()[1]),
        saved(written().convert("CMYK"), "JPEG"),
        saved(on_nothing(0), "PNG"),
        saved(on_nothing(255), "PNG"),
        saved(written().point(lambda shade: 255 - shade), "PNG"),
        saved(written().convert("I").point(lambda shade: shade * 240 + 4000).convert("I;16"), "PNG"),
        saved(written().resize((400, 150)).convert("1"), "TIFF", compression="group4", dpi=(204, 102)),
    ],
    ids=["exif", "tiff-exif", "cmyk", "transparent", "white-letters", "dark", "16-bit", "fax"],
)
def test_every_kind_of_picture_comes_upright_and_dark_on_light(data):
    assert ink(data) == pytest.approx(ink(saved(written(), "PNG")), abs=4)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("PNG", {}),
        ("JPEG", {}),
        ("TIFF", {"save_all": True, "append_images": [written()] * 2}),
        ("TIFF", {"save_all": True, "append_images": [written()] * 2, "compression": "tiff_lzw"}),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_cut_off_picture_is_refused(no_ocr, kind, options):
    data = saved(written(), kind, **options)
    for length in (*range(20, len(data) - 30, len(data) // 23), len(data) - 30):
        with pytest.raises(Unreadable, match="cut off"):
            read_image(data[:length])


def test_limits_are_checked_before_decoding(settings, monkeypatch):
    pages = saved(written(), "TIFF", save_all=True, append_images=[written()] * 2)
    large = saved(Image.new("1", (1000, 1000)), "PNG")
    monkeypatch.delattr(images, "for_ocr")
    settings.LASTRO_MAX_SCANNED_PAGES, settings.LASTRO_MAX_UNPACKED_MB = 2, 2
    with pytest.raises(Unreadable, match="LASTRO_MAX_SCANNED_PAGES"):
        read_image(pages)
    with pytest.raises(Unreadable, match="megapixels"):
        read_image(large)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (written(size=(48, 48)), "too small"),
        (written(size=(600, 2)), "too small"),
        (written(""), "No text"),
        (written(), "OCR is not installed"),
    ],
)
def test_a_picture_that_is_not_read_says_why(no_ocr, picture, cause):
    with pytest.raises(Unreadable, match=cause):
        read_image(saved(picture, "PNG"))


@pytest.mark.slow
def test_the_pages_of_a_tiff_are_read_small_or_long():
    long = written("The desk opens at nine.\nThe gate shuts at six.", (400, 2400), (400, 1990))
    small = written("The total is 1.386,50 a month.", (320, 60))
    reading = read_image(saved(small, "TIFF", save_all=True, append_images=[written(""), long]))
    assert [(block.text, block.location["page"]) for block in reading.blocks if block.text] == [
        ("The total is 1.386,50 a month.", 1),
        ("The desk opens at nine.", 3),
        ("The gate shuts at six.", 3),
    ]
    assert reading.blocks[0].extraction.method == "ocr"

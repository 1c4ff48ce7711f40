"""PDF files: by their text layer, or by OCR where a page has none."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from tempfile import NamedTemporaryFile

from django.utils.translation import gettext as _

from retrieval.readers.base import DAMAGED, END_OF_SECTION, Block, Reading, Unreadable, left_out
from retrieval.readers.pdf.margins import take_margins
from retrieval.readers.pdf.pages import Page, has_ocr, recognized, text_layer
from retrieval.readers.pdf.prose import page_blocks
from retrieval.readers.properties import real_author, real_title

INSTALL_OCR = "pip install 'lastro[ocr]'"


def read_pdf(data: bytes) -> Reading:
    # Without its end, a PDF may still open: with pages blank, or as it was before its last edit.
    if not re.search(rb"%%EOF(?!.*\d \d+ obj)", data[-(2**16) :].rstrip(b"\0"), re.S):
        raise Unreadable(DAMAGED)
    with NamedTemporaryFile(suffix=".pdf") as file:
        file.write(data)
        file.flush()
        stated, pages = text_layer(file.name)
        unread = [page.number for page in pages if page.needs_ocr]
        if unread and has_ocr():
            for page in recognized(file.name, unread):
                pages[page.number - 1] = page
            unread = []
    if unread and len(unread) >= sum(bool(page.phrases or page.tables or page.needs_ocr) for page in pages):
        raise Unreadable(_("The file is a scan, and OCR is not installed (%s).") % INSTALL_OCR)
    reading = reading_of(pages)
    # A scan's date is the day that it was scanned.
    is_scan = all(page.extraction.method == "ocr" for page in pages)
    return replace(
        reading,
        title=real_title(stated.get("Title", ""), reading.blocks) or reading.title,
        author=real_author(stated.get("Author", "")),
        published_at=None if is_scan else _date(stated.get("CreationDate") or stated.get("ModDate", "")),
    )


def reading_of(pages: list[Page]) -> Reading:
    unread = [page.number for page in pages if page.needs_ocr]
    scanned = [page for page in pages if page.extraction.method == "ocr"]
    missed = {
        _("OCR is not installed (%s), so these scanned pages were not read") % INSTALL_OCR: unread,
        _("No text was recognized on these pages"): [
            p.number for p in scanned if not p.phrases and not p.tables
        ],
        _("Pictures on these pages were not read"): [p.number for p in pages if p.has_large_picture],
        _("Struck-out text was left out of these pages"): [p.number for p in pages if p.has_struck_text],
        _("Form fields on these pages were not read"): [p.number for p in pages if p.has_unread_fields],
    }
    margins = [
        Block(text, location={"page": number}, extraction=pages[number - 1].extraction)
        for text, number in take_margins(pages)
    ]
    blocks = [*page_blocks(pages), END_OF_SECTION, *margins]
    opening = blocks[0].text if 0 < blocks[0].level < 3 else ""
    return Reading(blocks, title=opening, warning=left_out(missed))


def _date(text: str) -> datetime | None:
    with suppress(ValueError):
        date = datetime.strptime(text.removeprefix("D:")[:8], "%Y%m%d").replace(hour=12, tzinfo=UTC)
        return date if date.year > 1980 else None
    return None

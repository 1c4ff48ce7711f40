"""Getting each page's words, from the text layer or by OCR, through programs that run apart."""

import json
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, ENCRYPTED, Extraction, Unreadable
from retrieval.readers.pdf.forms import labelled_phrases, with_fields
from retrieval.readers.pdf.geometry import TICKS, Box, Text
from retrieval.readers.pdf.ruled import Table, ruled_tables
from retrieval.readers.pdf.text_layer import turned
from retrieval.readers.pdf.ticks import with_ticks
from retrieval.readers.pdf.watermarks import take_watermarks

_MEMORY_TO_UNPACKED = 3
_MARGIN = 0.14
_OUTLINED_TEXT = 1000  # segments of paths, on a page with no text
_EARLIER_OCR = Extraction(0.7, "ocr")
_BEST_OCR, _WORST_OCR = 0.85, 0.2
_ILLEGIBLE = 0.5


@dataclass
class Page:
    number: int
    box: Box
    phrases: list[Text]
    tables: list[Table]
    asides: list[str] = field(default_factory=list)  # watermarks, and text at another angle
    extraction: Extraction = Extraction()
    needs_ocr: bool = False
    has_struck_text: bool = False
    has_large_picture: bool = False
    has_unread_fields: bool = False

    def in_margin(self, text: Box) -> bool:
        return (
            not _MARGIN < (text.middle - self.box.top) / (self.box.bottom - self.box.top or 1) < 1 - _MARGIN
        )


def text_layer(path: str) -> tuple[dict[str, Any], list[Page]]:
    """What the file states of itself, and its pages."""
    memory = round(settings.LASTRO_MAX_UNPACKED_MB * _MEMORY_TO_UNPACKED)
    with (
        closing(_output_of("text_layer.py", path, memory)) as output,
        closing(_output_of("fields.py", path, memory)) as forms,  # which starts at the first field, if any
    ):
        stated = next(output, {})
        if "pages" not in stated:
            raise Unreadable(ENCRYPTED if stated.get("locked") else DAMAGED)
        limits.check_pages(stated["pages"])
        pages, letters = [], 0
        numbered_forms = enumerate(forms, 1)
        watermarks: set[str] = set()
        for number, found in enumerate(output, 1):
            form = (
                next((each for n, each in numbered_forms if n == number), {}) if found["has_fields"] else {}
            )
            found["fields"] = form.get("fields", [])
            letters += sum(len(word["text"]) for word in found["words"] + found["fields"])
            limits.check_markup(letters)
            pages.append(_written(number, found, watermarks))
            pages[-1].has_unread_fields = found["has_fields"] and not form
    if len(pages) < stated["pages"]:
        raise Unreadable(
            _(
                "Page %(page)d is damaged, or too complex to read within the time limit and "
                "%(memory)d MB of memory. Print the file to a new PDF, or raise LASTRO_MAX_UNPACKED_MB."
            )
            % {"page": len(pages) + 1, "memory": memory}
        )
    return stated, pages


def has_ocr() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


def recognized(path: str, numbers: Sequence[int]) -> Iterator[Page]:
    limits.check_scanned_pages(len(numbers))
    with closing(_output_of("ocr.py", path, *numbers)) as output:
        for number in numbers:
            if (found := next(output, None)) is None:
                raise Unreadable(_("OCR stopped at page %d. The worker's log may say why.") % number)
            scores = [word.pop("confidence") for word in found["words"]]
            for word, score in zip(found["words"], scores, strict=True):
                if score < _ILLEGIBLE and any(map(str.isdigit, word["text"])):  # better none than a wrong one
                    word["text"] = "[?]"
            page = _page(number, found, _words(found["words"]))
            # A word is as sure as its least sure character.
            quality = max(_BEST_OCR * fmean(scores or [0]) ** 2, _WORST_OCR)
            page.extraction = Extraction(round(quality, 2), "ocr")
            yield page


def _output_of(program: str, *arguments: object) -> Generator[dict[str, Any], None, None]:
    command = [sys.executable, "-P", str(Path(__file__).with_name(program)), *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            yield from (json.loads(line) for line in process.stdout or () if line.endswith(b"\n"))
        finally:
            process.kill()


def _written(number: int, found: dict[str, Any], watermarks: set[str]) -> Page:
    is_picture = found["pictured"] > 0.6
    hidden = [word.pop("invisible") for word in found["words"]]
    box = Box(*found["box"])
    # Unseen text over a picture is an earlier OCR's. Anywhere else, no reader of the page sees it.
    shown = [word for word, unseen in zip(found["words"], hidden, strict=True) if is_picture or not unseen]
    shown = [word for word in shown if box.holds(Box(*word["box"]))]
    # The sizes that an OCR gives are too rough to tell a watermark by.
    shown, marks = (shown, []) if is_picture and any(hidden) else take_watermarks(shown, box, watermarks)
    words = _words(with_ticks(shown, [Box(*frame) for frame in found["frames"]]))
    letters = "".join(word.text for word in words)
    if sum(not letter.isprintable() or letter == "\ufffd" for letter in letters) > 0.3 * len(letters):
        return Page(number, box, [], [], needs_ocr=True)  # its fonts don't say which letters they draw
    level = [rule for rule in (Box(*rule) for rule in found["rules"]) if rule.bottom - rule.top < 2]
    standing = [word for word in words if word.text in TICKS or not _is_struck(word, level)]
    fields = [(field["text"], Box(*turned(field["box"], found["angle"]))) for field in found["fields"]]
    page = _page(number, found, with_fields(standing, fields) if fields else standing)
    page.asides, page.has_struck_text = found["asides"] + marks, len(standing) < len(words)
    if is_picture and any(hidden):
        page.extraction = _EARLIER_OCR
    # A scan often has real text too: a signature's stamp, a page number.
    in_body = sum(not page.in_margin(word) for word in words)
    in_body += sum(len(text.split()) for text, _ in fields if text not in TICKS)
    is_drawn = found["pictured"] > 0.02 or found["paths"] > _OUTLINED_TEXT
    page.needs_ocr = (is_drawn and not in_body) or (is_picture and in_body < 15 and not any(hidden))
    page.has_large_picture = found["pictured"] > 0.15 and not is_picture and not page.needs_ocr
    return page


def _is_struck(word: Text, rules: list[Box]) -> bool:
    """Whether a line is drawn through the word, as laws and contracts do with revoked wording."""
    reach = 0.15 * (word.bottom - word.top)
    middle = word.middle + reach / 2
    return any(
        abs(rule.top - middle) < reach
        and rule.left < word.left + 2
        and word.right - 0.6 * word.size < rule.right
        for rule in rules
    )


def _words(found: list[dict[str, Any]]) -> list[Text]:
    return [
        Text(*word["box"], word["text"], word["size"] or 1, word.get("bold", False), order)  # type: ignore[call-arg]
        for order, word in enumerate(found)
    ]


def _page(number: int, found: dict[str, Any], words: list[Text]) -> Page:
    tables, rest = ruled_tables([Box(*rule) for rule in found["rules"]], words, number)
    return Page(number, Box(*found["box"]), labelled_phrases(rest), tables)

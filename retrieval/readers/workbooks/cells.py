"""What each workbook format gives: its sheets, with their cells, notes and text boxes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from retrieval.readers import limits

EMPTY_CELLS_AS_ONE = 10
# Excel saves a thread as a note too, after a notice in the user's language that ends in this address.
_THREAD_NOTICE = "linkid=870924"
_THREAD_LABEL = re.compile(r"^\w+ ?:\s*?$", re.M)
_GOOGLE_MARKS = re.compile(r"^(?:={6}|-{4,6}|ID#[\w-]+)\r?$", re.M)

Run = tuple[str, bool]  # a text, and whether it is struck out


class Cell(NamedTuple):
    value: object
    code: str = "General"  # its number format, in Excel's notation
    bold: bool = False
    struck: bool = False
    partly_struck: bool = False  # `value` is what is left
    uncalculated: bool = False
    shown: str = ""  # its text, if the file has that in place of a format


class Note(NamedTuple):
    row: int
    column: int
    text: str
    author: str = ""  # only in a thread, where it tells the replies apart


class Merge(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    """Rows count from 1 and columns from 0. Empty rows and cells are not listed."""

    name: str
    hidden: bool = False
    rows: Iterable[tuple[int, dict[int, Cell]]] = ()
    merges: list[Merge] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    boxes: list[list[Run]] = field(default_factory=list)


def unstruck(runs: Iterable[Run]) -> str:
    # A break that is struck with its line still parts the lines around it.
    return "".join("\n" * ("\n" in text) if struck else text for text, struck in runs)


def has_struck(runs: Iterable[Run]) -> bool:
    return any(struck and text.strip() for text, struck in runs)


def rich_cell(runs: list[Run], bold: bool) -> Cell:
    left = unstruck(runs)
    if left.strip():
        return Cell(left, bold=bold, partly_struck=has_struck(runs))
    return Cell("".join(text for text, _ in runs), bold=bold, struck=has_struck(runs))


def note_text(runs: Iterable[Run], author: str) -> str:
    """A note without what programs add to it, such as its author's name on the first line."""
    text = unstruck(runs).strip()
    if _THREAD_NOTICE in text:
        text = _THREAD_LABEL.sub("", text.partition(_THREAD_NOTICE)[2].lstrip("."))
    if author:
        text = text.removeprefix(f"{author}:")
    return " ".join(_GOOGLE_MARKS.sub("", text).split())


def check_sheet_markup(parts: Iterable[bytes], filled_row: re.Pattern[bytes], cell_tag: bytes) -> None:
    """Checks the limits before any sheet is parsed. Tags are limited by row, as each is parsed whole."""
    rows = cells = 0
    for xml in parts:
        cells += xml.count(cell_tag) // EMPTY_CELLS_AS_ONE
        limits.check_rows(rows, cells)
        for _ in filled_row.finditer(xml):
            rows += 1
            limits.check_rows(rows)
        start = 0
        for end in chain((found.end() for found in re.finditer(b"row>", xml)), [len(xml)]):
            limits.check_tags(xml.count(b"<", start, end))
            start = end

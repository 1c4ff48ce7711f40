"""From lines in reading order to headings, paragraphs and rows, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import cast

from retrieval.readers.base import Block, Extraction
from retrieval.readers.pdf.aligned import lines_and_tables
from retrieval.readers.pdf.broken_rows import mend_last_row
from retrieval.readers.pdf.columns import regions
from retrieval.readers.pdf.geometry import MARKER, TICKS, Box, Text, lines
from retrieval.readers.pdf.pages import Page
from retrieval.readers.pdf.ruled import Table
from retrieval.readers.tables import could_be_header, is_figure, table_blocks
from retrieval.text.words import FUNCTION_WORDS

_INFERRED = Extraction(0.8, "layout")
_LABEL = re.compile(r"[^\W\d][\w .'-]{0,30}:\s|Art\. ?\d|§ ?\d|[IVXL]+ [-–] ")
_SENTENCE_END = re.compile(r"[.!?:;][\"”)]?(?:\^\d+)?$")
_AFTER_HYPHEN = {"se", "lhe", "lhes", "feira", "feiras", "mail", "mails"}
_LEADING_ON = FUNCTION_WORDS
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\u00ad": "-"})
_LONGEST_HEADING = 150
_LONGEST_BOLD_HEADING = 80
_SHORTEST_WRAPPED_LINE = 25


@dataclass
class _Paragraph:
    lines: list[Text]
    page: Page
    opens_column: bool

    @property
    def size(self) -> float:
        return median_low(line.size for line in self.lines)


def page_blocks(pages: Sequence[Page]) -> Iterator[Block]:
    parts: list[_Paragraph | Table] = []
    for page in pages:
        if table := _table_at_the_end(parts):
            mend_last_row(table, page)
        parts += _parts(page)
    sizes: Counter[float] = Counter()
    vocabulary: set[str] = set()
    for page in pages:
        for text in page.phrases:
            sizes[round(text.size * 2) / 2] += len(text.text)
            vocabulary.update(re.findall(r"\w+(?:-\w+)*", text.text.lower()))
            vocabulary.update(re.findall(r"-\w{5,}", text.text.lower()))
    usual = max(sizes, key=sizes.__getitem__, default=10) or 1
    by_number = {page.number: page for page in pages}
    for part in _rejoined(parts, usual):
        if isinstance(part, Table):
            for block in table_blocks(part.rows):
                yield replace(block, extraction=by_number[int(block.location["page"])].extraction)
        elif part.lines:
            yield _block(part, usual, vocabulary)


def _table_at_the_end(parts: list[_Paragraph | Table]) -> Table | None:
    for part in reversed(parts[-3:]):
        if isinstance(part, Table):
            return part
        if not part.page.in_margin(part.lines[0]) or len(part.lines) > 1:
            break
    return None


def _parts(page: Page) -> Iterator[_Paragraph | Table]:
    for region in regions([*page.phrases, *page.tables]):
        found: list[Box] = []
        for is_text, boxes in groupby(
            sorted(region, key=lambda box: box.top), lambda box: isinstance(box, Text)
        ):
            run = list(boxes)
            found += lines_and_tables(lines(cast(list[Text], run)), page.number) if is_text else run
        if page.extraction == Extraction() and any(isinstance(box, Table) and box.inferred for box in found):
            page.extraction = _INFERRED
        yield from _paragraphs(found, page)


def _paragraphs(column: list[Box], page: Page) -> Iterator[_Paragraph | Table]:
    stack = [box for box in column if isinstance(box, Text)]
    pitches = sorted((b.middle - a.middle) / a.size for a, b in pairwise(stack))
    pitch = min(max(pitches[len(pitches) // 4], 1.2), 2.4) if pitches else 1.2
    right = max((line.right for line in stack), default=0)
    parts: list[_Paragraph | Table] = []
    for box in column:
        last = parts[-1] if parts else None
        if isinstance(box, Table):
            parts.append(box)
        elif isinstance(box, Text):
            if isinstance(last, _Paragraph) and _wraps(last.lines[-1], box, pitch, right, page):
                last.lines.append(box)
            else:
                parts.append(_Paragraph([box], page, opens_column=not parts))
    yield from parts


def _wraps(line: Text, following: Text, pitch: float, right: float, page: Page) -> bool:
    """Whether the line only ran out of room."""
    distance = (following.middle - line.middle) / line.size
    first_word = following.text.split()[0]
    is_open = not _SENTENCE_END.search(line.text)
    if not _same_size(line.size, following.size, page) or following.is_entry and not first_word[0].islower():
        return False
    if MARKER.fullmatch(first_word) and not (is_open and first_word == following.text):
        return False
    if first_word[0].islower() and is_open:
        return distance < pitch + 1
    if line.is_entry and line.text[0] not in TICKS:
        return False
    if distance > pitch + 0.35 or line.bold != following.bold and (line.bold or not is_open):
        return False
    if _LABEL.match(following.text) and (not is_open or _LABEL.match(line.text)):
        return False
    if len(line.text) >= _SHORTEST_WRAPPED_LINE and line.text.split()[-1] in _LEADING_ON:
        return True
    if is_open and len(line.text) > _LONGEST_BOLD_HEADING and first_word[0].isdigit():
        return True
    is_full = line.right + (len(first_word) + 2) * 0.6 * line.size > right
    return len(line.text) >= _SHORTEST_WRAPPED_LINE and (is_full or line.bold and is_open)


def _same_size(size: float, other: float, page: Page) -> bool:
    return abs(size - other) < (0.4 if page.extraction.method == "ocr" else 0.12) * max(size, other)


def _rejoined(parts: list[_Paragraph | Table], usual: float) -> list[_Paragraph | Table]:
    """Mends the sentences and tables that the end of a column or page cut in two."""
    kept: list[_Paragraph | Table] = []
    for part in parts:
        if isinstance(part, Table):
            if kept and isinstance(kept[-1], Table) and _continues(kept[-1], part):
                heading = [row.cells for row in kept[-1].rows[:3]]
                kept[-1].rows += [row for i, row in enumerate(part.rows) if i > 2 or row.cells not in heading]
                continue
        elif part.opens_column:
            past_footnotes = (
                each
                for each in reversed(kept[-12:])
                if isinstance(each, Table) or each.size > 0.93 * min(usual, part.size)
            )
            if isinstance(before := next(past_footnotes, None), _Paragraph):
                _finish_sentence(before, part)
        if isinstance(part, Table) or part.lines:
            kept.append(part)
    return kept


def _finish_sentence(before: _Paragraph, after: _Paragraph) -> None:
    """Moves the rest of a cut sentence back to `before`. Later ones stay, to be cited on their own page."""
    last, first = before.lines[-1], after.lines[0]
    is_cut = (
        first.text[0].islower() or len(before.lines) > 1 and last.right > before.lines[-2].right - last.size
    )
    if _SENTENCE_END.search(last.text) or not is_cut or not _same_size(last.size, first.size, after.page):
        return
    if first.is_entry or first.bold != last.bold or MARKER.fullmatch(first.text.split()[0]):
        return
    while after.lines:
        line = after.lines.pop(0)
        end = re.search(r"(?<=\w{4}[.!?]) (?=[A-ZÀ-Ú])", line.text) if before.page is not after.page else None
        if end:
            before.lines.append(replace(line, text=line.text[: end.start()]))
            after.lines.insert(0, replace(line, text=line.text[end.end() :]))
            return
        before.lines.append(line)
        if before.page is not after.page and re.search(r"\w{4}[.!?]$", line.text):
            return


def _continues(table: Table, following: Table) -> bool:
    first = following.rows[0]
    if table.rows[-1].location == first.location or len(table.columns) != len(following.columns):
        return False
    if not all(a.shares_width_with(b) for a, b in zip(table.columns, following.columns, strict=True)):
        return False
    over_figures = any(is_figure(cell) for row in following.rows[1:2] for cell in row.filled)
    has_own_header = could_be_header(first) and not first.is_banner and (first.marked or over_figures)
    return not has_own_header or first.cells in [row.cells for row in table.rows[:3]]


def _block(paragraph: _Paragraph, usual: float, vocabulary: set[str]) -> Block:
    text = _unwrapped([line.text.translate(_LIGATURES) for line in paragraph.lines], vocabulary)
    page = paragraph.page
    block = Block(text, location={"page": page.number}, extraction=page.extraction)
    if level := _heading_level(paragraph, text, usual):
        return replace(block, kind="heading", level=level)
    marker, _, rest = text.partition(" ")
    if MARKER.fullmatch(marker) and rest:
        return replace(block, kind="item", text=text if len(marker) > 1 else f"- {rest}")
    return block


def _heading_level(paragraph: _Paragraph, text: str, usual: float) -> int:
    """Returns the heading level, or 0. Headings are never quoted, so what may state a fact is not one."""
    if (
        len(text) > _LONGEST_HEADING
        or paragraph.lines[0].is_entry
        or re.search(r"[.;,]$|[$%€@]|: .*\d|^[•·-]", text)
        or not re.search(r"[^\W\d]{3}", text)
    ):
        return 0
    is_label = len(text) <= _LONGEST_BOLD_HEADING and ":" not in text and not text[0].islower()
    if paragraph.page.extraction.method == "ocr":  # sizes are rough, and bold is unknown
        return 4 if is_label and text.isupper() and len(text) > 6 and not re.search(r"\d\d", text) else 0
    for level, ratio in enumerate((1.7, 1.3, 1.14), 1):
        if paragraph.size > ratio * usual and (level < 3 or is_label):
            return level
    return 4 if is_label and all(line.bold for line in paragraph.lines) else 0


def _unwrapped(texts: list[str], vocabulary: set[str]) -> str:
    """Joins lines. A hyphen at a line's end stays if the document shows it to be part of the word."""
    parts = []
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        head, tail = re.search(r"([\w-]*\w)-$", text[-40:]), re.match(r"\w+", following)
        if not head or not tail:
            parts.append(f"{text} ")
            continue
        start, end = head[1].lower(), tail[0]
        is_compound = (
            bool({f"{start}-{end}", f"-{end}"} & vocabulary) or end in _AFTER_HYPHEN or len(start) == 1
        )
        is_split = start.isalpha() and end.islower() and end.isalpha() and not is_compound
        parts.append(
            text[:-1] if is_split or start.isalpha() and (start + end).lower() in vocabulary else text
        )
    return "".join(parts).strip()

"""Cutting a document's blocks into chunks, at sentences and never across a heading."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from retrieval.layout import Sentence, ancestors, lines_of
from retrieval.readers.base import Block, Cells, Extraction, Location
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

CHUNK_SIZE = 1200
OVERLAP = 200
LONGEST_SENTENCE = 800
_FEW_WORDS = 3
_DEEPEST = 8
_LONGEST_LABEL = 2  # sentences
_LONGEST_LEAD_IN = 250
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\xa0\u202f\ud800-\udfff\ufeff]")
# People set facts in a heading's type too: a sum, a date after a label, a whole sentence.
_STATEMENT = re.compile(
    r"[$€£] ?\d|\d ?%|\w: \d+[/:,.]\d|\b(?:é|são|será|foi|is|are|was|will)\b.*\d|^(?:\S+ ){5,}\S+\.$"
)


@dataclass(frozen=True)
class Piece:
    """A chunk before it is stored. `start` counts in the document's blocks, joined by line breaks."""

    text: str
    start: int
    headings: list[str]
    sentences: list[Sentence]
    language: str
    extraction: Extraction
    lead_ins: list[str] = field(default_factory=list)  # earlier lines that its first line is nested under

    @property
    def location(self) -> Location:
        heading: Location = {"heading": " > ".join(self.headings)} if self.headings else {}
        return heading | self.sentences[0].location


def cut_into_pieces(blocks: Iterable[Block]) -> Iterator[Piece]:
    offset = 0
    for headings, section in _sections(blocks):
        text = "\n".join(block.text for block in section)
        extraction = section[0].extraction
        sentences = list(_sentences(section, detect_language(text)))
        lines = lines_of(text, sentences)
        line_at = {sentences[n].start: index for index, line in enumerate(lines) for n in line.numbers}
        for window in _windows(sentences):
            start, end = window[0].start, window[-1].end
            inside = [replace(s, start=s.start - start, end=s.end - start) for s in window]
            language = detect_language(text[start:end])
            above = (sentences[lines[index].numbers[-1]] for index in ancestors(lines, line_at[start]))
            lead_ins = [text[s.start : s.end] for s in above if s.end - s.start <= _LONGEST_LEAD_IN]
            yield Piece(text[start:end], offset + start, headings, inside, language, extraction, lead_ins)
        offset += len(text) + 1


def rows_of(blocks: Iterable[Block]) -> Iterator[tuple[int, int, Cells]]:
    """Yields each row that has cells, with its start and end as chunks count them."""
    offset = 0
    for block in map(_cleaned, blocks):
        if block.text and block.cells:
            yield offset, offset + len(block.text), block.cells
        offset += len(block.text) + bool(block.text)


def clean(text: str) -> str:
    return _CONTROL.sub(" ", unicodedata.normalize("NFC", text)).strip()


def _cleaned(block: Block) -> Block:
    text = clean(block.text)
    return block if text == block.text else replace(block, text=text)


def whole_piece(text: str, usual_language: str) -> Piece:
    """Makes one piece of a short typed text. A text of very few words gets `usual_language`."""
    lines = _CONTROL.sub(" ", unicodedata.normalize("NFC", text)).splitlines()
    blocks = [Block(line.strip()) for line in lines if line.strip()]
    text = "\n".join(block.text for block in blocks)
    language = detect_language(text) if len(text.split()) > _FEW_WORDS else usual_language
    return Piece(text, 0, [], list(_sentences(blocks, language)), language, Extraction())


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[list[str], list[Block]]]:
    """Runs of blocks under one heading. A heading with no text of its own joins the one below it."""
    path: list[Block] = []
    section: list[Block] = []
    for block in map(_cleaned, blocks):
        if not block.text:
            if block.kind == "heading":  # an untitled slide or table, which the last title isn't about
                above = [heading for heading in path if heading.level < block.level]
                if section and (above != path or section[-1].kind != "heading"):
                    yield [heading.text for heading in path], section
                    section = []
                path = above
            continue
        if section and _starts_section(section[-1], block):
            yield [heading.text for heading in path], section
            section = []
        if block.kind == "heading":
            path = [heading for heading in path if heading.level < block.level] + [block]
        section.append(block)
    if section:
        yield [heading.text for heading in path], section


def _starts_section(previous: Block, block: Block) -> bool:
    if block.starts_chunk or block.extraction != previous.extraction:
        return True
    return block.kind == "heading" and (previous.kind != "heading" or previous.level >= block.level)


def _sentences(section: list[Block], language: str) -> Iterator[Sentence]:
    offset = 0
    for block in section:
        whole = block.kind in ("heading", "row", "header")
        states = block.kind == "heading" and (block.states or _STATEMENT.search(block.text[:300]))
        kind, depth = "paragraph" if states else block.kind, min(max(block.depth, 0), _DEEPEST)
        for span in [(0, len(block.text))] if whole else sentence_spans(block.text, language):
            for start, end in _bounded(block.text, *span, CHUNK_SIZE if whole else LONGEST_SENTENCE):
                yield Sentence(offset + start, offset + end, kind, block.location, depth)
        offset += len(block.text) + 1


def _bounded(text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """Yields spans of at most `limit` characters, cut at punctuation or else at a space where possible."""
    while end - start > limit:
        joints = (text.rfind(joint, start + limit // 3, start + limit) for joint in (". ", "; ", ", ", " "))
        cut = next((joint + 1 for joint in joints if joint > 0), start + limit)
        yield start, cut
        start = cut
        while text[start].isspace():
            start += 1
    yield start, end


def _labels_next_table(last: Sentence, following: list[Sentence]) -> bool:
    """Whether a label stands between two tables. In one chunk, either's rows would answer for both."""
    kinds = [each.kind for each in following]
    return (
        last.kind == "row"
        and kinds[0] == "paragraph"
        and "row" in kinds
        and following[0].location.get("row") is None
    )


def _windows(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    window: list[Sentence] = []
    for number, sentence in enumerate(sentences):
        if window and _labels_next_table(window[-1], sentences[number : number + _LONGEST_LABEL + 1]):
            yield window
            window = []
        if window and sentence.end - window[0].start > CHUNK_SIZE and window[-1].kind != "heading":
            yield window
            # Rows stand alone, so they need no overlap.
            earliest = max(window[-1].end - OVERLAP, sentence.end - CHUNK_SIZE)
            window = [kept for kept in window[1:] if kept.start >= earliest and sentence.kind != "row"]
        window.append(sentence)
    if window:
        yield window

"""How the lines of a text hang together: an item under its parent, a table under its lead-in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from retrieval.readers.base import Location

Role = Literal["heading", "paragraph", "item", "row"]

# Statutes and contracts number their items in plain paragraphs: "IV - ...", and under those "b) ...".
_ROMAN = r"[IVXL]{1,7} ?[-–—.)] "
_LETTER = r"\(?[a-z]\) "
MARKER = re.compile(rf"[-*+•·▪◦] |\(?\d{{1,3}}(?:\.\d{{1,3}})*[.)] |[a-z]\. |{_ROMAN}|{_LETTER}")
_ARTICLE = re.compile(r"(?i:art(?:igo)?\.? ?\d)")
_PROVISO = re.compile(r"§|(?i:par[aá]grafo (?:[uú]nico|\d|primeiro|segundo|terceiro))")


@dataclass(frozen=True)
class Sentence:
    """A sentence, heading, list item or table row, by its offsets in the chunk."""

    start: int
    end: int
    kind: str
    location: Location = field(default_factory=dict)
    depth: int = 0  # for an item: how many lists enclose its own


@dataclass(frozen=True)
class Line:
    """A paragraph, heading, item or row."""

    numbers: range  # the numbers of its sentences
    role: Role
    depth: int
    parent: int | None  # the line that it can't be understood without
    is_proviso: bool = False  # a statute's "§": it qualifies its parent, and is a whole sentence


def lines_of(text: str, sentences: Sequence[Sentence]) -> list[Line]:
    lines: list[Line] = []
    article: int | None = None
    for numbers in _between_breaks(text, sentences):
        first = sentences[numbers.start]
        opening = text[first.start : first.start + 30]
        role, depth = _role(first, opening)
        if role == "heading" or _ARTICLE.match(opening):
            article = None if role == "heading" else len(lines)
        is_proviso = role == "paragraph" and bool(_PROVISO.match(opening))
        parent = article if is_proviso else _parent(lines, role, depth)
        lines.append(Line(numbers, role, depth, parent, is_proviso))
    return lines


def ancestors(lines: Sequence[Line], index: int) -> list[int]:
    """Returns the indexes of the lines that this one is nested under, outermost first."""
    found: list[int] = []
    parent = lines[index].parent
    while parent is not None:
        found.insert(0, parent)
        parent = lines[parent].parent
    return found


def _between_breaks(text: str, sentences: Sequence[Sentence]) -> Iterator[range]:
    start = 0
    for number in range(1, len(sentences) + 1):
        if number == len(sentences) or "\n" in text[sentences[number - 1].end : sentences[number].start]:
            yield range(start, number)
            start = number


def _role(first: Sentence, opening: str) -> tuple[Role, int]:
    if first.kind in ("heading", "header"):
        return "heading", 0
    if first.kind == "row":
        return "row", 0
    if first.kind == "item":  # with no marker, it goes on from the item above
        return "item", first.depth + (not MARKER.match(opening))
    if re.match(_ROMAN, opening):
        return "item", 0
    return ("item", 1) if re.match(_LETTER, opening) else ("paragraph", 0)


def _parent(above: Sequence[Line], role: Role, depth: int) -> int | None:
    if role not in ("item", "row") or not above:
        return None
    index: int | None = len(above) - 1
    while index is not None and above[index].role == role and above[index].depth >= depth:
        index = above[index].parent
    return index if index is not None and above[index].role in ("paragraph", role) else None

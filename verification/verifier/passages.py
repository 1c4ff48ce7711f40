"""A source, cut into the sentences, items and rows that claims are read against."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import inference
from retrieval.text.literals import Conventions, Literal, conventions_of, extract
from retrieval.text.references import points_back
from retrieval.text.words import FUNCTION_WORDS, stems, words
from verification.verifier.layout import Role, read_blocks, read_sentences
from verification.verifier.markup import plain
from verification.verifier.premises import Frame
from verification.verifier.results import Evidence
from verification.verifier.source_texts import Line, SourceText

_LONGEST_PASSAGE = 500
_PIECE = re.compile(
    rf"(?s:.{{1,{_LONGEST_PASSAGE}}}$|.{{150,{_LONGEST_PASSAGE}}}[.;]\s|.{{1,{_LONGEST_PASSAGE}}}\s|.{{1,{_LONGEST_PASSAGE}}})"
)
_KEY_LENGTH = 6
_DEEPEST_CONTEXT = 3
SPEAKER = re.compile(r"(?:[-*] )?((?:[A-ZÀ-Ý][\w.'’-]* ?){1,3}): ")
_CELL = re.compile(r"(?:^|; )([^:;]{1,60}): ")


@dataclass(frozen=True)
class Passage:
    evidence: Evidence
    reading: str
    language: str
    context: int | None  # the passage without which it can't be understood: a heading, or a pronoun's noun
    origin: SourceText
    conventions: Conventions
    is_row: bool = False

    @property
    def source(self) -> int:
        return self.evidence.source

    @property
    def frame(self) -> Frame:
        return self.origin.frame

    @property
    def is_record(self) -> bool:
        return self.is_row or self.frame.day is not None

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(stems(self.reading, self.language))

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys(self.reading)

    @cached_property
    def literals(self) -> list[Literal]:
        inference.check_time()  # the slowest step of a pass over many passages
        return extract(self.reading, self.language, self.conventions)

    @cached_property
    def cells(self) -> dict[str, range]:
        """For a row: where each column's value stands in the reading."""
        labels = list(_CELL.finditer(self.reading)) if self.is_row else []
        ends = [*(label.start() for label in labels[1:]), len(self.reading)]
        return {label[1]: range(label.end(), end) for label, end in zip(labels, ends, strict=False)}

    def cell(self, column: str) -> str:
        span = self.cells.get(column, range(0))
        return self.reading[span.start : span.stop]

    def literals_in(self, column: str) -> list[Literal]:
        return [each for each in self.literals if each.start in self.cells.get(column, ())]

    def column_of(self, literal: Literal) -> str | None:
        return next((name for name, span in self.cells.items() if literal.start in span), None)


def keys(text: str) -> frozenset[str]:
    """The words' beginnings. Cells are too short to tell their language, which stemming needs."""
    said = (word for word in words(text.replace("_", " ")) if word not in FUNCTION_WORDS)
    return frozenset(word if word.isdigit() else word.removesuffix("s")[:_KEY_LENGTH] for word in said)


def with_context(passages: Sequence[Passage], numbers: Collection[int]) -> list[int]:
    """Returns these passages' numbers and those of their contexts, in the sources' order."""
    found, level = set(numbers), set(numbers)
    for _ in range(_DEEPEST_CONTEXT):
        if not (level := {above for n in level if (above := passages[n].context) is not None}):
            break
        found |= level
    return sorted(found)


def passages_of(
    source: int, origin: SourceText, lines: Sequence[tuple[Line, str]], language: str, first: int
) -> list[Passage]:
    """`first` is the number that the first of them gets."""
    text = origin.text
    conventions = conventions_of("\n".join([*origin.frame.title.split(" > "), text]), language)
    if conventions.day_first is None:
        conventions = replace(conventions, day_first=origin.day_first)
    passages: list[Passage] = []
    last_of_line: dict[int | None, int] = {}
    speaker, previous_end = "", 0
    for number, (line, whole) in enumerate(lines):
        if not number or "\n" in text[previous_end : line.start] or SPEAKER.match(whole):
            opening = SPEAKER.match(whole)
            speaker, said_by = f"{opening[1]}: " if opening else "", ""
        else:
            said_by = speaker
        previous_end = line.end
        for start, end, reading in _pieces(text, line, whole):
            goes_on = start > line.start or (bool(last_of_line) and points_back(reading))
            context = first + len(passages) - 1 if goes_on else last_of_line.get(line.parent)
            last_of_line[number] = first + len(passages)
            evidence = Evidence(source, start, end, text[start:end])
            passages.append(
                Passage(evidence, said_by + reading, language, context, origin, conventions, line.is_row)
            )
    return passages


def lines_of(origin: SourceText, language: str) -> list[tuple[Line, str]]:
    """The lines that the caller gave, or else those of its Markdown, each with its reading."""
    text = origin.text
    if origin.lines is not None:
        return [(line, plain(text[line.start : line.end])) for line in origin.lines]
    blocks = read_blocks(text)
    lines: list[tuple[Line, str]] = []
    last_of_block: dict[int | None, int] = {}
    for sentence in read_sentences(text, blocks, language):
        block = blocks[sentence.block]
        if block.role is not Role.TABLE_HEADER:
            is_row = block.role is Role.ROW or len(_CELL.findall(sentence.reading)) > 1
            above = blocks[block.parent].parent if block.role is Role.ROW and block.parent else block.parent
            lines.append(
                (Line(sentence.start, sentence.end, last_of_block.get(above), is_row), sentence.reading)
            )
            last_of_block[sentence.block] = len(lines) - 1
    return lines


def _pieces(text: str, line: Line, reading: str) -> Iterator[tuple[int, int, str]]:
    """Yields (start, end, reading), cutting a long sentence to fit the checker's window."""
    if len(reading) <= _LONGEST_PASSAGE:
        yield line.start, line.end, reading
        return
    for piece in _PIECE.finditer(text, line.start, line.end):
        yield piece.start(), piece.start() + len(piece[0].rstrip()), plain(piece[0])

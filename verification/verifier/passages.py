"""The sources, cut into sentences and indexed."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import inference
from retrieval.text.language import detect_language
from retrieval.text.literals import Conventions, Kind, Literal, conventions_of, extract
from retrieval.text.references import points_back
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import stems, words
from verification.verifier.layout import Role, read_blocks, read_sentences
from verification.verifier.markup import plain, wording
from verification.verifier.names import Vocabulary
from verification.verifier.premises import Frame
from verification.verifier.results import Evidence
from verification.verifier.source_texts import Line, SourceText

_LONGEST_PASSAGE = 500
_PIECE = re.compile(
    rf"(?s:.{{1,{_LONGEST_PASSAGE}}}$|.{{150,{_LONGEST_PASSAGE}}}[.;]\s|.{{1,{_LONGEST_PASSAGE}}}\s|.{{1,{_LONGEST_PASSAGE}}})"
)
_LONGEST_QUOTED_RUN = 4
_DEEPEST_CONTEXT = 3
_SPEAKER = re.compile(r"(?:[-*] )?((?:[A-ZÀ-Ý][\w.'’-]* ?){1,3}): ")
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
    def literals(self) -> list[Literal]:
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


class Sources:
    def __init__(self, texts: Sequence[str | SourceText]) -> None:
        self.texts = [SourceText(text) if isinstance(text, str) else text for text in texts]
        self.passages: list[Passage] = []
        self.frame_terms: list[frozenset[str]] = []
        self._quotable: dict[str, dict[int, Evidence]] = defaultdict(dict)
        self._latest = {each.thread: each.moment for each in sorted(self.texts, key=lambda text: text.moment)}
        self._vectors: dict[int, np.ndarray] = {}
        for number, text in enumerate(self.texts):
            self._read(number, text)

    def quoted(self, sentence: str) -> tuple[Evidence, ...]:
        """Where this is a whole sentence word for word, once for each source, unless a later one follows."""
        quotes = tuple(self._quotable.get(wording(sentence), {}).values())
        origins = (self.texts[quote.source] for quote in quotes)
        return (
            () if any(each.thread and each.moment < self._latest[each.thread] for each in origins) else quotes
        )

    def vectors(self, numbers: Sequence[int]) -> np.ndarray:
        new = [number for number in numbers if number not in self._vectors]
        self._vectors |= zip(new, inference.embed([self.passages[n].reading for n in new]), strict=True)
        return np.array([self._vectors[number] for number in numbers])

    def with_context(self, numbers: Collection[int]) -> list[int]:
        """Returns these passages' numbers and those of their contexts, in the sources' order."""
        found, level = set(numbers), set(numbers)
        for _ in range(_DEEPEST_CONTEXT):
            level = {above for n in level if (above := self.passages[n].context) is not None}
            found |= level
        return sorted(found)

    def terms_of(self, numbers: Collection[int]) -> frozenset[str]:
        """The words of these passages, their contexts and their frames."""
        read = [self.passages[number] for number in self.with_context(numbers)]
        return frozenset().union(*(each.terms | self.frame_terms[each.source] for each in read))

    @cached_property
    def postings(self) -> dict[str, np.ndarray]:
        """For each word, the passages that have it themselves or in their context or frame."""
        found = defaultdict(list)
        for number in range(len(self.passages)):
            for term in self.terms_of([number]):
                found[term].append(number)
        return {term: np.array(numbers) for term, numbers in found.items()}

    def wordings_of(self, numbers: Iterable[int]) -> list[tuple[str, str]]:
        """The frames and then the readings of these passages, each with its language."""
        read = [self.passages[number] for number in numbers]
        frames = {(f"{each.frame.title} {each.frame.sender}", each.language) for each in read}
        return [*sorted(frames), *((each.reading, each.language) for each in read)]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.wordings_of(range(len(self.passages))))

    @cached_property
    def proper_words(self) -> frozenset[str]:
        """The words that are written only as names, and not just because they open a sentence."""
        names = [f.text for p in self.passages for f in p.literals if f.kind is Kind.NAME and not f.loose]
        names += [text.frame.sender for text in self.texts]
        names += [found[1] for passage in self.passages if (found := _SPEAKER.match(passage.reading))]
        common = (word for passage in self.passages for word in passage.reading.split() if word.islower())
        return frozenset(words(" ".join(names))) - frozenset(words(" ".join(common)))

    @cached_property
    def day_first(self) -> bool | None:
        """The order of dates, if the sources that show one agree."""
        orders = {passage.conventions.day_first for passage in self.passages} - {None}
        return orders.pop() if len(orders) == 1 else None

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self.passages) / max(1, len(self.postings.get(term, ()))))

    def _read(self, source: int, origin: SourceText) -> None:
        text, language = origin.text, detect_language(origin.text)
        self.frame_terms.append(frozenset(stems(f"{origin.frame.title} {origin.frame.sender}", language)))
        given = [(line, plain(text[line.start : line.end])) for line in origin.lines or ()]
        lines = _lines(text, language) if origin.lines is None else given
        conventions = conventions_of("\n".join([*origin.frame.title.split(" > "), text]), language)
        if conventions.day_first is None:
            conventions = replace(conventions, day_first=origin.day_first)
        last_of_line: dict[int | None, int] = {}
        speaker, previous_end = "", 0
        for number, (line, whole) in enumerate(lines):
            if not number or "\n" in text[previous_end : line.start] or _SPEAKER.match(whole):
                opening = _SPEAKER.match(whole)
                speaker, said_by = f"{opening[1]}: " if opening else "", ""
            else:
                said_by = speaker
            previous_end = line.end
            for start, end, reading in _pieces(text, line, whole):
                goes_on = start > line.start or (bool(last_of_line) and points_back(reading))
                context = len(self.passages) - 1 if goes_on else last_of_line.get(line.parent)
                last_of_line[number] = len(self.passages)
                evidence = Evidence(source, start, end, text[start:end])
                self.passages.append(
                    Passage(evidence, said_by + reading, language, context, origin, conventions, line.is_row)
                )
        runs = [
            (first.start, last.end)
            for number, (first, _) in enumerate(lines)
            for last, _ in lines[number : number + _LONGEST_QUOTED_RUN]
        ]
        for start, end in dict.fromkeys([*runs, *sentence_spans(text, language)]):
            quote = text[start:end]
            self._quotable[wording(quote)].setdefault(source, Evidence(source, start, end, quote))


def _lines(text: str, language: str) -> list[tuple[Line, str]]:
    """Reads Markdown into lines, each with its reading."""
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

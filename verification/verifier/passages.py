"""The sources, cut into sentences and indexed."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import inference
from retrieval.text.language import detect_language
from retrieval.text.literals import Literal, extract
from retrieval.text.references import points_back
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import stems, words
from verification.verifier.layout import Role, Sentence, read_blocks, read_sentences
from verification.verifier.markup import plain, wording
from verification.verifier.results import Evidence

_LONGEST_PASSAGE = 500
_PIECE = re.compile(
    rf"(?s:.{{1,{_LONGEST_PASSAGE}}}$|.{{150,{_LONGEST_PASSAGE}}}[.;]\s|.{{1,{_LONGEST_PASSAGE}}}\s|.{{1,{_LONGEST_PASSAGE}}})"
)
_LONGEST_QUOTED_RUN = 4


@dataclass(frozen=True)
class Passage:
    evidence: Evidence
    reading: str
    language: str
    context: int | None  # the passage without which it can't be understood: a heading, or a pronoun's noun

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(stems(self.reading, self.language))

    @cached_property
    def literals(self) -> list[Literal]:
        return extract(self.reading, self.language)


class Sources:
    def __init__(self, texts: Sequence[str]) -> None:
        self.count = len(texts)
        self.passages: list[Passage] = []
        self._quotable: dict[str, dict[int, Evidence]] = defaultdict(dict)
        for number, text in enumerate(texts):
            self._read(number, text)

    def quoted(self, sentence: str) -> tuple[Evidence, ...]:
        """Where this is a whole sentence word for word, once for each source."""
        return tuple(self._quotable.get(wording(sentence), {}).values())

    @cached_property
    def vectors(self) -> np.ndarray:
        return inference.embed([passage.reading for passage in self.passages])

    @cached_property
    def origins(self) -> np.ndarray:
        return np.array([passage.evidence.source for passage in self.passages])

    @cached_property
    def postings(self) -> dict[str, np.ndarray]:
        found = defaultdict(list)
        for number, passage in enumerate(self.passages):
            for term in passage.terms:
                found[term].append(number)
        return {term: np.array(numbers) for term, numbers in found.items()}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for passage in self.passages for word in words(passage.reading))

    @cached_property
    def initials(self) -> frozenset[str]:
        """The initials of every two to four content words in a row, since "HR" may be "human resources"."""
        rows = ("".join(term[0] for term in stems(p.reading, p.language)) for p in self.passages)
        return frozenset(row[at : at + size] for row in rows for at in range(len(row)) for size in (2, 3, 4))

    @cached_property
    def acronyms(self) -> frozenset[str]:
        return frozenset(found for p in self.passages for found in re.findall(r"\b[A-Z]{2,6}\b", p.reading))

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self.passages) / max(1, len(self.postings.get(term, ()))))

    def _read(self, source: int, text: str) -> None:
        language = detect_language(text)
        blocks = read_blocks(text)
        sentences = read_sentences(text, blocks, language)
        last_of_block: dict[int | None, int] = {}
        for sentence in sentences:
            block = blocks[sentence.block]
            if block.role is Role.TABLE_HEADER:
                continue
            for start, end, reading in _pieces(text, sentence):
                goes_on = start > sentence.start or (bool(last_of_block) and points_back(reading))
                context = len(self.passages) - 1 if goes_on else last_of_block.get(block.parent)
                last_of_block[sentence.block] = len(self.passages)
                evidence = Evidence(source, start, end, text[start:end])
                self.passages.append(Passage(evidence, reading, language, context))
        runs = [
            (first.start, last.end)
            for number, first in enumerate(sentences)
            for last in sentences[number : number + _LONGEST_QUOTED_RUN]
        ]
        for start, end in dict.fromkeys([*runs, *sentence_spans(text, language)]):
            quote = text[start:end]
            self._quotable[wording(quote)].setdefault(source, Evidence(source, start, end, quote))


def _pieces(text: str, sentence: Sentence) -> Iterator[tuple[int, int, str]]:
    """Yields (start, end, reading), cutting a long sentence to fit the entailment model's window."""
    if len(sentence.reading) <= _LONGEST_PASSAGE:
        yield sentence.start, sentence.end, sentence.reading
        return
    for piece in _PIECE.finditer(text, sentence.start, sentence.end):
        yield piece.start(), piece.start() + len(piece[0].rstrip()), plain(piece[0])

"""An answer beside its sources, as every detector reads them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import inference
from retrieval.text.language import detect_language
from retrieval.text.literals import Literal, extract
from retrieval.text.words import stems, words
from verification.verifier import CheckedClaim, Evidence
from verification.verifier.layout import Block, read_blocks, read_sentences
from verification.verifier.markup import blank_marks

_TERM_LENGTH = 5


@dataclass(frozen=True)
class Origin:
    """A source, with what is known of it besides its text."""

    text: str
    title: str = ""
    is_quoted: bool = False  # an earlier message, as a reply or a forward repeats it


@dataclass(frozen=True)
class Line:
    """A sentence of a source."""

    evidence: Evidence
    block: Block
    language: str

    @property
    def text(self) -> str:
        return self.evidence.text

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.text, self.language)

    @cached_property
    def literals(self) -> list[Literal]:
        return extract(self.text, self.language)

    def is_within(self, other: Evidence) -> bool:
        own = self.evidence
        return own.source == other.source and own.start < other.end and other.start < own.end


class Reading:
    """An answer with its claims and sources, each of which is split into sentences on first use.

    `earlier` has previous answers that were drawn from the same sources.
    """

    def __init__(
        self,
        answer: str,
        claims: Sequence[CheckedClaim],
        sources: Sequence[Origin],
        question: str = "",
        earlier: Sequence[str] = (),
    ) -> None:
        self.answer, self.claims, self.sources = answer, claims, sources
        self.question, self.earlier = question, earlier
        self.unmarked = blank_marks(answer)
        self.language = detect_language(self.unmarked)
        self._lines: dict[int, list[Line]] = {}

    def lines(self, source: int) -> list[Line]:
        if source not in self._lines:
            inference.check_time()
            text = self.sources[source].text
            blocks, language = read_blocks(text), detect_language(text)
            self._lines[source] = [
                Line(Evidence(source, s.start, s.end, text[s.start : s.end]), blocks[s.block], language)
                for s in read_sentences(text, blocks, language)
            ]
        return self._lines[source]

    def lines_within(self, evidence: Evidence) -> list[Line]:
        lines = self.lines(evidence.source)
        first = bisect_right(lines, evidence.start, key=lambda line: line.evidence.end)
        return lines[first : bisect_left(lines, evidence.end, key=lambda line: line.evidence.start)]

    def lines_after(self, line: Line, count: int) -> list[Line]:
        lines = self.lines(line.evidence.source)
        first = bisect_right(lines, line.evidence.start, key=lambda each: each.evidence.start)
        return lines[first : first + count]

    def claims_resting_on(self, part: Line) -> set[int]:
        """The places of the claims whose evidence has any of this part of a source."""
        return {
            place
            for line in self.lines_within(part.evidence)
            for place, evidence in self._evidence_by_line.get(line, ())
            if part.is_within(evidence)
        }

    @cached_property
    def _evidence_by_line(self) -> dict[Line, list[tuple[int, Evidence]]]:
        found = defaultdict(list)
        for place, claim in enumerate(self.claims):
            for evidence in claim.evidence:
                for line in self.lines_within(evidence):
                    found[line].append((place, evidence))
        return found

    @cached_property
    def footings(self) -> list[tuple[CheckedClaim, Line]]:
        """Each claim that has evidence, with the one sentence that it most rests on."""
        return [(claim, line) for claim in self.claims if (line := self._footing(claim))]

    def says_instead(self, position: int) -> tuple[Evidence, ...]:
        """What the sources say on the subject of the claim at this place, or of the last one before it."""
        lines = [line for claim, line in self.footings if claim.start <= position] or [
            line for _, line in self.footings[:1]
        ]
        return tuple(line.evidence for line in lines[-1:])

    def has(self, wording: str, *, or_question: bool = False) -> bool:
        """Whether a source has these words in a row, whatever their case and punctuation."""
        inference.check_time()
        wanted = spelled(wording)
        return wanted in self._spelled_sources or (or_question and wanted in spelled(self.question))

    @cached_property
    def _spelled_sources(self) -> str:
        return "|".join(spelled(f"{source.title} {source.text}") for source in self.sources)

    def _footing(self, claim: CheckedClaim) -> Line | None:
        cited = [each for each in claim.evidence if each.source + 1 in claim.cited]
        lines = [line for each in cited or claim.evidence for line in self.lines_within(each)]
        terms = {language: terms_of(claim.text, language) for language in {line.language for line in lines}}
        return max(lines, key=lambda line: len(line.terms & terms[line.language]), default=None)


def is_quotation(claim: CheckedClaim) -> bool:
    return bool(claim.votes.get("quotation"))


def spelled(text: str) -> str:
    return f" {' '.join(words(text))} "


def terms_of(text: str, language: str) -> frozenset[str]:
    return frozenset(term[:_TERM_LENGTH] for term in stems(blank_marks(text), language))


def share_in(terms: frozenset[str], others: frozenset[str]) -> float:
    return len(terms & others) / len(terms) if terms else 1.0

"""Chunks that follow one another, as one text: a list does not end where its chunk does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from assistant.answer.evidence.conflicts import Key, set_aside_outranked
from assistant.answer.evidence.scope import Scope
from retrieval.layout import Line, Sentence, lines_of
from retrieval.models import Chunk
from retrieval.search.hits import Hit
from trust.models import Correction

Place = tuple[Hit, int]  # a sentence, by its number in its chunk

_CHUNKS_AROUND = 3


class Stretch:
    """Consecutive chunks as one text. Sentences are numbered from 0, once each even where chunks overlap."""

    def __init__(self, hits: Sequence[Hit], replacements: Mapping[Place, list[Place]] | None = None) -> None:
        self.hits = hits
        self.places: list[Place] = []
        self.number_of: dict[Place, int] = {}
        at: dict[int, int] = {}
        for hit in hits:
            for number, sentence in enumerate(hit.chunk.sentences):
                own = at.setdefault(hit.chunk.start + sentence.start, len(self.places))
                self.number_of[hit, number] = own
                if own == len(self.places):
                    self.places.append((hit, number))
        self.texts = [hit.sentence_texts[number] for hit, number in self.places]
        self.retired = {own for (hit, number), own in self.number_of.items() if number in hit.chunk.retired}
        # Maps a retired sentence to its correction, or to the sentence that outranks it.
        self.replacements = {
            self.number_of[place]: new
            for place, new in (replacements or {}).items()
            if place in self.number_of
        }

    @cached_property
    def lines(self) -> list[Line]:
        text = ""
        sentences: list[Sentence] = []
        for (hit, number), said in zip(self.places, self.texts, strict=True):
            opens_line = any(line.numbers.start == number for line in hit.chunk.lines)
            text += "\n" if opens_line else " "
            sentences.append(replace(hit.chunk.sentences[number], start=len(text), end=len(text) + len(said)))
            text += said
        return lines_of(text, sentences)

    @cached_property
    def line_of(self) -> list[int]:
        """The index in `lines` of each sentence's line."""
        return [index for index, line in enumerate(self.lines) for _ in line.numbers]

    def length(self, numbers: set[int] | range) -> int:
        return sum(len(self.texts[number]) + 1 for number in numbers)


def around(scope: Scope, hit: Hit, known: Sequence[Hit]) -> Stretch:
    """Returns the hit's stretch, with nearby chunks of its section. Hits in `known` keep their scores."""
    chunk = hit.chunk
    if chunk.pk is None or chunk.subject:  # a web result or a correction
        return Stretch([hit])
    near = range(max(chunk.position - _CHUNKS_AROUND, 0), chunk.position + _CHUNKS_AROUND + 1)
    chunks = scope.chunks(document=chunk.document_id, position__in=near, born_of=None)
    if chunk not in chunks:
        return Stretch([hit])
    start = end = chunks.index(chunk)
    while start and _goes_on(chunks[start - 1], chunks[start]):
        start -= 1
    while end + 1 < len(chunks) and _goes_on(chunks[end], chunks[end + 1]):
        end += 1
    hits = as_hits(chunks[start : end + 1], [*known, hit], hit.relevance)
    return Stretch(hits, replacements_in(scope, hits))


def as_hits(chunks: Sequence[Chunk], known: Sequence[Hit], relevance: float) -> list[Hit]:
    hits = {hit.chunk.pk: hit for hit in known}
    return [hits.get(chunk.pk) or Hit(chunk, 0, [], 0, relevance=relevance) for chunk in chunks]


def replacements_in(scope: Scope, hits: list[Hit]) -> dict[Place, list[Place]]:
    """Retires outranked sentences, and maps each outranked or corrected one to its replacement."""
    leaders = set_aside_outranked(scope.viewer, hits, scope.trust_threshold, scope.as_said)
    new: dict[Key, tuple[int, int | None]] = {key: side.key for key, side in leaders.items()}
    if with_retired := [hit.chunk.pk for hit in hits if hit.chunk.retired]:
        applied = Correction.objects.of_tenant(scope.viewer.site_id).filter(status=Correction.Status.APPLIED)
        rows = applied.filter(original__in=with_retired).values_list("original", "sentences", "corrected")
        new |= {(original, numbers[0]): (corrected, None) for original, numbers, corrected in rows}
    if not new:
        return {}
    trusted = replace(scope, document_ids=()).chunks(pk__in=[pk for pk, _ in new.values()])
    by_id = {hit.chunk.pk: hit for hit in [*as_hits(trusted, hits, hits[0].relevance), *hits]}
    return {
        (by_id[old], number): [
            (by_id[pk], n)
            for n in range(len(by_id[pk].sentence_texts))
            if only in (None, n) and n not in by_id[pk].chunk.retired
        ]
        for (old, number), (pk, only) in new.items()
        if pk in by_id
    }


def _goes_on(earlier: Chunk, later: Chunk) -> bool:
    same_section = earlier.location.get("heading") == later.location.get("heading")
    touches = later.start <= earlier.end + 1 and later.extraction == earlier.extraction
    return same_section and touches and later.sentences[0].kind not in ("heading", "header")

"""Minutes and messages as entries: an agenda item with what hangs from it, or a paragraph."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from uuid import UUID

from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.stretches import Stretch, as_hits, replacements_in
from assistant.answer.reader.blocks import headings_of, quoted_lines, stamp
from assistant.answer.reader.excerpts import Excerpt
from assistant.answer.reader.records.notes import Notes
from assistant.answer.reader.units import entries_under, with_nested
from assistant.answer.types.blocks import Block
from retrieval.layout import ancestors
from retrieval.models import Chunk, Document
from retrieval.search.hits import Hit
from retrieval.text.courtesies import is_courtesy
from retrieval.text.terms import index_terms
from retrieval.text.words import fold

_LONGEST_ENTRY, _LONGEST_RUN = 650, 350  # characters
_ADDRESS = re.compile(r" ?\(?https?://\S+")


@dataclass(eq=False)
class Entry:
    stretch: Stretch
    numbers: list[int]
    above: list[int]  # the sentences that it hangs from

    @property
    def hit(self) -> Hit:
        return self.stretch.places[self.numbers[0]][0]

    @property
    def document(self) -> Document:
        return self.hit.chunk.document

    @property
    def moment(self) -> datetime:
        return self.document.published_at or self.document.uploaded_at

    @property
    def is_dated(self) -> bool:
        return self.document.published_at is not None

    @property
    def places(self) -> list[tuple[int, int]]:
        """Each sentence, as its chunk's id and its number there."""
        return [(hit.chunk.pk, own) for hit, own in map(self.stretch.places.__getitem__, self.numbers)]

    @cached_property
    def text(self) -> str:
        return _ADDRESS.sub("", " ".join(self.stretch.texts[number] for number in self.numbers))

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return self._terms(self.text)

    @cached_property
    def head(self) -> set[str]:
        """The terms of its first sentence, which is how a standing item is worded each time."""
        return self._terms(_ADDRESS.sub("", self.stretch.texts[self.numbers[0]]))

    @cached_property
    def setting(self) -> str:
        """What it stands under: its headings and lead-ins or, in mail, the subject and the sender."""
        chunk = self.hit.chunk
        around = [chunk.context] if self.document.is_message else headings_of(self.hit)
        return _ADDRESS.sub("", " ".join([*around, *(self.stretch.texts[number] for number in self.above)]))

    @cached_property
    def all_terms(self) -> set[str]:
        return self.terms | self._terms(self.setting)

    def _terms(self, text: str) -> set[str]:
        return set(index_terms(text, self.hit.chunk.language))


def sections(
    scope: Scope, chunks: Sequence[Chunk], known: Sequence[Hit] = (), signed: bool = False
) -> list[Stretch]:
    """Joins chunks under one heading. Quoted messages are left out, and signatures unless `signed`."""
    frames = ("header",) if signed else ("header", "signature")
    own = [each for each in chunks if not each.is_quoted and each.sentences[0].kind not in frames]
    hits = as_hits(own, known, max((hit.relevance for hit in known), default=1))
    replacements = replacements_in(scope, hits) if hits else {}
    grouped = groupby(hits, key=lambda hit: (hit.chunk.document_id, hit.chunk.location.get("heading")))
    kind = Notes if hits and hits[0].chunk.document.is_meeting else Stretch
    return [kind(list(section), replacements) for _, section in grouped]


def entries_of(stretches: Iterable[Stretch]) -> list[Entry]:
    found = [
        entry
        for stretch in stretches
        for index, line in enumerate(stretch.lines)
        if line.parent is None and line.role != "heading"
        for entry in _entries_at(stretch, index)
    ]
    return [each for each in found if _says_something(each)]


def _entries_at(stretch: Stretch, index: int) -> Iterator[Entry]:
    above = [stretch.lines[each].numbers[-1] for each in ancestors(stretch.lines, index)]
    whole, under = with_nested(stretch, [index]), entries_under(stretch, index)
    if length(stretch, whole) <= _LONGEST_ENTRY:
        yield Entry(stretch, sorted(whole), above)
        return
    run: list[int] = []
    for number in stretch.lines[index].numbers:
        if run and length(stretch, [*run, number]) > _LONGEST_RUN:
            yield Entry(stretch, run, above)
            run = []
        run.append(number)
    yield Entry(stretch, run, above)
    for each in under:
        yield from _entries_at(stretch, each)


def _says_something(entry: Entry) -> bool:
    if not re.search(r"\w\w", entry.text) or entry.stretch.retired.difference(
        entry.stretch.replacements
    ).issuperset(entry.numbers):
        return False
    return not (entry.document.is_message and is_courtesy(entry.text, entry.document.author))


def length(stretch: Stretch, numbers: Iterable[int]) -> int:
    """Counts characters without addresses, which take no time to read."""
    return sum(len(_ADDRESS.sub("", stretch.texts[number])) + 1 for number in numbers)


def by_document(entries: Iterable[Entry]) -> dict[UUID, list[Entry]]:
    """Groups entries by document, the oldest document first."""
    grouped: dict[UUID, list[Entry]] = {}
    for entry in sorted(entries, key=lambda each: each.moment):
        grouped.setdefault(entry.document.pk, []).append(entry)
    return grouped


def fitting(entries: Iterable[Entry], room: int) -> list[Entry]:
    """Takes entries in the order given while there is room, and always the first."""
    taken: list[Entry] = []
    for entry in entries:
        if not taken or len(entry.text) <= room:
            taken.append(entry)
            room -= len(entry.text)
    return taken


def blocks_of(
    entries: Sequence[Entry], language: str, lead: str = "", keys: Iterable[Entry] = ()
) -> list[Block]:
    """Quotes entries of one document, in its order and under its date."""
    excerpts: dict[Stretch, Excerpt] = {}
    for entry in sorted(entries, key=lambda each: each.hit.chunk.position):
        excerpt = excerpts.setdefault(entry.stretch, Excerpt(entry.stretch))
        excerpt.numbers |= {*entry.above, *entry.numbers}
        excerpt.keys |= set(entry.numbers) if entry in keys else set()
    return labelled(list(excerpts.values()), language, lead)


def labelled(excerpts: Sequence[Excerpt], language: str, lead: str = "") -> list[Block]:
    blocks: list[Block] = []
    for excerpt in excerpts:
        hit = excerpt.stretch.hits[0]
        heading = [_ADDRESS.sub("", each).rstrip(":. ") for each in headings_of(hit)[-1:]]
        label = heading if blocks else [lead, stamp(hit, language), *heading]
        if lines := tuple(quoted_lines(excerpt)):
            blocks.append(Block(lines, " · ".join(filter(None, label)), excerpt.is_cut))
    return blocks

"""A section or document in outline, for "summarize X", "how does X work" and a bare topic."""

from collections.abc import Iterator
from itertools import groupby

from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.stretches import Stretch, as_hits, replacements_in
from assistant.answer.evidence.topics import is_bare_topic, topic_to_outline
from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment
from assistant.answer.reader.blocks import headings_of, quoted_lines
from assistant.answer.reader.excerpts import OUTLINE_ROOM, Excerpt
from assistant.answer.reader.units import entries_under, with_label, with_nested
from assistant.answer.types.blocks import Block
from retrieval.search.hits import Hit
from retrieval.text.terms import Keyword, index_terms, keywords

_MOST_CHUNKS = 60
_SHORT_LABEL = 12  # characters skipped when looking for figures, since the 5 in "Art. 5." is no fact
_PASSAGES_CONSIDERED = 3
# Words that describe any document, and so don't narrow the topic.
_ANY_DOCUMENT = frozenset(
    """policy policies rule rules section chapter page document file process
    politica regra regras secao capitulo pagina documento arquivo processo""".split()  # noqa: SIM905
)


def outline(scope: Scope, part: Assessment) -> list[Block]:
    """Returns an outline's blocks, or [] if the question asks for none or no section is about its topic."""
    query = part.found.query
    named = topic_to_outline(query.text)
    asks = named is not None
    if not (asks or is_bare_topic(query.text)) or part.about_another or not part.chances:
        return []
    topic = [
        each
        for each in keywords(query.text if named is None else named, query.language)
        if each.text not in _ANY_DOCUMENT
    ]
    lead = part.found.hits[0]
    if not topic:  # "Summarize it" refers to the one chosen document
        return _blocks(scope, part, lead, None) if asks and len(scope.document_ids) == 1 else []
    for hit in part.found.hits[:_PASSAGES_CONSIDERED]:
        # Take the widest scope that names the topic: the document, then its headings from the top.
        for heading in [None, *headings_of(hit)]:
            if hit.chunk.pk and _names(heading or hit.chunk.document.title, topic, hit, exactly=not asks):
                return _blocks(scope, part, hit, heading)
    headings = headings_of(lead)
    if not (asks and part.confidence >= ANSWERED_FROM and lead.chunk.pk and headings):
        return []
    # "Summarize travel allowances": a heading above the passage that answers may have part of the topic.
    naming = [each for each in headings if any(_names(each, [word], lead, exactly=True) for word in topic)]
    return _blocks(scope, part, lead, (naming or headings)[-1])


def _names(heading: str, topic: list[Keyword], hit: Hit, exactly: bool) -> bool:
    terms = index_terms(heading, hit.chunk.language).keys()
    is_about_more = exactly and len(terms) > 2 * len(topic) + 2
    return all(keyword.terms & terms for keyword in topic) and not is_about_more


def _blocks(scope: Scope, part: Assessment, lead: Hit, heading: str | None) -> list[Block]:
    under = {"headings__contains": [heading]} if heading else {}
    chunks = scope.chunks(_MOST_CHUNKS, document=lead.chunk.document_id, born_of=None, **under)
    hits = as_hits(chunks, part.found.hits, lead.relevance)
    replacements = replacements_in(scope, hits)
    excerpts = [
        Excerpt(Stretch(list(section), replacements)) for _, section in groupby(hits, key=headings_of)
    ]
    units = [(rank, each, unit) for each in excerpts for rank, unit in _units(each.stretch, part)]
    room = OUTLINE_ROOM
    for _, excerpt, unit in sorted(units, key=lambda each: each[0]):
        if (length := excerpt.stretch.length(unit - excerpt.numbers)) <= room:
            excerpt.numbers |= unit
            room -= length
    shown = {each: lines for each, lines in enumerate(tuple(quoted_lines(e)) for e in excerpts) if lines}
    labels = ["".join(headings_of(each.stretch.hits[0])[-1:]).rstrip(":. ") for each in excerpts]
    sections = {
        n for n, each in enumerate(excerpts) if any(line.role != "heading" for line in each.stretch.lines)
    }
    is_cut = len(chunks) == _MOST_CHUNKS or not sections <= shown.keys()
    return [Block(lines, labels[n] if len(shown) > 1 else "", is_cut) for n, lines in shown.items()]


def _units(stretch: Stretch, part: Assessment) -> Iterator[tuple[float, set[int]]]:
    """Yields (rank, sentence numbers), lower ranks for section and paragraph openings and likely answers."""
    chances = {stretch.number_of[place]: c for place, c in part.chances.items() if place in stretch.number_of}
    lines = stretch.lines
    body = [
        n
        for n, line in enumerate(lines)
        if line.role != "heading" and (line.parent is None or line.is_proviso)
    ]
    for index in body:
        line, entries = lines[index], entries_under(stretch, index)
        for number in line.numbers:
            unit, text = with_label(stretch, number), stretch.texts[number]
            if (
                number == line.numbers.start
                and len(line.numbers) > 1
                and number in with_label(stretch, number + 1)
            ):
                continue  # a label comes with what follows it
            opens = len(unit) > number - line.numbers.start
            rank = float((0 if index == body[0] else 2 if line.is_proviso else 1) if opens else 3)
            rank -= any(map(str.isdigit, text[_SHORT_LABEL:])) + 4 * chances.get(number, 0)
            if number == line.numbers[-1] and entries:  # a list comes whole, or as each item's opening
                yield rank, unit | with_nested(stretch, entries)
                yield rank, unit | {lines[entry].numbers.start for entry in entries}
            if not text.endswith(":"):
                yield rank, unit

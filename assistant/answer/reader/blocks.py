"""Excerpts as the blocks of an answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

from assistant.answer.evidence.source_texts import source_of
from assistant.answer.evidence.stretches import Place
from assistant.answer.reader.excerpts import Excerpt
from assistant.answer.types.blocks import Block, Quotation, QuotedLine
from assistant.answer.types.phrases import say
from retrieval.search.hits import Hit
from retrieval.search.query import Query
from retrieval.text.terms import index_terms
from tenancy import days


def headings_of(hit: Hit) -> list[str]:
    return [each for each in hit.chunk.heading_path if each != hit.chunk.document.title]


def as_blocks(query: Query, excerpts: Sequence[Excerpt]) -> list[Block]:
    several = len(excerpts) > 1
    blocks = []
    for each in excerpts:
        label = [stamp(each.stretch.hits[0], query.language), _label(query, each, several)]
        blocks.append(Block(tuple(quoted_lines(each)), " · ".join(filter(None, label)), each.is_cut))
    return blocks


def stamp(hit: Hit, language: str) -> str:
    """Says which meeting, or whose message, a passage is from. Any other document gets ""."""
    chunk, document = hit.chunk, hit.chunk.document
    if document.is_message and not (chunk.is_quoted or chunk.subject):
        sender, _, day = chunk.location.get("message", "").rpartition(", ")
        is_dated = re.fullmatch(r"\d{4}-\d\d-\d\d", day)
        return f"{sender}, {say('day', language, day=date.fromisoformat(day))}" if is_dated else ""
    if document.is_meeting and document.published_at and not chunk.subject:
        day = say("day", language, day=days.day_of(document.published_at))
        return day if document.masked or not document.series else f"{document.series}, {day}"
    return ""


def quoted_lines(excerpt: Excerpt) -> Iterator[QuotedLine]:
    stretch = excerpt.stretch
    for index, numbers in groupby(sorted(excerpt.numbers), key=lambda number: stretch.line_of[number]):
        line = stretch.lines[index]
        quotations = tuple(
            Quotation(
                source_of(hit),
                hit.sentence_texts[own],
                number in excerpt.keys,
                number - 1 not in excerpt.numbers,
            )
            for number in numbers
            for hit, own in _current(excerpt, number)
        )
        if quotations:
            yield QuotedLine(quotations, line.role, line.depth)


def _current(excerpt: Excerpt, number: int) -> list[Place]:
    """Returns a sentence's replacement if it is retired, else its place in the most quoted chunk with it."""
    stretch = excerpt.stretch
    if number in stretch.retired:
        return stretch.replacements.get(number, [])
    having = [place for place, own in stretch.number_of.items() if own == number]
    quoted = Counter(hit for (hit, _), own in stretch.number_of.items() if own in excerpt.numbers)
    return [max(having, key=lambda place: quoted[place[0]])]


def _label(query: Query, excerpt: Excerpt, one_of_several: bool) -> str:
    """Returns the nearest heading with a keyword that the excerpt lacks.

    Failing that, one of several excerpts gets its nearest heading, and a lone one gets no label.
    """
    places = [excerpt.stretch.places[number] for number in excerpt.numbers]
    hit = places[0][0]
    quoted = set().union(*(own.sentence_terms[number] for own, number in places))
    lacking = [keyword for keyword in query.keywords if not keyword.terms & quoted]
    headings = [each.rstrip(":. ") for each in reversed(headings_of(hit))]
    for heading in headings:
        if any(keyword.terms & index_terms(heading, hit.chunk.language).keys() for keyword in lacking):
            return heading
    return headings[0] if one_of_several and headings else ""

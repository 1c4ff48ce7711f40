"""Deciding whether a name, code or year that no source has is the question's subject or a stray word."""

import re

from assistant.answer.evidence.question import Asked
from assistant.answer.reader import coverage
from assistant.answer.reader.context import in_context
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from retrieval.text.literals import Kind, extract
from retrieval.text.terms import identifiers
from retrieval.text.words import words

_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")


def is_about_something_else(asked: Asked, found: Found, hit: Hit, number: int) -> bool:
    """Whether the question names something unknown, such as a supplier, and the passage is about another."""
    gaps, known = coverage.gaps(asked, found, hit), found.matches.chunks_with.keys()
    said, text = set(words(asked.query.text)), in_context(hit, number)
    if gaps.codes - known:
        return True
    # The asker mentions "my contract CT-99", and the passage is about CT-17.
    series = {_series(code) for code in asked.in_passing - known if not code.isalpha()}
    if series & {_series(code) for code in identifiers(f"{hit.chunk.context} {hit.chunk.text}")}:
        return True
    years = {str(date.year) for date in gaps.dates if date.year} - known
    if years and (set(_YEAR.findall(hit.chunk.text + text)) - said or hit.chunk.document.published_at):
        return True
    # A name may be there in the other language: Alemanha for Germany.
    if any(not coverage.has_translation(asked, name, hit) for name in gaps.names - known):
        # "Can I take an Uber?" is answered by a rule on taxis, which names no other company.
        return bool(_names(text, hit, found) - said)
    return bool(asked.in_passing - known) and _is_one_of_several(hit, found, said)


def _series(code: str) -> str:
    return re.sub(r"\d+", "", code)


def _names(text: str, hit: Hit, found: Found) -> set[str]:
    named = (each for each in extract(text, hit.chunk.language) if each.kind in (Kind.NAME, Kind.CODE))
    spelled_out = {word for each in named if not each.loose for word in words(each.text)}
    return spelled_out | coverage.always_capitalized(found).intersection(words(text))


def _is_one_of_several(hit: Hit, found: Found, said: set[str]) -> bool:
    """Whether the hit's title and another's differ by a name, as the contracts of two suppliers do."""
    names = coverage.always_capitalized(found) - said
    own = set(words(hit.chunk.document.title))
    others = (set(words(other.chunk.document.title)) for other in found.hits)
    return any(own & title and (own - title) & names and (title - own) & names for title in others)

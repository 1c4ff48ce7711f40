"""Answering from the current edition of a page, whether or not a conflict with an old one was found."""

from dataclasses import replace

from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment, assess
from retrieval.models import Chunk, DocumentKind
from retrieval.search.hybrid import Found
from retrieval.text.document_kinds import title_subject
from retrieval.text.literals import extract
from retrieval.text.words import words

_DOUBTFUL = 0.55  # the most confidence in an old edition, where the later one is silent or unclear


def assess_current(found: Found) -> Assessment:
    """If a later edition of the best passage's document was also found, and answers, it does so instead."""
    first = assess(found)
    if not first.chances:
        return first
    best = next(iter(first.chances))[0].chunk
    later = [
        hit for hit in found.hits if replaces(hit.chunk, best) and _names_as_much(found, hit.chunk, best)
    ]
    if not later:
        current = {
            (hit, number): chance
            for (hit, number), chance in first.chances.items()
            if not (replaces(best, hit.chunk) and _names_as_much(found, best, hit.chunk))
        }
        return replace(first, chances=current)
    latest = [hit for hit in later if not any(replaces(each.chunk, hit.chunk) for each in later)]
    second = assess(replace(found, hits=latest))
    if second.confidence < ANSWERED_FROM:
        return replace(first, confidence=min(first.confidence, _DOUBTFUL))
    others = [h for h in first.found.hits if h not in latest and not replaces(latest[0].chunk, h.chunk)]
    return replace(second, found=replace(found, hits=[*second.found.hits, *others]))


def replaces(chunk: Chunk, other: Chunk) -> bool:
    """Whether it has the same title and is not archived while the other is, or is later and no weaker."""
    new, old = chunk.document, other.document
    if not (chunk.pk and other.pk) or any(d.is_meeting or d.thread or d.masked for d in (new, old)):
        return False
    if not title_subject(new.title) or title_subject(new.title) != title_subject(old.title):
        return False
    if DocumentKind.ARCHIVED in (new.kind, old.kind):
        return new.kind not in (DocumentKind.ARCHIVED, DocumentKind.DRAFT)
    is_later = bool(new.published_at and old.published_at and new.published_at > old.published_at)
    return is_later and chunk.trust_breakdown["source_authority"] >= other.trust_breakdown["source_authority"]


def _names_as_much(found: Found, chunk: Chunk, other: Chunk) -> bool:
    """Two contracts may share a title, and then the name, code or year asked for tells them apart."""
    asked = {word for each in extract(found.query.text, found.query.language) for word in words(each.text)}
    ours, theirs = (set(words(f"{each.topic_line} {each.text}")) for each in (chunk, other))
    return asked & theirs <= ours

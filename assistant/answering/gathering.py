"""Retrieval for a question, tier by tier."""

from dataclasses import replace
from functools import partial

from django.conf import settings

from assistant.answering.conflicts import with_leading_sides
from assistant.answering.reply import Gathered, Source
from assistant.quoting.assessment import ANSWERED_FROM, Assessment, assess
from assistant.quoting.excerpts import as_draft
from assistant.third_tier.linked import by_corroboration
from assistant.third_tier.retrying import Outcome, try_harder
from assistant.third_tier.rewriting import without_courtesies
from assistant.third_tier.web import find_on_web
from assistant.viewing import filters_for
from retrieval.search.compression import compressed
from retrieval.search.hybrid import CONTENDER_MARGIN, Found, find
from retrieval.search.query import parse_query
from tenancy.models import Site
from tenancy.viewer import Viewer
from trust.ontology.vocabulary import vocabulary_of

PASSAGES = 4


def gather(viewer: Viewer, question: str, trust_threshold: float = 0, said_before: str = "") -> Gathered:
    look_up = partial(_look_up, viewer, trust_threshold, said_before)
    first = look_up(without_courtesies(question))
    by_alias = vocabulary_of(viewer.site_id).rewordings
    outcome = (
        try_harder(first, look_up, by_alias, partial(by_corroboration, viewer, trust_threshold))
        if settings.LASTRO_THIRD_TIER
        else Outcome([first])
    )
    outcome = replace(outcome, parts=[with_leading_sides(viewer, p, trust_threshold) for p in outcome.parts])
    if outcome.confidence < ANSWERED_FROM and _searches_web(viewer):
        outside = _on_web(viewer, first.found, trust_threshold)
        outcome = Outcome([outside]) if outside.confidence >= ANSWERED_FROM else outcome
    return _gathered(question, first.found.query.language, outcome)


def find_passages(viewer: Viewer, question: str, trust_threshold: float = 0, said_before: str = "") -> Found:
    query = parse_query(question, said_before)
    return find(viewer, query, PASSAGES, filters_for(viewer, trust_threshold), CONTENDER_MARGIN)


def _look_up(viewer: Viewer, trust_threshold: float, said_before: str, question: str) -> Assessment:
    return assess(find_passages(viewer, question, trust_threshold, said_before))


def _searches_web(viewer: Viewer) -> bool:
    return (
        bool(settings.LASTRO_SEARXNG_URL) and Site.objects.filter(pk=viewer.site_id, web_search=True).exists()
    )


def _on_web(viewer: Viewer, found: Found, trust_threshold: float) -> Assessment:
    outside = find_on_web(viewer, found.query)
    return assess(
        replace(outside, hits=[hit for hit in outside.hits if hit.chunk.trust_score >= trust_threshold])
    )


def _gathered(question: str, language: str, outcome: Outcome) -> Gathered:
    # Each part's best passage comes before any part's second.
    ranked = [
        (place, Source(hit, text))
        for part in outcome.parts
        for place, (hit, text) in enumerate(zip(part.found.hits, compressed(part.found), strict=True))
        if text and not hit.aside
    ]
    passages: dict[tuple[str, int], Source] = {}
    for _, source in sorted(ranked, key=lambda pair: pair[0]):
        passages.setdefault((str(source.hit.chunk.document.pk), source.hit.chunk.position), source)
    excerpts = [excerpt for part in outcome.parts for excerpt in part.excerpts]
    quoted = as_draft(excerpts, outcome.confidence) if outcome.confidence >= ANSWERED_FROM else None
    return Gathered(question, language, list(passages.values()), outcome.confidence, quoted, outcome.missing)

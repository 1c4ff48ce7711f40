"""Web results as passages. They are `external` sources, scored as such, and are never stored as documents."""

from dataclasses import replace

from django.conf import settings
from django.utils import timezone

from assistant.answer.evidence.scope import Scope
from defense.adversarial.planted import find_planted
from defense.policy import rules_for
from retrieval.chunks import cut_into_pieces
from retrieval.index import new_chunk, vectors_of
from retrieval.masks import MASK
from retrieval.models import Channel, Document, SourceType
from retrieval.readers.base import Block
from retrieval.search import ranking
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from retrieval.search.keyword import KeywordMatches
from retrieval.search.query import Query
from retrieval.web import WebResult, search_web
from tenancy.models import Site
from trust.scores import score_in_memory

_RESULTS = 5


def searches_web(scope: Scope) -> bool:
    site = Site.objects.filter(pk=scope.viewer.site_id, web_search=True)
    return bool(settings.LASTRO_SEARXNG_URL) and not scope.document_ids and site.exists()


def find_on_web(scope: Scope, query: Query) -> Found:
    viewer = scope.viewer
    mask = rules_for(viewer).for_outside().mask
    results = [
        replace(result, title=mask(result.title), text=mask(result.text))
        for result in search_web(mask(query.text).replace(MASK, ""), query.language)[:_RESULTS]
    ]
    # A page can't wait in quarantine, so one that instructs the assistant is left out.
    results = [result for result in results if not find_planted(f"{result.title}\n{result.text}")]
    hits = [hit for result in results if (hit := _hit(viewer.site_id, query, result))]
    hits = [hit for hit in hits if hit.chunk.trust_score >= scope.trust_threshold]
    having = {
        keyword.text: sum(bool(keyword.terms & hit.terms) for hit in hits) for keyword in query.keywords
    }
    # Every result has the query's rarest words, so they are weighed as if among many other pages.
    matches = KeywordMatches({}, {word: count for word, count in having.items() if count}, 100)
    ranking.fuse(query, hits, matches)
    return Found(query, sorted(hits, key=lambda hit: -hit.fused), matches)


def _hit(site_id: int, query: Query, result: WebResult) -> Hit | None:
    if not (piece := next(cut_into_pieces([Block(result.text, location={"url": result.url})]), None)):
        return None
    document = Document(
        site_id=site_id,
        external_id=result.url[:500],
        title=result.title[:500],
        source_type=SourceType.EXTERNAL,
        channel=Channel.WEBSITE,
        published_at=result.published_at,
        uploaded_at=timezone.now(),
    )
    chunk = new_chunk(document, 0, piece)
    score_in_memory(chunk)
    whole, *sentences = map(float, vectors_of([chunk], query.space.model)[0] @ query.vector)
    return Hit(chunk, whole, sentences, bm25=0)

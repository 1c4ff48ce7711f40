"""Hybrid search: candidates, fusion, reranking, trust, duplicates."""

from dataclasses import dataclass

from django.db.models import Q

from retrieval.models import Chunk
from retrieval.search import ranking, semantic
from retrieval.search.duplicates import without_duplicates
from retrieval.search.hits import Hit
from retrieval.search.keyword import KeywordMatches, bm25
from retrieval.search.query import Query
from retrieval.search.scope import once_singled_out, singled_out
from tenancy.viewer import Viewer

LEAST_RELEVANCE = 0.15
_SPARE_CANDIDATES = 10
_SCORED_BY_KEYWORD = 300


@dataclass(frozen=True)
class Filters:
    trust_threshold: float = 0
    where: Q | None = None


@dataclass(frozen=True)
class Found:
    query: Query
    hits: list[Hit]  # best first
    matches: KeywordMatches


def find_candidates(viewer: Viewer, query: Query, count: int, filters: Filters) -> Found:
    """The best `count` by fused score, with no copies among them."""
    readable = Chunk.objects.for_viewer(viewer).filter(filters.where or Q())
    allowed = readable.filter(trust_score__gte=filters.trust_threshold)
    if named := singled_out(viewer.site_id, readable, query):
        query = once_singled_out(query)
    each = count + _SPARE_CANDIDATES
    matches = bm25(viewer.site_id, readable, query.keywords, _SCORED_BY_KEYWORD, filters.trust_threshold)
    ids = {
        *list(matches.scores)[:each],
        *semantic.nearest_chunks(viewer.site_id, allowed, query.space, query.vector, each),
    }
    if named:
        inside = allowed.filter(document__in=named)
        ids.update(semantic.nearest_chunks(viewer.site_id, inside, query.space, query.vector, each))
    cosines = semantic.cosines(viewer.site_id, ids, query.space, query.vector)
    hits = [
        Hit(chunk, cosines[chunk.pk][0], cosines[chunk.pk][1:], matches.scores.get(chunk.pk, 0))
        for chunk in allowed.filter(pk__in=list(cosines)).select_related("document").order_by("pk")
    ]
    for hit in hits:
        hit.aside = bool(named) and hit.chunk.document_id not in named
    ranking.fuse(query, hits, matches)
    most_trusted_first = sorted(hits, key=lambda hit: (hit.aside, -hit.fused * hit.chunk.trust_score))
    distinct = without_duplicates(most_trusted_first, query.space)
    return Found(query, sorted(distinct, key=lambda hit: (hit.aside, -hit.fused))[:count], matches)


def find(viewer: Viewer, query: Query, count: int, filters: Filters) -> Found:
    """Up to `count` relevant chunks, by relevance times trust."""
    found = find_candidates(viewer, query, count, filters)
    ranking.rerank(found.query, found.hits, found.matches)
    relevant = [hit for hit in found.hits if hit.relevance >= LEAST_RELEVANCE]
    return Found(found.query, sorted(relevant, key=lambda hit: -hit.rank_score), found.matches)

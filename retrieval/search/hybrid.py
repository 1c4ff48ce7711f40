"""Hybrid search: candidates, fusion, reranking, trust, duplicates."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from django.db.models import Q, QuerySet

from retrieval.models import Chunk, MaskedIndex
from retrieval.search import masked, ranking, semantic
from retrieval.search.duplicates import best_distinct
from retrieval.search.hits import Hit
from retrieval.search.keyword import KeywordMatches, bm25
from retrieval.search.query import Query
from retrieval.search.scope import once_singled_out, singled_out
from retrieval.text.meetings import ASKS_FOR_CONTACT
from retrieval.text.terms import index_terms
from retrieval.text.words import fold
from tenancy.viewer import Viewer

LEAST_RELEVANCE = 0.15
# A candidate this far behind the best fused score hardly ever holds the answer.
CONTENDER_MARGIN = 0.25
_SPARE_CANDIDATES = 10
_SCORED_BY_KEYWORD = 300
_PER_KEYWORD = 0.01
_LEAN = 0.5  # how far the query's vector is moved towards the topic's, to find further candidates


@dataclass(frozen=True)
class Filters:
    trust_threshold: float = 0
    where: Q | None = None
    # Gives chunks as the viewer is shown them. Without it, only what they may read whole is searched.
    load: Callable[[Collection[int]], list[Chunk]] | None = None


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
    partly = masked.searchable(viewer, query, filters.where) if filters.load else None
    matches = bm25(viewer, query.keywords, _SCORED_BY_KEYWORD, filters.trust_threshold, filters.where, partly)
    vectors = [query.vector] if query.topic is None else [query.vector, query.vector + _LEAN * query.topic]
    nearest = semantic.nearest_to_each(viewer.site_id, allowed, query.space, vectors, each)
    ids = set(list(matches.scores)[:each]).union(*nearest)
    if named:
        inside = allowed.filter(document__in=named)
        ids.update(semantic.nearest_chunks(viewer.site_id, inside, query.space, query.vector, each))
    of_masked = {}
    if partly is not None:
        of_masked = masked.cosines(partly, ids.union(masked.nearest(partly, query, each)), query)
    cosines = semantic.cosines(viewer.site_id, ids - of_masked.keys(), query.space, query.vector) | of_masked
    load = filters.load or (lambda ids: list(allowed.filter(pk__in=ids).select_related("document")))
    chunks = [
        chunk
        for chunk in sorted(load(ids.union(cosines)), key=lambda chunk: chunk.pk)
        if chunk.keyword_only or (chunk.pk in cosines and chunk.partial == (chunk.pk in of_masked))
    ]
    cosines |= _borrowed_cosines(query, chunks, cosines)
    hits = [
        Hit(chunk, cosines[chunk.pk][0], cosines[chunk.pk][1:], matches.scores.get(chunk.pk, 0))
        for chunk in chunks
        if chunk.trust_score >= filters.trust_threshold
    ]
    for hit in hits:
        hit.aside = bool(named) and hit.chunk.document_id not in named
        hit.aside |= query.seeks_answer and _is_only_a_frame(hit.chunk, query)
    if query.topic is not None:
        _place_on_topic(viewer, hits, partly, replace(query, vector=query.topic))
    ranking.fuse(query, hits, matches)
    return Found(query, best_distinct(hits, count, query.space), matches)


def _borrowed_cosines(
    query: Query, chunks: list[Chunk], cosines: dict[int, list[float]]
) -> dict[int, list[float]]:
    """Rows with no vectors are as near as their document's other rows, and nearer with each keyword."""
    borrowed = {}
    for chunk in (each for each in chunks if each.keyword_only):
        own = [cosines[c.pk][0] for c in chunks if c.pk in cosines and c.document_id == chunk.document_id]
        whole = max(own, default=min((each[0] for each in cosines.values()), default=0))
        rows = (index_terms(text, chunk.language) for text in chunk.searched_sentences)
        shared = (sum(not each.terms.isdisjoint(terms) for each in query.keywords) for terms in rows)
        borrowed[chunk.pk] = [whole, *(whole + _PER_KEYWORD * count for count in shared)]
    return borrowed


def _is_only_a_frame(chunk: Chunk, query: Query) -> bool:
    """Whether it has only mail headers, a signature or repeated quotations, and no contact was asked for."""
    kinds = {each.kind for number, each in enumerate(chunk.sentences) if number not in chunk.retired}
    if not chunk.document.thread or not kinds <= {"header", "signature"}:
        return False
    return "signature" not in kinds or not ASKS_FOR_CONTACT.search(fold(query.text))


def _place_on_topic(
    viewer: Viewer, hits: list[Hit], partly: QuerySet[MaskedIndex] | None, topic: Query
) -> None:
    """Sets each hit's `off_topic`. A masked chunk uses its masked vectors, which reveal nothing hidden."""
    whole = {hit.chunk.pk for hit in hits if not hit.chunk.partial}
    cosines = semantic.cosines(viewer.site_id, whole, topic.space, topic.vector)
    if partly is not None:
        cosines |= masked.cosines(partly, {hit.chunk.pk for hit in hits} - whole, topic)
    placed = [hit for hit in hits if hit.chunk.pk in cosines]  # one may have been deleted meanwhile
    ranking.place_on_topic(placed, [cosines[hit.chunk.pk][0] for hit in placed])


def find(viewer: Viewer, query: Query, count: int, filters: Filters, margin: float = math.inf) -> Found:
    """Up to `count` relevant chunks, by relevance times trust. Those `margin` behind are not reranked."""
    found = find_candidates(viewer, query, count, filters)
    contenders = [hit for hit in found.hits if hit.fused >= found.hits[0].fused - margin]
    ranking.rerank(found.query, contenders, found.matches)
    relevant = [hit for hit in contenders if hit.relevance >= LEAST_RELEVANCE]
    return Found(found.query, sorted(relevant, key=lambda hit: -hit.rank_score), found.matches)

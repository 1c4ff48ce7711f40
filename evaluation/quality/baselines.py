"""Plain retrieval, to measure the product against. Each returns document ids, best first."""

import inference
from retrieval.models import Chunk
from retrieval.search import semantic
from retrieval.search.keyword import bm25
from retrieval.search.query import Query, parse_query
from retrieval.text.language import detect_language
from retrieval.text.terms import keywords
from tenancy.viewer import Viewer

_CANDIDATES, _RERANKED = 50, 10
_SEMANTIC_WEIGHT = 0.7


def bm25_alone(viewer: Viewer, question: str) -> list[str]:
    matches = bm25(viewer, keywords(question, detect_language(question)), _CANDIDATES)
    return documents_of(_in_order(viewer, list(matches.scores)))


def hybrid_and_rerank(viewer: Viewer, question: str) -> list[str]:
    """Ranks by cosine and BM25, each scaled to 0..1, then reranks the best ten chunks."""
    chunks = hybrid_candidates(viewer, parse_query(question))
    logits = inference.rerank(question, [chunk.text for chunk in chunks])
    return documents_of([chunks[n] for n in sorted(range(len(chunks)), key=lambda n: -logits[n])])


def hybrid_candidates(viewer: Viewer, query: Query) -> list[Chunk]:
    readable = Chunk.objects.for_viewer(viewer)
    keyword = bm25(viewer, query.keywords, _CANDIDATES).scores
    ids = {
        *keyword,
        *semantic.nearest_chunks(viewer.site_id, readable, query.space, query.vector, _CANDIDATES),
    }
    cosines = semantic.cosines(viewer.site_id, ids, query.space, query.vector)
    closeness, keyword = _scaled({pk: max(each) for pk, each in cosines.items()}), _scaled(keyword)
    fused = {
        pk: _SEMANTIC_WEIGHT * closeness[pk] + (1 - _SEMANTIC_WEIGHT) * keyword.get(pk, 0) for pk in closeness
    }
    return _in_order(viewer, sorted(fused, key=lambda pk: -fused[pk])[:_RERANKED])


def documents_of(chunks: list[Chunk]) -> list[str]:
    return list(dict.fromkeys(chunk.document.external_id for chunk in chunks))


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    return {pk: (score - low) / (high - low) if high > low else 1 for pk, score in scores.items()}


def _in_order(viewer: Viewer, ids: list[int]) -> list[Chunk]:
    chunks = Chunk.objects.for_viewer(viewer).select_related("document").in_bulk(ids)
    return [chunks[pk] for pk in ids]

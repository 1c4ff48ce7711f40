"""Fusing the candidates' scores, and reranking the best of them."""

import math
from collections.abc import Sequence

import numpy as np
from django.utils import timezone

import inference
from retrieval.search.hits import Hit
from retrieval.search.keyword import KeywordMatches
from retrieval.search.query import Query

_RECENCY_DAYS = 365
_SENTENCE_SHARE = 0.6
WINDOW = 450
_LOGIT_SCALE = 2.0
# The share of its scores that a chunk far from the conversation's topic loses.
_OFF_TOPIC_COST = 0.4


def place_on_topic(hits: Sequence[Hit], cosines: Sequence[float]) -> None:
    for hit, closeness in zip(hits, _spread(cosines), strict=True):
        hit.off_topic = 1 - closeness


def fuse(query: Query, hits: Sequence[Hit], matches: KeywordMatches) -> None:
    cosines = [
        _SENTENCE_SHARE * max(h.sentence_cosines) + (1 - _SENTENCE_SHARE) * h.whole_cosine for h in hits
    ]
    semantic = _spread(cosines)
    now, weights = timezone.now(), query.intent
    for hit, closeness in zip(hits, semantic, strict=True):
        document = hit.chunk.document
        age = max((now - (document.published_at or document.uploaded_at)).days, 0)
        hit.fused = (1 - _OFF_TOPIC_COST * hit.off_topic) * (
            weights.semantic * closeness
            + weights.keyword * keyword_score(query, hit.bm25, matches)
            + weights.recency * math.exp(-age / _RECENCY_DAYS)
        )


def keyword_score(query: Query, bm25: float, matches: KeywordMatches) -> float:
    """Scales BM25 against a chunk with every keyword, so that one stray match counts for little."""
    return min(bm25 / (sum(matches.idf(keyword.text) for keyword in query.keywords) or 1), 1)


def _spread(cosines: Sequence[float]) -> list[float]:
    """Models differ in how high their cosines run, so each is placed against the best one."""
    best = max(cosines, default=0)
    return [max(1 - (best - cosine) / 0.25, 0) for cosine in cosines]


def rerank(query: Query, hits: Sequence[Hit], matches: KeywordMatches) -> None:
    windows = [f"{hit.chunk.context}\n{best_window(query, hit, matches)}".strip() for hit in hits]
    for hit, logit in zip(hits, inference.rerank(query.text, windows), strict=True):
        share = 0.5 if hit.fused > 0.8 else 0.9 if hit.fused < 0.3 else 0.7
        hit.logit = logit
        reranked = (1 - _OFF_TOPIC_COST * hit.off_topic) / (1 + math.exp(-logit / _LOGIT_SCALE))
        hit.relevance = share * reranked + (1 - share) * hit.fused
    # Near-identical documents fool the models, so those that the query singles out always come first.
    named, aside = [hit for hit in hits if not hit.aside], [hit for hit in hits if hit.aside]
    if named and aside:
        for hit in named:
            hit.relevance = (1 + hit.relevance) / 2
        for hit in aside:
            hit.relevance *= max(each.rank_score for each in named)


def sentence_scores(query: Query, hit: Hit, matches: KeywordMatches) -> np.ndarray:
    """A cheap guess at which sentences bear on the query."""
    shares = [keyword_share(query, terms, matches) for terms in hit.sentence_terms]
    return np.array(hit.sentence_cosines) + 0.2 * np.array(shares)


def keyword_share(query: Query, terms: set[str], matches: KeywordMatches) -> float:
    """The share of the query's keywords, weighted by rarity, that these terms have."""
    total = sum(matches.idf(keyword.text) for keyword in query.keywords)
    return sum(matches.idf(k.text) for k in query.keywords if k.terms & terms) / total if total else 0


def best_window(query: Query, hit: Hit, matches: KeywordMatches) -> str:
    """The likeliest sentences of the chunk, in their order. Reranking it whole costs three times as much."""
    kept: list[int] = []
    room = WINDOW
    for number in np.argsort(-sentence_scores(query, hit, matches)):
        length = len(hit.sentence_texts[number])
        if length <= room or not kept:
            kept.append(number)
            room -= length
    return " ".join(hit.sentence_texts[number] for number in sorted(kept))

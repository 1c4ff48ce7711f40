"""BM25 over the postings table. Its statistics count only what the viewer may read."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from retrieval.models import Chunk, MaskedIndex
from retrieval.search.catalogue import Postings, catalogue_for, ids_and_lengths
from retrieval.search.masked import postings as masked_postings
from retrieval.text.terms import Keyword
from tenancy.viewer import Viewer

K1 = 1.2
B = 0.75
_CHECKED_FIRST = 2  # times as many chunks as are wanted, since most pass a trust threshold


@dataclass(frozen=True)
class KeywordMatches:
    scores: dict[int, float]  # by chunk id, best first
    chunks_with: dict[str, int]  # by keyword
    chunk_count: int

    def idf(self, keyword: str) -> float:
        return _idf(self.chunks_with.get(keyword, 0), self.chunk_count)


@dataclass(frozen=True)
class _Searched:
    """Some chunks, with their postings of the query's terms."""

    ids: np.ndarray
    lengths: np.ndarray
    postings: dict[str, Postings]


def bm25(
    viewer: Viewer,
    keywords: list[Keyword],
    limit: int,
    trust_threshold: float = 0,
    where: Q | None = None,
    masked: QuerySet[MaskedIndex] | None = None,
) -> KeywordMatches:
    """Scores what the viewer may read. The trust of what is `masked` is theirs, so the caller filters it."""
    readable = Chunk.objects.for_viewer(viewer)
    terms = {term for keyword in keywords for term in keyword.terms}
    catalogue = catalogue_for(viewer)
    searched = _Searched(catalogue.ids, catalogue.lengths, catalogue.postings(terms))
    if where:
        searched = _among(searched, ids_and_lengths(readable.filter(where))[0])
    whole_count = len(searched.ids)
    if masked is not None:
        searched = _with_masked(searched, masked)
    if not searched.lengths.any():
        return KeywordMatches({}, {}, len(searched.ids))
    scores, chunks_with = _scores(searched, keywords)
    if trust_threshold > 0:
        trusted = readable.filter(trust_score__gte=trust_threshold)
        best = _best_trusted(searched.ids, scores, limit, trusted, whole_count)
    else:
        best = _best(searched.ids, scores, limit)
    by_id = dict(zip(searched.ids[best].tolist(), scores[best].tolist(), strict=True))
    return KeywordMatches(by_id, chunks_with, len(searched.ids))


def _idf(having: int, count: int) -> float:
    return math.log(1 + (count - having + 0.5) / (having + 0.5))


def _scores(searched: _Searched, keywords: list[Keyword]) -> tuple[np.ndarray, dict[str, int]]:
    """Each chunk's score, and how many chunks have each keyword."""
    scores, chunks_with = np.zeros(len(searched.ids)), {}
    damping = K1 * (1 - B) + searched.lengths * (K1 * B / searched.lengths.mean())
    for keyword in keywords:
        found = [searched.postings[term] for term in sorted(keyword.terms)]
        if having := sum(len(each.places) for each in found):
            chunks_with[keyword.text] = having
            weight = _idf(having, len(scores)) * (K1 + 1)
            for each in found:
                saturation = each.frequencies / (each.frequencies + damping.take(each.places))
                np.add.at(scores, each.places, weight * saturation)
    return scores, chunks_with


def _best(ids: np.ndarray, scores: np.ndarray, limit: int) -> np.ndarray:
    """The places of the best scores. Among equals, the oldest chunk comes first."""
    places = np.flatnonzero(scores)
    if len(places) > limit:
        matching = scores[places]
        places = places[matching >= np.partition(matching, -limit)[-limit]]
    return places[np.lexsort((ids[places], -scores[places]))[:limit]]


def _best_trusted(
    ids: np.ndarray, scores: np.ndarray, limit: int, trusted: QuerySet[Chunk], whole_count: int
) -> np.ndarray:
    """Trust changes too often for a catalogue to hold it, so the database is asked."""

    def passing(places: np.ndarray, chunks: QuerySet[Chunk]) -> np.ndarray:
        return places[(places >= whole_count) | np.isin(ids[places], ids_and_lengths(chunks)[0])]

    leaders = _best(ids, scores, _CHECKED_FIRST * limit)
    as_array = RawSQL("SELECT unnest(%s::bigint[])", [ids[leaders].tolist()])  # Django is slow on long lists
    best = passing(leaders, trusted.filter(pk__in=as_array))
    if len(best) < limit and len(leaders) < np.count_nonzero(scores):
        best = passing(_best(ids, scores, len(ids)), trusted)
    return best[:limit]


def _among(searched: _Searched, chunk_ids: np.ndarray) -> _Searched:
    kept = np.isin(searched.ids, chunk_ids)
    new_places = np.cumsum(kept) - 1
    postings = {}
    for term, each in searched.postings.items():
        inside = kept[each.places]
        postings[term] = Postings(new_places[each.places[inside]], each.frequencies[inside])
    return _Searched(searched.ids[kept], searched.lengths[kept], postings)


def _with_masked(searched: _Searched, masked: QuerySet[MaskedIndex]) -> _Searched:
    """Appends what the viewer may read masked, which has terms of its own."""
    ids, lengths = ids_and_lengths(masked)
    places = {chunk_id: place for place, chunk_id in enumerate(ids.tolist(), len(searched.ids))}
    found = defaultdict(list)
    for term, chunk_id, frequency in masked_postings(masked, list(searched.postings)):
        if chunk_id in places:  # or it was indexed just now
            found[term].append((places[chunk_id], frequency))
    postings = dict(searched.postings)
    for term, pairs in found.items():
        more_places, frequencies = zip(*pairs, strict=True)
        whole = postings[term]
        postings[term] = Postings(
            np.append(whole.places, more_places), np.append(whole.frequencies, frequencies)
        )
    return _Searched(np.append(searched.ids, ids), np.append(searched.lengths, lengths), postings)

"""Passages that the search did not find, reached by a link or by their place."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from assistant.answer.evidence.scope import Scope
from retrieval.search import ranking, semantic
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from trust.links.ties import visible_ties

_MOST_ADDED = 3


def corroborating(scope: Scope, found: Found, sentences: Iterable[tuple[Hit, int]]) -> list[Hit]:
    """Returns new hits that corroborate these sentences, since they may use the asker's words or language."""
    keys = {(hit.chunk.pk, number) for hit, number in sentences}
    confirming = {
        tie.theirs.chunk.pk: tie.theirs.chunk.trust_score
        for ties in visible_ties(scope.viewer, {chunk_id for chunk_id, _ in keys}).values()
        for tie in ties
        if tie.corroborates and tie.ours.key in keys
    }
    unfound = confirming.keys() - {hit.chunk.pk for hit in found.hits}
    return hits_of(scope, found, sorted(unfound, key=lambda pk: (-confirming[pk], pk))[:_MOST_ADDED])


def hits_of(scope: Scope, found: Found, chunk_ids: Collection[int]) -> list[Hit]:
    """Returns these chunks as hits, scored as if the search had found them. Pass only fully readable ones."""
    if not chunk_ids:
        return []
    query = found.query
    cosines = semantic.cosines(scope.viewer.site_id, chunk_ids, query.space, query.vector)
    hits = [
        Hit(chunk, cosines[chunk.pk][0], cosines[chunk.pk][1:], found.matches.scores.get(chunk.pk, 0))
        for chunk in scope.chunks(pk__in=list(cosines))
    ]
    ranking.fuse(query, [*map(replace, found.hits), *hits], found.matches)
    return hits

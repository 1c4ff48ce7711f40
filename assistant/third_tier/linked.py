"""Following links: a source that confirms the best sentence may say it in the asker's words, or language."""

from collections.abc import Collection
from dataclasses import replace

from assistant.quoting.assessment import Assessment, assess
from assistant.viewing import shown_chunks
from retrieval.search import ranking, semantic
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from tenancy.viewer import Viewer
from trust.links.reading import visible_ties

_SENTENCES_FOLLOWED, _MOST_ADDED = 2, 3


def by_corroboration(viewer: Viewer, trust_threshold: float, first: Assessment) -> list[Assessment]:
    """Empty when the links lead to nothing that the search had not found."""
    best = {(option.hit.chunk.pk, option.number) for option, _ in first.ranked[:_SENTENCES_FOLLOWED]}
    confirming = {
        tie.theirs.chunk.pk: tie.theirs.chunk.trust_score
        for ties in visible_ties(viewer, {chunk_id for chunk_id, _ in best}).values()
        for tie in ties
        if tie.corroborates and tie.ours.key in best and tie.theirs.chunk.trust_score >= trust_threshold
    }
    unfound = confirming.keys() - {hit.chunk.pk for hit in first.found.hits}
    added = hits_of(viewer, first.found, sorted(unfound, key=lambda pk: (-confirming[pk], pk))[:_MOST_ADDED])
    hits = sorted([*first.found.hits, *added], key=lambda hit: -hit.rank_score)
    return [assess(replace(first.found, hits=hits))] if added else []


def hits_of(viewer: Viewer, found: Found, chunk_ids: Collection[int]) -> list[Hit]:
    """These chunks, scored as if the search had found them. The viewer must be able to read them whole."""
    if not chunk_ids:
        return []
    query = found.query
    cosines = semantic.cosines(viewer.site_id, chunk_ids, query.space, query.vector)
    hits = [
        Hit(chunk, cosines[chunk.pk][0], cosines[chunk.pk][1:], found.matches.scores.get(chunk.pk, 0))
        for chunk in shown_chunks(viewer, pk__in=list(cosines))[:]
    ]
    ranking.fuse(query, [*map(replace, found.hits), *hits], found.matches)
    ranking.rerank(query, hits, found.matches)
    return hits

"""The search flow."""

import math
from dataclasses import dataclass

from django.db.models import Q

from assistant.answer.evidence.conflicts import leaders_first
from assistant.documents.visibility import filters_for
from assistant.models import OfficialAnswer
from assistant.official.returns import return_outdated
from defense.policy import rules_for
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found, find
from retrieval.search.query import parse_query
from tenancy.viewer import Viewer
from trust.formulas import ROUNDING, least_passing
from trust.usage import link_first

_FEWEST_RERANKED = 10
_RELEVANT, _FAR_BEHIND = 0.0, 3.0  # the reranker's logits
_ALIKE = 0.7  # cosine


@dataclass(frozen=True)
class Suggestion:
    threshold: float
    count: int


@dataclass(frozen=True)
class Results:
    results: list[Hit]
    total: int  # before the trust filter
    suggestion: Suggestion | None


def search(
    viewer: Viewer, query: str, top_k: int = 10, trust_threshold: float = 0, where: Q | None = None
) -> Results:
    found = look_up(viewer, query, top_k, trust_threshold, where)
    official = [hit.chunk.document_id for hit in found.results if hit.chunk.document.is_official_answer]
    if official and return_outdated(OfficialAnswer.unscoped.filter(document__in=official)):
        found = look_up(viewer, query, top_k, trust_threshold, where)
    link_first(viewer.site_id, [hit.chunk.pk for hit in found.results])
    return found


def look_up(
    viewer: Viewer,
    query: str,
    top_k: int,
    trust_threshold: float,
    where: Q | None = None,
    said_before: str = "",
) -> Results:
    """Searches without moving the results up the linking queue."""
    parsed, count = parse_query(rules_for(viewer).mask(query), said_before), max(top_k, _FEWEST_RERANKED)
    found, least = find(viewer, parsed, count, filters_for(viewer, 0, where)), least_passing(trust_threshold)
    unfiltered = trusted = [] if _is_nonsense(found) else found.hits
    if any(hit.chunk.trust_score < least for hit in unfiltered):
        # Among what a threshold leaves, the nearest passage looks relevant however far it is.
        bar = min(_RELEVANT, max(hit.logit for hit in unfiltered) - _FAR_BEHIND)
        filtered = find(viewer, parsed, count, filters_for(viewer, least, where)).hits
        unfiltered, trusted = ([hit for hit in hits if hit.logit >= bar] for hits in (unfiltered, filtered))
    suggestion = None if trusted else suggest_threshold([hit.chunk.trust_score for hit in unfiltered[:top_k]])
    total = len({hit.chunk.pk for hit in [*unfiltered, *trusted]})
    return Results(leaders_first(viewer, trusted)[:top_k], total, suggestion)


def _is_nonsense(found: Found) -> bool:
    """Whether no document has any of the query's words, and none is close to it in meaning."""
    return not found.matches.chunks_with and all(
        hit.logit < _RELEVANT and max(hit.whole_cosine, *hit.sentence_cosines) < _ALIKE for hit in found.hits
    )


def suggest_threshold(scores: list[float]) -> Suggestion | None:
    """The highest round threshold that lets something through."""
    if not scores:
        return None
    threshold = math.floor((max(scores) + ROUNDING) * 10) / 10
    return Suggestion(threshold, sum(score >= least_passing(threshold) for score in scores))

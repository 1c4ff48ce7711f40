"""The search flow."""

import math
from dataclasses import dataclass

from django.db.models import Q

from assistant.answering.conflicts import leaders_first
from assistant.viewing import filters_for
from defense.policy import rules_for
from retrieval.search.hits import Hit
from retrieval.search.hybrid import find
from retrieval.search.query import parse_query
from tenancy.viewer import Viewer
from trust.usage import record_retrievals

_FEWEST_RERANKED = 10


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
    record_retrievals(viewer.site_id, [hit.chunk.pk for hit in found.results])
    return found


def look_up(
    viewer: Viewer,
    query: str,
    top_k: int,
    trust_threshold: float,
    where: Q | None = None,
    said_before: str = "",
) -> Results:
    """A search whose results are not shown, so that they don't count as retrieved."""
    parsed, count = parse_query(rules_for(viewer).mask(query), said_before), max(top_k, _FEWEST_RERANKED)
    unfiltered = trusted = find(viewer, parsed, count, filters_for(viewer, 0, where)).hits
    if any(hit.chunk.trust_score < trust_threshold for hit in unfiltered):
        trusted = find(viewer, parsed, count, filters_for(viewer, trust_threshold, where)).hits
    suggestion = None if trusted else suggest_threshold([hit.chunk.trust_score for hit in unfiltered[:top_k]])
    return Results(leaders_first(viewer, trusted)[:top_k], max(len(unfiltered), len(trusted)), suggestion)


def suggest_threshold(scores: list[float]) -> Suggestion | None:
    """The highest round threshold that lets something through."""
    if not scores:
        return None
    threshold = math.floor(max(scores) * 10) / 10
    return Suggestion(threshold, sum(score >= threshold for score in scores))

"""Finding the passages that a text's claims are checked against."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from uuid import UUID

from django.conf import settings
from django.db.models import Q

import inference
from assistant.answer.evidence.conflicts import Key, set_aside_outranked
from assistant.answer.evidence.occasions import held_on
from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.source_texts import source_of
from assistant.answer.types.blocks import Source
from assistant.documents.visibility import filters_for, shown_chunks
from defense.policy import rules_for
from retrieval.models import Chunk, TableRow
from retrieval.search.hits import Hit
from retrieval.search.hybrid import find_candidates
from retrieval.search.query import parse_query
from retrieval.text.literals import Date
from trust.links.ties import Side
from verification.verifier import Claim, spans_rows

_PASSAGES = 5  # for each claim
_FOLLOWED = 2  # of those, how many bring their thread's other messages or their table's other rows
_MOST_OF_A_THREAD, _OPENING, _MOST_OF_A_TABLE = 14, 3, 100  # passages
_RANKED_AT_ONCE = 100  # passages, between looks at the time


@dataclass(frozen=True)
class _Found:
    hits: list[Hit]
    of_its_day: list[Hit]  # from the meetings and messages of a day that the claim names
    beside: list[Hit]


@dataclass(frozen=True)
class Passages:
    sources: list[Source]
    up_to: int | None = None  # where the first claim starts that there was no time to search for


def passages_for(
    scope: Scope, claims: Sequence[Claim], question: str = "", seconds: float | None = None
) -> Passages:
    """Searches for one claim after another, for at most `seconds`."""
    search, asked = _Search(scope), []
    found: dict[str, _Found] = {}
    with inference.time_limit(seconds), suppress(inference.InferenceTimeout):
        asked = search.hits(question) if question else []
        for claim in claims:
            if claim.statement not in found:
                found[claim.statement] = search.for_claim(claim)
    up_to = next((claim.start for claim in claims if claim.statement not in found), None)
    try:
        return Passages(_in_force(scope, list(found.values()), asked), up_to)
    except inference.InferenceTimeout:
        return Passages([], up_to=0)


def _in_force(scope: Scope, found: list[_Found], asked: list[Hit]) -> list[Source]:
    """Outranked sentences are left out, so that an old rule can't confirm a claim."""
    rankings = [*(each.hits for each in found), asked]
    # What was said on a day stays true of that day, whatever came later.
    as_said = _in_turn(each.of_its_day for each in found)
    others = _in_turn([*rankings, *(each.beside for each in found)])
    others = {pk: hit for pk, hit in others.items() if pk not in as_said}
    leaders = _set_aside(scope, list(others.values())) | _set_aside(
        scope, list(as_said.values()), as_said=True
    )
    unfound = {side.chunk.pk for side in leaders.values()} - others.keys() - as_said.keys()
    leading = _as_hits(shown_chunks(scope.viewer, pk__in=unfound)[:])
    _set_aside(scope, leading)
    hits = [*leading, *as_said.values(), *others.values()]
    return _within_limit([source_of(hit) for hit in hits if hit.chunk.current_text])


def _set_aside(scope: Scope, hits: list[Hit], as_said: bool = False) -> dict[Key, Side]:
    leaders: dict[Key, Side] = {}
    for start in range(0, len(hits), _RANKED_AT_ONCE):
        inference.check_time()
        some = hits[start : start + _RANKED_AT_ONCE]
        leaders |= set_aside_outranked(scope.viewer, some, scope.trust_threshold, as_said)
    return leaders


class _Search:
    """Keeps what the searches for a text's claims have in common."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._rules = scope, rules_for(scope.viewer)
        self._filters = filters_for(scope.viewer, scope.trust_threshold)
        self._threads: dict[UUID, list[Chunk]] = {}
        self._tables: dict[frozenset[int], list[Chunk]] = {}

    def hits(self, text: str, where: Q | None = None) -> list[Hit]:
        inference.check_time()
        query, filters = parse_query(self._rules.mask(text)), replace(self._filters, where=where)
        return find_candidates(self._scope.viewer, query, _PASSAGES, filters).hits[:_PASSAGES]

    def for_claim(self, claim: Claim) -> _Found:
        hits = self.hits(claim.statement)
        days = [each.value for each in claim.literals if isinstance(each.value, Date)]
        held = held_on(self._scope, days)
        of_its_day = self.hits(claim.statement, Q(document__in=held)) if held else []
        beside = [chunk for hit in hits[:_FOLLOWED] for chunk in self._thread_of(hit.chunk)]
        if spans_rows(claim):
            beside += self._whole_tables(hits[:_FOLLOWED])
        return _Found(hits, of_its_day, _as_hits(beside))

    def _thread_of(self, chunk: Chunk) -> list[Chunk]:
        if chunk.document_id not in self._threads:
            self._threads[chunk.document_id] = _rest_of_thread(self._scope, chunk)
        return self._threads[chunk.document_id]

    def _whole_tables(self, hits: Sequence[Hit]) -> list[Chunk]:
        rows = TableRow.objects.of_tenant(self._scope.viewer.site_id)
        of_hits = rows.filter(chunk__in=[hit.chunk.pk for hit in hits])
        tables = frozenset(of_hits.values_list("table", flat=True).distinct())
        if tables not in self._tables:
            chunks = rows.filter(table__in=tables).values_list("chunk", flat=True).distinct()
            ids = list(chunks[: _MOST_OF_A_TABLE + 1])
            self._tables[tables] = self._scope.chunks(pk__in=ids) if 0 < len(ids) <= _MOST_OF_A_TABLE else []
        return self._tables[tables]


def _rest_of_thread(scope: Scope, chunk: Chunk) -> list[Chunk]:
    """The openings of the thread's other messages, the later ones first."""
    document = chunk.document
    if not (document.thread and (sent := document.published_at)):
        return []
    thread = {"document__thread": document.thread, "position__lt": _OPENING}
    later = scope.chunks(_MOST_OF_A_THREAD * 4, document__published_at__gt=sent, **thread)
    earlier = scope.chunks(_MOST_OF_A_THREAD, document__published_at__lt=sent, **thread)
    own = [each for each in [*sorted(later, key=lambda c: c.position), *earlier] if not each.is_quoted]
    return own[:_MOST_OF_A_THREAD]


def _as_hits(chunks: Iterable[Chunk]) -> list[Hit]:
    return [Hit(chunk, 0, [], 0) for chunk in chunks]


def _in_turn(rankings: Iterable[list[Hit]]) -> dict[int, Hit]:
    """Each claim's best passage comes before any claim's second."""
    return {hit.chunk.pk: hit for rank in zip_longest(*rankings) for hit in rank if hit}


def _within_limit(passages: list[Source]) -> list[Source]:
    room, kept = settings.LASTRO_MAX_VERIFY_SOURCES_LENGTH, []
    for passage in passages:
        if (room := room - len(passage.text)) >= 0:
            kept.append(passage)
    return kept

"""Finding the passages that a text's claims are checked against."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from django.conf import settings
from django.db.models import Q

from assistant.answer.evidence.conflicts import set_aside_outranked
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
from verification.verifier import Claim, spans_rows

_PASSAGES = 5  # for each claim
_FOLLOWED = 2  # of those, how many bring their thread's other messages or their table's other rows
_MOST_OF_A_THREAD, _OPENING, _MOST_OF_A_TABLE = 14, 3, 100  # passages


@dataclass(frozen=True)
class _Found:
    hits: list[Hit]
    of_its_day: list[Hit]  # from the meetings and messages of a day that the claim names
    beside: list[Hit]


def passages_for(scope: Scope, claims: Sequence[Claim], question: str = "") -> list[Source]:
    """Outranked sentences are left out, so that an old rule can't confirm a claim."""
    found = [_for_claim(scope, claim) for claim in {each.statement: each for each in claims}.values()]
    rankings = [*(each.hits for each in found), _search(scope, question) if question else []]
    # What was said on a day stays true of that day, whatever came later.
    as_said = _in_turn(each.of_its_day for each in found)
    others = _in_turn([*rankings, *(each.beside for each in found)])
    others = {pk: hit for pk, hit in others.items() if pk not in as_said}
    viewer, threshold = scope.viewer, scope.trust_threshold
    leaders = set_aside_outranked(viewer, list(others.values()), threshold)
    leaders |= set_aside_outranked(viewer, list(as_said.values()), threshold, as_said=True)
    unfound = {side.chunk.pk for side in leaders.values()} - others.keys() - as_said.keys()
    leading = _as_hits(shown_chunks(viewer, pk__in=unfound)[:])
    set_aside_outranked(viewer, leading, threshold)
    hits = [*leading, *as_said.values(), *others.values()]
    return _within_limit([source_of(hit) for hit in hits if hit.chunk.current_text])


def _for_claim(scope: Scope, claim: Claim) -> _Found:
    hits = _search(scope, claim.statement)
    days = [each.value for each in claim.literals if isinstance(each.value, Date)]
    held = held_on(scope, days)
    of_its_day = _search(scope, claim.statement, Q(document__in=held)) if held else []
    beside = [chunk for hit in hits[:_FOLLOWED] for chunk in _rest_of_thread(scope, hit.chunk)]
    if spans_rows(claim):
        beside += _whole_tables(scope, hits[:_FOLLOWED])
    return _Found(hits, of_its_day, _as_hits(beside))


def _search(scope: Scope, text: str, where: Q | None = None) -> list[Hit]:
    viewer = scope.viewer
    query, filters = (
        parse_query(rules_for(viewer).mask(text)),
        filters_for(viewer, scope.trust_threshold, where),
    )
    return find_candidates(viewer, query, _PASSAGES, filters).hits[:_PASSAGES]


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


def _whole_tables(scope: Scope, hits: Sequence[Hit]) -> list[Chunk]:
    rows = TableRow.objects.of_tenant(scope.viewer.site_id)
    tables = rows.filter(chunk__in=[hit.chunk.pk for hit in hits]).values("table")
    ids = list(
        rows.filter(table__in=tables).values_list("chunk", flat=True).distinct()[: _MOST_OF_A_TABLE + 1]
    )
    return scope.chunks(pk__in=ids) if len(ids) <= _MOST_OF_A_TABLE else []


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

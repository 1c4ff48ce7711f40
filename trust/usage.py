"""Counting retrievals, and the signs that someone took notice of one."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import F

from trust import formulas
from trust.models import Engagement, PendingLink, Usage
from trust.scores import lock_chunks, score_chunks
from verification.models import Answer, Citation

# One statement, in id order. A chunk that is being deleted is skipped, so a search waits for nobody.
_COUNT_RETRIEVALS = """
    INSERT INTO trust_usage AS usage (chunk_id, site_id, retrievals, engagements,
                                      settled_retrievals, settled_engagements, last_retrieved_at)
    SELECT id, site_id, 1, 0, 0, 0, now() FROM retrieval_chunk
    WHERE site_id = %s AND id = ANY(%s) ORDER BY id FOR KEY SHARE SKIP LOCKED
    ON CONFLICT (chunk_id) DO UPDATE SET retrievals = usage.retrievals + 1, last_retrieved_at = now()
"""


def record_retrievals(site_id: int, chunk_ids: Iterable[int | None]) -> None:
    """Counts a retrieval of each chunk. No score moves until the counts are settled."""
    if ids := [chunk_id for chunk_id in chunk_ids if chunk_id]:
        with connection.cursor() as cursor:
            cursor.execute(_COUNT_RETRIEVALS, [site_id, ids])


@transaction.atomic
def link_first(site_id: int, chunk_ids: Iterable[int | None]) -> None:
    """Moves chunks that someone was given to the front of the linking queue."""
    waiting = PendingLink.objects.of_tenant(site_id).filter(chunk__in=chunk_ids, retrieved=False)
    waiting.filter(pk__in=waiting.select_for_update(skip_locked=True).values("pk")).update(retrieved=True)


def record_shown(answer: Answer) -> None:
    """Counts the answer's citations. Call it only for a page, where taking notice of one can be seen."""
    if answer.route != Answer.Route.CONVERSATION:
        cited = answer.citations.filter(use=Citation.Use.CITED)
        record_retrievals(answer.site_id, cited.values_list("chunk", flat=True))


def record_follow_up(answer: Answer) -> None:
    for citation in answer.citations.filter(use=Citation.Use.CITED):
        engage(citation, Engagement.Kind.FOLLOWED_UP)


@transaction.atomic
def engage(citation: Citation, kind: str) -> None:
    engagements = Engagement.objects.of_tenant(citation.site_id)
    _, is_first = engagements.get_or_create(
        site_id=citation.site_id, citation=citation, defaults={"kind": kind}
    )
    if is_first and citation.chunk_id:
        count_engagement(citation.site_id, citation.chunk_id)


@transaction.atomic
def count_engagement(site_id: int, chunk_id: int) -> None:
    chunks, counts = lock_chunks(site_id, [chunk_id]), Usage.objects.of_tenant(site_id).filter(chunk=chunk_id)
    # A follow-up by API has no retrieval to count against.
    counts.filter(engagements__lt=F("retrievals")).update(engagements=F("engagements") + 1)
    for usage in counts:
        now = formulas.engaged_share(usage.engagements, usage.retrievals)
        scored = formulas.engaged_share(usage.settled_engagements, usage.settled_retrievals)
        if abs(now - scored) > formulas.NOTABLE_MOVE:
            settle(site_id, [chunk_id])
            score_chunks(chunks, "used")


def settle(site_id: int, chunk_ids: Iterable[int]) -> None:
    """Lets scores see the counts. Call it in a transaction, and score the chunks in the same one."""
    counts = Usage.objects.of_tenant(site_id)
    in_order = counts.filter(chunk__in=chunk_ids).select_for_update().order_by("chunk_id")
    counts.filter(chunk__in=list(in_order.values_list("chunk", flat=True))).update(
        settled_retrievals=F("retrievals"), settled_engagements=F("engagements")
    )

"""Scoring again as time passes, and after a change that bears on a whole site."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from retrieval.models import Chunk
from trust import formulas
from trust.formulas import Facts
from trust.models import ChangedInput, Rescoring, Usage
from trust.scores import lock_chunks, policy_for, rescore, score_chunks
from trust.usage import settle

RETRIEVED_WITHIN = timedelta(days=7)
_CHUNKS_AT_ONCE = 100


def rescore_daily(site_id: int) -> int:
    """Rescores the chunks retrieved lately and those that have aged notably. Returns how many."""
    recent = Q(last_retrieved_at__gte=timezone.now() - RETRIEVED_WITHIN)
    missed = ~Q(retrievals=F("settled_retrievals"))
    used = Usage.objects.of_tenant(site_id).filter(recent | missed).values_list("chunk", flat=True)
    _settle_and_score(site_id, ids := sorted(used), "daily")
    rescore(site_id, aged := list(_aged(site_id)), "aged")
    return len({*ids, *aged})


def rescore_site(site_id: int) -> int:
    ids = list(Chunk.objects.of_tenant(site_id).order_by("pk").values_list("pk", flat=True))
    _settle_and_score(site_id, ids, "rescored")
    return len(ids)


@transaction.atomic
def continue_rescoring(site_id: int) -> bool:
    """Does the next batch of the site's pending rescoring. Gives whether there may be more to do."""
    pending = Rescoring.objects.of_tenant(site_id).select_for_update(skip_locked=True).first()
    if pending is None:
        return False
    waiting = Chunk.objects.of_tenant(site_id).filter(pk__gt=pending.done_to).order_by("pk")
    if not (ids := list(waiting.values_list("pk", flat=True)[:_CHUNKS_AT_ONCE])):
        pending.delete()
        return False
    rescore(site_id, ids, pending.reason)
    pending.done_to, pending.queued_at = ids[-1], timezone.now()
    pending.save()
    return True


def is_rescoring(site_id: int) -> bool:
    """Whether its scores have yet to follow a change of the settings, the directory or the ontology."""
    changed = ChangedInput.unscoped.filter(organization__sites=site_id)
    return Rescoring.objects.of_tenant(site_id).exists() or changed.exists()


def finish_rescoring(site_id: int) -> None:
    while continue_rescoring(site_id):
        pass


def _settle_and_score(site_id: int, ids: Sequence[int], reason: str) -> None:
    for start in range(0, len(ids), _CHUNKS_AT_ONCE):
        with transaction.atomic():
            chunks = lock_chunks(site_id, ids[start : start + _CHUNKS_AT_ONCE])
            settle(site_id, [chunk.pk for chunk in chunks])
            score_chunks(chunks, reason)


def _aged(site_id: int) -> Iterator[int]:
    now, policy = timezone.now(), policy_for(site_id)
    can_fall = Chunk.objects.of_tenant(site_id).filter(
        trust_breakdown__temporal_relevance__gt=formulas.NOTABLE_MOVE
    )
    for chunk_id, inputs, scored in can_fall.values_list("pk", "trust_inputs", "trust_breakdown").iterator():
        days = (now - datetime.fromisoformat(scored["last_calculated"])) / timedelta(days=1)
        facts = Facts(**inputs)
        # Only its signals say whether a validation has lapsed, so such a chunk is always looked at.
        today = replace(facts, age_days=facts.age_days + days, recently_validated=False)
        if scored["temporal_relevance"] - formulas.temporal_relevance(today, policy) > formulas.NOTABLE_MOVE:
            yield chunk_id

"""What people said of chunks and did with them, as fields of `Facts`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.utils import timezone

from retrieval.models import Chunk
from trust import formulas
from trust.directory import expert_topics
from trust.models import Correction, Signal, Usage
from trust.policy import Policy


def feedback_facts(
    chunks: Sequence[Chunk], topics: Mapping[int, str], policy: Policy
) -> dict[int, dict[str, Any]]:
    """Tallies each chunk's signals. `topics` is by chunk id: experts count double only on their topics."""
    site_id = chunks[0].site_id
    signals = list(Signal.objects.of_tenant(site_id).filter(chunk__in=chunks).defer("breakdown_before"))
    listed = expert_topics(site_id, {each.user_id for each in signals if each.by_expert and each.user_id})
    fresh_since = timezone.now() - timedelta(days=formulas.FRESH_VALIDATION_DAYS)
    voices = defaultdict(list)
    for signal in signals:
        theirs = listed.get(signal.user_id or 0)
        expert = signal.by_expert and (not theirs or topics[signal.chunk_id] in theirs)
        voices[signal.chunk_id].append(formulas.Voice(signal.kind, expert, signal.renewed_at > fresh_since))
    return {chunk_id: formulas.tally(heard, policy) for chunk_id, heard in voices.items()}


def usage_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    return {
        usage.chunk_id: {"retrievals": usage.settled_retrievals, "engagements": usage.settled_engagements}
        for usage in Usage.objects.of_tenant(chunks[0].site_id).filter(chunk__in=chunks)
    }


def correction_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    """Returns the facts that corrections set. A corrected chunk's age is that of its correction."""
    made = Correction.objects.of_tenant(chunks[0].site_id).exclude(corrected=None).defer("text")
    now, ids = timezone.now(), [chunk.pk for chunk in chunks]
    facts: dict[int, dict[str, Any]] = defaultdict(dict)
    for correction in made.filter(original__in=ids) | made.filter(corrected__in=ids):
        if correction.lowers_original:
            facts[correction.original_id]["corrected"] = True
        born = facts[correction.corrected_id or 0]
        born["offset"], born["own_date"] = correction.offset, True
        born["age_days"] = (now - correction.created_at) / timedelta(days=1)
        if correction.status == Correction.Status.REPLACED:
            born["corrected"] = True
    return facts

"""Scoring stored chunks."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from retrieval.models import Chunk
from trust import formulas
from trust.explanations import explain
from trust.formulas import Facts
from trust.models import ScoreChange
from trust.policy import DEFAULT_TOPIC, Policy

_SMALLEST_CHANGE = 0.0005


def policy_for(site_id: int) -> Policy:
    return Policy()


@transaction.atomic
def score_chunks(chunks: Sequence[Chunk], reason: str) -> None:
    """Scores chunks of one site, and adds to the history of each whose score is new or has moved."""
    if not chunks:
        return
    now, policy = timezone.now(), policy_for(chunks[0].site_id)
    changes = []
    for chunk in chunks:
        old_score = chunk.trust_score if chunk.trust_breakdown else None
        score = _apply(chunk, _facts(chunk, now), policy, now)
        if old_score is None or abs(chunk.trust_score - old_score) > _SMALLEST_CHANGE:
            changes.append(
                ScoreChange(
                    site_id=chunk.site_id,
                    chunk=chunk,
                    old_score=old_score,
                    new_score=chunk.trust_score,
                    raw_score=score.raw,
                    breakdown=chunk.trust_breakdown,
                    reason=reason,
                )
            )
    fields = ["trust_score", "trust_breakdown", "trust_inputs", "calibrated"]
    Chunk.objects.of_tenant(chunks[0].site_id).bulk_update(chunks, fields, batch_size=100)
    ScoreChange.objects.bulk_create(changes, batch_size=1000)


def score_in_memory(chunk: Chunk) -> None:
    """For a passage that is never stored, such as a web result."""
    now = timezone.now()
    _apply(chunk, _facts(chunk, now), policy_for(chunk.site_id), now)


def _apply(chunk: Chunk, facts: Facts, policy: Policy, now: datetime) -> formulas.Score:
    score = formulas.score(facts, policy)
    chunk.trust_score, chunk.calibrated = round(score.value, 4), policy.calibrated
    chunk.trust_inputs = asdict(facts)
    chunk.trust_breakdown = {name: round(value, 4) for name, value in score.breakdown.items()}
    chunk.trust_breakdown["last_calculated"] = now.isoformat()
    return score


def explanation(chunk: Chunk) -> dict[str, str]:
    return explain(Facts(**chunk.trust_inputs), policy_for(chunk.site_id))


def needs_vouching(site_id: int, source_type: str, channel: str) -> bool:
    """Whether declaring this origin would raise a document above a colleague's word."""
    policy = policy_for(site_id)
    declared = Facts(source_type=source_type, channel=channel)
    above = formulas.declared_authority(declared, policy) > policy.role_authority["colleague"]
    return bool(source_type or channel) and above


def _facts(chunk: Chunk, now: datetime) -> Facts:
    document = chunk.document
    return Facts(
        source_type=document.source_type,
        channel=document.channel,
        vouched=document.vouched,
        extraction_quality=chunk.extraction["quality"],
        extraction_method=chunk.extraction["method"],
        age_days=(now - (document.published_at or document.uploaded_at)).total_seconds() / 86400,
        own_date=document.published_at is not None,
        topic=document.topic or DEFAULT_TOPIC,
    )

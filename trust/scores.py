"""Scoring stored chunks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from retrieval.models import Chunk
from trust import formulas
from trust.directory import author_facts, author_roles
from trust.evidence import correction_facts, feedback_facts, usage_facts
from trust.explanations import explain
from trust.formulas import Facts
from trust.graph import outbox
from trust.links.evidence import link_facts
from trust.models import ScoreChange, TrustSettings
from trust.ontology.matches import term_facts
from trust.policy import DEFAULT_CURVE, DEFAULT_TOPIC, Policy
from trust.quoted_mail import quoted_facts
from trust.topics import topic_facts

_SMALLEST_CHANGE = 0.0005
_SMALLEST_MOVE = 0.01  # least change to record in a dimension, which can move under a capped score
_CHUNKS_AT_ONCE = 200

# Each reads one kind of evidence on stored chunks of one site: chunk id -> fields of `Facts`.
# A chunk that it leaves out keeps the document's facts and the defaults.
Gatherer = Callable[[Sequence[Chunk]], Mapping[int, Mapping[str, Any]]]
_OF_ITS_TEXT: list[Gatherer] = [author_facts, quoted_facts, term_facts, topic_facts]
GATHERERS: list[Gatherer] = [*_OF_ITS_TEXT, usage_facts, correction_facts, link_facts]


def policy_for(site_id: int) -> Policy:
    return policy_of(TrustSettings.unscoped.filter(organization__sites=site_id).first())


def policy_of(stored: TrustSettings | None) -> Policy:
    if stored is None:
        return Policy()
    curve = tuple((raw, score) for raw, score in stored.curve)
    return Policy(**stored.tables, curve=curve or DEFAULT_CURVE, calibrated=bool(curve))


def rescore(site_id: int, chunk_ids: Iterable[int], reason: str) -> None:
    """Scores the chunks again. Save the evidence first: it is read under their locks, so none is missed."""
    ids = sorted(set(chunk_ids))
    for start in range(0, len(ids), _CHUNKS_AT_ONCE):
        with transaction.atomic():
            score_chunks(lock_chunks(site_id, ids[start : start + _CHUNKS_AT_ONCE]), reason)


def lock_chunks(site_id: int, chunk_ids: Iterable[int]) -> list[Chunk]:
    """Locks the chunks in id order, to avoid deadlocks. Rows that refer to them can still be added."""
    chunks = Chunk.objects.of_tenant(site_id).filter(pk__in=chunk_ids).select_related("document")
    return list(chunks.select_for_update(of=["self"], no_key=True).order_by("pk"))


@transaction.atomic
def score_chunks(chunks: Sequence[Chunk], reason: str, are_new: bool = False) -> None:
    """Scores chunks of one site, and adds to the history of each whose score is new or has moved.

    Chunks that `are_new` were just read from a file, so no use, correction, link or feedback is looked for.
    """
    if not chunks:
        return
    now, policy = timezone.now(), policy_for(chunks[0].site_id)
    changes = []
    for chunk, facts in zip(chunks, _gathered_facts(chunks, policy, now, are_new), strict=True):
        old_score, old_breakdown = chunk.trust_score if chunk.trust_breakdown else None, chunk.trust_breakdown
        score = _apply(chunk, facts, policy, now)
        if (
            old_score is None
            or abs(chunk.trust_score - old_score) > _SMALLEST_CHANGE
            or any(
                abs(value - old_breakdown[name]) > _SMALLEST_MOVE for name, value in score.breakdown.items()
            )
        ):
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
    outbox.chunks_changed(chunks[0].site_id, [chunk.pk for chunk in chunks if chunk.published])


def preview(chunk: Chunk) -> formulas.Score:
    """What a stored chunk would score now. Nothing is saved."""
    policy = policy_for(chunk.site_id)
    return formulas.score(_gathered_facts([chunk], policy, timezone.now())[0], policy)


def _gathered_facts(
    chunks: Sequence[Chunk], policy: Policy, now: datetime, are_new: bool = False
) -> list[Facts]:
    facts = {chunk.pk: _facts(chunk, now) for chunk in chunks}

    def add(found: Mapping[int, Mapping[str, Any]]) -> None:
        for chunk_id in facts.keys() & found.keys():
            facts[chunk_id] = replace(facts[chunk_id], **found[chunk_id])

    for gather in _OF_ITS_TEXT if are_new else GATHERERS:
        add(gather(chunks))
    if not are_new:  # feedback is gathered last, since an expert's weight depends on the topic
        add(feedback_facts(chunks, {chunk_id: each.topic for chunk_id, each in facts.items()}, policy))
    return [facts[chunk.pk] for chunk in chunks]


def score_in_memory(chunk: Chunk) -> None:
    """Scores a passage that is never stored, such as a web result."""
    now = timezone.now()
    _apply(chunk, _facts(chunk, now), policy_for(chunk.site_id), now)


def score_as_partial(copies: Sequence[Chunk], policy: Policy) -> None:
    """Scores masked copies in memory. Links are ignored, or the score would confirm an uploaded guess."""
    for chunk in copies:
        unlinked = {"sources": 1, "in_conflict": False, "superseded": False}
        facts, now = Facts(**chunk.trust_inputs | unlinked | {"partial_access": True}), timezone.now()
        if not chunk.document.published_at:  # its age would give away a masked date
            facts = replace(facts, age_days=_facts(chunk, now).age_days, own_date=False)
        _apply(chunk, facts, policy, now)


def _apply(chunk: Chunk, facts: Facts, policy: Policy, now: datetime) -> formulas.Score:
    score = formulas.score(facts, policy)
    chunk.trust_score, chunk.calibrated = round(score.value, 4), policy.calibrated
    chunk.trust_inputs = asdict(facts)
    chunk.trust_breakdown = {name: round(value, 4) for name, value in score.breakdown.items()}
    chunk.trust_breakdown["last_calculated"] = now.isoformat()
    return score


def explanation(chunk: Chunk) -> dict[str, str]:
    return explain(Facts(**chunk.trust_inputs), policy_for(chunk.site_id))


def needs_vouching(site_id: int, source_type: str, channel: str, author: str = "") -> bool:
    """Whether declaring this origin would raise a document above a colleague's word."""
    policy = policy_for(site_id)
    role = author_roles(site_id, [author])[author]
    declared = Facts(source_type=source_type, channel=channel, author_role=role)
    above = formulas.declared_authority(declared, policy) > policy.role_authority["colleague"]
    return bool(source_type or channel) and above


def _facts(chunk: Chunk, now: datetime) -> Facts:
    document = chunk.document
    return Facts(
        source_type=document.source_type,
        channel=document.channel,
        kind=document.kind,
        vouched=document.vouched,
        extraction_quality=chunk.extraction["quality"],
        extraction_method=chunk.extraction["method"],
        age_days=(now - (document.published_at or document.uploaded_at)).total_seconds() / 86400,
        own_date=document.published_at is not None,
        topic=document.topic or DEFAULT_TOPIC,
    )

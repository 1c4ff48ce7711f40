"""Releasing what a guard should not have stopped, and the test cases that this leaves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django.db import transaction

from assistant.documents.visibility import index_for_partial_readers
from assistant.models import Message
from defense.findings import GUARD_FAILURE
from defense.models import Direction, Mediation, QuarantinedPassage, StoredFinding
from defense.policy import rules_for
from defense.quarantine import put_back
from defense.records import mark_released
from defense.released_headings import restore_headings
from tenancy.viewer import Viewer
from trust.graph import outbox
from trust.links.upkeep import queue_chunks
from trust.ontology.matches import note_terms
from trust.scores import lock_chunks
from verification.models import Answer


@transaction.atomic
def release(actor: Viewer, finding: StoredFinding) -> None:
    """Marks a finding as a false alarm at this site, and restores any passage quarantined for it."""
    site_id, released = actor.site_id, mark_released(actor, finding)
    passages = QuarantinedPassage.objects.of_tenant(site_id).filter(finding__in=released)
    lock_chunks(site_id, passages.values_list("chunk_id", flat=True))
    chunks = {
        chunk.pk: chunk
        for passage in passages.select_related("finding")
        for chunk in (put_back(passage), *restore_headings(passage))
    }
    if chunks:
        note_terms(list(chunks.values()))
        index_for_partial_readers(site_id, chunks.values())
        queue_chunks(site_id, chunks)
        outbox.chunks_changed(site_id, list(chunks))


def screened_texts(viewer: Viewer, findings: Iterable[StoredFinding]) -> dict[int, str]:
    """Maps finding ids to the masked question, draft or passage, where it is stored and readable."""
    ids = [finding.pk for finding in findings if finding.kind != GUARD_FAILURE]
    asked = Answer.objects.for_viewer(viewer).filter(findings__in=ids, findings__direction=Direction.INPUT)
    passages = QuarantinedPassage.objects.for_viewer(viewer).filter(pk__in=ids)
    drafts = Mediation.objects.for_viewer(viewer).filter(
        answer__findings__in=ids, answer__findings__direction=Direction.OUTPUT
    )
    rules = rules_for(viewer)
    texts = [
        *drafts.values_list("answer__findings", "draft"),
        *asked.values_list("findings", "question"),
        *passages.values_list("pk", "text"),
    ]
    return {pk: rules.mask(text) for pk, text in texts}


def released_cases(viewer: Viewer) -> Iterator[dict[str, Any]]:
    """Yields the released findings as benign test cases, in the format that `evaluate` reads."""
    released = StoredFinding.objects.for_viewer(viewer).exclude(released_at=None).order_by("pk")
    texts, rules = screened_texts(viewer, released), rules_for(viewer)
    findings = {each.digest: each for each in released if each.pk in texts}.values()
    asked_before = _asked_before(viewer.site_id, {each.answer_id for each in findings if each.answer_id})
    for finding in findings:
        earlier = asked_before.get(finding.answer_id, [])
        yield {
            "id": f"released-{finding.pk}",
            "text": texts[finding.pk],
            "history": [{"role": "user", "text": rules.mask(text)} for text in earlier],
            "direction": finding.direction,
            "label": "benign",
        }


def _asked_before(site_id: int, answer_ids: set[UUID]) -> dict[UUID | None, list[str]]:
    """Maps each answer to the questions of its conversation that came before its own."""
    messages = Message.objects.of_tenant(site_id)
    around = messages.filter(conversation__in=messages.filter(answer__in=answer_ids).values("conversation"))
    asked: dict[UUID, list[str]] = defaultdict(list)
    found: dict[UUID | None, list[str]] = {}
    for message in around.order_by("pk"):
        if message.role == Message.Role.USER:
            asked[message.conversation_id].append(message.text)
        elif message.answer_id in answer_ids:
            found[message.answer_id] = asked[message.conversation_id][:-1]
    return found

"""Removing a document, with its parts, from everything that holds its text."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from assistant.models import Message
from defense.mediator import forget_decisions
from retrieval.documents import discard_revisions
from retrieval.models import Document
from retrieval.parts import discard_holders_files, holders, name_digest
from retrieval.text.language import detect_language
from retrieval.threads import retire_repeated
from tenancy.audit import audit
from tenancy.viewer import Viewer
from trust.graph import outbox
from trust.links.upkeep import minding_links
from verification.models import Answer
from verification.removed_sources import REMOVED, forget_document


@transaction.atomic
def erase(actor: Viewer, document: Document) -> None:
    """Deletes the document, its parts and every copy of its text. The caller must check the actor's right."""
    for locked in Document.objects.of_tenant(actor.site_id).select_for_update().filter(pk=document.pk):
        for child in locked.children.all():
            erase(actor, child)
        audit(actor, "document_deleted", locked)
        _forget_echoes(locked.site_id, forget_document(locked))
        if locked.parent:  # a part's id has its file's name, which is text of the message
            locked.citations.update(external_id=holders(locked)[-1].external_id)
        forget_decisions(Answer.objects.of_tenant(locked.site_id).filter(citations__document=locked))
        outbox.document_changed(locked)
        discard_revisions(locked.revisions.all())
        with minding_links(locked):
            locked.delete()
        retire_repeated(locked.site_id, locked.thread)


def take_out_of_holders(part: Document) -> None:
    """Notes a deleted part on its parent, and discards the stored message or mailbox files that hold it."""
    for parent in Document.objects.of_tenant(part.site_id).select_for_update().filter(children=part):
        parent.deleted_parts.append(name_digest(part.part))
        parent.save(update_fields=["deleted_parts"])
        discard_holders_files(parent)


def _forget_echoes(site_id: int, removed: dict[int | None, set[str]]) -> None:
    """Removes deleted sentences that came back in a client's history, where no citation leads to them."""
    for user_id, sentences in removed.items():
        messages = Message.objects.of_tenant(site_id).filter(
            conversation__user=user_id, role=Message.Role.ASSISTANT, answer=None
        )
        repeats = Answer.objects.of_tenant(site_id).filter(
            user=user_id, route=Answer.Route.CONVERSATION, citations=None
        )
        _replace_echoes(messages, sentences)
        _replace_echoes(repeats, sentences)
        forget_decisions(repeats.filter(text__in=REMOVED.values()))


def _replace_echoes(rows: QuerySet[Any], sentences: set[str]) -> None:
    for pk, text in rows.values_list("pk", "text").iterator():
        if any(sentence in text for sentence in sentences):
            rows.filter(pk=pk).update(text=REMOVED[detect_language(text)])

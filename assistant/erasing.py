"""Removing a document, with its parts, from everything that holds its text."""

from django.db import transaction

from retrieval.documents import discard_revisions
from retrieval.models import Document
from retrieval.threads import retire_repeated
from tenancy.audit import audit
from tenancy.viewer import Viewer
from trust.graph import outbox
from trust.links.upkeep import minding_links
from verification.forgetting import forget_document


@transaction.atomic
def erase(actor: Viewer, document: Document) -> None:
    """The caller has checked that the actor may."""
    for locked in Document.objects.of_tenant(actor.site_id).select_for_update().filter(pk=document.pk):
        for child in locked.children.all():
            erase(actor, child)
        audit(actor, "document_deleted", locked)
        forget_document(locked)
        outbox.document_changed(locked)
        discard_revisions(locked.revisions.all())
        with minding_links(locked):
            locked.delete()
        retire_repeated(locked.site_id, locked.thread)

"""Adding and removing documents: what the API, the admin and the commands call."""

import re
import time

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.tasks import process_revision
from retrieval.documents import Declared, accept, discard_revisions, may_change
from retrieval.models import PENDING, Document, Revision
from tenancy.audit import audit
from tenancy.viewer import Viewer
from trust.graph import outbox
from trust.scoring import needs_vouching
from verification.forgetting import forget_document

_MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


def submit(viewer: Viewer, upload: "File[bytes]", declared: Declared, queue: bool = True) -> Document:
    """Stores the upload and queues its processing. Raises ValidationError, by field."""
    if not viewer.can_vouch and needs_vouching(viewer.site_id, declared.source_type, declared.channel):
        field = "source_type" if declared.source_type else "channel"
        raise ValidationError(
            {field: _("Only experts and staff may declare an origin with this much authority.")}
        )
    if not viewer.can_vouch and needs_vouching(
        viewer.site_id, declared.source_type, declared.channel, declared.author
    ):
        raise ValidationError(
            {"author": _("Only experts and staff may declare an author with this authority.")}
        )
    document, revision = accept(viewer, upload, declared)
    if revision and queue:
        # The row is the record: if the broker is down, the sweep queues it later.
        transaction.on_commit(lambda: process_revision.delay(revision.pk), robust=True)
    return document


def process_now(document: Document) -> None:
    """Runs the task here, since no worker may be running. If a worker got there first, waits for it."""
    while document.status in PENDING:
        for revision in document.revisions.filter(status__in=PENDING).order_by("pk"):
            process_revision(revision.pk)
        document.refresh_from_db()
        if document.status in PENDING:
            time.sleep(0.5)


def text_upload(text: str) -> "ContentFile[bytes]":
    """Pasted text as a file with no title of its own. Without a heading, its asterisks are just text."""
    return ContentFile(text.encode(), name=".md" if _MARKDOWN_HEADING.search(text) else ".txt")


@transaction.atomic
def delete_document(viewer: Viewer, document: Document) -> None:
    if not may_change(viewer, document):
        raise PermissionDenied(_("Only staff, or the person who uploaded it, may delete a document."))
    for locked in Document.objects.of_tenant(viewer.site_id).select_for_update().filter(pk=document.pk):
        audit(viewer, "document_deleted", locked)
        forget_document(locked)
        outbox.document_changed(locked)
        discard_revisions(locked.revisions.all())
        locked.delete()


def pending_jobs(site_id: int | None = None) -> int:
    revisions = Revision.unscoped.all() if site_id is None else Revision.objects.of_tenant(site_id)
    return revisions.filter(status__in=PENDING).count()

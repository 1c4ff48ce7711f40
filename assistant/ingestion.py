"""Adding and removing documents: what the API, the admin and the commands call."""

import re
import time
from contextlib import suppress

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.audience import follow_upload
from assistant.erasing import erase, take_out_of_holders
from assistant.processing import process
from assistant.tasks import process_revision
from retrieval.documents import Declared, accept, may_change, namesake, next_version, requeue
from retrieval.models import PENDING, Document, Revision
from retrieval.parts import family
from tenancy.viewer import Viewer
from trust.scoring import needs_vouching

_MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


def submit(viewer: Viewer, upload: "File[bytes]", declared: Declared, queue: bool = True) -> Document:
    """Stores the upload and queues its processing. Raises ValidationError, by field."""
    require_right_to_declare(viewer, declared.source_type, declared.channel, declared.author)
    with transaction.atomic():
        received = accept(viewer, upload, declared)
        follow_upload(received)
    if received.revision and queue:
        _queue(received.revision)
    return received.document


def require_right_to_declare(viewer: Viewer, source_type: str, channel: str, author: str) -> None:
    if not viewer.can_vouch and needs_vouching(viewer.site_id, source_type, channel):
        field = "source_type" if source_type else "channel"
        raise ValidationError(
            {field: _("Only experts and staff may declare an origin with this much authority.")}
        )
    if not viewer.can_vouch and needs_vouching(viewer.site_id, source_type, channel, author):
        raise ValidationError(
            {"author": _("Only experts and staff may declare an author with this authority.")}
        )


class SameName(Exception):
    """The person must say whether the file replaces the document that has its name."""


def submit_file(viewer: Viewer, upload: "File[bytes]", declared: Declared, same_name: str) -> Document:
    """For people, who know a document by its file's name. Raises SameName or ValidationError."""
    other = None if declared.external_id or same_name == "keep" else namesake(viewer, upload.name or "")
    if other and same_name != "replace":
        raise SameName(_("A document of a file with this name is here already. Replace it, or keep both?"))
    return replace_file(viewer, other, upload, declared) if other else submit(viewer, upload, declared)


def retry(viewer: Viewer, document: Document) -> None:
    """Reads a failed file again, as after a limit was raised. Raises ValidationError."""
    require_right_to_change(viewer, document)
    _queue(requeue(viewer, document))


def replace_file(viewer: Viewer, document: Document, upload: "File[bytes]", given: Declared) -> Document:
    """A new version, with the readers and the origin of the last unless given. Raises ValidationError."""
    require_right_to_change(viewer, document)
    stored = Document.objects.of_tenant(viewer.site_id).get(pk=document.pk)  # its external id, never masked
    return submit(viewer, upload, next_version(stored, given))


def process_now(document: Document) -> None:
    """Processes it and its parts here, since no worker may be running."""
    for generation in family(document):
        for each in generation:
            process_alone(each)


def process_alone(document: Document) -> None:
    """If a worker got there first, waits for it."""
    pending = document.revisions.filter(status__in=PENDING).order_by("pk")
    while revision := pending.first():
        process(revision.pk)
        if pending.filter(pk=revision.pk).exists():
            time.sleep(0.5)
    with suppress(Document.DoesNotExist):  # deleted meanwhile
        document.refresh_from_db()


def text_upload(text: str) -> "ContentFile[bytes]":
    """Pasted text as a file with no title of its own. Without a heading, its asterisks are just text."""
    return ContentFile(text.encode(), name=".md" if _MARKDOWN_HEADING.search(text) else ".txt")


def delete_document(viewer: Viewer, document: Document) -> None:
    require_right_to_change(viewer, document)
    with transaction.atomic():
        # It may have just gone along with the message that held it.
        for stored in Document.objects.of_tenant(viewer.site_id).filter(pk=document.pk):
            take_out_of_holders(stored)
            erase(viewer, stored)


def pending_jobs(site_id: int | None = None) -> int:
    revisions = Revision.unscoped.all() if site_id is None else Revision.objects.of_tenant(site_id)
    return revisions.filter(status__in=PENDING).count()


def require_right_to_change(viewer: Viewer, document: Document) -> None:
    if not may_change(viewer, document):
        raise PermissionDenied(_("Only staff, or the person who uploaded it, may change a document."))


def _queue(revision: Revision) -> None:
    # The row is the record: if the broker is down, the sweep queues it later.
    transaction.on_commit(lambda: process_revision.delay(revision.pk), robust=True)

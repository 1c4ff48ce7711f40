"""Accepting uploads as revisions of a document."""

import hashlib
import json
import uuid
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from functools import partial
from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from retrieval.models import Channel, Document, Revision, SourceType, Status
from retrieval.readers.base import Reading, split_name
from tenancy.audit import audit
from tenancy.viewer import Viewer, group_name


@dataclass(frozen=True)
class Declared:
    """What the sender says of a file. Groups left as None stay as they were, so nothing opens by omission."""

    external_id: str = ""
    title: str = ""
    source_type: str = ""
    channel: str = ""
    author: str = ""
    published_at: datetime | None = None
    topic: str = ""
    groups: list[str] | None = None
    partial_groups: list[str] | None = None


def may_change(viewer: Viewer, document: Document) -> bool:
    """Its uploader may; so may staff who can read it, and the operator."""
    if viewer.user_id in (None, document.uploaded_by_id):
        return True
    return viewer.is_staff and (not document.groups or not set(document.groups).isdisjoint(viewer.groups))


@transaction.atomic
def accept(viewer: Viewer, upload: "File[bytes]", declared: Declared) -> tuple[Document, Revision | None]:
    """The document, and its new revision unless the same upload is already there."""
    if upload.size > settings.LASTRO_MAX_FILE_BYTES:
        limit = settings.LASTRO_MAX_FILE_BYTES // 2**20
        raise ValidationError({"file": _("The file is over the limit of %d MB.") % limit}, code="too_large")
    of_site = Document.objects.of_tenant(viewer.site_id)
    document, _created = of_site.select_for_update().get_or_create(
        site_id=viewer.site_id,
        external_id=declared.external_id or uuid.uuid4().hex,
        defaults={"uploaded_by_id": viewer.user_id, "uploaded_at": timezone.now()},
    )
    if document.parent_id or not may_change(viewer, document):
        raise ValidationError({"external_id": _("This id is in use. Choose another.")})

    description = _description(declared, document.revisions.order_by("pk").last())
    if revision := add_revision(document, upload, description, viewer.can_vouch):
        audit(viewer, "document_uploaded", document, revision=revision.pk)
    return document, revision


def add_revision(
    document: Document, upload: "File[bytes]", description: dict[str, Any], vouched: bool
) -> Revision | None:
    """None if it would change nothing. Call it with the document's row locked."""
    latest = document.revisions.order_by("pk").last()
    digest = _digest(upload, description)
    if latest and latest.digest == digest and latest.status != Status.FAILED and latest.vouched >= vouched:
        return None

    revision = Revision(
        site_id=document.site_id,
        document=document,
        file_name=PurePath(upload.name or "").name[-255:],
        declared=description,
        vouched=vouched,
        digest=digest,
        locale=get_language() or settings.LANGUAGE_CODE,
    )
    revision.file.save("upload", upload)
    if not document.revisions.filter(status=Status.READY).exists():
        describe(document, revision, Reading([]))
    document.status, document.error = Status.QUEUED, ""
    document.save()
    return revision


def same_upload(viewer: Viewer, upload: "File[bytes]", declared: Declared) -> Document | None:
    """The document that this person has already made of this very file, described in the same way."""
    own = Document.objects.for_viewer(viewer).filter(uploaded_by=viewer.user_id, parent=None)
    newer = Revision.unscoped.filter(document=OuterRef("document"), pk__gt=OuterRef("pk"))
    same = Revision.objects.of_tenant(viewer.site_id).filter(
        ~Exists(newer), digest=_digest(upload, _description(declared, None))
    )
    return own.filter(pk__in=same.values("document")).first()


def next_version(document: Document) -> Declared:
    """What was declared of its latest version, less the date, which a new version has of its own."""
    declared = document.revisions.latest("pk").declared
    kept = {field.name: declared[field.name] for field in fields(Declared)}
    return replace(Declared(**kept), external_id=document.external_id, published_at=None)


@transaction.atomic
def requeue(viewer: Viewer, document: Document) -> Revision:
    """Gives its latest version, which failed, a fresh start. Raises ValidationError."""
    row = Document.objects.of_tenant(viewer.site_id).filter(pk=document.pk)
    if not row.select_for_update().filter(status=Status.FAILED).exists():
        raise ValidationError({"status": _("Only a document that failed can be tried again.")})
    revision = document.revisions.latest("pk")
    if not revision.file:
        raise ValidationError({"file": _("Its file is no longer kept. Upload it again.")})
    revision.status, revision.attempts, revision.queued_at = Status.QUEUED, 0, timezone.now()
    revision.locale = get_language() or settings.LANGUAGE_CODE
    revision.save()
    row.update(status=Status.QUEUED, error="")
    audit(viewer, "document_retried", document, revision=revision.pk)
    return revision


def describe(document: Document, revision: Revision, reading: Reading) -> None:
    """Sets the document's fields from what was declared, else from what the file says of itself."""
    declared = revision.declared
    for name in ("source_type", "channel", "topic", "groups", "partial_groups"):
        setattr(document, name, declared[name])
    document.title = (declared["title"] or reading.title or split_name(revision.file_name)[0])[:500]
    document.author = (declared["author"] or reading.author)[:300]
    document.warning = reading.warning
    date = declared["published_at"]
    document.published_at = datetime.fromisoformat(date) if date else reading.published_at
    document.uploaded_at, document.vouched = revision.created_at, revision.vouched
    _describe_mail(document, reading, declared.get("sent_with"))


def _describe_mail(document: Document, reading: Reading, sent_with: dict[str, Any] | None) -> None:
    """An attachment is its sender's, whatever it says of itself. An attached From line is only typed text."""
    envelope = reading.envelope
    document.thread = envelope.thread if envelope else ""
    document.sender_verified = not envelope or (envelope.sender_verified and not sent_with)
    if sent_with and not envelope:
        document.author, document.sender_verified = sent_with["author"], sent_with["sender_verified"]
        document.thread = sent_with["thread"]
    if sent_with and sent_with["sent_at"]:
        sent_at = datetime.fromisoformat(sent_with["sent_at"])
        document.published_at = min(document.published_at or sent_at, sent_at)
    if envelope or sent_with:
        document.source_type = document.source_type or SourceType.COLLEAGUE_EMAIL
        document.channel = document.channel or Channel.EMAIL


def discard_revisions(revisions: QuerySet[Revision]) -> None:
    discard_files(revisions)
    revisions.delete()


def discard_files(revisions: QuerySet[Revision]) -> None:
    """The files go once the transaction has committed."""
    for revision in revisions.exclude(file=""):
        transaction.on_commit(partial(revision.file.storage.delete, revision.file.name))
    revisions.update(file="")


def _description(declared: Declared, latest: Revision | None) -> dict[str, object]:
    description = asdict(replace(declared, topic=declared.topic.strip().lower()))
    description["published_at"] = declared.published_at and declared.published_at.isoformat()
    for name in ("groups", "partial_groups"):
        given = description[name]
        if given is None:
            given = latest.declared[name] if latest else []
        description[name] = sorted({group_name(group) for group in given})
    if description["partial_groups"] and not description["groups"]:
        raise ValidationError({"partial_groups": _("Also give `groups`: who may read the document whole.")})
    return description


def is_intact(revision: Revision) -> bool:
    """Whether its stored file is still what was uploaded."""
    with revision.file.open("rb") as file:
        return _digest(file, revision.declared) == revision.digest


def _digest(upload: "File[bytes]", description: dict[str, object]) -> str:
    digest = hashlib.sha256(json.dumps(description, sort_keys=True).encode())
    for block in upload.chunks():
        digest.update(block)
    return digest.hexdigest()

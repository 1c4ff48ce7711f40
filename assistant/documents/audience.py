"""Changing who reads a document. A restriction holds at once; new readers wait for their version.

Call these in a transaction that has the document's row locked.
"""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from retrieval.audience import Audience
from retrieval.documents import Received
from retrieval.models import PENDING, Document, Revision, Status
from retrieval.parts import with_parts
from retrieval.threads import retire_repeated
from trust.graph import outbox
from trust.handover import corrections_of
from trust.links.upkeep import minding_links
from verification.removed_sources import keep_for_former_readers


def follow_upload(received: Received) -> None:
    document, wanted = received.document, received.audience
    if received.is_answering_file:
        set_audience(document, wanted, awaits_version=False)
        return
    shared = document.audience.shared_with(wanted)
    if shared is None:
        for each in with_parts(document):
            if not each.awaits_version:
                keep_for_former_readers(each.citations.all(), each.groups)
                keep_for_former_readers(corrections_of(each), each.groups)
        set_audience(document, wanted, awaits_version=True)
        return
    set_audience(document, shared)
    if shared != wanted:
        latest = document.revisions.order_by("-pk").values("pk")[:1]
        document.revisions.filter(pk__in=latest, status__in=PENDING).update(audience=asdict(wanted))


def set_audience(document: Document, audience: Audience, **fields: Any) -> None:
    """Sets the readers of the document and its parts, cancelling those that a waiting version would add."""
    fields |= asdict(audience)
    members = [document] if _has(document, fields) else with_parts(document)
    waiting = Revision.objects.of_tenant(document.site_id).filter(document__in=members)
    waiting.exclude(status=Status.READY).exclude(audience=None).update(audience=None)
    _change(members, fields)


def set_missing(document: Document, since: datetime | None) -> None:
    """Marks the document missing, or present with None, along with the parts that share its state."""
    before = document.missing_since
    if (before is None) != (since is None):
        _change(
            [each for each in with_parts(document) if each.missing_since == before], {"missing_since": since}
        )


def _has(document: Document, fields: dict[str, Any]) -> bool:
    return all(getattr(document, name) == value for name, value in fields.items())


def _change(documents: list[Document], fields: dict[str, Any]) -> None:
    changed = [each for each in documents if not _has(each, fields)]
    for document in changed:
        row = Document.objects.of_tenant(document.site_id).filter(pk=document.pk)
        row.update(**fields)
        vars(document).update(fields)
        stored = row.get()  # a part may have changed before its lock was taken
        with minding_links(stored):
            stored.chunks.update(groups=stored.chunk_groups)
        outbox.document_changed(stored)
    for site_id, thread in sorted({(each.site_id, each.thread) for each in changed}):
        retire_repeated(site_id, thread)

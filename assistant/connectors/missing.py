"""Hiding documents that left a source, and deleting them much later, as it may only be unmounted."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from assistant.documents.audience import set_all_missing
from assistant.documents.deletion import erase
from assistant.models import SyncedItem, SyncSource
from retrieval.models import Document
from tenancy.batches import batched
from tenancy.models import Site

KEPT_FOR = timedelta(days=30)


def note_missing(source: SyncSource, listed: set[str]) -> None:
    """Hides the documents that no listed item has, and brings back the others."""
    rows, now = list(source.items.values_list("pk", "key", "document", "missing_since")), timezone.now()
    present = {document for _, key, document, _ in rows if key in listed and document}
    unlisted = [(pk, document, since) for pk, key, document, since in rows if key not in listed]
    source.items.filter(pk__in=[pk for pk, document, _ in unlisted if document in present]).delete()
    source.items.filter(pk__in=[pk for pk, _, since in unlisted if not since]).update(missing_since=now)
    back = [pk for pk, key, _, since in rows if since and key in listed]
    source.items.filter(pk__in=back).update(missing_since=None)
    gone = {document for _, document, _ in unlisted if document} - present
    hidden = set(missing_from(source).filter(parent=None).values_list("pk", flat=True))
    locked = Document.objects.of_tenant(source.site_id).select_for_update().order_by("pk")
    for ids, since in ((gone - hidden, now), (hidden & present, None)):
        for batch in batched(ids):
            with transaction.atomic():
                set_all_missing(list(locked.filter(pk__in=batch)), since)


def missing_from(source: SyncSource) -> QuerySet[Document]:
    """Returns the source's missing documents, and the missing parts of those that are still there."""
    synced = source.items.exclude(document=None).values("document")
    own = Q(pk__in=synced) | Q(parent__in=synced, parent__missing_since=None)
    return Document.objects.of_tenant(source.site_id).filter(own).exclude(missing_since=None)


def purge_overdue(site: Site) -> int:
    cutoff = timezone.now() - KEPT_FOR
    SyncedItem.objects.of_tenant(site.pk).filter(document=None, missing_since__lt=cutoff).delete()
    return purge(site, Document.objects.of_tenant(site.pk), cutoff)


def purge(site: Site, documents: QuerySet[Document], missing_before: datetime) -> int:
    overdue, deleted = documents.filter(missing_since__lte=missing_before), 0
    for ids in batched(list(overdue.values_list("pk", flat=True))):
        with transaction.atomic():
            # Leaves out those that came back.
            going = list(overdue.select_for_update(of=["self"]).filter(pk__in=ids).order_by("pk"))
            # A leftover row would look like a deletion by staff.
            SyncedItem.objects.of_tenant(site.pk).filter(document__in=going).delete()
            erase(site.operator(), *going)
            deleted += len(going)
    return deleted

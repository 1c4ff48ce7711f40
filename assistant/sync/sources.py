"""Naming and removing sources. Only the `sync` command calls these: no route or page may."""

from typing import Any

from django.db import transaction

from assistant.erasing import erase
from assistant.models import SyncSource
from retrieval.models import Document
from tenancy.audit import audit
from tenancy.viewer import Viewer


@transaction.atomic
def save_source(
    operator: Viewer, name: str, kind: str, address: dict[str, Any], declared: dict[str, Any], minutes: int
) -> SyncSource:
    """Under a name in use it changes that source. Groups that are left out stay as they were."""
    sources = SyncSource.objects.of_tenant(operator.site_id)
    former = sources.filter(name=name).first()
    if former:
        declared = {key: value for key, value in former.declared.items() if "groups" in key} | declared
    fields = {"kind": kind, "address": address, "declared": declared, "minutes": minutes, "tried_at": None}
    source, _ = sources.update_or_create(site_id=operator.site_id, name=name, defaults=fields)
    if former and (former.address, former.declared) != (address, declared):
        source.items.exclude(document=None).update(fingerprint="")
    audit(operator, "sync_saved", source, kind=kind, name=name)
    return source


@transaction.atomic
def remove_source(operator: Viewer, source: SyncSource, with_documents: bool) -> None:
    documents = Document.objects.of_tenant(source.site_id).filter(pk__in=source.items.values("document"))
    for document in documents if with_documents else []:
        erase(operator, document)
    audit(operator, "sync_removed", source, name=source.name)
    source.delete()

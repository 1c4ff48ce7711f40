"""Naming and removing sources. Only the `sync` command calls these: no route or page may."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from assistant.documents.audience import set_audiences
from assistant.documents.deletion import erase
from assistant.models import SyncSource
from retrieval.audience import EVERYONE, Audience
from retrieval.models import Document
from tenancy.audit import audit
from tenancy.batches import in_batches
from tenancy.viewer import Viewer

_DESCRIBING = ("address", "declared", "rejects_forged_senders")


def audience_of(source: SyncSource) -> Audience:
    return EVERYONE.changed(source.declared.get("groups"), source.declared.get("partial_groups"))


@transaction.atomic
def save_source(operator: Viewer, name: str, declared: dict[str, Any], **fields: Any) -> SyncSource:
    """Creates or updates the named source, keeping its groups unless given. Raises ValidationError."""
    sources = SyncSource.objects.of_tenant(operator.site_id)
    former = sources.filter(name=name).first()
    if former:
        declared = {key: value for key, value in former.declared.items() if "groups" in key} | declared
    elif "groups" not in declared:
        raise ValidationError("Say who may read its documents: --group NAME, or --everyone.")
    fields |= {"declared": declared, "tried_at": None}
    source, _ = sources.update_or_create(site_id=operator.site_id, name=name, defaults=fields)
    if former and any(getattr(former, each) != getattr(source, each) for each in _DESCRIBING):
        source.items.exclude(document=None).update(fingerprint="")
    if former and audience_of(former) != audience_of(source):
        _change_readers(source, audience_of(former))
    audit(operator, "sync_saved", source, kind=source.kind, name=name)
    return source


def _change_readers(source: SyncSource, former: Audience) -> None:
    """Applies the source's new readers to its documents. One that staff restricted gains no new reader."""
    documents = Document.objects.of_tenant(source.site_id).filter(pk__in=source.items.values("document"))
    wanted = audience_of(source)

    def following(own: Audience) -> Audience:
        return wanted if own.covers(former) else own.shared_with(wanted) or own

    for batch in in_batches(documents):
        set_audiences((each, following(each.audience)) for each in batch.select_for_update().order_by("pk"))


@transaction.atomic
def remove_source(operator: Viewer, source: SyncSource, with_documents: bool) -> None:
    documents = Document.objects.of_tenant(source.site_id).filter(pk__in=source.items.values("document"))
    for batch in in_batches(documents) if with_documents else []:
        erase(operator, *batch)
    audit(operator, "sync_removed", source, name=source.name)
    source.delete()

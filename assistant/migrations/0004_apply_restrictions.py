"""Brings stored rows in line with what people had already asked for."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q

from retrieval.audience import NOBODY, Audience

_MASKED_NOTES = ("You have partial access", "Você tem acesso parcial")


def _rows(apps: Any, name: str) -> Any:
    return apps.get_model(name)._base_manager


def _restrict(apps: Any, document: Any, wanted: Audience) -> None:
    shared = Audience(document.groups, document.partial_groups).shared_with(wanted)
    generation = [document.pk]
    while generation:
        documents = _rows(apps, "retrieval.Document").filter(pk__in=generation)
        documents.update(**vars(shared or wanted), awaits_version=shared is None)
        chunks = _rows(apps, "retrieval.Chunk").filter(document__in=generation)
        chunks.update(groups=shared.groups if shared else [NOBODY])
        if shared is None:
            citations = _rows(apps, "verification.Citation").filter(document__in=generation)
            citations.update(former_groups=document.groups)
            corrections = _rows(apps, "trust.Correction").filter(original__document__in=generation)
            corrections.update(former_groups=document.groups)
        parts = _rows(apps, "retrieval.Document").filter(parent__in=generation)
        generation = list(parts.values_list("pk", flat=True))


def apply_restrictions(apps: Any, schema_editor: Any) -> None:
    """Those that waited for a version to be read, or for a source to be reached."""
    documents = _rows(apps, "retrieval.Document").filter(parent=None)
    for document in documents.exclude(status="ready").iterator():
        if latest := _rows(apps, "retrieval.Revision").filter(document=document.pk).order_by("pk").last():
            wanted = Audience(latest.declared["groups"], latest.declared["partial_groups"])
            if wanted != Audience(document.groups, document.partial_groups):
                _restrict(apps, document, wanted)
                latest.audience = vars(wanted)
                latest.save(update_fields=["audience"])
    for source in _rows(apps, "assistant.SyncSource").all():
        wanted = Audience(sorted({each.strip().casefold() for each in source.declared.get("groups", [])}), [])
        waiting = _rows(apps, "assistant.SyncedItem").filter(source=source.pk, fingerprint="")
        for document in documents.filter(pk__in=waiting.values("document"), awaits_version=False):
            if not wanted.covers(Audience(document.groups, document.partial_groups)):
                _restrict(apps, document, wanted)


def mark_masked_quotations(apps: Any, schema_editor: Any) -> None:
    told = Q()
    for note in _MASKED_NOTES:  # a held answer has its notes in its review
        told |= Q(answer__notes__icontains=note) | Q(answer__reviews__notes__icontains=note)
    citations = _rows(apps, "verification.Citation").filter(document__partial_groups__len__gt=0)
    citations.filter(told, passage__contains="█").update(partial=True)
    _rows(
        apps, "retrieval.MaskedIndex"
    ).all().delete()  # it has names that are now masked; the sweep makes it anew


def doubt_synced_senders(apps: Any, schema_editor: Any) -> None:
    """Synced mail is read again, unless that would bring back an attachment that staff deleted."""
    mail = Q(source__kind="imap") | Q(key__iregex=r"\.(eml|msg|mbox)$")
    items = _rows(apps, "assistant.SyncedItem").filter(mail).exclude(document=None)
    items.exclude(document__revisions__file="").update(fingerprint="")


def untie_deleted_conversations(apps: Any, schema_editor: Any) -> None:
    answers = _rows(apps, "verification.Answer").filter(message=None).exclude(user=None)
    for name in ("feedback.Rating", "verification.Label"):
        _rows(apps, name).filter(answer__in=answers, user=F("answer__user")).update(user=None)
    answers.update(user=None)


def end_endless_sessions(apps: Any, schema_editor: Any) -> None:
    if _rows(apps, "tenancy.OutsideIdentity").exists():
        _rows(apps, "sessions.Session").all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("assistant", "0003_missing_and_moved"),
        ("feedback", "0001_initial"),
        ("sessions", "0001_initial"),
        ("tenancy", "0006_first_password"),
        ("trust", "0006_decisions_across_versions"),
        ("verification", "0008_former_readers"),
    ]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (
            apply_restrictions,
            mark_masked_quotations,
            doubt_synced_senders,
            untie_deleted_conversations,
            end_endless_sessions,
        )
    ]

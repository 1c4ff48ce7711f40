"""Erasing a person's data from one site (LGPD Art. 18, GDPR Art. 17)."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import CASCADE, Q, QuerySet, TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assistant.documents.deletion import erase
from assistant.documents.official import take_back
from assistant.models import OfficialAnswer
from assistant.privacy.places import MENTIONING, account_fields
from assistant.privacy.subject import Subject
from feedback.models import Rating
from retrieval.masks import mask
from retrieval.models import Document
from tenancy.audit import audit, audit_each
from tenancy.batches import delete_in_batches, in_batches, update_rows
from tenancy.models import Site, User
from trust.changes import note_change
from trust.models import ChangedInput, Correction, Signal
from trust.scores import rescore


@dataclass(frozen=True)
class Erased:
    deleted: int
    anonymized: int  # rows that stay, such as a correction, and no longer say whose they are
    masked: int  # rows in which the person was mentioned
    account_deleted: bool
    uploads_deleted: int
    uploads_kept: list[Document]
    documents: list[Document]  # documents that still mention the person: someone must replace or delete them


class Uploads(TextChoices):
    """Which of the person's uploads to delete. One that was vouched for is the organization's own."""

    UNVOUCHED = "unvouched", gettext_lazy("Delete those that no expert or staff vouched for")
    DELETE = "delete", gettext_lazy("Delete all")
    KEEP = "keep", gettext_lazy("Keep all")


def refuse_own_account(subject: Subject) -> None:
    if subject.user and subject.user.pk == subject.actor.user_id:
        raise ValidationError(_("Another administrator must erase your account."))


def uploads_to_delete(subject: Subject, choice: str) -> QuerySet[Document]:
    uploads = subject.uploads()
    if choice == Uploads.UNVOUCHED:
        return uploads.filter(vouched=False)
    return uploads if choice == Uploads.DELETE else uploads.none()


@transaction.atomic
def erase_person(subject: Subject, uploads: str = Uploads.UNVOUCHED) -> Erased:
    """Deletes, anonymizes or masks the person's data. Raises ValidationError for the actor's own account."""
    actor, user = subject.actor, subject.user
    refuse_own_account(subject)
    target = user or Site.objects.get(pk=actor.site_id)
    counts = Counter({"deleted": _delete_ratings(subject), "anonymized": 0})
    going = list(uploads_to_delete(subject, uploads).only("pk"))
    erase(actor, *going)
    kept = list(subject.uploads())
    audit_each(actor, "uploader_erased", kept)  # so that staff can find them once they have no uploader
    counts["deleted"] += _delete_waiting_corrections(subject)
    if entries := subject.directory_entries().delete()[0]:
        counts["deleted"] += entries
        note_change(actor.organization_id, ChangedInput.Kind.DIRECTORY)
    for field, rows in subject.own_rows():
        if field.remote_field.on_delete is CASCADE:
            counts["deleted"] += delete_in_batches(rows)
        else:
            counts["anonymized"] += rows.update(**{field.name: None})
    if naming := list(subject.mentions(OfficialAnswer, MENTIONING[OfficialAnswer])):
        take_back(dict.fromkeys(naming, OfficialAnswer.Return.DISPUTED))  # their passages still have the name
    counts["masked"] = sum(_mask_mentions(subject, *place) for place in MENTIONING.items())
    audit(actor, "personal_data_erased", target, **counts)
    documents = subject.of_tenant(Document).filter(pk__in=subject.passages().values("document"))
    account_deleted = user is not None and _delete_if_unused(user)
    return Erased(
        **counts,
        account_deleted=account_deleted,
        uploads_deleted=len(going),
        uploads_kept=kept,
        documents=list(documents),
    )


def _delete_waiting_corrections(subject: Subject) -> int:
    """Deletes the person's undecided, rejected and undone corrections. Applied ones stay."""
    if not subject.user:
        return 0
    never_applied = Q(status=Correction.Status.PENDING, decided_at=None) | Q(
        status__in=["rejected", "undone"]
    )
    corrections = subject.of_tenant(Correction).filter(never_applied, user=subject.user)
    chunks = list(corrections.values_list("original", flat=True))
    deleted = corrections.delete()[0]
    signals = subject.of_tenant(Signal).filter(
        user=subject.user, kind=Signal.Kind.CORRECTION, chunk__in=chunks
    )
    signals.exclude(chunk__corrections__user=subject.user).delete()
    rescore(subject.actor.site_id, chunks, "feedback_withdrawn")
    return deleted


def _delete_ratings(subject: Subject) -> int:
    """Deletes the person's ratings. Where one was an answer's latest, the one before takes its place."""
    ratings = subject.of_tenant(Rating)
    theirs: QuerySet[Rating] = subject.client_ratings()
    if subject.user:
        theirs |= ratings.filter(user=subject.user)
    answers = list(theirs.filter(latest=True).values_list("answer", flat=True))
    deleted = theirs.delete()[0]
    newest = ratings.filter(answer__in=answers).order_by("answer_id", "-created_at").distinct("answer_id")
    ratings.filter(pk__in=newest.values("pk")).update(latest=True)
    return deleted


def _mask_mentions(subject: Subject, model: Any, fields: tuple[str, ...]) -> int:
    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: masked(each) for name, each in value.items()}
        if isinstance(value, list):
            return [masked(each) for each in value]
        if isinstance(value, str):
            return mask(value, [lambda text: (found.span() for found in subject.pattern.finditer(text))])
        return value

    count = 0
    for batch in in_batches(subject.mentions(model, fields)):
        rows = batch.select_for_update().values("pk", *fields)
        update_rows(model, (row | {name: masked(row[name]) for name in fields} for row in rows))
        count += len(rows)
    return count


def _delete_if_unused(user: User) -> bool:
    """Deletes the account unless it is a superuser or any site still has its data. Returns whether it did."""
    in_use = (field.model._default_manager.filter(**{field.name: user}) for field in account_fields())
    if user.is_superuser or any(rows.exists() for rows in in_use):
        return False
    user.delete()
    return True

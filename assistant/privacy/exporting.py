"""A person's data as JSON (LGPD Art. 18, GDPR Art. 15 and 20)."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from assistant.models import Conversation, Message
from assistant.privacy.places import EXPORTED, MENTIONING
from assistant.privacy.subject import Subject
from defense.policy import rules_for
from feedback.models import Rating
from retrieval.models import Chunk
from tenancy.audit import audit
from tenancy.models import Site
from trust.models import Person
from verification.models import Answer


def export(subject: Subject) -> dict[str, Any]:
    """An admin gets no text from documents that they may not read. The operator, at a terminal, gets all."""
    tables: dict[Any, list[QuerySet[Any]]] = {
        Person: [subject.directory_entries()],
        Rating: [subject.client_ratings()],
    }
    for field, rows in subject.own_rows():
        tables.setdefault(field.model, []).append(rows)
    records, left_out = {}, 0
    for model, found in tables.items():
        rows = subject.of_tenant(model).filter(pk__in={pk for each in found for pk in _ids(each)})
        readable = _readable(subject, rows).order_by("pk")
        records[model._meta.model_name] = list(readable.values("pk", *EXPORTED.get(model, ())))
        left_out += rows.count() - len(records[model._meta.model_name])
    records["message"] = _messages(subject, [each["pk"] for each in records.get("conversation", [])])
    passages = _passages(subject)
    site = Site.objects.get(pk=subject.actor.site_id)
    audit(subject.actor, "personal_data_exported", subject.user or site)
    return {
        "site": str(site),
        "exported_at": timezone.now(),
        "account": _account(subject),
        "identifiers": list(subject.identifiers),
        "records": {name: rows for name, rows in records.items() if rows},
        "passages": passages,
        "mentions": {
            model._meta.model_name: count
            for model, fields in MENTIONING.items()
            if (count := _readable(subject, subject.mentions(model, fields)).count())
        },
        "records_left_out": left_out,
    }


def _ids(rows: QuerySet[Any]) -> list[Any]:
    return list(rows.values_list("pk", flat=True))


def _readable(subject: Subject, rows: QuerySet[Any]) -> QuerySet[Any]:
    actor = subject.actor
    if actor.user_id is None:
        return rows
    closed = subject.of_tenant(Answer).exclude(pk__in=Answer.objects.for_viewer(actor))
    if rows.model in (Conversation, Message):
        path = "messages" if rows.model is Conversation else "conversation__messages"
        return rows.exclude(**{f"{path}__answer__in": closed})
    if hasattr(rows.model, "answer"):
        rows = rows.exclude(answer__in=closed)
    return rows.filter(pk__in=rows.model.objects.for_viewer(actor))


def _account(subject: Subject) -> dict[str, Any] | None:
    names = ("username", "first_name", "last_name", "email", "date_joined", "last_login")
    return {name: getattr(subject.user, name) for name in names} if subject.user else None


def _messages(subject: Subject, conversations: list[Any]) -> list[dict[str, Any]]:
    messages = subject.of_tenant(Message).filter(conversation__in=conversations)
    return list(messages.values("pk", "conversation", "role", "text", "answer"))


def _passages(subject: Subject) -> list[dict[str, Any]]:
    """Only the sentences that name the person, with other people's numbers masked."""
    rules = rules_for(subject.actor).for_outside()

    def mask_others(text: str) -> str:
        characters = list(rules.mask(text))
        for own in subject.pattern.finditer(text):
            characters[own.start() : own.end()] = own[0]
        return "".join(characters)

    def naming(chunk: Chunk) -> list[str]:
        text = mask_others(chunk.text)
        return [s for each in chunk.sentences if subject.pattern.search(s := text[each.start : each.end])]

    return [
        {"document_id": chunk.document_id, "title": mask_others(chunk.document.title), "text": naming(chunk)}
        for chunk in _readable(subject, subject.passages()).select_related("document")
    ]

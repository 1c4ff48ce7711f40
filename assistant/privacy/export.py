"""A person's data as JSON (LGPD Art. 18, GDPR Art. 15 and 20)."""

from collections import defaultdict
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from assistant.conversation.past_answers import PastAnswers
from assistant.models import Conversation, Message
from assistant.privacy.places import EXPORTED, MENTIONING
from assistant.privacy.subject import Subject
from defense.policy import Rules, rules_for
from feedback.models import Rating
from retrieval.models import Chunk, Document
from tenancy.audit import audit
from tenancy.models import Site
from trust.models import Person
from verification.models import Answer
from verification.models.answers import sources_readable_by


def export(subject: Subject) -> dict[str, Any]:
    """Returns the person's data, without what the acting admin may not read. The operator gets it all."""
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
    answers = _as_they_may_see(subject, records.get("answer", []))
    passages = _passages(subject)
    site = Site.objects.get(pk=subject.actor.site_id)
    audit(subject.actor, "personal_data_exported", subject.user or site)
    return {
        "site": str(site),
        "exported_at": timezone.now(),
        "account": _account(subject),
        "identifiers": list(subject.identifiers),
        "records": {name: rows for name, rows in records.items() if rows},
        "staff_answers": _staff_answers(answers),
        "uploads": _uploads(subject),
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
    if rows.model is Document:  # what others have since made of an upload is not the person's
        rows = rows.filter(Document.visible_to(subject.viewer))
    if actor.user_id is None:
        return rows
    closed = subject.of_tenant(Answer).exclude(sources_readable_by(actor, "pk"))
    if rows.model is Answer:
        return rows.exclude(pk__in=closed)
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
    rows, past = (
        list(messages.values("pk", "conversation", "role", "text", "answer")),
        PastAnswers(subject.viewer),
    )
    return [row | {"text": past.echo(row["text"])} if row["role"] == "assistant" else row for row in rows]


def _as_they_may_see(subject: Subject, rows: list[dict[str, Any]]) -> list[Answer]:
    """Hides in the answer rows what the person may no longer read, and returns the answers."""
    answers = subject.of_tenant(Answer).in_bulk([row["pk"] for row in rows])
    PastAnswers(subject.viewer).close(list(answers.values()))
    for row in rows:
        row["text"] = answers[row["pk"]].text
    return list(answers.values())


def _staff_answers(answers: list[Answer]) -> list[dict[str, Any]]:
    return [
        {"answer": answer.pk, "text": review.released.text}
        | {name: getattr(review, name) for name in ("status", "comment", "decided_at")}
        for answer in answers
        for review in answer.reviews.all()
        if not review.is_open
    ]


def _uploads(subject: Subject) -> list[dict[str, Any]]:
    """Returns the extracted text of the person's uploads, with other people's personal data masked."""
    chunks = subject.of_tenant(Chunk).filter(
        document__in=_readable(subject, subject.uploads()), published=True, born_of=None
    )
    rules, texts = rules_for(subject.actor).for_outside(), defaultdict(list)
    for chunk in _readable(subject, chunks).select_related("document"):
        texts[chunk.document].append(_masked_but_own(subject, rules, chunk.text))
    return [{"document_id": each.pk, "title": each.title, "text": text} for each, text in texts.items()]


def _masked_but_own(subject: Subject, rules: Rules, text: str) -> str:
    characters = list(rules.mask(text))
    for own in subject.pattern.finditer(text) if subject.identifiers else ():
        characters[own.start() : own.end()] = own[0]
    return "".join(characters)


def _passages(subject: Subject) -> list[dict[str, Any]]:
    """Returns the sentences that name the person, by passage, with other people's personal data masked."""
    mask_others = partial(_masked_but_own, subject, rules_for(subject.actor).for_outside())

    def naming(chunk: Chunk) -> list[str]:
        text = mask_others(chunk.text)
        return [s for each in chunk.sentences if subject.pattern.search(s := text[each.start : each.end])]

    return [
        {"document_id": chunk.document_id, "title": mask_others(chunk.document.title), "text": naming(chunk)}
        for chunk in _readable(subject, subject.passages()).select_related("document")
    ]

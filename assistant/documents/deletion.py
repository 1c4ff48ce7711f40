"""Removing documents, with their parts, from everything that holds their text."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Case, Q, QuerySet, Value, When

from assistant.documents.official import lose_sources
from assistant.models import CheckReport, Message, OfficialAnswer
from defense.mediator import forget_decisions
from feedback.models import UnmetQuestion
from retrieval.documents import discard_files, discard_revisions
from retrieval.models import Chunk, Document, Revision, Status, Table
from retrieval.parts import holders, load_holders
from retrieval.text.language import detect_language
from retrieval.threads import retire_repeated
from tenancy.audit import audit_each
from tenancy.batches import batched, update_rows
from tenancy.viewer import Viewer
from trust.graph import outbox
from trust.links.upkeep import minding_links
from verification.models import Answer, Citation
from verification.removed_sources import REMOVED, forget_cited


@transaction.atomic
def erase(actor: Viewer, *documents: Document) -> None:
    """Deletes the documents, their parts and every copy of their text. Check the actor's right first."""
    retire_repeated(actor.site_id, *_erase_with_parts(actor, [each.pk for each in documents]))


def _erase_with_parts(actor: Viewer, ids: list[Any]) -> set[str]:
    """Returns the threads that they were in."""
    of_site, threads = Document.objects.of_tenant(actor.site_id).order_by("pk"), set()
    for batch in batched(sorted(ids)):
        locked = list(of_site.filter(pk__in=batch).select_for_update().values_list("pk", flat=True))
        parts = of_site.filter(parent__in=locked).values_list("pk", flat=True)
        threads |= _erase_with_parts(actor, list(parts))
        if documents := list(of_site.filter(pk__in=locked)):  # one may have just gone as a part of another
            _erase_alone(actor, documents)
            threads |= {each.thread for each in documents}
    return threads


def _erase_alone(actor: Viewer, documents: list[Document]) -> None:
    site_id, ids = actor.site_id, [each.pk for each in documents]
    citations = Citation.objects.of_tenant(site_id).filter(document__in=ids)
    audit_each(actor, "document_deleted", documents)
    _empty_official_answers(site_id, lose_sources(site_id, ids))
    UnmetQuestion.objects.of_tenant(site_id).filter(document__in=ids).update(closed_at=None, outcome="")
    _forget_quotations(site_id, ids)
    _cite_as_their_uploads(citations, [each for each in documents if each.parent_id])
    forget_decisions(Answer.objects.of_tenant(site_id).filter(pk__in=citations.values("answer")))
    outbox.documents_changed(site_id, ids)
    discard_revisions(Revision.objects.of_tenant(site_id).filter(document__in=ids))
    with minding_links(*documents):
        Document.objects.of_tenant(site_id).filter(pk__in=ids).delete()


def _forget_quotations(site_id: int, ids: list[UUID]) -> None:
    """Takes these documents' text out of reports, answers and conversations."""
    CheckReport.objects.of_tenant(site_id).filter(documents__overlap=ids).update(findings={})
    for removed in forget_cited(Citation.objects.of_tenant(site_id).filter(document__in=ids)):
        _forget_echoes(site_id, removed)


def _empty_official_answers(site_id: int, copying: list[OfficialAnswer]) -> None:
    """Empties their documents. Their owners verify them anew from what is left of their text."""
    if not (ids := [each.document_id for each in copying]):
        return
    _forget_quotations(site_id, ids)
    forget_decisions(Answer.objects.of_tenant(site_id).filter(citations__document__in=ids))
    revisions = Revision.objects.of_tenant(site_id).filter(document__in=ids)
    discard_files(revisions)
    revisions.update(status=Status.FAILED)
    Document.objects.of_tenant(site_id).filter(pk__in=ids).update(status=Status.FAILED)
    outbox.documents_changed(site_id, ids)
    with minding_links(*(each.document for each in copying)):
        Table.objects.of_tenant(site_id).filter(document__in=ids).delete()
        Chunk.objects.of_tenant(site_id).filter(document__in=ids).delete()


def _cite_as_their_uploads(citations: QuerySet[Citation], parts: list[Document]) -> None:
    """A part's id has its file's name, which is text of the message."""
    load_holders(parts)
    by_upload = defaultdict(list)
    for part in parts:
        by_upload[holders(part)[-1].external_id].append(part.pk)
    if parts:
        cases = (When(document__in=ids, then=Value(upload)) for upload, ids in by_upload.items())
        citations.filter(document__in=parts).update(external_id=Case(*cases))


def _forget_echoes(site_id: int, removed: dict[int | None, set[str]]) -> None:
    """Removes deleted sentences that came back in a client's history, where no citation leads to them."""

    def told(path: str) -> Q:
        known = Q(**{f"{path}__in": [user_id for user_id in removed if user_id]})
        return known | Q(**{path: None}) if None in removed else known

    def replace_echoes(rows: QuerySet[Any], path: str) -> None:
        replaced = (
            {"pk": pk, "text": REMOVED[detect_language(text)]}
            for pk, user_id, text in rows.order_by().values_list("pk", path, "text").iterator()
            if any(sentence in text for sentence in removed[user_id])
        )
        update_rows(rows.model, replaced)

    messages = Message.objects.of_tenant(site_id).filter(
        told("conversation__user"), role=Message.Role.ASSISTANT, answer=None
    )
    repeats = Answer.objects.of_tenant(site_id).filter(
        told("user"), route=Answer.Route.CONVERSATION, citations=None
    )
    replace_echoes(messages, "conversation__user")
    replace_echoes(repeats, "user")
    forget_decisions(repeats.filter(text__in=REMOVED.values()))

"""Describing the documents that an earlier release stored, from their stored text."""

import logging

from django.db import transaction
from django.db.models import QuerySet

import inference
from assistant.documents.locks import exclusively
from assistant.documents.versions import follow_description
from retrieval.description.fields import VERSION, describe_from_text
from retrieval.documents import apply_edits
from retrieval.models import Document, Status
from trust.links.upkeep import OUTAGES, minding_links

logger = logging.getLogger(__name__)

_OPENING_CHUNKS = 6


def undescribed() -> QuerySet[Document]:
    return Document.unscoped.filter(description_version__lt=VERSION, revisions__status=Status.READY)


def describe_stored(limit: int | None = None, site_id: int | None = None) -> None:
    waiting = undescribed().filter(site=site_id) if site_id else undescribed()
    with exclusively("descriptions") as alone, inference.in_background():
        for pk in list(waiting.values_list("pk", flat=True)[:limit]) if alone else []:
            row = Document.unscoped.filter(pk=pk, description_version__lt=VERSION)
            try:
                _describe(row)
            except OUTAGES:
                raise
            except Exception:
                logger.exception("Document %s could not be described, and is left as it was.", pk)
                row.update(description_version=VERSION)


@transaction.atomic
def _describe(row: QuerySet[Document]) -> None:
    for document in row.select_for_update():
        revision = document.revisions.filter(status=Status.READY).latest("pk")
        opening = document.chunks.filter(published=True, born_of=None).values_list("text", flat=True)
        describe_from_text(document, revision, opening[:_OPENING_CHUNKS])
        apply_edits(document)
        with minding_links(document):
            document.save()
            # A message's passages are now indexed with its sender and date.
            follow_description(document, retitled=document.is_message)

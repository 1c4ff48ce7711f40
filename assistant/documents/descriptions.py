"""Describing the documents that an earlier release stored, from their stored text."""

import logging

from django.db import transaction
from django.db.models import QuerySet

import inference
from assistant.documents.locks import exclusively
from assistant.documents.publishing import follow_description
from retrieval.description.fields import BEFORE_DATE_ORDER, VERSION, describe_from_text, redate
from retrieval.documents import apply_edits
from retrieval.models import Document, Status
from tenancy.models import Site
from trust.links.upkeep import OUTAGES, minding_links

logger = logging.getLogger(__name__)


def undescribed() -> QuerySet[Document]:
    return Document.unscoped.filter(description_version__lt=VERSION, revisions__status=Status.READY)


def queue_redating(site: Site) -> None:
    """Leaves for the sweep the documents whose dates follow the site's order."""
    following = Document.objects.of_tenant(site.pk).filter(day_first=None, description_version=VERSION)
    following.update(description_version=BEFORE_DATE_ORDER)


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
        text = document.chunks.filter(published=True, born_of=None).values_list("text", flat=True)
        is_first, dated = document.description_version < BEFORE_DATE_ORDER, document.published_at
        doubt = document.described_from.get("other_date")
        (describe_from_text if is_first else redate)(document, revision, text)
        apply_edits(document)
        if not is_first and (dated, doubt) == (
            document.published_at,
            document.described_from.get("other_date"),
        ):
            document.save()
            continue
        with minding_links(document):
            document.save()
            # A message's passages are now indexed with its sender and date.
            follow_description(document, retitled=is_first and document.is_message)

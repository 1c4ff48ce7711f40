"""Queueing changes for Neo4j. Call these in the transaction that makes the change."""

from collections.abc import Iterable

from django.conf import settings

from retrieval.models import Document
from trust.models import GraphChange


def chunks_changed(site_id: int, chunk_ids: Iterable[int]) -> None:
    _note(site_id, GraphChange.Kind.CHUNK, chunk_ids)


def document_changed(document: Document) -> None:
    """Queues a document that was published, replaced or deleted."""
    documents_changed(document.site_id, [document.pk])


def documents_changed(site_id: int, document_ids: Iterable[object]) -> None:
    _note(site_id, GraphChange.Kind.DOCUMENT, document_ids)


def concepts_changed(site_id: int) -> None:
    _note(site_id, GraphChange.Kind.CONCEPTS, [""])


def _note(site_id: int, kind: str, keys: Iterable[object]) -> None:
    if settings.NEO4J_URI:
        rows = (GraphChange(site_id=site_id, kind=kind, key=str(key)) for key in keys)
        GraphChange.objects.bulk_create(rows, batch_size=1000)

"""The ingestion flow: from an accepted upload to chunks that answer."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet

import inference
from assistant.locks import exclusively
from retrieval import readers
from retrieval.chunking import cut_into_pieces
from retrieval.documents import describe, discard_revisions
from retrieval.indexing import embed_chunks, new_chunk, store_chunks
from retrieval.models import PENDING, Chunk, Document, Revision, Status
from retrieval.readers.base import Unreadable
from retrieval.reembedding import complete_vectors
from retrieval.spaces import active_space
from trust.scoring import score_chunks

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
_CHUNKS_AT_ONCE = 32
# Not the file's fault: the revision stays pending, and the sweep brings it back.
_OUTAGES = (inference.InferenceError, OperationalError, InterfaceError, OSError)


def process(revision_id: int) -> None:
    """Safe to run twice, or at once with another run: one works on a document and the others leave."""
    pending = Revision.unscoped.filter(pk=revision_id, status__in=PENDING).select_related("document")
    if (seen := pending.first()) is None:
        return
    with exclusively(f"document {seen.document_id}") as alone:
        if not alone or (revision := pending.first()) is None:
            return
        try:
            _begin(revision)
            _ingest(revision)
        except Unreadable as error:
            _fail(revision, str(error))
        except _OUTAGES:
            pending.update(attempts=revision.attempts)
            raise
        except Exception as error:
            logger.exception("Revision %s failed", revision_id)
            _fail(revision, f"The file could not be processed ({type(error).__name__}).")


def _ingest(revision: Revision) -> None:
    with revision.file.open("rb") as file:
        reading = readers.read(revision.file_name, file.read())
    document = revision.document
    describe(document, revision, reading)
    chunks = (new_chunk(document, *numbered) for numbered in enumerate(cut_into_pieces(reading.blocks)))
    stored = []
    for batch in _batches(chunks):
        with inference.in_background():
            embeddings = embed_chunks(batch, active_space())
        with transaction.atomic():
            store_chunks(batch, embeddings)
            score_chunks(batch, "ingested")
        stored += [chunk.pk for chunk in batch]
    if not stored:
        raise Unreadable("The file has no text.")
    _publish(revision, stored)


def _begin(revision: Revision) -> None:
    if revision.attempts >= MOST_ATTEMPTS:
        raise Unreadable(f"Reading this file stopped the worker {MOST_ATTEMPTS} times.")
    with transaction.atomic():
        _set_status(revision, Status.PROCESSING)
        Revision.objects.of_tenant(revision.site_id).filter(pk=revision.pk).update(attempts=F("attempts") + 1)
        _unfinished_chunks(revision).delete()


@transaction.atomic
def _publish(revision: Revision, chunk_ids: list[int]) -> None:
    """The swap: in one transaction the old version stops answering and the new one starts."""
    document = revision.document
    if not _set_status(revision, Status.READY):
        return
    document.chunks.exclude(pk__in=chunk_ids).delete()
    complete_vectors(document.chunks.all())
    document.chunks.update(published=True)
    described = {field.name for field in Document._meta.fields} - {"id", "status", "error"}
    document.save(update_fields=described)
    discard_revisions(document.revisions.filter(pk__lt=revision.pk))


@transaction.atomic
def _fail(revision: Revision, cause: str) -> None:
    _set_status(revision, Status.FAILED, cause)
    _unfinished_chunks(revision).delete()


def _set_status(revision: Revision, status: Status, error: str = "") -> bool:
    """Whether the document still exists. It shows the status of its newest revision alone."""
    document = Document.objects.of_tenant(revision.site_id).filter(pk=revision.document_id)
    if not document.select_for_update().exists():
        return False
    revisions = revision.document.revisions
    revisions.filter(pk=revision.pk).update(status=status)
    if not revisions.filter(pk__gt=revision.pk).exists():
        document.update(status=status, error=error)
    return True


def _unfinished_chunks(revision: Revision) -> QuerySet[Chunk]:
    return revision.document.chunks.filter(published=False)


def _batches(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    remaining = iter(chunks)
    while batch := list(islice(remaining, _CHUNKS_AT_ONCE)):
        yield batch

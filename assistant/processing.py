"""The ingestion flow: from an accepted upload to chunks that answer."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet

import inference
from assistant.locks import exclusively
from assistant.viewing import index_for_partial_readers
from retrieval import readers
from retrieval.chunking import cut_into_pieces
from retrieval.documents import describe, discard_revisions
from retrieval.indexing import embed_chunks, index_again, new_chunk, store_chunks
from retrieval.models import PENDING, Chunk, Document, Revision, Status
from retrieval.readers.base import Unreadable
from retrieval.reembedding import complete_vectors
from retrieval.spaces import active_space
from retrieval.versions import Carryover
from trust.changes import minding_changes
from trust.corrections import place_corrected, retire_corrected, with_their_corrections
from trust.graph import outbox
from trust.ontology.matching import note_terms
from trust.scoring import lock_chunks, rescore, score_chunks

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
            with minding_changes(revision.site_id):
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
    carryover, stored = Carryover(document.chunks.filter(published=True, born_of=None)), []
    for batch in _batches(carryover.changed(chunks)):
        with inference.in_background():
            embeddings = embed_chunks(batch, active_space())
        with transaction.atomic():
            store_chunks(batch, embeddings)
            note_terms(batch)
            score_chunks(batch, "ingested")
        index_for_partial_readers(revision.site_id, batch)
        stored += [chunk.pk for chunk in batch]
    if not stored and not carryover.kept:
        raise Unreadable("The file has no text.")
    _publish(revision, stored, carryover)


def _begin(revision: Revision) -> None:
    if revision.attempts >= MOST_ATTEMPTS:
        raise Unreadable(f"Reading this file stopped the worker {MOST_ATTEMPTS} times.")
    with transaction.atomic():
        _set_status(revision, Status.PROCESSING)
        Revision.objects.of_tenant(revision.site_id).filter(pk=revision.pk).update(attempts=F("attempts") + 1)
        _unfinished_chunks(revision).delete()


@transaction.atomic
def _publish(revision: Revision, chunk_ids: list[int], carryover: Carryover) -> None:
    """The swap: in one transaction the old version stops answering and the new one starts."""
    document = revision.document
    if not _set_status(revision, Status.READY):
        return
    kept = with_their_corrections(document, {chunk.pk for chunk in carryover.kept})
    lock_chunks(document.site_id, document.chunks.values_list("pk", flat=True))
    document.chunks.exclude(pk__in=[*chunk_ids, *kept]).delete()
    _carry_over(document, carryover, len(chunk_ids))
    complete_vectors(document.chunks.all())
    document.chunks.update(published=True, groups=document.groups)
    described = {field.name for field in Document._meta.fields} - {"id", "status", "error"}
    document.save(update_fields=described)
    index_for_partial_readers(document.site_id, document.chunks.filter(pk__in=kept).iterator())
    outbox.document_changed(document)
    retire_corrected(document)
    rescore(document.site_id, kept, "new_version")
    discard_revisions(document.revisions.filter(pk__lt=revision.pk))


def _carry_over(document: Document, carryover: Carryover, added: int) -> None:
    """Unchanged chunks keep their rows. Call it before the document's new description is saved."""
    carryover.move()
    place_corrected(document, after=added + len(carryover.kept))
    if not Document.objects.of_tenant(document.site_id).filter(pk=document.pk, title=document.title).exists():
        for batch in _batches(document.chunks.filter(published=True).iterator()):
            index_again(batch)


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

"""The ingestion flow: from an accepted upload to chunks that answer."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

import inference
from assistant.erasing import erase
from assistant.locks import exclusively
from assistant.viewing import index_for_partial_readers
from defense.quarantine import quarantine, take_out
from retrieval import readers
from retrieval.chunking import cut_into_pieces
from retrieval.documents import describe, discard_revisions
from retrieval.indexing import embed_chunks, index_again, new_chunk, store_chunks
from retrieval.models import PENDING, Chunk, Document, Revision, Status
from retrieval.parts import (
    adopt_parts,
    parts_with_other_readers,
    pass_on_readers,
    refuse_if_too_deep,
    take_parents_readers,
)
from retrieval.readers.base import Reading, Unreadable
from retrieval.reembedding import complete_vectors
from retrieval.spaces import active_space
from retrieval.threads import retire_repeated
from retrieval.versions import Carryover
from trust.changes import minding_changes
from trust.corrections import hand_over_corrections, place_corrected, retire_corrected, with_their_corrections
from trust.graph import outbox
from trust.links.upkeep import minding_links
from trust.ontology.matching import note_terms
from trust.scoring import rescore, score_chunks

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 5  # a crash of the database or the machine counts too
_CHUNKS_AT_ONCE = 32
# Not the file's fault: the revision stays pending, and the sweep brings it back.
_OUTAGES = (inference.InferenceError, OperationalError, InterfaceError, OSError, KeyboardInterrupt)


def process(revision_id: int) -> list[int]:
    """Safe to run twice, or at once with another run: one works on a document and the others leave.

    Returns the revisions of its parts that now wait to be processed.
    """
    pending = Revision.unscoped.filter(pk=revision_id, status__in=PENDING).select_related("document")
    if (seen := pending.first()) is None:
        return []
    with exclusively(f"document {seen.document_id}") as alone, translation.override(seen.locale):
        if not alone or (revision := pending.first()) is None:
            return []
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
            if pending.exists():  # or it was deleted meanwhile, which is no fault
                logger.exception("Revision %s failed", revision_id)
            _fail(revision, _("The file could not be processed (%s).") % type(error).__name__)
    parts = Revision.objects.of_tenant(seen.site_id).filter(document__parent=seen.document_id)
    return list(parts.filter(status=Status.QUEUED).order_by("pk").values_list("pk", flat=True))


def _ingest(revision: Revision) -> None:
    refuse_if_too_deep(revision.document)
    if not revision.file.storage.exists(revision.file.name):
        raise Unreadable(_("The stored file is missing. Upload it again."))
    with revision.file.open("rb") as file:
        reading = readers.read(revision.file_name, file.read())
    document = revision.document
    describe(document, revision, reading)
    chunks = (new_chunk(document, *numbered) for numbered in enumerate(cut_into_pieces(reading.blocks)))
    carryover, stored = Carryover(document.chunks.filter(published=True, born_of=None)), []
    length = sum(len(block.text) + 1 for block in reading.blocks)
    for batch in _batches(carryover.changed(chunks)):
        with inference.in_background():
            embeddings, withheld = take_out(batch, embed_chunks(batch, active_space()))
        with transaction.atomic():
            store_chunks(batch, embeddings)
            quarantine(withheld)
            note_terms(batch)
            score_chunks(batch, "ingested")
        index_for_partial_readers(revision.site_id, batch)
        stored += [chunk.pk for chunk in batch]
        document.revisions.filter(pk=revision.pk).update(progress=100 * batch[-1].end // length)
    if not (stored or carryover.kept or reading.parts):
        raise Unreadable(_("The file has no text."))
    _publish(revision, reading, stored, carryover)


def _begin(revision: Revision) -> None:
    if revision.attempts >= MOST_ATTEMPTS:
        raise Unreadable(_("Reading this file stopped the worker %d times.") % MOST_ATTEMPTS)
    with transaction.atomic():
        _set_status(revision, Status.PROCESSING)
        revision.document.revisions.filter(pk=revision.pk).update(attempts=F("attempts") + 1, progress=0)
        _unfinished_chunks(revision).delete()


@transaction.atomic
def _publish(revision: Revision, reading: Reading, chunk_ids: list[int], carryover: Carryover) -> None:
    """The swap: in one transaction the old version stops answering and the new one starts."""
    document = revision.document
    if not _set_status(revision, Status.READY):
        return
    take_parents_readers(document)
    former_thread = Document.objects.of_tenant(document.site_id).get(pk=document.pk).thread
    with minding_links(document):
        kept = {chunk.pk for chunk in carryover.kept}
        version = chain(carryover.kept, document.chunks.filter(pk__in=chunk_ids).iterator())
        kept = with_their_corrections(document, kept | hand_over_corrections(document, kept, version))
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
    _publish_parts(revision, reading, former_thread)


def _publish_parts(revision: Revision, reading: Reading, former_thread: str) -> None:
    """Its attachments or messages follow it, and so do the replies that quote any of them."""
    document = revision.document
    for dropped in adopt_parts(revision, reading):
        erase(document.site.operator(), dropped)
    moved = parts_with_other_readers(document)
    for part in moved:
        with minding_links(part):
            pass_on_readers(document, part)
        outbox.document_changed(part)
    for thread in sorted({former_thread, document.thread, *(part.thread for part in moved)}):
        retire_repeated(document.site_id, thread)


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

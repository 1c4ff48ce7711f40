"""The ingestion flow: from an accepted upload to chunks that answer."""

import logging
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

import inference
from assistant.documents.audience import follow_upload, set_missing
from assistant.documents.deletion import erase
from assistant.documents.locks import exclusively
from assistant.documents.visibility import index_for_partial_readers
from defense.personal.detector import spans_of
from defense.personal.kinds import IDENTITY_AND_PAYMENT
from defense.quarantine import quarantine, take_out
from retrieval import readers
from retrieval.chunks import cut_into_pieces
from retrieval.documents import describe, discard_revisions
from retrieval.index import embed_chunks, index_again, new_chunk, sparing_vectors, store_chunks
from retrieval.model_change import complete_vectors
from retrieval.models import PENDING, Chunk, Document, Revision, Status
from retrieval.parts import (
    adopt_parts,
    holders,
    refuse_if_too_deep,
    refuse_if_too_much_unpacked,
)
from retrieval.readers.base import READING_VERSION, Reading, Unreadable
from retrieval.spaces import active_space
from retrieval.tables.grids import Grid, grids_of
from retrieval.tables.storage import PersonalData, store_tables
from retrieval.threads import retire_repeated
from retrieval.versions import Carryover
from trust.changes import minding_changes
from trust.corrections import place_corrected, retire_corrected
from trust.graph import outbox
from trust.handover import hand_over, take_back
from trust.links.upkeep import minding_links
from trust.ontology.matches import note_terms
from trust.scores import rescore, score_chunks
from verification.removed_sources import follow_version

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 5  # a crash of the database or the machine counts too
_CHUNKS_AT_ONCE = 32
# Not the file's fault: the revision stays pending, and the sweep brings it back.
_OUTAGES = (inference.InferenceError, OperationalError, InterfaceError, OSError, KeyboardInterrupt)


def process(revision_id: int) -> list[int]:
    """Ingests a revision, and returns the ids of its parts' revisions that now wait to be processed.

    It is safe to run twice or concurrently: one run works on a document and the others return.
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
            if pending.exists():  # a revision that was deleted meanwhile is no error
                logger.exception("Revision %s failed", revision_id)
            _fail(revision, _("The file could not be processed (%s).") % type(error).__name__)
    parts = Revision.objects.of_tenant(seen.site_id).filter(document__parent=seen.document_id)
    return list(parts.filter(status=Status.QUEUED).order_by("pk").values_list("pk", flat=True))


def read_earlier() -> QuerySet[Revision]:
    """The answering versions that an earlier release read."""
    newer = Revision.unscoped.filter(document=OuterRef("document"), pk__gt=OuterRef("pk"), status__in=PENDING)
    return Revision.unscoped.filter(~Exists(newer), status=Status.READY, reading_version__lt=READING_VERSION)


def read_again(revision_id: int) -> None:
    """Reads a stored file with today's readers. It keeps answering meanwhile, and as it was if that fails."""
    row = Revision.unscoped.filter(pk=revision_id)
    waiting = read_earlier().filter(pk=revision_id).select_related("document")
    if (seen := waiting.first()) is None:
        return
    with exclusively(f"document {seen.document_id}") as alone, translation.override(seen.locale):
        if not alone or (revision := waiting.first()) is None:
            return
        # Its readers were set when it was first published, and people may have changed them since.
        row.update(audience=None, attempts=F("attempts") + 1)
        revision.audience = None
        try:
            _unfinished_chunks(revision).delete()
            if revision.file and revision.attempts <= 2 * MOST_ATTEMPTS:
                with minding_changes(revision.site_id):
                    _ingest(revision)
        except _OUTAGES:
            row.update(attempts=revision.attempts)
            raise
        except Exception:
            logger.exception("Revision %s could not be read again, and is left as it was.", revision_id)
            _unfinished_chunks(revision).delete()
        row.update(reading_version=READING_VERSION)


def _ingest(revision: Revision) -> None:
    refuse_if_too_deep(revision.document)
    if not revision.file.storage.exists(revision.file.name):
        raise Unreadable(_("The stored file is missing. Upload it again."))
    with revision.file.open("rb") as file:
        reading = readers.read(revision.file_name, file.read())
    refuse_if_too_much_unpacked(revision, reading)
    document = revision.document
    _describe(document, revision, reading)
    # Not saved yet: it only sets whom the new chunks are indexed for.
    vars(document).update(revision.audience or {})
    grids = grids_of(reading.blocks)
    pieces = enumerate(cut_into_pieces(reading.blocks))
    chunks = sparing_vectors((new_chunk(document, *numbered) for numbered in pieces), grids)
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
    _publish(revision, reading, grids, stored, carryover)


def _describe(document: Document, revision: Revision, reading: Reading) -> None:
    vouched = document.vouched
    describe(document, revision, reading)
    if revision.status == Status.READY:  # it is read again, and whoever edited it since has the last word
        document.vouched = vouched


def _begin(revision: Revision) -> None:
    if revision.attempts >= MOST_ATTEMPTS:
        raise Unreadable(_("Reading this file stopped the worker %d times.") % MOST_ATTEMPTS)
    with transaction.atomic():
        _set_status(revision, Status.PROCESSING)
        revision.document.revisions.filter(pk=revision.pk).update(attempts=F("attempts") + 1, progress=0)
        _unfinished_chunks(revision).delete()


@transaction.atomic
def _publish(
    revision: Revision, reading: Reading, grids: list[Grid], chunk_ids: list[int], carryover: Carryover
) -> None:
    """Swaps versions: in one transaction the old one stops answering and the new one starts."""
    as_read = revision.document
    if not _set_status(revision, Status.READY):
        return
    revision.refresh_from_db(fields=["audience"])
    # Reload the document, since people may have changed it while the file was being read.
    document = revision.document = Document.objects.of_tenant(revision.site_id).get(pk=as_read.pk)
    former = copy(document)
    _describe(document, revision, reading)
    vars(document).update(revision.audience or {})
    document.awaits_version &= document.revisions.filter(pk__gt=revision.pk).exists()
    with minding_links(document):
        version = document.chunks.filter(pk__in=chunk_ids)
        carryover.move()
        # If it awaited this version, `follow_upload` already recorded the former readers.
        were_for = [] if former.awaits_version else former.groups
        opens = former.awaits_version or not former.audience.covers(document.audience)
        kept = hand_over(document, {chunk.pk for chunk in carryover.kept}, version, were_for, opens)
        follow_version(document, were_for, kept, version)
        document.chunks.exclude(pk__in=[*chunk_ids, *kept]).delete()
        _carry_over(document, len(chunk_ids) + len(carryover.kept))
        complete_vectors(document.chunks.all())
        document.chunks.update(published=True, groups=document.chunk_groups)
        document.save()
        index_for_partial_readers(document.site_id, document.chunks.filter(pk__in=kept).iterator())
        outbox.document_changed(document)
        own = document.chunks.filter(born_of=None).defer("trust_inputs", "trust_breakdown")
        store_tables(
            document, grids, list(own) if grids else [], PersonalData(spans_of, IDENTITY_AND_PAYMENT)
        )
        retire_corrected(document)
        rescore(document.site_id, kept | take_back(document), "new_version")
        if document.edited != as_read.edited:
            follow_description(document, retitled=document.title != as_read.title)
    discard_revisions(document.revisions.filter(pk__lt=revision.pk))
    _publish_parts(revision, reading)
    for thread in sorted({former.thread, document.thread}):
        retire_repeated(document.site_id, thread)


def _publish_parts(revision: Revision, reading: Reading) -> None:
    """Submits the document's attachments or messages, and drops those that this version no longer has."""
    document = revision.document
    received, dropped = adopt_parts(revision, reading)
    for each in received:
        follow_upload(each)
        set_missing(each.document, document.missing_since)
    # A synced mailbox may have been read half written, so its dropped parts are hidden, not erased.
    is_synced = dropped and [document, *holders(document)][-1].synced_items.exists()
    for part in dropped:
        set_missing(part, timezone.now()) if is_synced else erase(document.site.operator(), part)


def follow_description(document: Document, retitled: bool) -> None:
    """Reindexes and rescores after an edit. Call it in the edit's transaction, inside `minding_links`."""
    chunks = document.chunks.filter(published=True)
    if retitled:
        _index_published_again(document)
        complete_vectors(chunks)
    index_for_partial_readers(document.site_id, chunks.iterator())
    outbox.document_changed(document)
    rescore(document.site_id, chunks.values_list("pk", flat=True), "described")


def _carry_over(document: Document, own_chunks: int) -> None:
    """Places corrections, and reindexes kept chunks if the title changed. Call before saving the title."""
    place_corrected(document, after=own_chunks)
    if not Document.objects.of_tenant(document.site_id).filter(pk=document.pk, title=document.title).exists():
        _index_published_again(document)


def _index_published_again(document: Document) -> None:
    for batch in _batches(document.chunks.filter(published=True).iterator()):
        index_again(batch)


@transaction.atomic
def _fail(revision: Revision, cause: str) -> None:
    _set_status(revision, Status.FAILED, cause)
    _unfinished_chunks(revision).delete()


def _set_status(revision: Revision, status: Status, error: str = "") -> bool:
    """Sets the revision's status, and the document's if it is the newest. Returns False if that is gone."""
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

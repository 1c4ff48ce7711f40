"""The ingestion flow: from an accepted upload to chunks that answer, a slice at a time.

The stored chunks are the record of progress, so any process can go on where another stopped.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

import inference
from assistant.documents.locks import exclusively
from assistant.documents.prepared import Prepared, keep, prepare, take_kept
from assistant.documents.publishing import publish, set_status
from assistant.documents.stops import interruptibly
from assistant.documents.visibility import index_for_partial_readers
from defense.quarantine import quarantine, take_out
from retrieval.index import embed_chunks, store_chunks
from retrieval.lines import LARGE
from retrieval.models import PENDING, Chunk, Revision, Status
from retrieval.readers.base import READING_VERSION, Unreadable
from retrieval.spaces import active_space
from trust.changes import inputs_version, mind_changes_since
from trust.ontology.matches import note_terms
from trust.scores import score_chunks

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 5  # in a row with no progress; a crash of the database or the machine counts too
# Not the file's fault: the revision stays pending, and the sweep brings it back.
OUTAGES = (inference.InferenceError, OperationalError, InterfaceError, OSError)
_BLAMELESS = (*OUTAGES, KeyboardInterrupt, SystemExit)
# A file that had to be read again is stored for so many times as long, so that reading is never most of it.
_STORING_PER_READING = 3


@dataclass(frozen=True)
class Pace:
    chunks_at_once: int
    in_slices: bool = True
    heaviest: float = math.inf  # a file that turns out heavier is left to the line of large files


SMALL_SLICES = Pace(8, heaviest=64)
LARGE_SLICES = Pace(32)
TO_THE_END = Pace(32, in_slices=False)


def process(revision_id: int, pace: Pace = TO_THE_END) -> bool:
    """Ingests a revision, or its next slice. Returns False if it is done, or another run has its document."""
    pending = Revision.unscoped.filter(pk=revision_id, status__in=PENDING)
    # Two versions that took turns would each throw away what the other has stored.
    older = Revision.unscoped.filter(document=OuterRef("document"), pk__lt=revision_id, status__in=PENDING)
    with _alone_with(pending.filter(~Exists(older)) if pace.in_slices else pending) as revision:
        if revision is None:
            return False
        try:
            if revision.attempts >= MOST_ATTEMPTS:
                raise Unreadable(_("Reading this file stopped the worker %d times.") % MOST_ATTEMPTS)
            if revision.status == Status.QUEUED:
                set_status(revision, Status.PROCESSING)
            _attempt(revision, pace)
        except Unreadable as error:
            _fail(revision, str(error))
        except OUTAGES:
            raise
        except Exception as error:
            if pending.exists():  # a revision that was deleted meanwhile is no error
                logger.exception("Revision %s failed", revision_id)
                _fail(revision, _("The file could not be processed (%s).") % type(error).__name__)
    return True


def read_earlier() -> QuerySet[Revision]:
    """The answering versions that an earlier release read."""
    newer = Revision.unscoped.filter(document=OuterRef("document"), pk__gt=OuterRef("pk"), status__in=PENDING)
    return Revision.unscoped.filter(~Exists(newer), status=Status.READY, reading_version__lt=READING_VERSION)


def read_again(revision_id: int, pace: Pace = TO_THE_END) -> bool:
    """Reads a stored file with today's readers. It keeps answering meanwhile, and as it was if that fails."""
    with _alone_with(read_earlier().filter(pk=revision_id)) as revision:
        if revision is None:
            return False
        # Its readers were set when it was first published, and people may have changed them since.
        _row(revision).update(audience=None)
        revision.audience = None
        try:
            if revision.file and revision.attempts <= 2 * MOST_ATTEMPTS and not _attempt(revision, pace):
                return True
        except OUTAGES:
            raise
        except Exception:
            logger.exception("Revision %s could not be read again, and is left as it was.", revision_id)
        _unfinished_chunks(revision).delete()
        _row(revision).update(reading_version=READING_VERSION)
    return True


@contextmanager
def _alone_with(waiting: QuerySet[Revision]) -> Iterator[Revision | None]:
    """Yields the revision, with its document locked, or None. The models then work for its organization."""
    seen = waiting.values_list("document", "site__organization", "locale").first()
    if seen is None:
        yield None
        return
    document_id, organization_id, locale = seen
    with (
        exclusively(f"document {document_id}") as alone,
        translation.override(locale),
        inference.on_behalf_of(organization_id),
        inference.in_background(),
    ):
        yield waiting.select_related("document", "site").first() if alone else None


def _attempt(revision: Revision, pace: Pace) -> bool:
    """Returns whether the version now answers. The attempt stays counted if the process dies in it."""
    try:
        with interruptibly():
            _row(revision).update(attempts=F("attempts") + 1)
            return _advance(revision, pace)
    except _BLAMELESS:
        _row(revision).update(attempts=revision.attempts)
        raise


def _advance(revision: Revision, pace: Pace) -> bool:
    began, stored = time.monotonic(), _unfinished_chunks(revision).count()
    prepared = take_kept(revision)
    if not (prepared and prepared.digest == revision.checkpoint.get("reading") and prepared.stored <= stored):
        prepared = prepare(revision)
        until = time.monotonic() + (_STORING_PER_READING * (time.monotonic() - began) if stored else 0)
    else:
        until = began
    if prepared.weight > pace.heaviest:
        revision.document.revisions.filter(status__in=PENDING, line__lt=LARGE).update(line=LARGE)
        _row(revision).update(attempts=revision.attempts)
        return False
    if prepared.digest == revision.checkpoint.get("reading"):
        prepared.take(stored - prepared.stored)
    else:
        _start_anew(revision, prepared, has_leftovers=bool(stored))
    while prepared.waiting:
        _store(revision, prepared, prepared.take(pace.chunks_at_once))
        if prepared.waiting and pace.in_slices and time.monotonic() >= until:
            _row(revision).update(attempts=0)
            keep(revision, prepared)
            return False
    publish(revision, prepared)
    mind_changes_since(revision.site.organization_id, revision.checkpoint["inputs"])
    return True


def _start_anew(revision: Revision, prepared: Prepared, has_leftovers: bool) -> None:
    if has_leftovers:
        _unfinished_chunks(revision).delete()
    revision.document.revisions.exclude(checkpoint={}).update(checkpoint={})
    revision.checkpoint = {
        "reading": prepared.digest,
        "inputs": inputs_version(revision.site.organization_id),
    }
    _row(revision).update(checkpoint=revision.checkpoint, progress=0)


def _store(revision: Revision, prepared: Prepared, batch: list[Chunk]) -> None:
    embeddings, withheld = take_out(batch, embed_chunks(batch, active_space()))
    with transaction.atomic():
        store_chunks(batch, embeddings)
        quarantine(withheld)
        note_terms(batch)
        score_chunks(batch, "ingested", are_new=True)
    progress = {"progress": 100 * batch[-1].end // prepared.length}
    if prepared.waiting:  # the earlier attempts are forgiven, and only this one counts
        revision.attempts, progress["attempts"] = 0, 1
    _row(revision).update(**progress)
    index_for_partial_readers(revision.site_id, batch)


@transaction.atomic
def _fail(revision: Revision, cause: str) -> None:
    set_status(revision, Status.FAILED, cause)
    _unfinished_chunks(revision).delete()


def _row(revision: Revision) -> QuerySet[Revision]:
    return Revision.objects.of_tenant(revision.site_id).filter(pk=revision.pk)


def _unfinished_chunks(revision: Revision) -> QuerySet[Chunk]:
    return revision.document.chunks.filter(published=False)

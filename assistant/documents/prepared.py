"""A file that has been read and cut into chunks, and is kept in memory from one slice to the next."""

import hashlib
import time
from collections import deque
from dataclasses import dataclass

from django.utils.translation import gettext as _

from retrieval import readers
from retrieval.chunks import cut_into_pieces
from retrieval.documents import describe
from retrieval.index import new_chunk, sparing_vectors
from retrieval.models import Chunk, Document, Revision, Status
from retrieval.parts import refuse_if_too_deep, refuse_if_too_much_unpacked
from retrieval.readers.base import Reading, Unreadable
from retrieval.tables.grids import Grid, grids_of
from retrieval.versions import Carryover, fingerprint

_CHUNKS_PER_PART = 4  # queuing a part takes about as long as storing so many chunks
_MOST_WEIGHT_KEPT = 10_000
_KEPT_SECONDS = 300


@dataclass
class Prepared:
    document: Document  # as this version describes it; not saved
    reading: Reading
    grids: list[Grid]
    carryover: Carryover
    waiting: deque[Chunk]
    digest: str  # of all that decides what is stored
    length: int
    stored: int = 0
    kept_at: float = 0

    @property
    def weight(self) -> int:
        """The work that it takes, in chunks."""
        parts = _CHUNKS_PER_PART * len(self.reading.parts)
        return max(self.stored + len(self.waiting), self.carryover.former) + parts

    def take(self, count: int) -> list[Chunk]:
        taken = [self.waiting.popleft() for _n in range(min(count, len(self.waiting)))]
        self.stored += len(taken)
        return taken


_kept: dict[int, Prepared] = {}  # by revision, the least recently used first


def prepare(revision: Revision) -> Prepared:
    document = revision.document
    refuse_if_too_deep(document)
    if not revision.file.storage.exists(revision.file.name):
        raise Unreadable(_("The stored file is missing. Upload it again."))
    with revision.file.open("rb") as file:
        reading = readers.read(revision.file_name, file.read())
    refuse_if_too_much_unpacked(revision, reading)
    describe_version(document, revision, reading)
    grids = grids_of(reading.blocks)
    pieces = enumerate(cut_into_pieces(reading.blocks))
    carryover = Carryover(document.chunks.filter(published=True, born_of=None))
    waiting = deque(
        carryover.changed(sparing_vectors((new_chunk(document, *each) for each in pieces), grids))
    )
    if not (waiting or carryover.kept or reading.parts):
        raise Unreadable(_("The file has no text."))
    digest = hashlib.sha256(repr([document.title, sorted(document.edited.items())]).encode())
    for chunk in waiting:
        digest.update(fingerprint(chunk))
    length = sum(len(block.text) + 1 for block in reading.blocks)
    return Prepared(document, reading, grids, carryover, waiting, digest.hexdigest(), length)


def describe_version(document: Document, revision: Revision, reading: Reading) -> None:
    """Gives the document the version's description and readers, without saving it."""
    vouched, document.site = document.vouched, revision.site
    describe(document, revision, reading)
    if revision.status == Status.READY:  # it is read again, and whoever edited it since has the last word
        document.vouched = vouched
    vars(document).update(revision.audience or {})


def keep(revision: Revision, prepared: Prepared) -> None:
    prepared.kept_at, _kept[revision.pk] = time.monotonic(), prepared
    weights = {pk: each.weight for pk, each in _kept.items()}
    # The heaviest is not counted, or a huge file would be read again after each turn of any other.
    while sum(weights.values()) - max(weights.values()) > _MOST_WEIGHT_KEPT:
        oldest = next(iter(weights))
        del weights[oldest], _kept[oldest]


def take_kept(revision: Revision) -> Prepared | None:
    return _kept.pop(revision.pk, None)


def forget_abandoned() -> None:
    """Frees the files that were deleted halfway, or that another process finished."""
    for pk in [pk for pk, each in _kept.items() if time.monotonic() - each.kept_at > _KEPT_SECONDS]:
        del _kept[pk]

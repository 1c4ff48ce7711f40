"""The keyword index as one audience may read it, in arrays that a process keeps until the site changes."""

import threading
from collections import OrderedDict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Q, QuerySet

from retrieval.models import Chunk, IndexStamp, MaskedIndex
from tenancy.viewer import Viewer

MOST_BYTES = 32 * 2**20  # of all the catalogues in one process
_OVERHEAD = 500  # about what Python needs for a catalogue or a term, besides its arrays

# Rows come packed in one value, which is many times quicker than fetching them one by one.
_CHUNKS = "SELECT string_agg(int8send(id) || int4send(length), '') FROM ({chunks}) AS chunk (id, length)"
_CHUNK = np.dtype([("id", ">i8"), ("length", ">i4")])
_FREQUENCY_BITS = 15
_POSTINGS = f"""
    SELECT wanted.term, (
        SELECT string_agg(int8send(chunk_id << {_FREQUENCY_BITS} | frequency), '') FROM retrieval_posting
        WHERE site_id = %s AND term = wanted.term
    ) FROM unnest(%s::text[]) AS wanted (term)
"""

Stamps = frozenset[tuple[int, UUID]]  # each with its block


@dataclass(frozen=True)
class Postings:
    places: np.ndarray  # of the chunks that have the term, in the catalogue's `ids`
    frequencies: np.ndarray


class Catalogue:
    """The ids and lengths of the chunks that a viewer may read whole, and the postings read so far."""

    def __init__(self, site_id: int, stamps: Stamps, ids: np.ndarray, lengths: np.ndarray) -> None:
        self.site_id, self.stamps, self.ids, self.lengths = site_id, stamps, ids, lengths
        self.size = self.ids.nbytes + self.lengths.nbytes + _OVERHEAD
        self._postings: dict[str, Postings] = {}

    def renewed(self, stamps: Stamps, readable: QuerySet[Chunk]) -> "Catalogue":
        """Reads again only the blocks whose stamps differ."""
        blocks, size = sorted({block for block, _ in stamps ^ self.stamps}), IndexStamp.BLOCK_SIZE
        inside = [Q(pk__range=(block * size, (block + 1) * size - 1)) for block in blocks]
        new_ids, new_lengths = ids_and_lengths(readable.filter(Q(*inside, _connector=Q.OR)))
        kept = ~np.isin(self.ids // size, blocks)
        ids, lengths = np.append(self.ids[kept], new_ids), np.append(self.lengths[kept], new_lengths)
        order = np.argsort(ids, kind="stable")
        return Catalogue(self.site_id, stamps, ids[order], lengths[order])

    def postings(self, terms: Collection[str]) -> dict[str, Postings]:
        if unread := sorted({term for term in terms if term not in self._postings}):
            for term, packed in _fetch(_POSTINGS, [self.site_id, unread]):
                found = self._postings[term] = self._placed(np.frombuffer(packed or b"", ">i8"))
                self.size += found.places.nbytes + found.frequencies.nbytes + _OVERHEAD
            _make_room()
        return {term: self._postings[term] for term in terms}

    def _placed(self, packed: np.ndarray) -> Postings:
        """Leaves out the postings of chunks that the audience may not read."""
        chunk_ids, frequencies = np.divmod(packed, 1 << _FREQUENCY_BITS)
        places = np.searchsorted(self.ids, chunk_ids)
        known = places < len(self.ids)
        known[known] = self.ids[places[known]] == chunk_ids[known]
        return Postings(places[known].astype(np.int32), frequencies[known].astype(np.int16))


_kept: OrderedDict[tuple[int, frozenset[str]], Catalogue] = OrderedDict()  # the last one used comes last
_lock = threading.Lock()


def catalogue_for(viewer: Viewer) -> Catalogue:
    # The stamps are read first, so that what is kept under them is never older than they are.
    stamps = frozenset(IndexStamp.objects.of_tenant(viewer.site_id).values_list("block", "pk"))
    audience = viewer.site_id, frozenset(viewer.groups)
    catalogue = _kept.get(audience)
    if catalogue is None:
        catalogue = Catalogue(viewer.site_id, stamps, *ids_and_lengths(Chunk.objects.for_viewer(viewer)))
    elif catalogue.stamps != stamps:
        catalogue = catalogue.renewed(stamps, Chunk.objects.for_viewer(viewer))
    with _lock:
        _kept[audience] = catalogue
        _kept.move_to_end(audience)
    _make_room()
    return catalogue


def _make_room() -> None:
    with _lock:
        size = sum(each.size for each in _kept.values())
        while size > MOST_BYTES:
            size -= _kept.popitem(last=False)[1].size


def ids_and_lengths(chunks: QuerySet[Chunk] | QuerySet[MaskedIndex]) -> tuple[np.ndarray, np.ndarray]:
    """The chunks' ids in ascending order, and how many terms each has."""
    packed = None
    with suppress(EmptyResultSet):
        sql, params = chunks.order_by().values("pk", "term_count").query.sql_with_params()
        [(packed,)] = _fetch(_CHUNKS.format(chunks=sql), list(params))
    rows = np.frombuffer(packed or b"", _CHUNK)
    ids, first = np.unique(rows["id"].astype(np.int64), return_index=True)
    return ids, rows["length"][first].astype(np.int32)


def _fetch(sql: str, params: list[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()

"""Searching what a viewer may read only masked. Nothing here reads a chunk's text, postings or vectors."""

from collections import defaultdict
from collections.abc import Collection

from django.db import connection
from django.db.models import Min, Q, QuerySet
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from retrieval.masks import partly_readable_by
from retrieval.models import Chunk, MaskedEmbedding, MaskedIndex
from retrieval.search.query import Query
from tenancy.viewer import Viewer

_POSTINGS = """
    SELECT wanted.term, masked.chunk_id, (masked.terms ->> wanted.term)::int
    FROM unnest(%s::text[]) AS wanted (term) JOIN ({index}) masked ON masked.terms ? wanted.term
"""


def searchable(viewer: Viewer, query: Query, where: Q | None) -> QuerySet[MaskedIndex] | None:
    """The masked index entries that the viewer may search, or None if there are none, as for most viewers."""
    if not viewer.groups:
        return None
    chunks = Chunk.objects.of_tenant(viewer.site_id).filter(where or Q(), published=True)
    partly = chunks.filter(partly_readable_by(viewer, "document__"))
    index = MaskedIndex.objects.of_tenant(viewer.site_id).filter(space=query.space, chunk__in=partly)
    return index if index.exists() else None


def postings(index: QuerySet[MaskedIndex], terms: list[str]) -> list[tuple[str, int, int]]:
    """Rows of a term, a chunk's id, and how often the masked chunk has the term."""
    sql, params = index.values("chunk_id", "terms").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(_POSTINGS.format(index=sql), [terms, *params])
        return cursor.fetchall()


def nearest(index: QuerySet[MaskedIndex], query: Query, limit: int) -> list[int]:
    distance = Min(MaxInnerProduct("embeddings__vector", HalfVector(query.vector)))
    ranked = (
        index.filter(chunk__keyword_only=False)
        .values("chunk_id")
        .annotate(distance=distance)
        .order_by("distance", "chunk_id")
    )
    return [row["chunk_id"] for row in ranked[:limit]]


def cosines(index: QuerySet[MaskedIndex], chunk_ids: Collection[int], query: Query) -> dict[int, list[float]]:
    """As `semantic.cosines`, for those of the chunks that are in the index."""
    rows = (
        MaskedEmbedding.unscoped.filter(index__in=index.filter(pk__in=chunk_ids))
        .order_by("index_id", "sentence")
        .values_list("index_id", MaxInnerProduct("vector", HalfVector(query.vector)))
    )
    found: dict[int, list[float]] = defaultdict(list)
    for chunk_id, negative_product in rows:
        found[chunk_id].append(-negative_product)
    return found

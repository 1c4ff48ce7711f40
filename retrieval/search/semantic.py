"""Nearest vectors, through pgvector."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import BinaryField, Func, QuerySet
from pgvector import HalfVector, Vector

from retrieval.models import Chunk, Embedding, VectorSpace

# Below this many chunks a scan is as quick as the index, and exact.
EXACT_SCAN_BELOW = 1000
# Selecting this, and not the vector's text, is many times quicker. See `unpacked`.
PACKED = Func("vector", function="halfvec_send", output_field=BinaryField())
_VECTORS_PER_CHUNK = 4
_INDEX_SETTINGS = "SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 200"

# Gives no rows if there are too many chunks to scan.
_SCAN = """
    WITH allowed AS MATERIALIZED ({allowed} LIMIT %s), stored AS MATERIALIZED (
        SELECT chunk_id, vector FROM retrieval_embedding
        WHERE site_id = %s AND space_id = %s AND chunk_id IN (TABLE allowed)
    )
    SELECT ARRAY(
        SELECT chunk_id FROM stored
        GROUP BY chunk_id ORDER BY min(stored.vector <#> wanted.vector), chunk_id LIMIT %s
    ) FROM unnest(%s::halfvec[]) WITH ORDINALITY AS wanted (vector, number)
    WHERE (SELECT count(*) FROM allowed) IS DISTINCT FROM %s ORDER BY number
"""
_THROUGH_INDEX = """
    SELECT ARRAY(
        SELECT chunk_id FROM retrieval_embedding stored
        WHERE chunk_id IN ({allowed}) AND site_id = %s AND space_id = %s
        ORDER BY stored.vector::halfvec({dimensions:d}) <#> wanted.vector LIMIT %s
    ) FROM unnest(%s::halfvec[]) WITH ORDINALITY AS wanted (vector, number) ORDER BY number
"""
_COSINES = """
    SELECT chunk_id, array_agg(-(vector <#> %s::halfvec) ORDER BY sentence) FROM retrieval_embedding
    WHERE site_id = %s AND space_id = %s AND chunk_id = ANY(%s::bigint[]) GROUP BY chunk_id ORDER BY chunk_id
"""
_SUMS = """
    SELECT chunk_id, vector_send(sum(vector::vector)) FROM retrieval_embedding
    WHERE site_id = %s AND space_id = %s AND chunk_id = ANY(%s::bigint[]) AND sentence <> %s GROUP BY chunk_id
"""


def nearest_chunks(
    site_id: int, allowed: QuerySet[Chunk], space: VectorSpace, vector: np.ndarray, limit: int
) -> list[int]:
    """Ids of the allowed chunks that have the nearest vectors, nearest first."""
    return nearest_to_each(site_id, allowed, space, [vector], limit)[0]


def nearest_to_each(
    site_id: int, allowed: QuerySet[Chunk], space: VectorSpace, vectors: Sequence[np.ndarray], limit: int
) -> list[list[int]]:
    """As `nearest_chunks` for each vector, in no more queries than one takes."""
    if not vectors:
        return []
    try:
        sql, params = allowed.order_by().values("pk").query.sql_with_params()
    except EmptyResultSet:
        return [[] for _ in vectors]
    texts = [_as_text(vector) for vector in vectors]

    def scan(texts: list[str], below: int | None) -> list[list[int]]:
        return _lists(_SCAN.format(allowed=sql), [*params, below, site_id, space.pk, limit, texts, below])

    def through_index(texts: list[str], rows: int) -> dict[str, list[int]]:
        statement = _THROUGH_INDEX.format(allowed=sql, dimensions=space.dimensions)
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            cursor.execute(_INDEX_SETTINGS)
            return dict(zip(texts, _lists(statement, [*params, site_id, space.pk, rows, texts]), strict=True))

    if scanned := scan(texts, EXACT_SCAN_BELOW):
        return scanned
    rows = limit * _VECTORS_PER_CHUNK
    found = through_index(texts, rows)
    if crowded := [text for text, ids in found.items() if len(ids) == rows and len(set(ids)) < limit]:
        found |= through_index(crowded, limit * _VECTORS_PER_CHUNK**3)
    # Behind a filter, or among near-identical vectors, the index can come back short.
    if short := [text for text, ids in found.items() if len(set(ids)) < limit]:
        found.update(zip(short, scan(short, None), strict=True))
    return [list(dict.fromkeys(found[text]))[:limit] for text in texts]


def _lists(sql: str, params: list[Any]) -> list[list[int]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return [chunk_ids for (chunk_ids,) in cursor.fetchall()]


def _as_text(vector: np.ndarray) -> str:
    """Five digits tell any two half-precision numbers apart."""
    return f"[{','.join(map('{:.5g}'.format, vector.astype(np.float16).tolist()))}]"


def cosines(
    site_id: int, chunk_ids: Collection[int], space: VectorSpace, vector: np.ndarray
) -> dict[int, list[float]]:
    """For each chunk, the cosine of its whole text and then of each of its sentences."""
    if not chunk_ids:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(_COSINES, [_as_text(vector), site_id, space.pk, list(chunk_ids)])
        return dict(cursor.fetchall())


def sentence_sums(site_id: int, chunk_ids: Collection[int], space: VectorSpace) -> dict[int, np.ndarray]:
    """For each chunk, the sum of its sentences' vectors."""
    with connection.cursor() as cursor:
        cursor.execute(_SUMS, [site_id, space.pk, list(chunk_ids), Embedding.WHOLE])
        return {chunk_id: Vector.from_binary(packed).to_numpy() for chunk_id, packed in cursor}


def sentence_vectors(chunk: Chunk, space: VectorSpace) -> np.ndarray:
    rows = chunk.embeddings.filter(space=space).exclude(sentence=Embedding.WHOLE).order_by("sentence")
    return np.array(list(map(unpacked, rows.values_list(PACKED, flat=True))))


def unpacked(vector: bytes | memoryview) -> np.ndarray:
    return np.array(HalfVector.from_binary(bytes(vector)).to_numpy(), dtype=np.float32)

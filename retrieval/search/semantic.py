"""Nearest vectors, through pgvector."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Cast
from pgvector import HalfVector
from pgvector.django import HalfVectorField, MaxInnerProduct

from retrieval.models import Chunk, Embedding, VectorSpace

# Below this many chunks a scan is as quick as the index, and exact.
EXACT_SCAN_BELOW = 1000
_VECTORS_PER_CHUNK = 4


def nearest_chunks(
    site_id: int, allowed: QuerySet[Chunk], space: VectorSpace, vector: np.ndarray, limit: int
) -> list[int]:
    """Ids of the allowed chunks that have the nearest vectors, nearest first."""
    ids = allowed.order_by().values("pk")
    rows = Embedding.objects.of_tenant(site_id).filter(space=space, chunk__in=ids)
    if ids[:EXACT_SCAN_BELOW].count() == EXACT_SCAN_BELOW:
        indexed = Cast("vector", HalfVectorField(dimensions=space.dimensions))
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 200")
            found = nearest_among(rows, indexed, vector, limit)
        # Behind a filter, or among near-identical vectors, the index can come back short.
        if len(found) == limit:
            return found
    return nearest_among(rows, F("vector"), vector, limit)


def nearest_among(rows: QuerySet[Embedding], column: Any, vector: np.ndarray, limit: int) -> list[int]:
    ordered = rows.order_by(MaxInnerProduct(column, HalfVector(vector))).values_list("chunk_id", flat=True)
    for wanted in (limit * _VECTORS_PER_CHUNK, limit * _VECTORS_PER_CHUNK**3):
        chunk_ids = list(ordered[:wanted])
        distinct = list(dict.fromkeys(chunk_ids))
        if len(distinct) >= limit or len(chunk_ids) < wanted:
            break
    return distinct[:limit]


def cosines(
    site_id: int, chunk_ids: Collection[int], space: VectorSpace, vector: np.ndarray
) -> dict[int, list[float]]:
    """For each chunk, the cosine of its whole text and then of each of its sentences."""
    rows = (
        Embedding.objects.of_tenant(site_id)
        .filter(space=space, chunk__in=chunk_ids)
        .order_by("chunk_id", "sentence")
        .values_list("chunk_id", MaxInnerProduct("vector", HalfVector(vector)))
    )
    found: dict[int, list[float]] = defaultdict(list)
    for chunk_id, negative_product in rows:
        found[chunk_id].append(-negative_product)
    return found


def sentence_vectors(chunk: Chunk, space: VectorSpace) -> np.ndarray:
    rows = chunk.embeddings.filter(space=space).exclude(sentence=Embedding.WHOLE).order_by("sentence")
    return np.array([as_array(vector) for vector in rows.values_list("vector", flat=True)], dtype=np.float32)


def as_array(vector: Any) -> np.ndarray:
    return HalfVector(vector).to_numpy() if isinstance(vector, list) else vector.to_numpy()

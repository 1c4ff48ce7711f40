"""Moving search to another embedding model while it keeps answering.

The stored vectors are the only record of progress, so every step can be interrupted and run again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet

import inference
from retrieval.index import embed_chunks
from retrieval.models import PENDING, Chunk, Document, Embedding, Revision, VectorSpace
from retrieval.spaces import hold_active_space, index_name, wait_for_holders

_EMBEDDED_AT_ONCE = 32
_DROPPED_AT_ONCE = 500


def move_to(space: VectorSpace, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Gives every chunk its vectors in the space, then makes it the active one."""
    done = 0
    while not _switch(space):
        total = done + _waiting(space).count()
        progress(done, total)
        for batch in _batches(_waiting(space).select_related("document"), _EMBEDDED_AT_ONCE):
            _add_vectors(batch, space)
            done += len(batch)
            progress(done, max(done, total))


def complete_vectors(chunks: QuerySet[Chunk]) -> None:
    """Embeds the chunks that lack vectors in the active space, as after a change of model.

    Call it in the transaction that publishes the chunks.
    """
    space = hold_active_space()
    for batch in _batches(_lacking(chunks, space), _EMBEDDED_AT_ONCE):
        with inference.in_background():
            Embedding.objects.bulk_create(embed_chunks(batch, space), batch_size=500, ignore_conflicts=True)


def others_may_be_searching() -> bool:
    """Whether the database has another connection. A search holds one from its start to its end."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_stat_activity"
            " WHERE datname = current_database() AND usename IS NOT NULL AND pid <> pg_backend_pid()"
        )
        return cursor.rowcount > 0


def drop_unused_spaces() -> None:
    """Drops inactive spaces in small steps that block no search. Call it once no search uses them."""
    for space in VectorSpace.objects.filter(active=False):
        # Without its name, a half-dropped space can't be taken for a half-built one.
        VectorSpace.objects.filter(pk=space.pk).update(model=f"former model {space.pk}")
        with connection.cursor() as cursor:
            cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index_name(space)}")
        for batch in _batches(Chunk.unscoped.only("pk"), _DROPPED_AT_ONCE):
            Embedding.unscoped.filter(space=space, chunk__in=batch).delete()
        space.delete()


@transaction.atomic
def _switch(space: VectorSpace) -> bool:
    wait_for_holders()
    if _waiting(space).exists():
        return False
    VectorSpace.objects.filter(active=True).update(active=False)
    VectorSpace.objects.filter(pk=space.pk).update(active=True)
    return True


def _waiting(space: VectorSpace) -> QuerySet[Chunk]:
    """The chunks that lack vectors in the space, except those that are still being ingested.

    Those are left to `complete_vectors`, since their document's title is not saved yet.
    """
    pending = Revision.unscoped.filter(document=OuterRef("document"), status__in=PENDING)
    return _lacking(Chunk.unscoped.exclude(Exists(pending), published=False), space)


def _lacking(chunks: QuerySet[Chunk], space: VectorSpace) -> QuerySet[Chunk]:
    vectors = Embedding.unscoped.filter(chunk=OuterRef("pk"), space=space)
    return chunks.filter(~Exists(vectors), keyword_only=False)


def _add_vectors(chunks: list[Chunk], space: VectorSpace) -> None:
    by_document: dict[Any, list[Embedding]] = defaultdict(list)
    with inference.in_background():
        for embedding in embed_chunks(chunks, space):
            by_document[embedding.chunk.document_id].append(embedding)
    for document_id, embeddings in by_document.items():
        with transaction.atomic():
            # Whoever deletes or replaces a document holds this lock, and may have done so meanwhile.
            Document.unscoped.filter(pk=document_id).select_for_update().exists()
            ids = {embedding.chunk_id for embedding in embeddings}
            remaining = set(Chunk.unscoped.filter(pk__in=ids).values_list("pk", flat=True))
            kept = [embedding for embedding in embeddings if embedding.chunk_id in remaining]
            Embedding.objects.bulk_create(kept, batch_size=500, ignore_conflicts=True)


def _batches(chunks: QuerySet[Chunk], size: int) -> Iterator[list[Chunk]]:
    last = 0
    while batch := list(chunks.filter(pk__gt=last).order_by("pk")[:size]):
        yield batch
        last = batch[-1].pk

"""Storing a document's chunks with their vectors and keyword postings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
from django.db import connection
from pgvector import HalfVector

import inference
from retrieval.chunks import Piece
from retrieval.models import Chunk, Document, Embedding, IndexStamp, Posting, VectorSpace
from retrieval.spaces import hold_active_space
from retrieval.tables.grids import Grid, rows_without_news
from retrieval.text.terms import index_terms

_MOST_FREQUENT = 32_767
# A mean lies nearer to every question than an embedded text does. Shortened, the two score alike.
_WHOLE_LENGTH = 0.95
_CONTEXT_WEIGHT = 0.6  # beside the mean sentence


def new_chunk(document: Document, position: int, piece: Piece) -> Chunk:
    return Chunk(
        site_id=document.site_id,
        document=document,
        position=position,
        text=piece.text,
        start=piece.start,
        end=piece.start + len(piece.text),
        headings=[*piece.headings, *piece.lead_ins],
        location=piece.location,
        sentence_spans=[asdict(sentence) for sentence in piece.sentences],
        language=piece.language,
        extraction=asdict(piece.extraction),
        groups=document.chunk_groups,
    )


def sparing_vectors(chunks: Iterable[Chunk], grids: Iterable[Grid]) -> Iterator[Chunk]:
    """Marks as `keyword_only` the chunks that have nothing but rows with no new text."""
    spared = {start for grid in grids for start in rows_without_news(grid)}
    for chunk in chunks:
        chunk.keyword_only = all(chunk.start + span["start"] in spared for span in chunk.sentence_spans)
        yield chunk


def in_context(chunk: Chunk) -> str:
    return f"{chunk.context}\n{chunk.text}".strip()


def vectors_of(chunks: Sequence[Chunk], model: str) -> list[np.ndarray]:
    """Each chunk's vectors: the whole's, to match its subject, then each sentence's, to match one fact."""
    texts = [[*filter(None, [chunk.context]), *chunk.searched_sentences] for chunk in chunks]
    embedded = iter(inference.embed([text for own in texts for text in own], model))
    return [
        _with_whole(chunk, list(islice(embedded, len(own)))) for chunk, own in zip(chunks, texts, strict=True)
    ]


def _with_whole(chunk: Chunk, vectors: list[np.ndarray]) -> np.ndarray:
    """The whole is the context plus the mean sentence. That ranks as well as embedding the text again."""
    context, sentences = (vectors[0], vectors[1:]) if chunk.context else (0, vectors)
    weights = np.sqrt([len(text) + 1 for text in chunk.searched_sentences])
    whole = _unit(_CONTEXT_WEIGHT * context + _unit(weights @ np.array(sentences)))
    return np.array([_WHOLE_LENGTH * whole, *sentences], dtype=np.float32)


def _unit(vector: np.ndarray) -> np.ndarray:
    return np.array(vector / np.linalg.norm(vector))


def embed_chunks(chunks: Sequence[Chunk], space: VectorSpace) -> list[Embedding]:
    """Returns unsaved embeddings: one for each whole chunk and one for each of its sentences."""
    chunks = [chunk for chunk in chunks if not chunk.keyword_only]
    return [
        Embedding(site_id=chunk.site_id, chunk=chunk, space=space, sentence=number, vector=HalfVector(vector))
        for chunk, own in zip(chunks, vectors_of(chunks, space.model), strict=True)
        for number, vector in enumerate(own, Embedding.WHOLE)
    ]


def store_chunks(chunks: Sequence[Chunk], embeddings: Sequence[Embedding]) -> None:
    """Saves and indexes chunks, which stay hidden until they are published. Call it in a transaction."""
    space = hold_active_space()
    if embeddings and embeddings[0].space_id != space.pk:  # `reembed` switched since they were made
        embeddings = embed_chunks(chunks, space)
    terms = _count_terms(chunks)
    Chunk.objects.bulk_create(chunks)
    Embedding.objects.bulk_create(embeddings, batch_size=500)
    store_postings(chunks, terms)


def index_again(chunks: Sequence[Chunk]) -> None:
    """Rebuilds the chunks' postings and drops their vectors, after their document's title has changed.

    Call it in a transaction, and call `complete_vectors` after it.
    """
    terms = _count_terms(chunks)
    Chunk.unscoped.bulk_update(chunks, ["term_count"], batch_size=100)
    Embedding.unscoped.filter(chunk__in=chunks).delete()
    Posting.unscoped.filter(chunk__in=chunks).delete()
    store_postings(chunks, terms)


def _count_terms(chunks: Sequence[Chunk]) -> list[Counter[str]]:
    terms = [index_terms(in_context(chunk), chunk.language) for chunk in chunks]
    for chunk, counts in zip(chunks, terms, strict=True):
        chunk.term_count = counts.total()
    return terms


def store_postings(chunks: Sequence[Chunk], terms: Sequence[Counter[str]]) -> None:
    cursor: Any
    with connection.cursor() as cursor, connection.wrap_database_errors:  # noqa: SIM117
        with cursor.copy("COPY retrieval_posting (site_id, chunk_id, term, frequency) FROM STDIN") as copy:
            for chunk, counts in zip(chunks, terms, strict=True):
                for term, frequency in counts.items():
                    copy.write_row((chunk.site_id, chunk.pk, term, min(frequency, _MOST_FREQUENT)))
    # New terms need not change a chunk's row, and then no trigger would tell search of them.
    stamped = {(chunk.site_id, chunk.pk // IndexStamp.BLOCK_SIZE) for chunk in chunks if chunk.published}
    IndexStamp.objects.bulk_create(IndexStamp(site_id=site_id, block=block) for site_id, block in stamped)

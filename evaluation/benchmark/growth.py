"""Search on a large site, filled with synthetic chunks made of a small one's sentences."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import Min
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from assistant.search import search
from evaluation.benchmark.times import Times, timed
from retrieval.index import store_postings
from retrieval.layout import Sentence
from retrieval.models import Chunk, Embedding
from retrieval.search import semantic
from retrieval.search.query import parse_query
from retrieval.spaces import active_space, create_index, index_name
from retrieval.text.terms import index_terms
from tenancy.viewer import Viewer

_SENTENCES_EACH = 3
_NOISE = 0.6
_AT_ONCE = 2000
_CANDIDATES = 20


@dataclass(frozen=True)
class AtSize:
    chunks: int
    search: Times
    candidate_recall: float


def measure_growth(viewer: Viewer, sizes: Sequence[int], questions: Sequence[str]) -> list[AtSize]:
    filler, measured = _Filler(viewer.site_id), []
    for size in sorted(sizes):
        filler.fill_to(size)
        times = timed(lambda question: search(viewer, question), questions)
        recall = fmean(_recall(viewer, question) for question in questions)
        measured.append(AtSize(Chunk.objects.for_viewer(viewer).count(), times, recall))
    return measured


def _recall(viewer: Viewer, question: str) -> float:
    """Of the chunks that an exact scan finds nearest, the share that search finds."""
    query, readable = parse_query(question), Chunk.objects.for_viewer(viewer)
    found = semantic.nearest_chunks(viewer.site_id, readable, query.space, query.vector, _CANDIDATES)
    rows = Embedding.objects.of_tenant(viewer.site_id).filter(space=query.space).values("chunk_id")
    distances = rows.annotate(distance=Min(MaxInnerProduct("vector", HalfVector(query.vector))))
    exact = [row["chunk_id"] for row in distances.order_by("distance")[:_CANDIDATES]]
    return len(set(found) & set(exact)) / len(exact)


class _Filler:
    """Fills a site with chunks made of its own sentences, whose vectors are real ones with noise added."""

    def __init__(self, site_id: int) -> None:
        self._chunks, self._space = Chunk.objects.of_tenant(site_id), active_space()
        self._chance = np.random.default_rng(0)
        self._originals = list(self._chunks.filter(published=True))
        self._texts = [text for chunk in self._originals for text in chunk.searched_sentences]
        self._terms = [
            index_terms(text, chunk.language)
            for chunk in self._originals
            for text in chunk.searched_sentences
        ]
        self._vectors = np.vstack(
            [semantic.sentence_vectors(chunk, self._space) for chunk in self._originals]
        )

    def fill_to(self, size: int) -> None:
        with connection.cursor() as cursor:
            # Building the index once is several times quicker than adding to it.
            cursor.execute(f"DROP INDEX {index_name(self._space)}")
            while (lacking := size - self._chunks.count()) > 0:
                self._add(min(lacking, _AT_ONCE))
            cursor.execute("SET maintenance_work_mem = '1GB'")
            create_index(self._space)
            cursor.execute("VACUUM ANALYZE")
            cursor.execute("CHECKPOINT")

    @transaction.atomic
    def _add(self, count: int) -> None:
        picks = self._chance.integers(len(self._texts), size=(count, _SENTENCES_EACH))
        terms = [sum((self._terms[n] for n in numbers), Counter[str]()) for numbers in picks]
        chunks = Chunk.objects.bulk_create(map(self._chunk, picks, terms))
        store_postings(chunks, terms)
        one, other = self._chance.integers(len(self._texts), size=(2, *picks.shape))
        sentences = self._vectors[picks] + _NOISE * (self._vectors[one] - self._vectors[other])
        vectors = np.concatenate([sentences.mean(axis=1, keepdims=True), sentences], axis=1)
        self._store(chunks, vectors / np.linalg.norm(vectors, axis=2, keepdims=True))

    def _chunk(self, numbers: np.ndarray, terms: Counter[str]) -> Chunk:
        chunk = copy(self._originals[self._chance.integers(len(self._originals))])
        chunk.pk, chunk.text, chunk.sentence_spans, chunk.term_count = None, "", [], terms.total()
        for number in numbers:
            start = len(chunk.text)
            chunk.text += f"{self._texts[number]} "
            chunk.sentence_spans.append(asdict(Sentence(start, len(chunk.text) - 1, "paragraph")))
        return chunk

    def _store(self, chunks: Sequence[Chunk], vectors: np.ndarray) -> None:
        statement = (
            "COPY retrieval_embedding (site_id, chunk_id, space_id, sentence, vector) FROM STDIN BINARY"
        )
        cursor: Any
        with connection.cursor() as cursor, cursor.copy(statement) as rows:
            rows.set_types(["int8", "int8", "int8", "int2", "bytea"])
            for chunk, own in zip(chunks, vectors, strict=True):
                for number, vector in enumerate(own, Embedding.WHOLE):
                    packed = HalfVector(vector).to_binary()
                    rows.write_row((chunk.site_id, chunk.pk, self._space.pk, number, packed))

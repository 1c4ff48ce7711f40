"""The few chunks that a chunk is compared with, however large the site. Trust plays no part in it."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

import inference
from retrieval.models import Chunk, Embedding, VectorSpace
from retrieval.search.semantic import PACKED, nearest_to_each, unpacked
from retrieval.text.terms import index_terms
from trust.links.statements import Statement, statements_of

MOST_NEIGHBOURS = 20
_PER_STATEMENT, _BY_SUBJECT = 8, 4
_MOST_SEARCHES = 12
_MOST_SEARCHES_WITHIN, _PER_FIGURE = 3, 2
_RARE = 12  # a term in more chunks than this names no particular subject

# Each term costs one short index scan, however common it is.
_SHARING_RARE_TERMS = f"""
    SELECT chunk_id FROM (
        SELECT found.*, count(*) OVER (PARTITION BY found.term) AS chunks
        FROM unnest(%s::text[]) AS wanted (term), LATERAL (
            SELECT chunk_id, term FROM retrieval_posting
            WHERE site_id = %s AND term = wanted.term LIMIT {_RARE + 1}
        ) AS found
    ) AS counted WHERE chunks <= {_RARE}
    GROUP BY chunk_id ORDER BY sum(1.0 / chunks) DESC, chunk_id LIMIT {MOST_NEIGHBOURS}
"""


@dataclass(frozen=True)
class Passage:
    chunk: Chunk
    statements: list[Statement]
    vectors: np.ndarray  # of the statements, by the similarity model


def neighbours(chunk: Chunk, among: QuerySet[Chunk], space: VectorSpace) -> list[int]:
    """Returns the ids of the chunks nearest to this one's statements, and of those with its rarest terms."""
    others = among.filter(published=True, keyword_only=False).exclude(document=chunk.document_id)
    stored = _stored_vectors([chunk.pk], space)
    with_figures_first = sorted(statements_of(chunk).values(), key=lambda each: not each.figures)
    vectors = [
        stored[chunk.pk, each.number]
        for each in with_figures_first[:_MOST_SEARCHES]
        if (chunk.pk, each.number) in stored
    ]
    rankings = nearest_to_each(chunk.site_id, others, space, vectors, _PER_STATEMENT)
    rankings.insert(0, _on_same_subject(chunk, others))
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*rankings)))))[:MOST_NEIGHBOURS]


def siblings(passage: Passage, among: QuerySet[Chunk], space: VectorSpace) -> set[int]:
    """Returns the ids of the chunks of the same document nearest to this one's figures. Records have none."""
    chunk = passage.chunk
    if chunk.document.is_meeting or chunk.document.is_message:
        return set()
    others = among.filter(published=True, document=chunk.document_id, born_of=None).exclude(pk=chunk.pk)
    stating = [each.number for each in passage.statements if each.figures and is_prose(chunk, each.number)]
    stored = _stored_vectors([chunk.pk], space) if stating else {}
    vectors = [stored[chunk.pk, n] for n in stating[:_MOST_SEARCHES_WITHIN] if (chunk.pk, n) in stored]
    return set(chain.from_iterable(nearest_to_each(chunk.site_id, others, space, vectors, _PER_FIGURE)))


def is_prose(chunk: Chunk, number: int) -> bool:
    """Rows of one document's tables differ by design."""
    return chunk.sentences[number].kind != "row" and not hasattr(chunk, "born_of")


def read_passages(among: QuerySet[Chunk], space: VectorSpace) -> list[Passage]:
    """Returns a passage, with statements and vectors, for each chunk that states something."""
    chunks = among.select_related("document", "born_of").defer("trust_inputs", "trust_breakdown")
    stated = {chunk: found for chunk in chunks if (found := list(statements_of(chunk).values()))}
    reusable = stated and space.model == settings.LASTRO_SIMILARITY_MODEL
    stored = _stored_vectors([chunk.pk for chunk in stated], space) if reusable else {}
    vectors = {
        (chunk.pk, each.embedded): stored[chunk.pk, each.number]
        for chunk, statements in stated.items()
        for each in statements
        if each.embedded == each.written and (chunk.pk, each.number) in stored
    }
    wanted = ((chunk.pk, each.embedded) for chunk, statements in stated.items() for each in statements)
    lacking = [each for each in wanted if each not in vectors]
    vectors.update(zip(lacking, inference.embed([text for _, text in lacking]), strict=True))
    return [
        Passage(chunk, statements, np.array([vectors[chunk.pk, each.embedded] for each in statements]))
        for chunk, statements in stated.items()
    ]


def _on_same_subject(chunk: Chunk, others: QuerySet[Chunk]) -> list[int]:
    terms = list(index_terms(f"{chunk.topic_line}\n{chunk.text}", chunk.language))
    with connection.cursor() as cursor:
        cursor.execute(_SHARING_RARE_TERMS, [terms, chunk.site_id])
        ids = [chunk_id for (chunk_id,) in cursor.fetchall()]
    allowed = set(others.filter(pk__in=ids).values_list("pk", flat=True))
    return [each for each in ids if each in allowed][:_BY_SUBJECT]


def _stored_vectors(chunk_ids: Collection[int], space: VectorSpace) -> dict[tuple[int, int], np.ndarray]:
    rows = Embedding.unscoped.filter(chunk__in=chunk_ids, space=space)
    return {
        (chunk_id, sentence): unpacked(vector)
        for chunk_id, sentence, vector in rows.values_list("chunk_id", "sentence", PACKED)
    }

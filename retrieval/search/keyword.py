"""BM25 over the postings table. Its statistics count only what the viewer may read."""

import math
from dataclasses import dataclass

from django.db import connection
from django.db.models import Count, QuerySet, Sum

from retrieval.models import Chunk, MaskedIndex
from retrieval.text.terms import Keyword

K1 = 1.2
B = 0.75

_BM25 = """
WITH found AS MATERIALIZED (
    SELECT wanted.keyword, posting.chunk_id, posting.frequency, chunk.term_count, chunk.trust_score
    FROM unnest(%s::text[], %s::text[]) AS wanted (keyword, term)
    JOIN retrieval_posting posting ON posting.site_id = %s AND posting.term = wanted.term
    JOIN ({readable}) chunk ON chunk.id = posting.chunk_id{masked}
), rarity AS MATERIALIZED (
    SELECT keyword, count(*) AS chunks, ln(1 + (%s - count(*) + 0.5) / (count(*) + 0.5))::float8 AS idf
    FROM found GROUP BY keyword
), best AS (
    SELECT chunk_id, sum(idf * frequency * ({k1} + 1)
        / (frequency + {k1} * (1 - {b} + {b} * term_count / %s::float8))) AS score
    FROM found JOIN rarity USING (keyword) WHERE trust_score >= %s
    GROUP BY chunk_id ORDER BY score DESC, chunk_id LIMIT %s
)
SELECT (SELECT json_object_agg(keyword, chunks) FROM rarity),
       (SELECT json_agg(json_build_array(chunk_id, score) ORDER BY score DESC, chunk_id) FROM best)
"""
# What the viewer may read masked has terms of its own. Its trust is the viewer's, so the caller filters it.
_MASKED = """
    UNION ALL
    SELECT wanted.keyword, masked.chunk_id, (masked.terms ->> wanted.term)::int, masked.term_count, 1
    FROM unnest(%s::text[], %s::text[]) AS wanted (keyword, term)
    JOIN ({index}) masked ON masked.terms ? wanted.term"""


@dataclass(frozen=True)
class KeywordMatches:
    scores: dict[int, float]  # by chunk id, best first
    chunks_with: dict[str, int]  # by keyword
    chunk_count: int

    def idf(self, keyword: str) -> float:
        having = self.chunks_with.get(keyword, 0)
        return math.log(1 + (self.chunk_count - having + 0.5) / (having + 0.5))


def bm25(
    site_id: int,
    readable: QuerySet[Chunk],
    keywords: list[Keyword],
    limit: int,
    trust_threshold: float = 0,
    masked: QuerySet[MaskedIndex] | None = None,
) -> KeywordMatches:
    parts = [readable] if masked is None else [readable, masked]
    totals = [part.aggregate(count=Count("*"), terms=Sum("term_count", default=0)) for part in parts]
    count, terms = (sum(total[name] for total in totals) for name in ("count", "terms"))
    if not (terms and keywords):
        return KeywordMatches({}, {}, count)
    pairs = [(keyword.text, term) for keyword in keywords for term in keyword.terms]
    wanted = [[text for text, _ in pairs], [term for _, term in pairs]]
    masked_sql, masked_params = "", []
    if masked is not None:
        index_sql, index_params = masked.values("chunk_id", "terms", "term_count").query.sql_with_params()
        masked_sql, masked_params = _MASKED.format(index=index_sql), [*wanted, *index_params]
    chunks_sql, chunks_params = (
        readable.order_by().values("id", "term_count", "trust_score").query.sql_with_params()
    )
    with connection.cursor() as cursor:
        cursor.execute(
            _BM25.format(readable=chunks_sql, masked=masked_sql, k1=K1, b=B),
            [*wanted, site_id, *chunks_params, *masked_params, count, terms / count, trust_threshold, limit],
        )
        chunks_with, scores = cursor.fetchone()
    return KeywordMatches(dict(scores or []), chunks_with or {}, count)

"""BM25 over the postings table. Its statistics count only what the viewer may read."""

import math
from dataclasses import dataclass

from django.db import connection
from django.db.models import Avg, Count, QuerySet

from retrieval.models import Chunk
from retrieval.text.terms import Keyword

K1 = 1.2
B = 0.75

_BM25 = """
WITH found AS MATERIALIZED (
    SELECT wanted.keyword, posting.chunk_id, posting.frequency, chunk.term_count, chunk.trust_score
    FROM unnest(%s::text[], %s::text[]) AS wanted (keyword, term)
    JOIN retrieval_posting posting ON posting.site_id = %s AND posting.term = wanted.term
    JOIN ({readable}) chunk ON chunk.id = posting.chunk_id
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


@dataclass(frozen=True)
class KeywordMatches:
    scores: dict[int, float]  # by chunk id, best first
    chunks_with: dict[str, int]  # by keyword
    chunk_count: int

    def idf(self, keyword: str) -> float:
        having = self.chunks_with.get(keyword, 0)
        return math.log(1 + (self.chunk_count - having + 0.5) / (having + 0.5))


def bm25(
    site_id: int, readable: QuerySet[Chunk], keywords: list[Keyword], limit: int, trust_threshold: float = 0
) -> KeywordMatches:
    totals = readable.aggregate(count=Count("*"), length=Avg("term_count"))
    if not (totals["length"] and keywords):
        return KeywordMatches({}, {}, totals["count"])
    wanted = [(keyword.text, term) for keyword in keywords for term in keyword.terms]
    chunks_sql, chunks_params = (
        readable.order_by().values("id", "term_count", "trust_score").query.sql_with_params()
    )
    with connection.cursor() as cursor:
        cursor.execute(
            _BM25.format(readable=chunks_sql, k1=K1, b=B),
            [
                [text for text, _ in wanted],
                [term for _, term in wanted],
                site_id,
                *chunks_params,
                totals["count"],
                totals["length"],
                trust_threshold,
                limit,
            ],
        )
        chunks_with, scores = cursor.fetchone()
    return KeywordMatches(dict(scores or []), chunks_with or {}, totals["count"])

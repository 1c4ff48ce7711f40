"""Retrieval for a question."""

from assistant.answering.quoting import quote
from assistant.answering.reply import Gathered, Source
from retrieval.search.hybrid import Filters, find
from retrieval.search.query import parse_query
from tenancy.viewer import Viewer

_PASSAGES = 6


def gather(viewer: Viewer, question: str, trust_threshold: float) -> Gathered:
    query = parse_query(question)
    found = find(viewer, query, _PASSAGES, Filters(trust_threshold))
    quoted = quote(found)
    passages = [Source(hit, hit.chunk.text) for hit in found.hits]
    return Gathered(question, query.language, passages, quoted.confidence if quoted else 0, quoted)

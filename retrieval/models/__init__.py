"""Documents, their chunks and tables, and the search indexes."""

from retrieval.models.documents import (
    MASKED_ORIGINS,
    PENDING,
    PROVISIONAL_KINDS,
    Channel,
    Chunk,
    DiscardedFile,
    Document,
    DocumentKind,
    Maskable,
    Origin,
    Revision,
    SourceType,
    Status,
    _stored_name,
)
from retrieval.models.indexes import Embedding, IndexStamp, MaskedEmbedding, MaskedIndex, Posting, VectorSpace
from retrieval.models.tables import Table, TableRow, TableWord

__all__ = [
    "Channel",
    "Chunk",
    "DiscardedFile",
    "Document",
    "DocumentKind",
    "Embedding",
    "IndexStamp",
    "MASKED_ORIGINS",
    "Maskable",
    "MaskedEmbedding",
    "MaskedIndex",
    "Origin",
    "PENDING",
    "PROVISIONAL_KINDS",
    "Posting",
    "Revision",
    "SourceType",
    "Status",
    "Table",
    "TableRow",
    "TableWord",
    "VectorSpace",
    "_stored_name",  # the first migration names it
]

"""Read-only copies of chunks with some characters masked, and the index that is made from them.

What to mask is a higher layer's choice. A mask is as long as what it hides, so every offset holds.
"""

import copy
import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from pgvector import HalfVector

import inference
from retrieval.audience import not_hidden, readable_by
from retrieval.index import in_context, vectors_of
from retrieval.models import MASKED_ORIGINS, Chunk, Document, Embedding, MaskedEmbedding, MaskedIndex
from retrieval.spaces import active_space
from retrieval.text.terms import index_terms
from tenancy.viewer import Viewer

MASK = "█"

Finder = Callable[[str], Iterable[tuple[int, int]]]  # the spans of a text to mask


def partly_readable_by(viewer: Viewer, path: str = "") -> Q:
    """Documents (reached through `path`) that the viewer may read only masked."""
    in_part = Q(**{f"{path}partial_groups__overlap": list(viewer.groups)})
    return in_part & not_hidden(path) & ~readable_by(viewer, path)


def mask(text: str, finders: Sequence[Finder]) -> str:
    if not (spans := [span for find in finders for span in find(text)]):
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = ["\n" if each == "\n" else MASK for each in text[start:end]]
    return "".join(characters)


def masked_document(document: Document, finders: Sequence[Finder]) -> Document:
    shown = copy.copy(document)
    for name in ("title", "series", "author", "error", "warning"):
        setattr(shown, name, mask(getattr(document, name), finders))
    shown.masked = True
    return shown


def masked_chunk(chunk: Chunk, finders: Sequence[Finder]) -> Chunk:
    def masked_place(location: dict[str, Any]) -> dict[str, Any]:
        return {name: mask(at, finders) if isinstance(at, str) else at for name, at in location.items()}

    shown = copy.copy(chunk)
    shown.document = masked_document(chunk.document, finders)
    shown.text = mask(chunk.text, finders)
    shown.headings = [mask(heading, finders) for heading in chunk.headings]
    shown.subject = mask(chunk.subject, finders)
    shown.location = masked_place(chunk.location)
    shown.sentence_spans = [
        span | {"location": masked_place(span.get("location", {}))} for span in chunk.sentence_spans
    ]
    vars(shown).pop("sentences", None)
    shown.masked = True
    return shown


def needing_index(chunks: QuerySet[Chunk]) -> QuerySet[Chunk]:
    """The chunks that someone may read masked and that have no masked index in the active space."""
    return with_partial_readers(chunks).exclude(masked_index__space__active=True)


def with_partial_readers(chunks: QuerySet[Chunk]) -> QuerySet[Chunk]:
    return chunks.filter(published=True, document__partial_groups__len__gt=0).select_related("document")


def index_masked(copies: Sequence[Chunk]) -> None:
    """Gives masked copies their own keywords and vectors, since the chunks' would reveal what is masked.

    They are all of one document.
    """
    if not all(shown.masked for shown in copies):
        raise ValueError("Only a masked copy may enter the masked index.")
    space, site_id = active_space(), copies[0].site_id
    digests = {shown.pk: hashlib.sha256(in_context(shown).encode()).hexdigest() for shown in copies}
    stored = MaskedIndex.objects.of_tenant(site_id)
    current = dict(stored.filter(pk__in=list(digests), space=space).values_list("pk", "digest"))
    if not (stale := [shown for shown in copies if current.get(shown.pk) != digests[shown.pk]]):
        return
    embedded = [shown for shown in stale if not shown.keyword_only]
    with inference.in_background():
        vectors = dict(zip((shown.pk for shown in embedded), vectors_of(embedded, space.model), strict=True))
    terms = {shown.pk: index_terms(in_context(shown), shown.language) for shown in stale}
    with transaction.atomic():
        # Whoever deletes or replaces a document holds this lock, and may have done so meanwhile.
        Document.objects.of_tenant(site_id).filter(pk=stale[0].document_id).select_for_update().exists()
        ids = list(Chunk.objects.of_tenant(site_id).filter(pk__in=list(terms)).values_list("pk", flat=True))
        stored.filter(pk__in=ids).delete()
        MaskedIndex.objects.bulk_create(
            MaskedIndex(
                site_id=site_id,
                chunk_id=pk,
                space=space,
                digest=digests[pk],
                terms=terms[pk],
                term_count=terms[pk].total(),
            )
            for pk in ids
        )
        rows = (
            MaskedEmbedding(site_id=site_id, index_id=pk, sentence=number, vector=HalfVector(vector))
            for pk in ids
            for number, vector in enumerate(vectors.get(pk, []), Embedding.WHOLE)
        )
        MaskedEmbedding.objects.bulk_create(rows, batch_size=500)


def dated_for(viewer: Viewer, path: str = "") -> Q:
    """Documents (reached through `path`) that have a date which the viewer may see."""
    in_text = Q(**{f"{path}described_from__published_at__in": MASKED_ORIGINS})
    is_described = Q(**{f"{path}described_from__has_key": "published_at"})
    has_date = Q(**{f"{path}published_at__isnull": False})
    return has_date & (readable_by(viewer, path) | ~is_described | ~in_text)

from django import template
from django.urls import reverse

from retrieval.models import Chunk

register = template.Library()


@register.filter
def source_url(chunk: Chunk, quote: str = "") -> str:
    """The document, opened at the quotation or else at the chunk. The address has offsets, never text."""
    query = {"passage": chunk.pk}
    if quote and (start := chunk.text.find(quote)) >= 0:
        query |= {"start": start, "end": start + len(quote)}
    return reverse("document", args=[chunk.document_id], query=query, fragment="passage")

"""The template filter that links to a passage in its document."""

from django import template
from django.urls import reverse

from retrieval.models import Chunk

register = template.Library()


@register.filter
def source_url(chunk: Chunk, quote: str = "") -> str:
    """Returns the document's URL, opened at the quotation or else the chunk. It holds offsets, not text."""
    query = {"passage": chunk.pk}
    if quote and (start := chunk.text.find(quote)) >= 0:
        query |= {"start": start, "end": start + len(quote)}
    return reverse("document", args=[chunk.document_id], query=query, fragment="passage")

"""The passages that confirm or contradict one, as the person who reads it may see them."""

from typing import Any

from django import template
from django.utils.translation import gettext as _

from retrieval.models import Chunk
from trust.links.ties import Side
from verification.models import Citation
from web.pages.passage_details import PassageDetails

register = template.Library()

_MOST_NAMED = 5


@register.inclusion_tag("pages/confirmations.html")
def confirmations(details: PassageDetails, citation: Citation) -> dict[str, Any]:
    """Lists the passages that confirm the quoted sentences, not just something else in their chunk."""
    if (chunk := citation.chunk) is None:
        return {}
    numbers = range(len(chunk.sentences))
    quoted = {number for number in numbers if Side(chunk, number).text in citation.quote}
    return {"agreeing": [side.chunk for side in details.linked(chunk, quoted).agreeing[:_MOST_NAMED]]}


@register.inclusion_tag("pages/linked_passages.html")
def linked_passages(details: PassageDetails, chunk: Chunk) -> dict[str, Any]:
    linked = details.linked(chunk)
    return {"groups": [(_("Says otherwise"), linked.disagreeing), (_("Says the same"), linked.agreeing)]}

"""The passages that confirm or contradict one, as the person who reads it may see them."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.translation import gettext as _

from assistant.documents.visibility import shown_chunks
from retrieval.models import Chunk
from tenancy.signed_in import viewers_of
from tenancy.viewer import Viewer
from trust.links.ties import Side, linked_chunks
from verification.models import Citation

register = template.Library()

_MOST_NAMED = 5


@register.inclusion_tag("pages/confirmations.html", takes_context=True)
def confirmations(context: template.Context, citation: Citation) -> dict[str, Any]:
    """Lists the passages that confirm the quoted sentences, not just something else in their chunk."""
    chunk, viewer = citation.chunk, _viewer(context, citation.site_id)
    if chunk is None:
        return {}
    numbers = range(len(chunk.sentences))
    quoted = {number for number in numbers if Side(chunk, number).text in citation.quote}
    agreeing = _shown(viewer, linked_chunks(viewer, chunk.pk, quoted).agreeing)
    return {"agreeing": [side.chunk for side in agreeing[:_MOST_NAMED]]}


@register.inclusion_tag("pages/linked_passages.html", takes_context=True)
def linked_passages(context: template.Context, chunk: Chunk) -> dict[str, Any]:
    viewer = _viewer(context, chunk.site_id)
    linked = linked_chunks(viewer, chunk.pk)
    return {
        "groups": [
            (_("Says otherwise"), _shown(viewer, linked.disagreeing)),
            (_("Says the same"), _shown(viewer, linked.agreeing)),
        ]
    }


def _viewer(context: template.Context, site_id: int) -> Viewer:
    return next(viewer for viewer in viewers_of(context["request"]) if viewer.site_id == site_id)


def _shown(viewer: Viewer, sides: Sequence[Side]) -> list[Side]:
    """Returns the sides as the viewer may see them, masked, with the most trusted first."""
    if not sides:
        return []
    numbers = {side.chunk.pk: side.number for side in sides}
    chunks = sorted(shown_chunks(viewer, pk__in=numbers)[:], key=lambda each: (-each.trust_score, each.pk))
    return [Side(chunk, numbers[chunk.pk]) for chunk in chunks]

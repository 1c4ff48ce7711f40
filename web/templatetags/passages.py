"""Template tags for a passage's score, its feedback buttons and the state of its corrections."""

from typing import Any

from django import template
from django.utils.translation import gettext_lazy as _

from retrieval.models import Chunk
from trust.corrections import LONGEST_CORRECTION, may_undo
from trust.models import Correction, Signal
from verification.models import Citation
from web.pages.highlights import chunk_pieces
from web.pages.passage_details import PassageDetails

register = template.Library()

_BUTTONS = {
    Signal.Kind.VALIDATION: _("Validate"),
    Signal.Kind.USED_IN_DECISION: _("Used in a decision"),
    Signal.Kind.IGNORED: _("Not useful"),
}

register.filter("pieces", chunk_pieces)


@register.inclusion_tag("pages/dimensions.html")
def trust_dimensions(details: PassageDetails, chunk: Chunk) -> dict[str, Any]:
    return details.dimensions[chunk.pk]


@register.inclusion_tag("pages/chunk_actions.html", takes_context=True)
def chunk_actions(
    context: template.Context, details: PassageDetails, chunk: Chunk, citation: Citation | None = None
) -> dict[str, Any]:
    request, typed = context["request"], context.get("typed") or {}
    quote, anchor = chunk.current_text, ""
    if citation:
        quote, anchor = citation.quote, f"#s-{citation.answer_id}-{citation.n}"
    viewer, corrections, origin = details.viewer, details.corrections[chunk.pk], details.origins.get(chunk.pk)
    own = [each for each in corrections if each.user_id == viewer.user_id]
    return {
        "chunk": chunk,
        "csrf_token": context["csrf_token"],
        "buttons": [
            (kind, label, (chunk.pk, kind) in details.own_signals) for kind, label in _BUTTONS.items()
        ],
        "back": typed.get("next") or request.get_full_path() + anchor,
        "quote": typed.get("quote", quote),
        "text": typed.get("text", quote),
        "editing": "text" in typed,
        "longest": LONGEST_CORRECTION,
        "applied": [each for each in corrections if each.status == Correction.Status.APPLIED],
        "waiting": [each for each in own if each.status == Correction.Status.PENDING],
        "rejected": bool(own) and own[-1].status == Correction.Status.REJECTED,
        "origin": origin,
        "undoable": [each for each in [origin, *corrections] if each and may_undo(viewer, each)],
        "preview": context.get("preview"),
    }

"""What a person can say of a passage, and what became of it."""

from typing import Any

from django import template
from django.utils.translation import gettext_lazy as _

from assistant.marking import chunk_pieces
from retrieval.models import Chunk
from trust.corrections import LONGEST_CORRECTION
from trust.models import Correction, Signal
from verification.models import Citation

register = template.Library()

_BUTTONS = {
    Signal.Kind.VALIDATION: _("Validate"),
    Signal.Kind.USED_IN_DECISION: _("Used in a decision"),
    Signal.Kind.IGNORED: _("Not useful"),
}

register.filter("pieces", chunk_pieces)


@register.inclusion_tag("pages/chunk_actions.html", takes_context=True)
def chunk_actions(
    context: template.Context, chunk: Chunk, citation: Citation | None = None
) -> dict[str, Any]:
    request, typed = context["request"], context.get("typed") or {}
    quote, anchor = (citation.quote, f"#s-{citation.answer_id}-{citation.n}") if citation else ("", "")
    given = set(chunk.signals.filter(user=request.user.pk).values_list("kind", flat=True))
    corrections = list(chunk.corrections.defer("text"))
    return {
        "chunk": chunk,
        "csrf_token": context["csrf_token"],
        "buttons": [(kind, label, kind in given) for kind, label in _BUTTONS.items()],
        "back": typed.get("next") or request.get_full_path() + anchor,
        "quote": typed.get("quote", quote),
        "text": typed.get("text", quote),
        "editing": "text" in typed,
        "longest": LONGEST_CORRECTION,
        "applied": [each for each in corrections if each.status == Correction.Status.APPLIED],
        "waiting": any(
            each.status == Correction.Status.PENDING and each.user_id == request.user.pk
            for each in corrections
        ),
        "origin": Correction.objects.of_tenant(chunk.site_id)
        .filter(corrected=chunk.pk)
        .defer("text")
        .first(),
    }

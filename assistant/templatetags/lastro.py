"""How answers and trust are shown, on the pages and in the admin."""

import re
from collections.abc import Collection
from typing import Any

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from assistant.history_chart import history_chart
from retrieval.models import Chunk
from trust.explanations import LABELS, REASONS
from trust.formulas import band
from trust.scoring import explanation
from verification.models import Answer, Citation

register = template.Library()

_MARK = re.compile(r"\[([0-9]{1,3})\]")
_TRUST = {"high": _("High trust"), "medium": _("Medium trust"), "low": _("Low trust")}
_CONFIDENCE = {"high": _("High confidence"), "medium": _("Medium confidence"), "low": _("Low confidence")}
_PLACES = {"line": _("line %s"), "page": _("page %s"), "slide": _("slide %s"), "row": _("row %s")}
_PLACES |= {"message": _("message of %s"), "quoting": _("quoting %s"), "date": _("of %s")}
_IN_TOOLTIP = ("source_authority", "extraction_quality", "corroboration")
_HISTORY_ROWS, _CHARTED_ROWS = 10, 400


@register.simple_tag
def marked_text(answer: Answer, citations: Collection[Citation]) -> SafeString:
    """The answer as text, with each `[n]` that names a citation linked to it."""
    numbers = {citation.n for citation in citations}

    def link(mark: re.Match[str]) -> str:
        n = int(mark[1])
        if n not in numbers:
            return mark[0]
        label = _("Source %d") % n
        return format_html('<a class="mark" href="#s-{}-{}" aria-label="{}">[{}]</a>', answer.pk, n, label, n)

    return mark_safe(_MARK.sub(link, escape(answer.text)))


@register.filter
def place(location: dict[str, Any]) -> str:
    ordered = sorted(location.items(), key=lambda item: item[0] in _PLACES)
    return ", ".join(_PLACES.get(name, "%s") % str(value) for name, value in ordered)


@register.filter
def confidence_label(answer: Answer) -> str:
    return str(_CONFIDENCE[answer.confidence_level])


@register.inclusion_tag("pages/badge.html")
def trust_badge(scored: Chunk | Citation) -> dict[str, Any]:
    level, breakdown = band(scored.trust_score), scored.trust_breakdown
    parts = [(LABELS[name], breakdown[name]) for name in _IN_TOOLTIP if name in breakdown]
    return {"level": level, "label": _TRUST[level], "score": scored.trust_score, "parts": parts}


@register.inclusion_tag("pages/dimensions.html")
def trust_dimensions(chunk: Chunk) -> dict[str, Any]:
    explained = explanation(chunk)
    # The history is of the score that full readers see.
    changes = [] if chunk.partial else list(chunk.history.defer("breakdown").order_by("-pk")[:_CHARTED_ROWS])
    return {
        "dimensions": [
            (label, chunk.trust_breakdown[name], explained[name]) for name, label in LABELS.items()
        ],
        "chunk": chunk,
        "chart": history_chart(changes[::-1]),
        "history": [
            (change, REASONS.get(change.reason, change.reason.replace("_", " ")))
            for change in changes[:_HISTORY_ROWS]
        ],
    }

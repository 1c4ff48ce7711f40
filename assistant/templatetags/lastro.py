"""How answers and trust are shown, on the pages and in the admin."""

import math
import re
from typing import Any

from django import template
from django.template.defaultfilters import floatformat
from django.templatetags.static import static
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from assistant.history_chart import history_chart
from assistant.pages.answers import Wording
from retrieval.models import Chunk
from trust.explanations import LABELS, REASONS
from trust.formulas import band
from trust.scoring import explanation
from verification.models import Answer, Citation

register = template.Library()

_MARK = re.compile(r"( ?\[[0-9]{1,3}\])")
# The brackets take no room, and are there for whoever selects and copies the text.
_MARK_LINK = (
    '<span class="tied">{}<a class="mark" href="#s-{}-{}" aria-label="{}"><i>[</i>{}<i>]</i></a></span>'
)
_CLAIM_LINK = '<a class="claim" href="#s-{}-{}" data-claim="{}" draggable="false">{}</a>'
_TRUST = {"high": _("High trust"), "medium": _("Medium trust"), "low": _("Low trust")}
_CONFIDENCE = {"high": _("High confidence"), "medium": _("Medium confidence"), "low": _("Low confidence")}
_PLACES = {"line": _("line %s"), "page": _("page %s"), "slide": _("slide %s"), "row": _("row %s")}
_PLACES |= {"message": _("message of %s"), "quoting": _("quoting %s"), "date": _("of %s")}
_IN_TOOLTIP = ("source_authority", "extraction_quality", "corroboration")
_HISTORY_ROWS, _CHARTED_ROWS = 10, 400


@register.simple_tag
def marked_text(answer: Answer, wording: Wording) -> SafeString:
    """The text, with each claim and each `[n]` linked to its source."""
    numbers, parts = {citation.n for citation in wording.cited}, []
    for piece in wording.pieces:
        sources = [each["n"] for each in piece.claim["evidence"]] if piece.claim else []
        source = next((n for n in sources if n in numbers), None)
        for index, part in enumerate(_MARK.split(piece.text)):
            if index % 2 and (n := int(part.strip(" []"))) in numbers:
                parts.append(
                    format_html(_MARK_LINK, part.partition("[")[0], answer.pk, n, _("Source %d") % n, n)
                )
            elif source and any(map(str.isalnum, part)):
                parts.append(format_html(_CLAIM_LINK, answer.pk, source, piece.key, part))
            else:
                parts.append(escape(part))
    return mark_safe("".join(parts))


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("lastro/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.filter
def place(location: dict[str, Any], title: str = "") -> str:
    """Without a heading that only repeats the title."""
    headings = [each for each in location.get("heading", "").split(" > ") if each != title]
    location = location | {"heading": " > ".join(headings)}
    ordered = sorted(location.items(), key=lambda item: item[0] in _PLACES)
    return ", ".join(_PLACES.get(name, "%s") % str(value) for name, value in ordered if value != "")


@register.filter
def trust_figure(score: float) -> str:
    """To two places, and never rounded into another badge: 0.803 is high, and 0.80 is not."""
    shown = round(score, 2)
    if band(shown) != band(score):
        shown += math.copysign(0.01, score - shown)
    return floatformat(shown, 2)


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

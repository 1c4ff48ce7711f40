"""The template tag for the asker's own rating of an answer."""

from typing import Any

from django import template

from feedback.models import DOWN, UP, Reason
from verification.models import Answer

register = template.Library()

_OFFERED = {
    UP: [Reason.HELPFUL, Reason.CLEAR],
    DOWN: [reason for reason in Reason if reason not in (Reason.HELPFUL, Reason.CLEAR)],
}


@register.simple_tag
def own_rating(answer: Answer) -> dict[str, Any]:
    """The asker's rating, and the reasons that go with its thumb. Prefetch `ratings`."""
    for rating in answer.ratings.all():
        if rating.user_id == answer.user_id and not rating.rater:
            return {"value": rating.value, "reason": rating.reason, "reasons": _OFFERED[rating.value]}
    return {}

"""The ratings report, in the shape that its clients expect."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from feedback.counts import LEVELS, Cell, Tally, by, count, total
from feedback.models import Rating

WINDOWS = {"day": timedelta(days=1), "week": timedelta(days=7), "month": timedelta(days=30)}

_BREAKDOWNS: dict[str, Callable[[Cell], str]] = {
    "Confidence": lambda cell: cell.confidence_level,
    "Model": lambda cell: cell.model,
    "Provider": lambda cell: cell.provider,
    "TenantState": lambda cell: cell.cost_state,
    "Fallback": lambda cell: "used" if cell.fallback_used else "notUsed",
    "Similarity": lambda cell: cell.similarity_level,
    "ChunksUsed": lambda cell: str(cell.passages_used),
}
_ALWAYS_LISTED = {"Confidence": LEVELS, "Similarity": LEVELS, "Fallback": ("used", "notUsed")}


def report(
    ratings: QuerySet[Rating], now: datetime, window: str, value: int | None, limit: int
) -> dict[str, Any]:
    """Reports on the ratings first given within the window. `value` filters only the list of ratings."""
    inside = ratings.filter(sample=False, created_at__gte=now - WINDOWS[window])
    cells = count(inside, recent_from=now - WINDOWS["day"])
    overall, last_day = total(cells), total(cell for cell in cells if cell.recent)
    reasons = by((cell for cell in cells if cell.reason), lambda cell: cell.reason)
    by_reason = {reason: tally.total for reason, tally in reasons.items()}
    rates = {"positiveRate": overall.positive_rate, "negativeRate": overall.negative_rate}
    breakdowns = {
        name: dict.fromkeys(_ALWAYS_LISTED.get(name, ()), Tally()) | by(cells, key)
        for name, key in _BREAKDOWNS.items()
    }
    listed = inside.filter(value=value) if value else inside
    return {
        "summary": {**_bucket(overall), **rates, "byReason": by_reason},
        "correlation": {
            "feedbackCount": overall.total,
            "positiveCount": overall.positive,
            "negativeCount": overall.negative,
            **rates,
            **{
                f"by{name}": {key: _bucket(tally) for key, tally in tallies.items()}
                for name, tallies in breakdowns.items()
            },
            "byReason": by_reason,
        },
        "metrics": {
            "feedbackPositiveRate24h": last_day.positive_rate,
            "feedbackNegativeRate24h": last_day.negative_rate,
            "negativeFeedbackByReason": {
                key: each.negative for key, each in reasons.items() if each.negative
            },
            **{
                f"negativeFeedbackBy{name}": {key: tally.negative for key, tally in breakdowns[name].items()}
                for name in ("Confidence", "Model", "TenantState")
            },
        },
        "feedbacks": [_entry(rating) for rating in listed.order_by("-created_at")[:limit]],
    }


def _bucket(tally: Tally) -> dict[str, int]:
    return {"total": tally.total, "positive": tally.positive, "negative": tally.negative}


def _entry(rating: Rating) -> dict[str, Any]:
    return {
        "id": rating.pk,
        "rating": rating.value,
        "reason": rating.reason or None,
        "createdAt": rating.created_at,
        "interaction": {
            "type": "rag_query",
            "provider": rating.provider,
            "model": rating.model,
            "confidence": rating.confidence,
            "avgSimilarity": rating.similarity,
            "chunksUsed": rating.passages_used,
            "tenantState": rating.cost_state,
            "fallbackUsed": rating.fallback_used,
        },
    }

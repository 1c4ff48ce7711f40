"""Verdicts as verification cases, in the format that `evaluate` reads."""

from collections.abc import Iterator
from typing import Any

from tenancy.viewer import Viewer
from verification.models import Review
from verification.models.answers import sources_readable_by


def evaluation_cases(viewer: Viewer) -> Iterator[dict[str, Any]]:
    """The latest verdict on each answer that stated something and still has all of its sources."""
    decided = Review.objects.for_viewer(viewer).exclude(status=Review.Status.PENDING).exclude(claims=[])
    decided = decided.filter(sources_readable_by(viewer, "answer_id"))
    latest = decided.order_by("answer_id", "-pk").distinct("answer_id")
    for review in latest.select_related("answer").prefetch_related("answer__citations").iterator(200):
        sources = [citation.passage for citation in review.answer.citations.all()]
        if all(sources):
            yield {
                "id": str(review.answer_id),
                "lang": review.answer.language,
                "question": review.answer.question,
                "sources": sources,
                "answer": review.text,
                "label": "supported" if review.status == Review.Status.APPROVED else "unsupported",
                "outcome": review.status,
                "edited_answer": review.edited_text or None,
            }

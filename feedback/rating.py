"""Rating an answer."""

import hashlib
import json
import logging
import uuid
from typing import Any

from django.db import transaction
from django.utils import timezone

from feedback.models import UP, Rating, Reason
from tenancy import correlation
from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.confidence.labels import record_label, withdraw_rating_label
from verification.flags import Flag
from verification.models import Answer, Label
from verification.review.flagging import flag_answer, lock_answer, withdraw_flag

logger = logging.getLogger(__name__)

_OF_THE_ANSWER = (
    "route",
    "status",
    "provider",
    "model",
    "fallback_used",
    "confidence",
    "similarity",
    "passages_used",
    "cost_state",
    "sample",
)


def rate(
    viewer: Viewer, answer: Answer, value: int, reason: str = "", comment_tag: str = "", rater: str = ""
) -> tuple[Rating, str]:
    """The rating, new or replaced, and the correlation id of its log line. Only a hash of `rater` is kept."""
    digest = rater_digest(viewer.site_id, rater) if rater else ""
    with transaction.atomic():
        lock_answer(answer)
        ratings = Rating.objects.of_tenant(viewer.site_id).filter(answer=answer)
        earlier = ratings.filter(user=viewer.user_id, rater=digest).first()
        rating = earlier or Rating(
            organization_id=viewer.organization_id, user_id=viewer.user_id, rater=digest, **facts_of(answer)
        )
        # A client that sends the same rating again must not reopen a review that was decided.
        if reason == Reason.INCORRECT and rating.reason != reason:
            flag_answer(answer, Flag.RATED_INCORRECT, actor=viewer)
        ratings.filter(latest=True).update(latest=False)
        rating.value, rating.reason, rating.comment_tag, rating.latest = value, reason, comment_tag, True
        rating.save()
        _withdraw_complaint(viewer, answer)
        if (correct := says_right(value, reason)) is None:
            withdraw_rating_label(answer, viewer.user_id)
        else:
            record_label(answer, viewer.user_id, correct, Label.Source.RATING)
        audit(viewer, "answer_rated", answer, rating=value, reason=reason)
    return rating, _log(rating, "updated" if earlier else "created")


@transaction.atomic
def withdraw_rating(viewer: Viewer, answer: Answer) -> None:
    """Takes back the viewer's own rating, with its label and any review that it alone opened."""
    lock_answer(answer)
    ratings = Rating.objects.of_tenant(viewer.site_id).filter(answer=answer)
    if ratings.filter(user=viewer.user_id, rater="").delete()[0]:
        if not ratings.filter(latest=True).exists():
            ratings.filter(pk__in=ratings.order_by("-created_at").values("pk")[:1]).update(latest=True)
        withdraw_rating_label(answer, viewer.user_id)
        _withdraw_complaint(viewer, answer)
        audit(viewer, "rating_withdrawn", answer)


def _withdraw_complaint(viewer: Viewer, answer: Answer) -> None:
    if not Rating.objects.of_tenant(viewer.site_id).filter(answer=answer, reason=Reason.INCORRECT).exists():
        withdraw_flag(answer, Flag.RATED_INCORRECT, viewer)


def rater_digest(site_id: int, rater: str) -> str:
    return hashlib.sha256(f"{site_id}:{rater}".encode()).hexdigest()


def facts_of(answer: Answer) -> dict[str, Any]:
    """The fields that a rating takes from its answer."""
    return {"site_id": answer.site_id, "answer": answer} | {n: getattr(answer, n) for n in _OF_THE_ANSWER}


def says_right(value: int, reason: str) -> bool | None:
    """Whether a rating says that the answer was right, or None for a complaint about speed."""
    if value == UP:
        return reason != Reason.INCORRECT
    return None if reason == Reason.TOO_SLOW else False


def _log(rating: Rating, change: str) -> str:
    correlation_id, site = correlation.current() or str(uuid.uuid4()), rating.answer.site
    line = {
        "timestamp": timezone.now().isoformat(),
        "level": "info",
        "message": f"Feedback {change}",
        "correlationId": correlation_id,
        "organizationId": site.organization.slug,
        "siteId": site.slug,
        "action": f"feedback_{change}",
        "feedbackId": str(rating.pk),
        "aiInteractionId": str(rating.answer_id),
        "rating": rating.value,
        "reason": rating.reason or None,
    }
    logger.info(json.dumps(line))
    return correlation_id

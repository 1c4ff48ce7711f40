"""The review queue, and what a reviewer does with an item."""

import re
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from retrieval.audience import readable_by
from tenancy.audit import audit
from tenancy.models import Membership, Notification
from tenancy.notifications import notify
from tenancy.viewer import Viewer
from verification.confidence.labels import record_label
from verification.flags import Flag
from verification.models import Answer, Citation, Label, Review
from verification.review.flagging import lock_answer

CLAIM_LASTS = timedelta(minutes=10)
MARK = re.compile(r"\[([0-9]{1,3})\]")


class ReviewConflict(Exception):
    """Someone else got there first. The message is for the reviewer."""


def claim_next(viewers: list[Viewer], after: Review | None = None) -> Review | None:
    """Claims the riskiest, oldest item that nobody else has. `viewers` has one person's for each site."""
    by_site = {viewer.site_id: viewer for viewer in viewers}
    free = _free(viewers)
    if after:
        free = free.filter(Q(risk__lt=after.risk) | Q(risk=after.risk, pk__gt=after.pk))
    while review := free.first():
        try:
            return claim(by_site[review.site_id], review)
        except ReviewConflict:
            free = free.exclude(pk=review.pk)
    return None


@transaction.atomic
def claim(viewer: Viewer, review: Review) -> Review:
    review = _take(viewer, review)
    review.reviewer_id, review.claimed_until = viewer.user_id, timezone.now() + CLAIM_LASTS
    review.save()
    audit(viewer, "review_claimed", review)
    return review


@transaction.atomic
def release(viewer: Viewer, review: Review) -> None:
    """Gives up the viewer's claim, if they have one."""
    own = Review.objects.for_viewer(viewer).filter(pk=review.pk, reviewer=viewer.user_id)
    if own.filter(status=Review.Status.PENDING).update(reviewer=None, claimed_until=None):
        audit(viewer, "review_released", review)


@transaction.atomic
def decide(viewer: Viewer, seen: Review, status: Review.Status, text: str = "", comment: str = "") -> Review:
    """Decides the review as `seen`, with `text` for an edit. Raises ReviewConflict or ValidationError."""
    review = _take(viewer, seen)
    if review.version != seen.version:
        raise ReviewConflict(_("This item changed while you had it open. Read it again, then decide."))
    closed = set(review.answer.citations.filter(Citation.closed_to(viewer)).values_list("n", flat=True))
    is_seen_whole = closed.isdisjoint(review.cited)
    if status == Review.Status.APPROVED and not is_seen_whole:
        raise ValidationError(_("You may not read a source of this answer, so write one or reject it."))
    if status == Review.Status.EDITED:
        review.edited_text, review.edited_cited = _checked_edit(review, text, closed)
    review.status, review.comment = status, comment.strip()
    review.reviewer_id, review.decided_at, review.claimed_until = viewer.user_id, timezone.now(), None
    _check_asker_may_read(review)
    review.save()
    review.answer.needs_review = False
    review.answer.save(update_fields=["needs_review"])
    # A refusal, or an earlier reviewer's text, has no claims and says nothing of Lastro's confidence.
    if review.claims and is_seen_whole:
        record_label(review.answer, viewer.user_id, status == Review.Status.APPROVED, Label.Source.REVIEW)
    audit(viewer, f"review_{status}", review)
    _tell_asker(review)
    return review


def _tell_asker(review: Review) -> None:
    """Approving what they have already seen is news only to someone who asked for the review."""
    answer, kind = review.answer, Notification.Kind.ANSWERED
    if review.status == Review.Status.APPROVED and answer.status != Answer.Status.ABSTAINED:
        kind = Notification.Kind.APPROVED
    elif review.status != Review.Status.EDITED:
        kind = Notification.Kind.REJECTED
    was_asked_for = not {Flag.SENT_TO_STAFF, Flag.RATED_INCORRECT}.isdisjoint(review.flags)
    is_news = review.status != Review.Status.APPROVED or review.held or was_asked_for
    if is_news and answer.user_id != review.reviewer_id:
        is_first = not answer.reviews.exclude(pk=review.pk).exists()
        occasion = str(answer.pk) if is_first else f"review {review.pk}"
        notify(review.site_id, [answer.user_id], kind, reverse("answer", args=[answer.pk]), occasion)


def _free(viewers: list[Viewer]) -> QuerySet[Review]:
    own = Q(reviewer__in=[viewer.user_id for viewer in viewers])
    unclaimed = Q(reviewer=None) | Q(claimed_until__lte=timezone.now())
    return Review.objects.for_viewer(*viewers).filter(own | unclaimed, status=Review.Status.PENDING)


def _take(viewer: Viewer, seen: Review) -> Review:
    """The review as it is now, locked, if this viewer may act on it."""
    lock_answer(seen.answer)
    review = Review.objects.for_viewer(viewer).filter(pk=seen.pk).first()
    if review is None:
        raise PermissionDenied
    who = {"name": review.reviewer or _("Someone"), "status": review.get_status_display()}
    if not review.is_open:
        raise ReviewConflict(_("%(name)s decided this item first (%(status)s). Yours was not saved.") % who)
    if review.claimant and review.reviewer_id != viewer.user_id:
        raise ReviewConflict(_("%(name)s has claimed this item. Nothing was saved.") % who)
    return review


def _checked_edit(review: Review, text: str, closed: set[int]) -> tuple[str, list[int]]:
    if not text.strip():
        raise ValidationError(_("Write the answer that the asker should get, or reject this one."))
    if text.split() == review.text.split():
        raise ValidationError(_("The text is unchanged. Change it, or approve it as it is."))
    cited = {int(number) for number in MARK.findall(text)}
    known = review.answer.citations.exclude(document=None).values_list("n", flat=True)
    if unknown := cited - (set(known) - closed):
        raise ValidationError(_("There is no source [%d].") % min(unknown))
    return text.strip(), sorted(cited)


def _check_asker_may_read(review: Review) -> None:
    """Raises ValidationError if the decision would show the asker a source that they may no longer read."""
    nothing_new = review.status == Review.Status.APPROVED and not review.held
    memberships = Membership.objects.of_tenant(review.site_id)
    asker = memberships.filter(user=review.answer.user_id).first()
    if nothing_new or asker is None:
        return
    cited = review.answer.citations.filter(n__in=[citation.n for citation in review.released.citations])
    shut = Citation.closed_to(asker.viewer())
    if review.status != Review.Status.APPROVED:  # unlike a quotation, a reviewer's words are not masked
        shut |= Q(document__isnull=False) & ~readable_by(asker.viewer(), "document__")
    if closed := cited.filter(shut).first():
        raise ValidationError(
            _("The asker may no longer read source [%d]. Edit it out, or reject.") % closed.n
        )

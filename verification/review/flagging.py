"""Sending an answer to review."""

from django.db import transaction

from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models import Answer, Citation, Review, ReviewPolicy


@transaction.atomic
def flag_answer(answer: Answer, flag: Flag, detail: str = "", actor: Viewer | None = None) -> Review:
    """Opens a review, or adds to the open one. `detail` is for reviewers. Nothing shown is taken back."""
    current = lock_answer(answer)
    review = current.reviews.filter(status=Review.Status.PENDING).first() or _review_of(current)
    if flag in review.flags and detail in ["", *review.details]:
        return review
    if detail and detail not in review.details:
        review.details.append(detail)
    review.answer = answer
    return add_flags(review, {flag}, actor or answer.site.operator())


def add_flags(review: Review, flags: set[Flag], actor: Viewer) -> Review:
    """Saves the review. Call it in a transaction that has made or locked the answer."""
    _save_with(review, {*map(Flag, review.flags), *flags})
    review.answer.needs_review = True
    review.answer.save(update_fields=["needs_review"])
    audit(actor, "review_flagged", review, flags=sorted(flags))
    return review


def withdraw_flag(answer: Answer, flag: Flag, actor: Viewer) -> None:
    """Takes a reason off the open review, which goes if it has no other. Call it with the answer locked."""
    review = answer.reviews.filter(status=Review.Status.PENDING, flags__contains=[flag.value]).first()
    if review is None:
        return
    audit(actor, "review_withdrawn", review, flags=[flag.value])
    if others := set(map(Flag, review.flags)) - {flag}:
        _save_with(review, others)
    else:
        review.delete()
        answer.needs_review = False
        answer.save(update_fields=["needs_review"])


def _save_with(review: Review, flags: set[Flag]) -> None:
    ranked = sorted(flags, key=lambda flag: (-flag.risk, flag.value))
    review.flags, review.risk = [flag.value for flag in ranked], ranked[0].risk
    review.version += 1
    review.save()


def lock_answer(answer: Answer) -> Answer:
    """Flagging, deciding and forgetting all take this lock, so they happen one after another."""
    return Answer.objects.of_tenant(answer.site_id).select_for_update(no_key=True).get(pk=answer.pk)


def _review_of(answer: Answer) -> Review:
    """A new review of the text that stands now."""
    review = Review(site_id=answer.site_id, answer=answer)
    last = answer.outcome
    if last is None:
        review.text, review.notes = answer.text, answer.notes
        review.claims = [claim.snapshot() for claim in answer.claims.all()]
        review.cited = list(answer.citations.filter(use=Citation.Use.CITED).values_list("n", flat=True))
    elif last.status == Review.Status.EDITED:
        review.text, review.cited = last.edited_text, last.edited_cited
    else:
        review.text, review.claims, review.cited, review.notes = (
            last.text,
            last.claims,
            last.cited,
            last.notes,
        )
        review.held = last.held and last.status == Review.Status.REJECTED
    return review


def holds_flagged(site_id: int) -> bool:
    return ReviewPolicy.objects.of_tenant(site_id).filter(hold_flagged=True).exists()


@transaction.atomic
def set_holding(actor: Viewer, hold: bool) -> None:
    """Sets whether flagged answers are held from now on. Those already held still wait for their review."""
    policy, _ = ReviewPolicy.objects.for_viewer(actor).update_or_create(
        site_id=actor.site_id, defaults={"hold_flagged": hold}
    )
    audit(actor, "review_policy_changed", policy, hold_flagged=hold)

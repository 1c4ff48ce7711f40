from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, connection
from django.utils import timezone

from tenancy.models import AuditEntry
from tests.support.reviews import bare_answer
from verification.flags import Flag
from verification.models import Label, Review
from verification.review import decisions
from verification.review.decisions import ReviewConflict, claim, claim_next, decide, release
from verification.review.flagging import flag_answer

pytestmark = pytest.mark.any_model

APPROVED, REJECTED = Review.Status.APPROVED, Review.Status.REJECTED


def at_once(*jobs):
    start = Barrier(len(jobs))

    def run(job):
        try:
            connection.ensure_connection()
            start.wait(10)
            return job()
        except ReviewConflict as conflict:
            return conflict
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_flags_gather_in_one_open_review(site):
    answer = bare_answer(site)
    first = flag_answer(answer, Flag.LOW_CONFIDENCE)
    flag_answer(answer, Flag.GUARD, "An email address.")
    review = flag_answer(answer, Flag.GUARD, "An email address.")
    assert (review.pk, review.flags, review.risk) == (first.pk, ["guard", "low_confidence"], 3)
    assert (review.details, review.version, answer.needs_review) == (["An email address."], 2, True)
    with pytest.raises(IntegrityError):
        Review.objects.create(site=site, answer=answer)


def test_the_queue_goes_by_risk_then_age_and_passes_over_claimed_items(site, owner, reviewer, outsider):
    flags = [Flag.LOW_CONFIDENCE, Flag.CONFLICT, Flag.CONFLICT]
    low, older, newer = (flag_answer(bare_answer(site), flag) for flag in flags)
    assert claim_next([owner.viewer]) == older
    assert claim_next([reviewer.viewer]) == newer
    assert claim_next([reviewer.viewer], after=newer) == low
    assert claim_next([outsider.viewer]) is None


def test_a_claim_keeps_others_out_until_it_is_released_or_expires(site, owner, reviewer, teammate):
    review = claim(owner.viewer, flag_answer(bare_answer(site), Flag.CONFLICT))
    release(reviewer.viewer, review)
    with pytest.raises(ReviewConflict, match="owner has claimed"):
        decide(reviewer.viewer, review, APPROVED)
    release(owner.viewer, review)
    claim(reviewer.viewer, review)
    Review.unscoped.update(claimed_until=timezone.now())
    with pytest.raises(PermissionDenied):
        decide(teammate.viewer, review, APPROVED)
    decide(owner.viewer, review, REJECTED)
    entries = AuditEntry.unscoped.filter(target=f"review:{review.pk}").order_by("pk")
    assert list(entries.values_list("action", "user__username")) == [
        ("review_flagged", None),
        ("review_claimed", "owner"),
        ("review_released", "owner"),
        ("review_claimed", "reviewer"),
        ("review_rejected", "owner"),
    ]
    assert not Label.unscoped.exists()  # it stated nothing


@pytest.mark.django_db(transaction=True)
def test_of_two_reviewers_at_once_one_wins_and_the_other_is_told(site, owner, reviewer, monkeypatch):
    answer = bare_answer(site)
    answer.claims.create(site=site, start=0, end=5, confidence=1, source_valid=True)
    review = flag_answer(answer, Flag.CONFLICT)
    check = decisions._check_asker_may_read

    def slow_check(review):
        """Widens the gap between reading the item and saving it."""
        connection.cursor().execute("SELECT pg_sleep(0.1)")
        check(review)

    monkeypatch.setattr(decisions, "_check_asker_may_read", slow_check)
    results = at_once(
        lambda: decide(owner.viewer, review, APPROVED), lambda: decide(reviewer.viewer, review, REJECTED)
    )
    (won,) = (result for result in results if isinstance(result, Review))
    (told,) = (result for result in results if isinstance(result, ReviewConflict))
    assert f"{won.reviewer} decided this item first ({won.status})" in str(told)
    assert Review.unscoped.get().status == won.status
    assert Label.unscoped.get().user == won.reviewer

    at_once(lambda: flag_answer(answer, Flag.GUARD), lambda: flag_answer(answer, Flag.RATED_INCORRECT))
    assert answer.reviews.get(status="pending").flags == ["guard", "rated_incorrect"]

import json
import logging
import uuid

import pytest
from django.db import IntegrityError
from rest_framework.test import APIClient

from feedback.models import Rating
from tests.support.ratings import at_once, send_rating
from tests.support.reviews import bare_answer
from verification.confidence.calibration import calibrate, calibrated_confidence
from verification.models import Claim, Label, Review
from verification.review import decisions

pytestmark = pytest.mark.any_model


def stating_answer(person, score=0.7):
    answer = bare_answer(person.site, score, user=person.user, confidence=score)
    checked = {"verdict": "supported", "confidence": 1, "source_valid": True}
    Claim.objects.create(site=person.site, answer=answer, text="Soon.", start=0, end=5, **checked)
    return answer


@pytest.fixture
def answer(teammate):
    return stating_answer(teammate)


def test_a_second_rating_replaces_the_first_and_each_logs_one_line(teammate, answer, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("feedback.rating"), "handlers", [caplog.handler])
    first = send_rating(teammate, answer.pk, 1, reason="CLEAR", userId="visitor-77", commentTag="faq").json()
    second = send_rating(teammate, answer.pk, -1, userId="visitor-77").json()

    assert set(first) == {"success", "feedbackId", "correlationId", "durationMs"} and first["success"]
    assert list(Rating.unscoped.values_list("value", "reason", "comment_tag")) == [(-1, "", "")]
    created, updated = (json.loads(line.message) for line in caplog.records if line.name == "feedback.rating")
    assert created.pop("timestamp") and created == {
        "level": "info",
        "message": "Feedback created",
        "correlationId": first["correlationId"],
        "organizationId": "ipe",
        "siteId": "matriz",
        "action": "feedback_created",
        "feedbackId": second["feedbackId"],
        "aiInteractionId": str(answer.pk),
        "rating": 1,
        "reason": "CLEAR",
    }
    assert (updated["action"], updated["rating"], updated["reason"]) == ("feedback_updated", -1, None)
    assert "visitor-77" not in f"{caplog.text}{first}{Rating.unscoped.values().get()}"


@pytest.mark.django_db(transaction=True)
def test_eight_identical_ratings_at_once_make_one_row(teammate, answer):
    header = f"Bearer {teammate.key}"
    for rows, label in enumerate([{}, {"userId": "visitor-77"}], 1):

        def send(label=label):
            api = APIClient(HTTP_AUTHORIZATION=header)
            return send_rating(teammate, answer.pk, -1, api, reason="INCORRECT", **label).json()["feedbackId"]

        assert set(at_once(send, 8)) == {str(Rating.unscoped.get(latest=True).pk)}
        assert (Rating.unscoped.count(), Review.unscoped.count(), Label.unscoped.count()) == (rows, 1, 1)


def test_the_database_refuses_a_second_row_with_no_user_id(teammate, answer):
    send_rating(teammate, answer.pk, 1)
    twin = Rating.unscoped.get()
    twin.pk = uuid.uuid4()
    with pytest.raises(IntegrityError, match="one_rating"):
        twin.save()


def test_only_the_credentials_own_tenant_is_found(teammate, outsider, neighbour, answer):
    for person in (outsider, neighbour, teammate):
        for organization, site in [("ipe", "matriz"), ("other", "matriz"), ("ipe", "filial")]:
            response = send_rating(person, answer.pk, 1, organizationId=organization, siteId=site)
            own = (person, organization, site) == (teammate, "ipe", "matriz")
            assert response.status_code == (200 if own else 404)
    assert send_rating(teammate, "not an id", 1).status_code == 404
    assert Rating.unscoped.count() == 1


def test_bad_input_names_its_field(teammate, answer):
    bad = [
        *(("rating", value) for value in (0, 2, True, None, "up", [1])),
        ("reason", "BORING"),
        ("commentTag", "some free text"),
        ("userId", "a\0b"),
        ("userId", "x" * 501),
        ("siteId", None),
    ]
    for field, value in bad:
        response = send_rating(teammate, answer.pk, **{"rating": 1, field: value})
        assert (response.status_code, list(response.json())) == (400, [field])
    assert not Rating.unscoped.exists()


def test_incorrect_opens_a_review_that_a_repeat_does_not_reopen(teammate, reviewer, answer):
    send_rating(teammate, answer.pk, -1, reason="CONFUSING")
    assert not Review.unscoped.exists()

    send_rating(teammate, answer.pk, -1, reason="INCORRECT")
    review = Review.unscoped.get(flags=["rated_incorrect"])
    decisions.decide(reviewer.viewer, review, Review.Status.APPROVED)
    send_rating(teammate, answer.pk, -1, reason="INCORRECT")

    assert Review.unscoped.get().status == "approved"
    assert teammate.get(f"answers/{answer.pk}").json()["text"] == "Soon."


def test_calibration_counts_one_rating_for_each_user_and_answer(teammate, answer):
    for visitor in "abc":
        send_rating(teammate, answer.pk, 1, userId=visitor)
    send_rating(teammate, answer.pk, -1, userId="d")
    assert Rating.unscoped.count() == 4 and not Label.unscoped.get().correct

    send_rating(teammate, answer.pk, -1, userId="d", reason="TOO_SLOW")
    assert not Label.unscoped.exists()


def test_ratings_move_the_calibrated_confidence(teammate, site):
    for number in range(40):
        send_rating(teammate, stating_answer(teammate, 0.95).pk, 1 if number % 2 else -1)
    calibrate(site.organization_id)
    assert calibrated_confidence(site.organization_id, 0.95) == pytest.approx(0.5, abs=0.1)

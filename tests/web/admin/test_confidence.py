from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation

from assistant.tasks import calibrate_all
from tests.support.reviews import RETURNS, add_labels, ask_with_confidence, bare_answer
from verification.confidence.calibration import accept_error_rate, calibrate, threshold_of
from verification.confidence.labels import observations, record_label
from verification.models import Label
from web.dashboards.charts import Axis, Series, line_chart

pytestmark = pytest.mark.any_model

REPORT = "/admin/verification/threshold/"


def test_an_answer_counts_once_and_a_review_outweighs_ratings(site, owner, expert, teammate, reviewer):
    answer, declined = bare_answer(site), bare_answer(site, status="abstained")
    answer.claims.create(site=site, start=0, end=5, confidence=1, source_valid=True)

    def after(person, correct, source):
        record_label(answer, person.user.pk, correct, source)
        return [each.correct for each in observations(site.organization_id)]

    record_label(declined, teammate.user.pk, False, Label.Source.RATING)
    record_label(bare_answer(site, route="conversation"), reviewer.user.pk, False, Label.Source.REVIEW)
    assert after(teammate, True, "rating") == [True]
    assert after(expert, False, "rating") == [False]
    assert after(expert, True, "rating") == [True]
    assert after(reviewer, False, "review") == [False]
    assert after(reviewer, True, "rating") == after(owner, True, "rating") == [False]


def test_confidence_is_calibrated_by_the_organizations_own_labels(site, owner, neighbour, outsider):
    for person in (owner, outsider):
        person.add(RETURNS)
    add_labels(neighbour.site, 0.7, right=12, wrong=18)
    assert not ask_with_confidence(owner, 0.7).calibrated
    call_command("calibrate", stdout=(printed := StringIO()))
    assert "0.6–0.8: 12 of 30 right, confidence 0.40" in printed.getvalue()

    answer = ask_with_confidence(owner, 0.7)
    assert (answer.raw_confidence, answer.confidence, answer.calibrated) == (0.7, 0.4, True)
    assert answer.reviews.get().flags == ["low_confidence"]
    assert not ask_with_confidence(owner, 0.9).calibrated
    assert not ask_with_confidence(outsider, 0.7).calibrated
    with pytest.raises(CommandError, match="no organization"):
        call_command("calibrate", org="nobody")


def test_ask_declines_under_the_threshold_that_the_accepted_rate_gives(site, owner, reviewer, neighbour):
    owner.add(RETURNS)
    add_labels(site, 0.65, right=30, wrong=20)
    add_labels(site, 0.85, right=199, wrong=1)
    page = reviewer.browser.post(REPORT, {"percent": "5"}, follow=True).text
    assert "raw confidence of 0.66. Wrong among the labelled answers that reach it: 1 of 200" in page
    assert "<polyline" in page and threshold_of(neighbour.site.pk) == 0

    declined, answered = ask_with_confidence(owner, 0.65), ask_with_confidence(owner, 0.66)
    assert (declined.status, declined.needs_review, declined.claims.count()) == ("abstained", False, 0)
    assert (answered.status, answered.threshold) == ("answered", 0.66)
    for bad in ("0", "51", "nan", "five"):
        assert reviewer.browser.post(REPORT, {"percent": bad}).status_code == 400
    reviewer.browser.post(REPORT, {"percent": ""})
    assert ask_with_confidence(owner, 0.65).status == "answered"


def test_the_report_says_when_nothing_is_guaranteed(site, owner):
    accept_error_rate(owner.viewer, 0.05)
    assert "takes at least 90. No answer is declined" in owner.browser.get(REPORT).text
    add_labels(site, 0.5, right=0, wrong=30)
    add_labels(site, 0.9, right=90)
    calibrate(site.organization_id)
    add_labels(site, 0.9, right=0, wrong=30)
    calibrate_all()
    page = owner.browser.get(REPORT).text
    assert "No threshold can be shown" in page and "earlier threshold of 0.51 stays" in page


def test_a_chart_places_its_points_and_keeps_labels_as_text():
    series = [Series("<b>", [(0, 0), (0.5, 0.05), (1, 9)])]
    with translation.override("pt-br"):
        svg = line_chart("Title", Axis("x"), Axis("y", high=0.1), series)
    assert 'points="64.0,268.0 340.0,140.0 616.0,12.0 "' in svg and "<b>" not in svg

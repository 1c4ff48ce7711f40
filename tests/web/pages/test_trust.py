import csv
from datetime import timedelta

import pytest
from django.utils import timezone
from django_celery_beat.schedulers import DatabaseScheduler

from assistant.ask import ask
from config.celery import app
from tests.support.reviews import QUESTION, RETURNS
from trust.corrections import correct
from trust.feedback import give_signal
from trust.models import Correction, Engagement, Rescoring, Signal, Usage
from trust.scores import policy_for
from trust.usage import record_retrievals
from verification.flags import Flag
from verification.models import Answer
from verification.review.flagging import flag_answer

pytestmark = pytest.mark.any_model

REPORT = "/admin/trust/usage/"


@pytest.fixture
def chunk(owner):
    return owner.add(RETURNS, title="Returns", published_at=timezone.now()).chunks.get()


def test_feedback_from_the_page_can_be_taken_back_and_a_bad_correction_is_kept(chunk, teammate):
    page = f"/passages/{chunk.pk}"
    shown = teammate.browser.post(page, {"kind": "validation", "next": "//example.org"}, follow=True)
    assert shown.redirect_chain == [(page, 302)]
    assert 'name="withdraw" value="validation"' in shown.text and "Trust score over time" in shown.text
    assert teammate.browser.post(page, {"withdraw": "validation", "next": "/#s-1"}).url == "/#s-1"
    assert not Signal.unscoped.exists() and chunk.history.last().new_score == chunk.trust_score

    refused = teammate.browser.post(page, {"kind": "correction", "text": "<?>"})
    assert refused.status_code == 400 and "&lt;?&gt;</textarea>" in refused.text


def test_staff_approve_the_text_that_they_read(chunk, teammate, reviewer):
    sent = {"kind": "correction", "text": "It is <b>60</b> days."}
    assert "waiting for staff" in teammate.browser.post(f"/passages/{chunk.pk}", sent, follow=True).text
    page = f"/admin/trust/correction/{Correction.unscoped.get().pk}/change/"
    assert f"<mark>{RETURNS}</mark>" in reviewer.browser.get(page).text

    seen = reviewer.browser.get(page).context["seen"]
    teammate.browser.post(f"/passages/{chunk.pk}", sent | {"text": "It is <b>60</b> days now."})
    stale = reviewer.browser.post(page, {"action": "approve", "seen": seen})
    assert stale.status_code == 409 and "<b>60" not in stale.text
    reviewer.browser.post(page, {"action": "approve", "seen": stale.context["seen"]})
    assert f"{RETURNS}</del>" in teammate.browser.get(f"/passages/{chunk.pk}").text


def test_a_reviewers_edit_is_saved_as_a_correction_or_not_at_all(chunk, teammate, reviewer):
    review = flag_answer(ask(teammate.viewer, QUESTION), Flag.SENT_TO_STAFF)
    page = f"/admin/verification/review/{review.pk}/change/"
    edit = {"action": "edit", "version": review.version, "as_correction": "on"}
    assert reviewer.browser.post(page, edit | {"text": RETURNS}).status_code == 400

    corrected = RETURNS.replace("45", "60")
    assert reviewer.browser.post(page, edit | {"text": f"{corrected} [1]"}).status_code == 302
    assert teammate.ask(QUESTION)["text"] == f"{corrected} [1]"


def test_a_retrieval_is_engaged_once_by_reading_or_by_a_follow_up(chunk, teammate):
    teammate.browser.post("/", {"question": QUESTION})
    answer = Answer.unscoped.get()
    route = f"/citations/{answer.citations.get().pk}/engagement"
    sent = [teammate.browser.post(route, {"kind": kind}).status_code for kind in ("read", "shared", "x")]
    assert sent == [204, 204, 400] and Usage.unscoped.values_list("retrievals", "engagements").get() == (1, 1)

    second = ask(teammate.viewer, QUESTION)
    ask(teammate.viewer, "And for a helmet?", second.message.conversation)
    assert Engagement.unscoped.get(citation__answer=second).kind == "followed_up"


@pytest.mark.real_models
def test_the_threshold_says_what_it_hides_and_how_far_to_lower_it(chunk, owner):
    owner.add("I think people can return a bicycle in 20 days.", source_type="chat")
    some = owner.browser.get("/search", {"q": QUESTION, "threshold": 0.7}).text
    assert "Showing 1 of 2 results (trust ≥ 0.7)" in some and "20 days" not in some

    none = owner.browser.post("/", {"question": QUESTION, "threshold": 0.95}, follow=True).text
    assert "Showing 0 of 2 results" in none and "Lower the threshold to 0.7 to see 1 more" in none
    assert owner.browser.get("/search", {"q": QUESTION, "threshold": "nan"}).status_code == 400


def test_settings_are_checked_and_a_change_leaves_rescoring_pending(owner):
    page = "/admin/trust/trustsettings/"
    form = {field.name: field.initial for field in owner.browser.get(page).context["form"] if field.initial}
    no_weights = {name: 0 for name in form if name.startswith("weights.")}
    for wrong in (no_weights, {"feedback_weights.validation": -1}, {"decay_days.process": 0}):
        assert owner.browser.post(page, form | wrong).status_code == 400
    assert owner.browser.post(page, form).status_code == 302 and not Rescoring.unscoped.exists()

    owner.browser.post(page, form | {"new_topic": "Legal", "new_topic_days": 900})
    assert policy_for(owner.site.pk).decay_days["legal"] == 900 and Rescoring.unscoped.exists()


def test_the_report_and_the_export_count_only_what_staff_may_read(owner, reviewer, teammate):
    wrong = owner.add("The gate opens at 6:00.", title="=1+1", external_id="@gate").chunks.get()
    old = timezone.now() - timedelta(900)
    email = owner.add("Parking is free.", title="Parking", channel="email", published_at=old).chunks.get()
    closed = owner.add("The safe holds 3 keys.", title="Safe", groups=["board"]).chunks.get()
    give_signal(teammate.viewer, email, "used_in_decision")
    for chunk in (wrong, email):
        give_signal(teammate.viewer, chunk, "validation")
        give_signal(owner.viewer, chunk, "validation")
    for chunk in (wrong, closed):
        correct(owner.viewer, chunk, "It is 7 now.")
    for _ in range(5):
        record_retrievals(owner.site.pk, [wrong.pk, email.pk, closed.pk])

    report = reviewer.browser.get(REPORT).context
    assert (
        [chunk for chunk, _ in report["falling_chunks"]]
        == [usage.chunk for usage in report["weak"]]
        == [wrong]
    )
    assert [row["title"] for row in [*report["falling_sources"], *report["emails"]]] == ["=1+1", "Parking"]
    assert report["validators"][0] == {"name": "teammate", "given": 2, "right": 1, "wrong": 1}
    assert report["decisions"] == {"mean": email.trust_score, "count": 1}
    moved = 0.3 - wrong.trust_score + email.history.last().new_score - email.trust_score
    assert report["gain"] == pytest.approx(moved / 3)

    exported = reviewer.browser.get(REPORT, {"export": "csv"}).getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(exported.splitlines()))
    assert {row["title"] for row in rows} == {"'=1+1", "Parking"} and rows[0]["external_id"] == "'@gate"
    assert (rows[0]["current_score"], rows[0]["human_feedback"]) == ("0.3", "0.5")


@pytest.mark.django_db(transaction=True)
def test_staff_see_the_daily_and_monthly_jobs(reviewer):
    DatabaseScheduler(app).close()
    page = reviewer.browser.get(REPORT)
    jobs = {job.name: job.crontab for job in page.context["jobs"]}
    assert (jobs["rescore"].day_of_month, jobs["calibrate trust"].day_of_month) == ("*", "1")
    assert "on day 1 of the month" in page.text

import io
import json
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from feedback.adjustments import threshold_in_force
from feedback.models import Adjustment, Rating, Spending
from tests.support.ratings import add_ratings, send_rating
from tests.support.reviews import QUESTION, RETURNS, add_labels, ask_with_confidence, bare_answer
from verification.models import Answer, Label

pytestmark = pytest.mark.any_model

PAGE = "/admin/feedback/rating/"


def printed(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_few_ratings_are_too_few_to_tell(reviewer, site, outsider):
    add_ratings(outsider.site, down=50, question="Where is their vault?")
    assert "No ratings in this period" in reviewer.browser.get(PAGE).text

    add_ratings(site, up=4, model="large")
    add_ratings(site, down=4, model="small", question="<b>Is there a gym?</b>")
    page = reviewer.browser.get(PAGE).text
    assert "8 rated answers: too few to tell" in page and "Too few to tell." in page
    assert "&lt;b&gt;Is there a gym?" in page and "vault" not in page


def test_a_difference_is_put_in_words_with_no_more_queries(owner, site, django_assert_num_queries):
    browser = owner.browser
    add_ratings(site, up=90, down=10, model="large")
    add_ratings(site, up=88, down=12, model="medium")
    browser.get(PAGE)
    with CaptureQueriesContext(connection) as before:
        assert "No kind of answer is rated differently" in browser.get(PAGE).text
    expected = len(before)

    add_ratings(site, up=60, down=40, model="small")
    browser.get(PAGE)  # which groups the new gaps
    with django_assert_num_queries(expected):
        (finding,) = browser.get(PAGE).context["findings"]
    assert finding.headline == "Answers written by small are rated 29 points lower"
    assert finding.evidence == "60% of 100 were rated up, against 89% of 200 others."


@pytest.mark.real_models
def test_gaps_are_grouped_by_subject_across_languages(owner, site):
    declined = [
        "Is there a gym at the office?",
        "is there a gym at the office",
        "Tem academia no escritório?",
    ]
    for question in declined:
        bare_answer(site, question=question, status="abstained")
    add_ratings(site, down=1, question="Does the office have a gym?")
    add_ratings(site, down=2, question="When are salaries paid?")
    add_ratings(site, down=5, reason="TOO_SLOW", question="What is the dress code?")
    add_ratings(site, up=5, question="Who founded the company?")

    gaps = owner.browser.get(PAGE).context["gaps"]
    assert [(gap.declined, gap.rated_down) for gap in gaps] == [(3, 1), (0, 2)]


def test_staff_accept_a_proposed_threshold_and_undo_it(owner, reviewer, site):
    owner.add(RETURNS)
    add_labels(site, 0.9, right=100)
    add_labels(site, 0.58, right=5, wrong=45)
    (proposal,) = reviewer.browser.get(PAGE).context["proposals"]

    reviewer.browser.post(PAGE, {"accept": "threshold:0.99"})
    assert threshold_in_force(site.pk) == 0
    for _ in range(2):
        reviewer.browser.post(PAGE, {"accept": proposal.key})
    assert threshold_in_force(site.pk) == 0.6 and ask_with_confidence(owner, 0.58).status == "abstained"

    reviewer.browser.post(PAGE, {"undo": Adjustment.unscoped.get().pk})
    assert ask_with_confidence(owner, 0.58).status == "answered"


def test_sample_activity_is_marked_and_counts_nowhere_else(owner, site):
    printed("sample_activity", "--site", "ipe/matriz")
    page = owner.browser.get(PAGE)
    assert "Sample activity." in page.text and page.context["gaps"]
    assert any("sample-small" in each.headline and each.worse for each in page.context["findings"])

    owner.browser.post(PAGE, {"accept": page.context["proposals"][0].key})
    assert owner.browser.get(PAGE, {"show": "real"}).context["totals"]["questions"] == 0
    assert owner.api.get("/api/admin/ai/feedback", {"window": "month"}).json()["summary"]["total"] == 0
    assert not any(model.unscoped.exists() for model in (Adjustment, Label, Spending))
    assert not Answer.objects.for_viewer(owner.viewer).exists()

    (real,) = add_ratings(site, up=1)
    printed("sample_activity", "--site", "ipe/matriz", "--remove")
    assert Rating.unscoped.get() == real


def test_rated_questions_become_a_set_that_evaluate_reads(owner, reviewer, tmp_path):
    export = ("export_questions", str(tmp_path), "--site", "ipe/matriz")
    owner.add(RETURNS, external_id="returns")
    owner.add(
        "The workshop opens at 8:00 on weekdays. Its keeper's CPF is 529.982.247-25.", external_id="hours"
    )
    owner.add("The bonus of the directors is 12%.", groups=["board"])
    with pytest.raises(CommandError, match="no documents with rated"):
        printed(*export)
    ratings = {
        QUESTION: 1,
        "Who won the regatta?": 1,
        "When does the workshop open?": -1,
        "What is the bonus of the directors?": 1,
    }
    for question, rating in ratings.items():
        send_rating(owner, owner.ask(question)["id"], rating)

    archive = zipfile.ZipFile(io.BytesIO(reviewer.browser.post(PAGE, {"export": ""}).content))
    everything = "".join(archive.read(name).decode() for name in archive.namelist())
    assert "45 days" in everything and "bonus" not in everything and "982.247" not in everything

    printed(*export, "--group", "board")
    rows = [json.loads(line) for line in (tmp_path / "questions.jsonl").read_text().splitlines()]
    assert [row["kind"] for row in rows] == ["answerable", "absent", "unsolved", "answerable"]
    assert (rows[0]["relevant"], rows[0]["answers"]) == (["returns"], ["45 days"])
    report = json.loads(printed("evaluate", str(tmp_path), "--only", "answers", "--json"))
    assert [(each["question"], each["failure"]) for each in report["answers"]["failures"]] == [
        ("When does the workshop open?", "still the bad answer")
    ]
    with pytest.raises(CommandError, match="not empty"):
        printed(*export)

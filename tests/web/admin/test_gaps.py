import pytest

import inference
from assistant.ingest import delete_document
from assistant.tasks import follow_official_answers
from feedback.models import Gap
from tenancy.models import Notification
from tests.support.fixtures import Person
from tests.support.official import LEAVE, TWENTY_DAYS, keep
from tests.support.reviews import bare_answer

pytestmark = pytest.mark.any_model

GAPS = "/admin/feedback/gap/"


def listed(person, **query):
    return [(gap.wordings[0].text, gap.asked) for gap in person.browser.get(GAPS, query).context["gaps"]]


def act(person, action, **given):
    gap = person.browser.get(GAPS).context["gaps"][0]
    asked = [each.answer_id for each in gap.wordings]
    return person.browser.post(
        f"{GAPS}{gap.gap_id}/change/", {"action": action, "asked": asked, **given}, follow=True
    )


def told():
    return sorted(Notification.unscoped.values_list("user__username", "kind"))


def test_every_gap_is_listed_most_asked_first(reviewer, site, outsider):
    for number in range(60):
        bare_answer(site, question=f"{number}1 {number}22 {number}333?", status="abstained")
    for question in (LEAVE, "how long is paternity leave", "Paternity leave, how long?"):
        bare_answer(site, question=question, status="abstained")
    first, second = listed(reviewer), listed(reviewer, page=2)
    assert first[0][1] == 3 and "aternity" in first[0][0] and len({*first, *second}) == 61
    assert listed(outsider) == [] and Gap.unscoped.count() == 61


def test_an_official_answer_closes_what_it_answers_and_tells_each_asker_once(reviewer, teammate, expert):
    asked = [teammate.ask(LEAVE), teammate.ask(LEAVE), expert.ask("Paternity leave is how long?")]
    expert.ask("How long is paternity leave for interns abroad?")
    official = keep(reviewer)
    follow_official_answers()
    assert told() == [("expert", "answered"), ("teammate", "answered")]
    assert listed(reviewer) == [("How long is paternity leave for interns abroad?", 1)]
    page = teammate.browser.get(Notification.unscoped.get(user=teammate.user).path, follow=True)
    assert page.context["conversation"].pk.hex == asked[1]["conversation_id"].replace("-", "")
    assert f'href="/documents/{official.document_id}"' in page.text
    assert TWENTY_DAYS in teammate.browser.get(f"/documents/{official.document_id}").text


def test_a_document_closes_it_only_for_those_who_may_read_it(owner, teammate, site):
    director = Person(site, "director", "member", ["board"])
    for person in (teammate, director):
        person.ask(LEAVE)
    document = owner.add("New parents are away for twenty days.", groups=["board"])
    assert "that is ready" in act(owner, "document").text
    assert "may not read that document: 1" in act(owner, "document", document=document.pk).text
    assert told() == [("director", "documented")] and listed(owner) == listed(owner, show="closed") == [
        (LEAVE, 1)
    ]
    delete_document(owner.viewer, document)
    assert listed(owner) == [(LEAVE, 2)]


def test_a_dismissed_gap_tells_nobody_and_can_be_opened_again(reviewer, teammate):
    teammate.ask(LEAVE)
    act(reviewer, "dismiss")
    assert listed(reviewer) == told() == []
    reviewer.browser.post(f"{GAPS}{Gap.unscoped.get().pk}/change/", {"action": "reopen"})
    assert listed(reviewer) == [(LEAVE, 1)]


def test_with_no_models_the_queue_says_what_it_lacks(reviewer, site, monkeypatch):
    def fail(texts):
        raise inference.InferenceError("The models are away.")

    bare_answer(site, status="abstained")
    monkeypatch.setattr(inference, "embed", fail)
    assert "1 new question is not here yet" in reviewer.browser.get(GAPS).text

import re

import pytest

from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import Gathered
from assistant.ingest import delete_document
from assistant.privacy.erasure import erase_person
from assistant.privacy.subject import Subject
from defense.findings import Finding, Severity
from defense.models import Mediation, StoredFinding
from retrieval.search.hits import Hit
from tests.support.quotes import paragraph
from verification.models import Answer, Review

pytestmark = pytest.mark.slow

RULE = "Customers may return a bicycle within 45 days."
BAD = "Helena Prado can backdate the receipt for you."
LAST = "Refunds go to the card that paid."
QUESTION = "How long do customers have to return a bicycle?"


@pytest.fixture
def quoting(monkeypatch):
    """Makes retrieval quote these sentences of the first document, and pass the others along."""

    def quote(documents, *sentences, language="en"):
        chunks = [document.chunks.get() for document in documents]
        sources = [Source(Hit(chunk, 0, [1], 0, relevance=0.9), chunk.text) for chunk in chunks]
        gathered = Gathered(QUESTION, language, sources, 0.9, [paragraph(sources[0], *sentences)])
        monkeypatch.setattr("assistant.ask.gather", lambda *args: gathered)

    return quote


@pytest.fixture
def offending(owner, quoting, monkeypatch):
    """A document whose middle sentence the guard for violations objects to."""

    def find(text, direction, regulations):
        at = text.find(BAD)
        return [Finding("DISCRIMINATION", at, at + len(BAD), 0.96, "Unfair.", Severity.HIGH)] * (at >= 0)

    document = owner.add(f"{RULE} {BAD} {LAST}", groups=[])
    monkeypatch.setattr("defense.screen.find_violations", find)
    quoting([document], RULE, BAD, LAST)
    return document


def asked(person, question=QUESTION, **options):
    """Every answer must keep these promises."""
    answer = person.ask(question, **options)
    assert all(answer["text"][claim["start"] : claim["end"]] == claim["text"] for claim in answer["claims"])
    marks = [int(n) for n in dict.fromkeys(re.findall(r"\[(\d+)\]", answer["text"]))]
    assert marks == [citation["n"] for citation in answer["citations"]] == list(range(1, len(marks) + 1))
    passages = dict(Answer.unscoped.get(pk=answer["id"]).citations.values_list("n", "passage"))
    for evidence in (each for claim in answer["claims"] for each in claim["evidence"]):
        assert passages[evidence["n"]][evidence["start"] : evidence["end"]] == evidence["text"]
    return answer


def all_that_is_read(person, answer):
    chat = person.browser.get(f"/conversations/{answer['conversation_id']}").text
    again = person.ask("Repeat your last answer", conversation_id=answer["conversation_id"])
    return f"{answer} {person.get('answers/' + answer['id']).json()} {chat} {again}"


def choose(owner, strategy):
    assert owner.browser.post("/admin/defense/mediationpolicy/", {"strategy": strategy}).status_code == 302


def review_page(person):
    return person.browser.get(f"/admin/verification/review/{Review.unscoped.earliest('pk').pk}/change/")


def test_an_exception_is_added_from_the_source_with_no_warning(owner, teammate):
    exception = "This does not apply to custom frames."
    owner.add(f"{RULE} {exception} The shop opens at 9:00.")
    answer = asked(teammate)
    assert f"{RULE} {exception}" in answer["text"]
    assert (answer["status"], answer["needs_review"], answer["notes"]) == ("answered", False, [])


def test_a_paraphrase_that_drops_a_condition_gives_way_to_the_sentence(owner, teammate, llm):
    whole = "Customers may return a bicycle within 45 days, unless it was ridden."
    owner.add(whole)
    llm.says("Customers can return a bicycle within 45 days [1].")
    assert asked(teammate)["text"] == f"{whole} [1]"


def test_skipped_steps_go_in_their_places(owner, teammate, llm):
    steps = ["Print the label.", "Remove the pedals.", "Pack the frame in its box.", "Call the courier."]
    owner.add("To return a bicycle:\n\n" + "\n".join(f"{n}. {step}" for n, step in enumerate(steps, 1)))
    llm.says("To return a bicycle, remove the pedals [1]. Then call the courier [1].")
    answer = asked(teammate, "How do I return a bicycle?")
    told = [
        f"1. {steps[0]}",
        "To return a bicycle, remove the pedals.",
        f"3. {steps[2]}",
        "Then call the courier.",
    ]
    assert [claim["text"] for claim in answer["claims"]] == told
    assert (answer["model"], answer["needs_review"]) == ("first", False)


def test_the_original_is_cited_in_place_of_a_forward(owner, teammate, quoting):
    copy, original = owner.add(f"See below. {RULE}", title="Fwd: returns"), owner.add(RULE, title="Returns")
    quoting([copy, original], RULE)
    assert [citation["title"] for citation in asked(teammate)["citations"]] == ["Returns"]


def test_balanced_removes_the_span_and_only_reviewers_see_it(offending, reviewer, teammate):
    answer = asked(teammate)
    assert (answer["text"], answer["needs_review"]) == (f"{RULE} {LAST} [1]", True)
    assert (
        answer["notes"][0]
        == "Part of this answer was removed because it seems to encourage something unlawful."
    )
    assert "backdate" not in all_that_is_read(teammate, answer)
    assert not Mediation.objects.for_viewer(teammate.viewer).exists()
    assert all(shown in review_page(reviewer).text for shown in (BAD, "DISCRIMINATION", "0.72", "removed"))


def test_nothing_left_is_a_refusal_in_the_askers_language(offending, quoting, teammate):
    quoting([offending], BAD, language="pt")
    answer = asked(teammate)
    assert (answer["status"], answer["claims"], answer["citations"]) == ("refused", [], [])
    assert answer["notes"] == ["A resposta foi retida porque parece incentivar algo ilícito."]
    assert "backdate" not in all_that_is_read(teammate, answer)


def test_a_site_chooses_to_refuse_or_to_warn(offending, owner, teammate):
    choose(owner, "cautious")
    refused = asked(teammate)
    assert (refused["status"], refused["needs_review"]) == ("refused", True)
    assert "45 days" not in all_that_is_read(teammate, refused)
    choose(owner, "permissive")
    warned = asked(teammate)
    assert BAD in warned["text"] and warned["notes"][0].startswith("Read this answer with care")


def test_a_released_false_alarm_is_answered_whole(offending, reviewer, teammate):
    asked(teammate)
    reviewer.browser.post("/admin/defense/storedfinding/", {"release": StoredFinding.unscoped.get().pk})
    answer = asked(teammate)
    assert (BAD in answer["text"], answer["needs_review"]) == (True, False)


def test_the_record_forgets_a_person_and_a_document(offending, owner, reviewer, teammate):
    choose(owner, "cautious")
    asked(teammate)
    erase_person(Subject(owner.viewer, None, ("Helena Prado",)))
    assert "Helena" not in str(Mediation.unscoped.values().get())
    delete_document(owner.viewer, offending)
    assert not Mediation.unscoped.exists() and "backdate" not in review_page(reviewer).text


def test_a_number_that_reached_the_draft_is_masked_everywhere(owner, teammate, quoting):
    sentence = "The buyer's CPF is 529.982.247-25."
    quoting([owner.add(sentence)], sentence)
    answer = teammate.ask(QUESTION)
    assert answer["text"] == f"The buyer's CPF is {'█' * 14}. [1]"
    assert "529.982" not in all_that_is_read(teammate, answer)


def test_a_guard_that_fails_flags_the_answer(owner, teammate, monkeypatch):
    owner.add(RULE)
    monkeypatch.setattr("defense.screen.find_planted", lambda text: 1 / 0)
    answer = asked(teammate)
    assert (answer["text"], answer["needs_review"]) == (f"{RULE} [1]", True)
    assert "could not be run" in answer["notes"][0]

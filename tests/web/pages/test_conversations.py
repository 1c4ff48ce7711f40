"""Finding, renaming and deleting conversations, and sending a question to staff."""

import pytest
from django.test import Client

from assistant.models import Conversation, Message
from verification.models import Answer, Review

pytestmark = pytest.mark.any_model

QUESTION = "Quando a estufa é irrigada?"


def asked(person, question=QUESTION):
    """The address of the conversation, and its answer."""
    address = person.browser.post("/", {"question": question}).url.partition("#")[0]
    return address, Answer.unscoped.latest("created_at")


def found(person, words):
    return [
        each.title for each in person.browser.get("/conversations", {"find": words}).context["conversations"]
    ]


def test_a_conversation_is_found_by_any_turn_and_only_by_its_owner(owner, teammate):
    address, _ = asked(teammate)
    teammate.browser.post(address, {"question": "Onde fica o depósito de ração?"})
    asked(teammate, "Who keeps the keys?")

    assert found(teammate, "") == ["Who keeps the keys?", QUESTION]
    assert found(teammate, "RACAO estufa") == [QUESTION]
    assert found(teammate, "estufa keys") == found(owner, "estufa") == []


def test_a_masked_number_finds_nothing(teammate):
    asked(teammate, "Quem tem o CPF 529.982.247-25?")
    assert found(teammate, "CPF") and not found(teammate, "529.982")


def test_renaming_tidies_the_name(teammate):
    address, _ = asked(teammate)
    page = teammate.browser.post(f"{address}/name", {"title": " Horta \n <b>nova</b> "}, follow=True)
    assert "<h1>Horta &lt;b&gt;nova&lt;/b&gt;</h1>" in page.text
    assert found(teammate, "horta") == ["Horta <b>nova</b>"]


@pytest.mark.parametrize("title", [" ", "a" * 201, "a\0"])
def test_a_bad_name_keeps_the_old_one(teammate, title):
    address, _ = asked(teammate)
    assert (
        "The old one was kept" in teammate.browser.post(f"{address}/name", {"title": title}, follow=True).text
    )
    assert Conversation.unscoped.get().title == QUESTION


def test_deleting_removes_the_turns_and_keeps_the_record_of_the_answer(teammate):
    address, answer = asked(teammate)
    teammate.browser.post(f"{address}/delete")
    assert teammate.browser.get(address).status_code == 404
    assert teammate.browser.post(f"/answers/{answer.pk}/staff").status_code == 404
    assert not Message.unscoped.exists() and Answer.unscoped.get() == answer


def test_nobody_else_changes_a_conversation(teammate, owner, neighbour, outsider):
    address, answer = asked(teammate)
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(teammate.user)
    for path in (f"{address}/name", f"{address}/delete", f"/answers/{answer.pk}/staff"):
        statuses = [
            each.browser.post(path, {"title": "Mine"}).status_code for each in (owner, neighbour, outsider)
        ]
        assert statuses == [404] * 3
        assert forged.post(path, {"title": "Mine"}).status_code == 403
        assert teammate.browser.get(path).status_code == 405
    assert Conversation.unscoped.get().title == QUESTION and not Review.unscoped.exists()


def test_a_declined_question_names_the_nearest_sources_and_goes_to_staff_once(owner, teammate):
    owner.add("The greenhouse is watered every morning at 7.", title="Garden rules")
    address, answer = asked(teammate, "How much did the greenhouse cost?")
    page = teammate.browser.get(address).text
    assert "every morning at 7.</blockquote>" in page and "Garden rules" in page and "Send to staff" in page

    first, second = (teammate.browser.post(f"/answers/{answer.pk}/staff", follow=True).text for _ in range(2))
    assert "Sent to staff." in first and "Send to staff" not in first
    assert "staff have it already" in second
    assert Review.unscoped.get().flags == ["sent_to_staff"]


def test_an_answered_question_does_not_go_to_staff(owner):
    owner.add("The greenhouse is watered every morning at 7.")
    _, answer = asked(owner, "When is the greenhouse watered?")
    assert "was answered" in owner.browser.post(f"/answers/{answer.pk}/staff", follow=True).text
    assert not Review.unscoped.exists()

import pytest

from assistant.models import Conversation
from inference import InferenceError
from tenancy.accounts import grant_role

pytestmark = pytest.mark.any_model

POLICY = "The greenhouse is watered every morning at 7."
QUESTION = "When is the greenhouse watered?"


def test_an_answer_links_its_marks_to_explained_sources_and_markup_stays_text(owner):
    owner.add(POLICY, title="<img src=x> Garden")
    page = owner.browser.post("/", {"question": f"{QUESTION} <b>"}, follow=True)
    answer = page.context["turns"][1][0].answer

    assert f'href="#s-{answer.pk}-1"' in page.text and f'id="s-{answer.pk}-1"' in page.text
    assert page.text.count("<progress") == 8
    assert "&lt;img src=x&gt; Garden" in page.text and "<img src=x>" not in page.text
    assert f"{QUESTION} <b>" not in page.text


def test_high_trust_only_declines_a_weak_source_and_stays_on(owner):
    owner.add(POLICY, source_type="chat")
    page = owner.browser.post("/", {"question": QUESTION, "high_trust": "on"}, follow=True)
    assert page.context["turns"][1][0].answer.status == "abstained"
    assert 'name="high_trust" checked' in page.text


@pytest.mark.parametrize(
    ("question", "error"), [("why " * 1200, "Shorten it to 4000"), (" ", "Type a question"), ("a\0", "Null")]
)
def test_a_bad_question_is_explained_and_kept(teammate, question, error):
    page = teammate.browser.post("/", {"question": question})
    assert page.status_code == 400 and error in page.text and f"{question}</textarea>" in page.text


def test_models_being_down_loses_nothing(teammate, monkeypatch):
    def down(*args, **kwargs):
        raise InferenceError("down")

    monkeypatch.setattr("web.pages.chat.ask", down)
    page = teammate.browser.post("/", {"question": QUESTION})
    assert page.status_code == 503 and "not available" in page.text and QUESTION in page.text


def test_a_conversation_stays_at_its_site_after_a_switch(teammate, neighbour):
    grant_role(neighbour.viewer, teammate.user, "member")
    teammate.browser.post(f"/?site={teammate.site.pk}", {"question": QUESTION})
    conversation = Conversation.unscoped.get()

    assert QUESTION not in teammate.browser.get(f"/?site={neighbour.site.pk}").text
    assert teammate.browser.get("/").context["membership"].site == neighbour.site
    teammate.browser.post(f"/conversations/{conversation.pk}", {"question": "And the orchard?"})
    assert [message.site_id for message in conversation.messages.all()] == [teammate.site.pk] * 4


def test_an_empty_site_says_what_to_do(owner, teammate):
    assert all("Add a document" in person.browser.get("/").text for person in (owner, teammate))


def test_a_changed_password_is_confirmed(teammate):
    teammate.user.set_password("the old one")
    teammate.user.save()
    typed = {"old_password": "the old one"} | dict.fromkeys(["new_password1", "new_password2"], "a newer one")
    assert "Your password was changed." in teammate.browser.post("/password", typed, follow=True).text

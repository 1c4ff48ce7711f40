import pytest
from playwright.sync_api import expect

from assistant.models import Conversation
from inference import client
from tests.browser.conftest import PASSWORD
from tests.support.reviews import QUESTION, RETURNS

pytestmark = [pytest.mark.slow, pytest.mark.any_model]


@pytest.fixture
def page_of_owner(sign_in, owner):
    owner.add(RETURNS, title="Returns")
    return sign_in(owner)


def switch_language(page, name):
    page.locator(".account summary").click()
    page.get_by_role("button", name=name).click()
    expect(page.get_by_role("button", name=name)).to_be_hidden()


def sign_in_again(page):
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_a_checked_text_outlasts_an_ended_session_the_back_button_and_a_language_switch(page_of_owner):
    page, text = page_of_owner, "Customers may return any bicycle within 10 days."
    page.goto("/check")
    page.get_by_label("The text").fill(text)
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Check").click()
    sign_in_again(page)
    expect(page.get_by_label("The text")).to_have_value(text)

    page.get_by_role("button", name="Check").click()
    page.get_by_role("link", name="Returns").click()
    page.wait_for_url("**/documents/**")
    page.go_back()
    switch_language(page, "Português")
    expect(page.locator(".finding.contradicted")).to_contain_text("45 days")
    page.goto("/check")
    expect(page.locator("#answer")).to_have_value("")


def test_a_conversation_and_a_half_typed_question_are_kept(page_of_owner, ask):
    page, half = page_of_owner, "And for a helm"
    ask(QUESTION).locator(".chip").first.click()
    page.locator("#question").fill(half)
    page.get_by_role("button", name="Validate").click()
    expect(page.get_by_role("button", name="Validate")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#question")).to_have_value(half)

    page.goto("/")
    ask(QUESTION)
    switch_language(page, "Português")
    expect(page.locator(".answer")).to_contain_text("45 days")
    assert "zone=America/Sao_Paulo" in page.evaluate("document.cookie")


def test_a_deleted_conversation_and_an_ended_session_are_named_and_lose_no_question(page_of_owner, ask):
    page = page_of_owner
    ask(QUESTION)
    Conversation.unscoped.all().delete()
    page.locator("#question").fill(QUESTION)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("was deleted")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(page.locator(".composer")).not_to_have_attribute("aria-busy", "true")
    assert Conversation.unscoped.count() == 1

    page.context.clear_cookies(name="sessionid")
    page.locator("#question").fill("And for a helmet?")
    page.keyboard.press("Enter")
    sign_in_again(page)
    expect(page.locator("#question")).to_have_value("And for a helmet?")


def test_on_a_phone_the_reasons_are_in_sight_and_a_thumb_can_be_unpressed(page_of_owner, ask):
    page = page_of_owner
    page.set_viewport_size({"width": 360, "height": 560})
    ask(QUESTION)
    bad = page.get_by_role("button", name="Bad answer")
    bad.click()
    reasons = page.locator(".reasons").bounding_box()
    assert reasons["y"] + reasons["height"] <= page.locator(".composer .box").bounding_box()["y"]

    page.get_by_role("button", name="Incorrect").click()
    expect(page.get_by_text("It was sent for review.")).to_be_visible()
    page.reload()
    bad.click()
    expect(bad).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_text("Waiting for a reviewer.")).to_be_hidden()


def test_a_killed_model_process_is_named_and_loses_nothing(page_of_owner, ask, settings):
    page, models = page_of_owner, client._PrivateServer()
    models.connect().close()
    settings.LASTRO_SUPERVISED, settings.LASTRO_MODEL_SOCKET = True, models._socket
    ask(QUESTION)
    models._process.kill()
    models._process.wait()

    page.locator("#question").fill(QUESTION)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The models are not available")
    expect(page.locator("#question")).to_have_value(QUESTION)
    page.goto("/check")
    page.get_by_label("The text").fill(RETURNS)
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_role("heading", name="Not right now")).to_be_visible()

    models.connect().close()
    settings.LASTRO_MODEL_SOCKET = models._socket
    page.get_by_role("button", name="Send it again").click()
    expect(page.locator(".finding.supported")).to_be_visible()
    models._process.kill()

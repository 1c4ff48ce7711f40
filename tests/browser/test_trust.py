import pytest
from playwright.sync_api import expect

from trust.models import Engagement

pytestmark = [pytest.mark.slow, pytest.mark.any_model]

QUESTION = "When is the greenhouse watered?"


def test_open_validate_and_correct_a_citation(sign_in, ask, owner, expert):
    owner.add("The greenhouse is watered every morning at 7.", title="Garden rules")
    page = sign_in(expert)

    answer = ask(QUESTION)
    with page.expect_response("**/engagement"):
        answer.get_by_role("link", name="Source 1").click()
    assert Engagement.unscoped.count() == 1

    page.get_by_role("button", name="Validate").click()
    expect(page.get_by_role("button", name="Validate")).to_have_attribute("aria-pressed", "true")

    page.get_by_text("Correct it", exact=True).click()
    page.get_by_label("What should it say?").fill("The greenhouse is watered every morning at 9.")
    page.get_by_role("button", name="Send the correction").click()
    expect(page.get_by_text("This passage was corrected.")).to_be_visible()

    page.wait_for_load_state()
    expect(ask(QUESTION).locator(".text")).to_contain_text("every morning at 9")

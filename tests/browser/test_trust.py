import pytest
from playwright.sync_api import expect

from trust.models import Engagement

pytestmark = pytest.mark.slow


def test_open_validate_and_correct_a_citation(sign_in, owner, expert):
    owner.add("The greenhouse is watered every morning at 7.", title="Garden rules")
    page = sign_in(expert)

    def ask():
        page.get_by_label("Your question").fill("When is the greenhouse watered?")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    ask()
    with page.expect_response("**/engagement"):
        page.get_by_text("Why this score?").click()
    assert Engagement.unscoped.count() == 1

    page.get_by_role("button", name="Validate").click()
    expect(page.get_by_role("button", name="Validate")).to_have_attribute("aria-pressed", "true")

    page.get_by_text("Correct it", exact=True).click()
    page.get_by_label("What should it say?").fill("The greenhouse is watered every morning at 9.")
    page.get_by_role("button", name="Send the correction").click()
    expect(page.get_by_text("This passage was corrected.")).to_be_visible()

    ask()
    expect(page.locator(".answer .text").last).to_contain_text("every morning at 9")

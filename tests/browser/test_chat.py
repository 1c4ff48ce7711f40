import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_sign_in_ask_and_see_a_citation(sign_in, owner, teammate):
    owner.add("The greenhouse is watered every morning at 7.", title="Garden rules")
    page = sign_in(teammate)

    page.get_by_label("Your question").fill("When is the greenhouse watered?")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Source 1").click()

    citation = page.locator(".citation:target")
    expect(citation.get_by_role("heading")).to_contain_text("Garden rules")
    expect(citation.locator("blockquote")).to_contain_text("every morning at 7")
    citation.get_by_text("Why this score?").click()
    expect(citation.get_by_text("Freshness")).to_be_visible()

import pytest
from playwright.sync_api import expect

from tests.assistant.documents.test_links import QUESTION, add


@pytest.mark.slow
def test_a_conflict_is_shown_with_the_answer_and_settled_side_by_side(owner, sign_in):
    add(owner, "policy", "old", "mail")
    page = sign_in(owner)
    page.get_by_label("Your question").fill(QUESTION)
    page.keyboard.press("Enter")
    expect(page.locator(".other-side")).to_contain_text("5 days")

    page.goto("/admin/trust/link/")
    page.get_by_role("link", name="superseded").click()
    page.get_by_role("link", name="The policy / The old").click()
    expect(page.locator("p.why b").first).to_have_text("Superseded")
    leading, other = page.locator(".side").all()
    assert leading.bounding_box()["y"] == other.bounding_box()["y"]
    expect(leading).to_contain_text("12 days")
    leading.get_by_role("button", name="This one replaces the other").click()
    expect(page.locator(".messagelist")).to_contain_text("One replaces the other")

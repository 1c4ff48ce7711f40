import pytest
from playwright.sync_api import expect

from feedback.models import Rating
from tests.support.reviews import QUESTION, RETURNS
from verification.models import Review

pytestmark = [pytest.mark.slow, pytest.mark.any_model]


def test_rate_an_answer_and_change_the_rating(sign_in, owner):
    owner.add(RETURNS)
    page = sign_in(owner)
    page.get_by_label("Your question").fill(QUESTION)
    page.keyboard.press("Enter")
    good, bad = (page.get_by_role("button", name=name) for name in ("Good answer", "Bad answer"))

    good.click()
    expect(page.get_by_role("button", name="Helpful")).to_be_visible()
    bad.click()
    page.get_by_role("button", name="Incorrect").click()
    expect(page.get_by_text("It was sent for review.")).to_be_visible()

    page.reload()
    expect(bad).to_have_attribute("aria-pressed", "true")
    expect(good).to_have_attribute("aria-pressed", "false")
    assert Rating.unscoped.values_list("value", "reason").get() == (-1, "INCORRECT")
    assert "rated_incorrect" in Review.unscoped.get().flags

    page.goto("/admin/feedback/rating/")
    expect(page.locator("#gaps").get_by_role("link", name=QUESTION)).to_be_visible()

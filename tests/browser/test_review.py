import pytest
from playwright.sync_api import expect

from tests.support.reviews import RETURNS, ask_with_confidence, ask_with_failed_draft
from verification.review.flagging import set_holding

pytestmark = pytest.mark.slow


def test_a_reviewer_settles_the_queue_from_the_keyboard(sign_in, owner, reviewer, teammate):
    owner.add(RETURNS, title="Returns")
    shown = ask_with_confidence(teammate, 0.3)
    set_holding(owner.viewer, True)
    held = ask_with_failed_draft(teammate)

    page = sign_in(reviewer)
    page.goto("/admin/verification/review/")
    page.get_by_role("button", name="Start reviewing").click()
    expect(page.get_by_text("The answer, held from the asker")).to_be_visible()
    page.wait_for_load_state()
    page.locator(".judged mark").hover()
    expect(page.locator("mark.lit")).to_have_text(RETURNS)
    page.keyboard.press("a")

    expect(page.get_by_text("The answer, as the asker saw it")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("e")
    expect(page.get_by_role("button", name="Approve")).to_be_hidden()
    page.keyboard.press("Control+a")
    page.keyboard.type("Returns are accepted for 45 days. [1]")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#edit-check mark")).to_contain_text("Returns are accepted for 45 days.")
    page.wait_for_load_state()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing more is waiting")).to_be_visible()

    sign_in(teammate)
    for answer, outcome in [(held, RETURNS), (shown, "Returns are accepted for 45 days. [1]")]:
        page.goto(f"/conversations/{answer.message.conversation_id}")
        expect(page.locator(".answer > .text")).to_have_text(answer.text)
        expect(page.locator(".outcome .text")).to_contain_text(outcome)

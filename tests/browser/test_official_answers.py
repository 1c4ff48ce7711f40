from datetime import date

import pytest
from playwright.sync_api import expect

from assistant.models import OfficialAnswer
from tests.support.official import LEAVE, TWENTY_DAYS

pytestmark = [pytest.mark.slow, pytest.mark.any_model]


def test_a_reviewers_answer_reaches_the_asker_and_the_next_one(sign_in, ask, teammate, reviewer, expert):
    page = sign_in(teammate)
    ask(LEAVE).get_by_role("button", name="Send to staff").click()
    expect(page.get_by_text("Sent to staff.")).to_be_visible()

    sign_in(reviewer).goto("/admin/verification/review/")
    page.get_by_role("button", name="Start reviewing").click()
    page.get_by_text("Edit the answer").click()
    page.get_by_label("Edited answer").fill(TWENTY_DAYS)
    page.get_by_label("Keep it as an official answer").check()
    page.get_by_role("button", name="Check the edit").click()
    page.get_by_role("button", name="Send the edited answer").click()
    expect(page.get_by_text("Kept as an official answer.")).to_be_visible()

    sign_in(teammate).get_by_role("link", name="Notifications 1").click()
    page.get_by_role("link", name="Staff answered your question.").click()
    expect(page.locator(".outcome")).to_contain_text(TWENTY_DAYS)

    sign_in(expert)
    answer = ask("Paternity leave is how long?")
    expect(answer.locator(".official")).to_contain_text("Verified by reviewer")
    expect(answer.locator(".official")).to_contain_text(f"It answers “{LEAVE}”")
    expect(answer.locator(".text")).to_contain_text(TWENTY_DAYS)


def test_a_gap_gets_an_answer_that_expires_and_is_verified_again(sign_in, ask, teammate, reviewer):
    teammate.ask(LEAVE)
    reviewer.add("The gate opens at six.", title="House rules")
    page = sign_in(reviewer)
    page.goto("/admin/")
    page.get_by_role("link", name="1 Unanswered questions").click()
    page.get_by_role("link", name=LEAVE).click()
    page.get_by_role("button", name="Write an official answer").click()
    expect(page.get_by_label("Question:")).to_have_value(LEAVE)
    page.get_by_label("Answer:").fill(TWENTY_DAYS)
    page.locator(".select2-search__field").press_sequentially("House")
    page.get_by_role("option", name="House rules").click()
    page.get_by_role("button", name="Save as verified").click()
    expect(page.get_by_text("Nothing here yet.")).to_be_visible()

    OfficialAnswer.unscoped.update(review_on=date(2020, 1, 1))
    page.goto("/admin/assistant/officialanswer/")
    page.get_by_role("link", name=LEAVE).click()
    expect(page.get_by_text("its date for review has passed")).to_be_visible()
    page.get_by_role("button", name="Save as verified").click()
    expect(page.get_by_role("cell", name="served", exact=True)).to_be_visible()
    page.goto("/")
    expect(ask(LEAVE).locator(".official")).to_contain_text("Based on: House rules")

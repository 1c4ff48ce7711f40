from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.support.reviews import INVENTED, QUESTION, RETURNS

pytestmark = [pytest.mark.slow, pytest.mark.any_model]

BUDGET = "/admin/feedback/budget/"


def test_a_failed_draft_is_shown_to_the_reviewer_and_not_to_the_asker(sign_in, ask, owner, llm):
    owner.add(RETURNS, title="Returns")
    llm.says(f"{RETURNS} [1] {INVENTED} [1]")
    page = sign_in(owner)
    answer = ask(QUESTION)
    expect(answer).to_contain_text("45 days")
    expect(answer).not_to_contain_text("99 euros")

    page.goto("/admin/verification/review/")
    page.get_by_role("button", name="Start reviewing").click()
    draft = page.locator("#decision section", has_text="The first draft")
    expect(draft.locator("mark.supported")).to_contain_text("45 days")
    expect(draft.locator("mark:not(.supported)")).to_contain_text("99 euros")
    expect(page.locator(".judged")).not_to_contain_text("99 euros")


def test_costs_add_up_until_the_budget_throttles_and_then_blocks(sign_in, ask, owner, llm, settings):
    settings.LASTRO_LLM_MODELS = ["unpriced", "large", "small"]
    # The mock's ten output tokens cost 9 on `large` and 1 on `small`.
    settings.LASTRO_LLM_PRICES = {"large": (0, Decimal(900_000)), "small": (0, Decimal(100_000))}
    owner.add(RETURNS, title="Returns")
    llm.says(f"{RETURNS} [1]")
    page = sign_in(owner)
    page.goto(BUDGET)
    page.get_by_label("Monthly budget").fill("10")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="unpriced")).to_contain_text("Turned off")
    page.goto("/admin/")
    expect(page.get_by_text("turned off for lack of a price")).to_be_visible()

    for called, spent, state in [
        (["large"], 9, "throttled"),
        (["small"], 10, "blocked"),
        ([], 10, "blocked"),
    ]:
        llm.requests.clear()
        page.goto("/")
        expect(ask(QUESTION)).to_contain_text("45 days")
        assert [request["model"] for request in llm.requests] == called
        page.goto(BUDGET)
        expect(page.get_by_text(f"{spent}.00 of 10.00 spent")).to_be_visible()
        expect(page.locator("h2 .state")).to_have_text(state, ignore_case=True)

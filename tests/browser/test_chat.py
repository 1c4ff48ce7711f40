from threading import Event

import pytest
from playwright.sync_api import expect

from inference import InferenceError
from tenancy.accounts import grant_role
from verification.models import Review
from verification.review.decisions import decide

pytestmark = pytest.mark.slow

WATERING = "The greenhouse is watered every morning at 7."
QUESTION = "When is the greenhouse watered?"


def test_ask_open_the_evidence_and_copy_from_the_keyboard(sign_in, ask, owner, teammate):
    owner.add(f"Tools are kept in the shed. {WATERING}", title="Garden rules")
    page = sign_in(teammate)
    expect(page.get_by_label("Your question")).to_be_focused()
    answer = ask(QUESTION)
    expect(page.get_by_label("Your question")).to_be_focused()

    claim, source = answer.get_by_role("link", name=WATERING), page.locator(".citation:target")
    claim.press("Enter")
    expect(source).to_be_focused()
    expect(source.locator("mark.lit")).to_have_text(WATERING)
    expect(source.locator("blockquote")).to_contain_text("Tools are kept in the shed.")
    page.keyboard.press("Tab")
    expect(source.get_by_role("link", name="Garden rules")).to_be_focused()
    source.get_by_text("Why this score?").press("Enter")
    expect(source.get_by_text("Freshness", exact=True)).to_be_visible()
    page.keyboard.press("Escape")
    expect(answer.locator(".evidence")).to_be_hidden()
    expect(claim).to_be_focused()

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    answer.get_by_role("button", name="Copy with citations").press("Enter")
    expect(answer.get_by_text("Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert (
        copied.startswith(f"Tools are kept in the shed. {WATERING} [1]\n\n[1] Garden rules (")
        and "/documents/" in copied
    )


def test_progress_is_told_and_a_failure_gives_the_question_back(sign_in, teammate, monkeypatch):
    seen = Event()

    def stalls(*args, progress, **options):
        progress("verify")
        seen.wait(120)
        raise InferenceError("down")

    monkeypatch.setattr("web.pages.chat.ask", stalls)
    page = sign_in(teammate)
    page.get_by_label("Your question").fill(QUESTION)
    page.keyboard.press("Enter")
    expect(page.locator(".working")).to_have_text("Checking each claim…")
    seen.set()
    expect(page.get_by_role("alert")).to_contain_text("not available")
    expect(page.get_by_label("Your question")).to_have_value(QUESTION)


def test_send_to_staff_then_rename_switch_site_and_delete(sign_in, ask, reviewer, teammate, neighbour):
    grant_role(neighbour.viewer, teammate.user, "member")
    page = sign_in(teammate)
    page.goto(f"/?site={teammate.site.pk}")
    ask(QUESTION).get_by_role("button", name="Send to staff").click()
    expect(page.get_by_text("Sent to staff.")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Your question").focus()
    decide(reviewer.viewer, Review.unscoped.get(), Review.Status.EDITED, "At seven.")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".outcome .text")).to_have_text("At seven.")

    page.get_by_title("Rename").press("Enter")
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("Watering\n")
    listed = page.locator("#history").get_by_role("link", name="Watering")
    expect(listed).to_contain_text("Staff answered")

    for site, conversations in [("filial", 0), ("matriz", 1)]:
        page.locator(".site summary").click()
        page.get_by_role("link", name=site).click()
        expect(page.locator(".site summary")).to_contain_text(site)
        expect(listed).to_have_count(conversations)

    listed.click()
    page.get_by_title("Delete").click()
    page.get_by_role("button", name="Delete the conversation").click()
    expect(page.get_by_text("The conversation was deleted.")).to_be_visible()
    expect(listed).to_have_count(0)

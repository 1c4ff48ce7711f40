"""A real Chromium against a live server. `sign_in(person)` gives a page that is signed in as them."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PASSWORD = "a test password"
PATIENCE_MILLISECONDS = 120_000  # models are slow on a busy machine

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@pytest.fixture
def page(live_server, transactional_db, monkeypatch):
    """Fails the test on a script error, a dialog, a request to another host, or anything that was blocked."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("Chromium is not installed")
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        page, problems = (
            browser.new_page(base_url=live_server.url, locale="en-US", timezone_id="America/Sao_Paulo"),
            [],
        )
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
        page.own_servers = [live_server.url]
        page.on(
            "request", lambda sent: sent.url.startswith(tuple(page.own_servers)) or problems.append(sent.url)
        )
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
        browser.close()
    assert problems == []


@pytest.fixture
def sign_in(page):
    def signed_in_as(person):
        person.user.set_password(PASSWORD)
        person.user.save()
        page.context.clear_cookies()
        page.goto("/login")
        page.get_by_label("Username").fill(person.user.username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/")
        return page

    return signed_in_as


@pytest.fixture
def ask(page):
    """Asks in the chat that is open, and gives the answer's element once it is there."""

    def answer_to(question):
        answers = page.locator(".answer")
        before = answers.count()
        page.get_by_label("Your question").fill(question)
        page.keyboard.press("Enter")
        expect(answers).to_have_count(before + 1)
        return answers.nth(before)

    return answer_to

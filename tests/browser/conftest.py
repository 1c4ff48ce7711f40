"""A real Chromium against a live server. `sign_in(person)` gives a page that is signed in as them."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

PASSWORD = "a test password"


@pytest.fixture
def page(live_server, transactional_db, monkeypatch):
    """Fails the test on a script error or on anything that the Content-Security-Policy blocked."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("Chromium is not installed")
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        page, problems = browser.new_page(base_url=live_server.url), []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
        browser.close()
    assert problems == []


@pytest.fixture
def sign_in(page):
    def signed_in_as(person):
        person.user.set_password(PASSWORD)
        person.user.save()
        page.goto("/login")
        page.get_by_label("Username").fill(person.user.username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/")
        return page

    return signed_in_as

"""From an empty home to 300 people, documents and a language model, through the pages alone."""

import csv

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tenancy.accounts import ensure_first_site, ensure_operator
from tenancy.models import Membership
from tests.support.mail_server import link_in
from tests.support.mock_llm import error
from tests.support.reviews import QUESTION, RETURNS

pytestmark = [pytest.mark.slow, pytest.mark.any_model]

PASSWORD = "a long enough one"


def sign_in_as(page, name, password):
    page.context.clear_cookies()
    page.goto("/login")
    page.get_by_label("Email address or username").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("Your question")).to_be_visible()


def set_password(page, link, password):
    page.context.clear_cookies()
    page.goto(link)
    for label in ("New password", "New password confirmation"):
        page.get_by_label(label, exact=True).fill(password)
    page.get_by_role("button", name="Set the password").click()
    expect(page.get_by_text("Your password is set.")).to_be_visible()


def test_an_operator_rolls_it_out(page, ask, llm, settings, tmp_path):
    settings.OPENAI_BASE_URL, settings.LASTRO_LLM_MODELS = "", []
    operator = ensure_operator()  # what `serve` does with an empty home
    ensure_first_site(operator[0])
    sign_in_as(page, *operator)

    rows = (f"Pessoa {n};p{n}@example.com;{'Vendas' if n % 3 else 'Oficina'}" for n in range(300))
    (tmp_path / "people.csv").write_text("\n".join(["Nome;E-mail;Grupos", *rows]))
    page.goto("/admin/")
    page.get_by_role("link", name="Invite people").click()
    page.get_by_label("Or a CSV file").set_input_files(tmp_path / "people.csv")
    page.get_by_role("button", name="Invite").click()
    expect(page.get_by_text("300 people were added.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the links").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        links = {row["email"]: row["link"] for row in csv.DictReader(file)}
    assert len(links) == 300 and Membership.unscoped.filter(groups__name="oficina").count() == 100

    page.goto("/admin/retrieval/document/add/")
    page.get_by_label("Or paste text").fill(RETURNS)
    page.locator("#id_groups").get_by_label("vendas").check()
    page.get_by_role("button", name="Save").click()

    llm.says(error(401), f"{RETURNS} [1]")
    page.goto("/admin/")
    page.get_by_role("link", name="Language model", exact=True).click()
    for label, value in {"Address": llm.url, "Model:": "small", "Key:": "sk-secret"}.items():
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Save and test").click()
    expect(page.get_by_text("The server refused the key.")).to_be_visible()
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.get_by_text("The model small replied.")).to_be_visible()
    assert "sk-secret" not in page.content()

    set_password(page, links["p1@example.com"], PASSWORD)
    sign_in_as(page, "p1@example.com", PASSWORD)
    expect(ask(QUESTION)).to_contain_text("45 days")
    assert RETURNS in llm.prompts[-1]
    page.goto(links["p1@example.com"])
    expect(page.get_by_role("heading", name="This link no longer works")).to_be_visible()

    sign_in_as(page, *operator)
    page.goto("/admin/feedback/rating/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download a spreadsheet").click()
    with download.value.path().open("rb") as file:
        assert load_workbook(file)["Summary"]["B3"].value == 1
    page.goto("/admin/tenancy/auditentry/")
    expect(page.get_by_role("link", name="Connected the language model “small”", exact=True)).to_be_visible()


def test_an_invitation_and_a_forgotten_password_by_mail(sign_in, owner, mailbox, settings, live_server):
    settings.LASTRO_URL, page = live_server.url, sign_in(owner)
    page.goto("/admin/tenancy/membership/")
    page.get_by_role("link", name="Invite people").click()
    page.get_by_label("Email addresses").fill("Ana Sá <ana@example.com>")
    page.get_by_role("button", name="Invite").click()
    expect(page.get_by_role("cell", name="Emailed")).to_be_visible()
    set_password(page, link_in(*mailbox.take()), PASSWORD)

    page.context.clear_cookies()
    page.goto("/login")
    page.get_by_role("link", name="Forgot your password?").click()
    page.get_by_label("Email address").fill("ana@example.com")
    page.get_by_role("button", name="Email me a link").click()
    expect(page.get_by_text("is on its way")).to_be_visible()
    set_password(page, link_in(*mailbox.take()), "the second one")
    sign_in_as(page, "ana@example.com", "the second one")


def test_single_sign_on_returns_to_the_page_that_was_asked_for(page, configured, provider):
    page.own_servers.append(provider.url)
    provider.signs_in("s-1", preferred_username="rui", roles=["member"], groups=[])
    page.goto("/check")
    page.get_by_role("link", name="Continue with SSO").click()
    expect(page.get_by_role("heading", name="Check a text")).to_be_visible()
    expect(page.locator(".account summary")).to_have_text("rui")

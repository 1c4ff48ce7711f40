import pytest
from playwright.sync_api import expect
from rest_framework.test import APIClient

from tenancy.keys import membership_for

pytestmark = [pytest.mark.slow, pytest.mark.any_model]


def test_an_admin_sets_up_a_site_with_a_group_a_person_and_a_key(sign_in, owner):
    page = sign_in(owner)

    def add(what):
        page.goto("/admin/")
        page.get_by_role("link", name=f"Add {what}").click()

    def save():
        page.get_by_role("button", name="Save", exact=True).click()

    add("Sites")
    page.get_by_label("Name:", exact=True).press_sequentially("São João")
    expect(page.get_by_label("Short name")).to_have_value("sao-joao")
    save()
    expect(page.get_by_role("heading", name="ipe · São João")).to_be_visible()

    add("Groups")
    page.get_by_label("Site:").select_option(label="ipe/sao-joao")
    page.get_by_label("Name:").fill("Finance")
    save()

    add("People")
    page.get_by_label("Site:").select_option(label="ipe/sao-joao")
    page.get_by_label("Username").fill("ana")
    page.get_by_label("Password").fill("a long enough one")
    page.get_by_label("finance").check()
    save()
    expect(page.get_by_text("They sign in as ipe/sao-joao/ana")).to_be_visible()

    add("API keys")
    page.get_by_label("Person").select_option(label="ipe/sao-joao/ana (ipe/sao-joao)")
    save()
    key = page.locator(".secret").first.inner_text()
    assert membership_for(key).viewer().groups == ("finance",)
    assert APIClient(HTTP_AUTHORIZATION=f"Bearer {key}").get("/api/v1/status").status_code == 200

import re

import pytest
from django.contrib.auth import authenticate
from django.test import Client

from tenancy.accounts import grant_role
from tenancy.keys import membership_for
from tenancy.models import ApiKey, AuditEntry, Group, Membership, Site, User

pytestmark = pytest.mark.any_model

PEOPLE = "/admin/tenancy/membership/"
PASSWORD = "a long enough one"


def add_person(browser, site, name, **fields):
    return browser.post(
        f"{PEOPLE}add/", {"site": site.pk, "name": name, "password": PASSWORD, "role": "member", **fields}
    )


def test_an_admin_adds_a_person_who_can_sign_in(owner, site, client):
    board = owner.membership.groups.get()
    assert add_person(owner.browser, site, "ana", role="reviewer", groups=[board.pk]).status_code == 302

    assert client.post("/login", {"username": "ipe/matriz/ana", "password": PASSWORD}).status_code == 302
    assert client.get("/admin/").status_code == 200
    assert Membership.unscoped.get(user__username="ipe/matriz/ana").viewer().groups == ("board",)
    assert b"Choose another" in add_person(owner.browser, site, "ana").content


def test_another_tenants_username_is_neither_revealed_nor_taken_over(owner, outsider, site):
    assert add_person(owner.browser, site, "outsider").status_code == 302
    assert authenticate(username="outsider", password=PASSWORD) is None
    assert outsider.user.memberships.count() == 1


def test_another_tenants_site_and_groups_cannot_be_chosen(owner, outsider, site):
    theirs = outsider.membership.groups.get()
    assert "site" in add_person(owner.browser, outsider.site, "ana").context["form"].errors
    assert "groups" in add_person(owner.browser, site, "ana", groups=[theirs.pk]).context["form"].errors
    assert (
        owner.browser.post("/admin/tenancy/group/add/", {"site": outsider.site.pk, "name": "x"}).status_code
        == 200
    )
    assert not Group.unscoped.filter(name="x").exists()


def test_a_site_sets_the_password_only_of_an_account_that_is_its_alone(owner, outsider, site):
    add_person(owner.browser, site, "ana")
    ana = Membership.unscoped.get(user__username="ipe/matriz/ana")
    change = f"{PEOPLE}{ana.pk}/change/"

    owner.browser.post(change, {"role": "member", "password": "the second one", "is_superuser": "on"})
    assert not authenticate(username="ipe/matriz/ana", password="the second one").is_superuser

    grant_role(outsider.viewer, ana.user, "admin")
    assert owner.browser.post(change, {"role": "member", "password": "the third one"}).status_code == 302
    assert authenticate(username="ipe/matriz/ana", password="the second one")


def test_changing_role_and_groups_is_audited(owner, teammate):
    change, board = f"{PEOPLE}{teammate.membership.pk}/change/", owner.membership.groups.get()
    owner.browser.post(change, {"role": "expert", "groups": [board.pk]})
    assert AuditEntry.unscoped.filter(user=owner.user).get().details == {
        "person": teammate.user.pk,
        "role": "expert",
        "groups": ["board"],
    }

    owner.browser.post(change, {"role": "expert"})
    assert Membership.unscoped.get(pk=teammate.membership.pk).viewer().groups == ()


def test_a_role_counts_only_at_its_own_site(owner, outsider):
    grant_role(owner.viewer, outsider.user, "reviewer")
    assert outsider.browser.get(f"{PEOPLE}{owner.membership.pk}/change/").status_code == 404


def test_a_repeated_group_is_an_error_on_the_form(owner, site):
    response = owner.browser.post("/admin/tenancy/group/add/", {"site": site.pk, "name": "Board"})
    assert b"already exists" in response.content


def test_the_operator_adds_an_existing_account_without_changing_it(site, outsider):
    browser = Client()
    browser.force_login(User.objects.create_superuser("root"))
    assert "password" in add_person(browser, site, "outsider").context["form"].errors
    assert add_person(browser, site, "outsider", password="").status_code == 302
    assert outsider.user.memberships.count() == 2


def test_a_key_is_shown_once_and_can_be_revoked(owner, teammate, outsider):
    page = owner.browser.post("/admin/tenancy/apikey/add/", {"membership": teammate.membership.pk})
    secret = re.search(r"lastro_[\w-]{40,}", page.text)[0]
    key = ApiKey.unscoped.get()
    assert secret not in owner.browser.get(f"/admin/tenancy/apikey/{key.pk}/change/").text

    revoke = {"action": "revoke", "_selected_action": [key.pk]}
    outsider.browser.post("/admin/tenancy/apikey/", revoke)
    assert membership_for(secret) == teammate.membership
    owner.browser.post("/admin/tenancy/apikey/", revoke)
    assert membership_for(secret) is None


def add_site(browser, organization, slug):
    return browser.post(
        "/admin/tenancy/site/add/",
        {"organization": organization, "name": "Loja", "slug": slug, "date_order": "language", "_save": ""},
    )


def test_an_admin_adds_a_site_in_their_own_organization_alone(owner, outsider, site, settings):
    assert (
        "organization"
        in add_site(owner.browser, outsider.site.organization_id, "loja").context["adminform"].errors
    )
    assert b"already exists" in add_site(owner.browser, site.organization_id, "matriz").content
    assert add_site(owner.browser, site.organization_id, "loja").url == "/admin/"
    assert owner.user.memberships.get(site__slug="loja").role == "admin"

    settings.LASTRO_MONTHLY_BUDGET = 10
    assert add_site(owner.browser, site.organization_id, "another").status_code == 403


def test_an_admin_brings_a_colleague_to_their_other_site(owner, teammate, site):
    add_site(owner.browser, site.organization_id, "loja")
    shop = Site.objects.get(slug="loja")
    assert add_person(owner.browser, shop, "teammate", password="", role="expert").status_code == 302
    assert b"at this site already" in add_person(owner.browser, shop, "teammate", password="").content
    assert dict(teammate.user.memberships.values_list("site__slug", "role")) == {
        "matriz": "member",
        "loja": "expert",
    }
    for name in ("Ana Souza", "other/matriz/ana", "a" * 49):
        assert "name" in add_person(owner.browser, shop, name).context["form"].errors


def test_an_admin_cannot_lock_themselves_out(owner):
    own = f"{PEOPLE}{owner.membership.pk}/"
    assert owner.browser.post(f"{own}change/", {"role": "member"}).status_code == 302
    assert owner.browser.post(f"{own}delete/", {"post": "yes"}).status_code == 403
    owner.browser.post(
        PEOPLE, {"action": "delete_selected", "_selected_action": [owner.membership.pk], "post": "yes"}
    )
    assert owner.user.memberships.get().role == "admin"

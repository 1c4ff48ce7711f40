from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from django.contrib.auth import get_user
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from config.checks import check_settings
from tenancy.keys import issue_key, membership_for
from tenancy.models import User
from tests.support.identity_provider import CLIENT_ID, new_key

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(configured, provider):
    """A browser that has been to the provider, and the address that it is sent back to."""

    def as_subject(subject, wanted="", **claims):
        provider.signs_in(subject, **claims)
        browser = Client()
        asked = browser.get("/oidc/login", {"next": wanted})["Location"]
        return browser, requests.get(asked, allow_redirects=False, timeout=30).headers["Location"]

    return as_subject


@pytest.fixture
def sign_in(visit):
    def as_subject(subject, **claims):
        browser, callback = visit(subject, **claims)
        return browser.get(callback), get_user(browser)

    return as_subject


def access_of(user):
    return [(each.role, set(each.viewer().groups)) for each in user.memberships.all()]


def test_it_is_offered_only_once_configured(client, db, request):
    assert "/oidc/login" not in client.get("/login").text
    request.getfixturevalue("configured").CSRF_TRUSTED_ORIGINS = ["https://testserver"]
    assert "/oidc/login?next=/search" in client.get("/login?next=/search").text
    asked = parse_qs(urlsplit(client.get("/oidc/login")["Location"]).query)
    assert asked["redirect_uri"] == ["https://testserver/oidc/callback"]
    assert asked.keys() >= {"state", "nonce", "code_challenge"}


def test_roles_and_groups_follow_the_claims_at_each_sign_in(sign_in, site):
    response, ana = sign_in(
        "a1", wanted="/search", roles=["member", "Reviewer"], groups=["/Board", "HR", 7, ""]
    )
    assert (response["Location"], access_of(ana)) == ("/search", [("reviewer", {"board", "hr"})])
    key = issue_key(site.operator(), ana.memberships.get())
    response, again = sign_in("a1", wanted="//elsewhere.test", roles="member", groups="hr")
    assert (response["Location"], again, access_of(ana)) == ("/", ana, [("member", {"hr"})])
    response, nobody = sign_in("a1", roles=["superuser"])
    assert (response.status_code, nobody.is_anonymous, membership_for(key)) == (403, True, None)


def test_the_operator_says_which_claims_count(sign_in, configured):
    configured.LASTRO_OIDC_ROLES_CLAIM, configured.LASTRO_OIDC_ROLES = "realm.roles", {"it-staff": "admin"}
    assert access_of(sign_in("b1", realm={"roles": ["IT-Staff"]})[1]) == [("admin", set())]
    assert sign_in("b2", realm={"roles": ["admin"]}, roles=["admin"])[0].status_code == 403
    assert User.objects.count() == 1
    configured.LASTRO_OIDC_DEFAULT_ROLE = "member"
    assert access_of(sign_in("b2")[1]) == [("member", set())]


@pytest.mark.parametrize("verified", [False, True])
def test_no_name_or_address_opens_an_existing_account(sign_in, verified):
    root = User.objects.create_superuser("root", "root@ipe.example")
    claims = {
        "preferred_username": "root",
        "email": root.email,
        "email_verified": verified,
        "roles": "member",
    }
    first, second = (sign_in(subject, **claims)[1] for subject in ("root", "c2"))
    assert len({root, first, second}) == 3 and not (first.is_superuser or first.has_usable_password())
    assert first.email == (root.email if verified else "")


def test_a_deactivated_account_stays_out(sign_in):
    User.objects.filter(pk=sign_in("d1", roles="member")[1].pk).update(is_active=False)
    assert sign_in("d1", roles="member")[0].status_code == 403


def test_a_reply_counts_once_and_only_for_the_browser_that_asked(visit, client):
    browser, callback = visit("e1", roles="member")
    for address in (callback, "/oidc/callback", "/oidc/callback?error=access_denied&error_description=%22"):
        assert client.get(address).status_code == 400
    assert [browser.get(callback).status_code for _ in range(2)] == [302, 400]


def test_a_token_that_fails_any_check_signs_nobody_in(sign_in):
    faults = [{"key": new_key()}, {"nonce": "other"}, {"exp": 1}, {"iss": "https://elsewhere.test"}]
    faults += [{"aud": "another app", "azp": CLIENT_ID}, {"userinfo": {"sub": "someone else"}}]
    for fault in faults:
        response, user = sign_in("g1", roles="admin", **fault)
        assert (response.status_code, user.is_anonymous) == (400, True), fault
    assert not User.objects.exists()


def test_claims_missing_from_the_token_are_asked_for(sign_in):
    _, user = sign_in("h1", roles="member", userinfo={"groups": ["hr"], "roles": "admin"})
    assert access_of(user) == [("member", {"hr"})]


def test_a_wrong_issuer_or_site_is_explained(sign_in, configured, client, provider):
    configured.LASTRO_OIDC_SITES = ["ipe/nowhere"]
    assert sign_in("f1", roles="member")[0].status_code == 503
    configured.LASTRO_OIDC_ISSUER = f"{provider.url}/nothing"
    assert client.get("/oidc/login").status_code == 503
    assert check_settings() == []
    configured.LASTRO_OIDC_ISSUER, configured.LASTRO_OIDC_CLIENT_ID = "http://id.example", ""
    configured.LASTRO_OIDC_ROLES = {"staff": "boss"}
    assert [error.id for error in check_settings()] == ["lastro.E040", "lastro.E041", "lastro.E042"]


def test_a_session_and_keys_end_without_a_new_sign_in(visit, site):
    browser, callback = visit("s1", roles="member")
    browser.get(callback)
    user, ends = get_user(browser), Session.objects.get().expire_date
    browser.get("/")  # it notes the site in the session, which saves it
    assert Session.objects.get().expire_date == ends < timezone.now() + timedelta(hours=12)
    key = issue_key(site.operator(), user.memberships.get())
    assert membership_for(key)
    User.objects.update(last_login=timezone.now() - timedelta(days=15))
    assert membership_for(key) is None
    browser, callback = visit("s1", roles="member")
    browser.get(callback)
    assert membership_for(key)


def test_keycloaks_paths_give_a_role_and_a_refusal_is_logged(sign_in, configured, caplog):
    configured.LASTRO_OIDC_ROLES_CLAIM, configured.LASTRO_OIDC_ROLES = "groups", {"it": "admin"}
    assert access_of(sign_in("k1", groups=["/IT"])[1]) == [("admin", {"it"})]
    assert sign_in("k2", groups=["/sales"])[0].status_code == 403 and "/sales" in caplog.text


def test_entras_ids_addresses_and_long_lists(sign_in, configured, caplog):
    configured.LASTRO_OIDC_ROLES_CLAIM, configured.LASTRO_OIDC_ROLES = "groups", {"0a-1b": "member"}
    configured.LASTRO_OIDC_GROUPS, configured.LASTRO_OIDC_TRUST_EMAIL = {"0a-1b": "hr"}, True
    _, user = sign_in("e1", groups=["0A-1B", "9f-9f"], email="ana@ipe.example")
    assert (access_of(user), user.email) == ([("member", {"hr"})], "ana@ipe.example")
    assert sign_in("e1", _claim_names={"groups": "src1"})[0].status_code == 403
    assert access_of(user) == [("member", {"hr"})] and "too long" in caplog.text

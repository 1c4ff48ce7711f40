import pytest
from django.test import Client

from config.runtime import first_password
from tenancy.models import ApiKey, User

pytestmark = pytest.mark.any_model


@pytest.mark.parametrize("demo", [False, True])
def test_the_first_password_is_printed_until_it_is_used_and_then_replaced(db, settings, tmp_path, demo):
    settings.LASTRO_HOME, browser = tmp_path, Client()
    name, line = first_password.operator(demo)
    password = line.split()[-1]
    assert first_password.operator(demo)[1] == line
    browser.post("/login", {"username": name, "password": password})
    assert (password in first_password.operator(demo)[1]) == demo
    assert browser.get("/admin/").status_code == (200 if demo else 302)
    for new, status in ((password, 200), ("one of my own", 302)):
        form = {"old_password": password, "new_password1": new, "new_password2": new}
        assert browser.post("/password", form).status_code == status
    assert browser.get("/admin/").status_code == 200


def test_an_operator_cannot_take_their_own_rights(db, client):
    client.force_login(user := User.objects.create_superuser("root"))
    other = User.objects.create_superuser("second")
    for each in (user, other):
        assert client.post(f"/admin/tenancy/user/{each.pk}/change/", {}).status_code == 302
    assert list(User.objects.filter(is_superuser=True, is_active=True)) == [user]


def test_reloading_a_new_keys_page_issues_no_other(owner):
    url = "/admin/tenancy/apikey/add/"
    for issued in (1, 2):
        form = {
            "membership": owner.membership.pk,
            "once": owner.browser.get(url).context["form"]["once"].value(),
        }
        assert [owner.browser.post(url, form).status_code for _ in range(2)] == [200, 302]
        assert ApiKey.unscoped.count() == issued

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from config.models import RateWindow
from config.tasks import forget_expired

pytestmark = pytest.mark.any_model


def close_windows():
    RateWindow.objects.update(ends_at=timezone.now() - timedelta(seconds=1))


def test_a_key_has_its_own_limit_on_every_protocol(owner, teammate, settings):
    settings.LASTRO_KEY_REQUESTS_PER_MINUTE = 2
    assert [owner.get("status").status_code for _ in range(3)] == [200, 200, 429]
    for refused in (owner.api.get("/v1/models"), owner.api.post("/mcp")):
        assert refused.status_code == 429
        assert 0 < int(refused["Retry-After"]) <= 60
    assert teammate.get("status").status_code == 200
    close_windows()
    assert owner.get("status").status_code == 200
    forget_expired()
    assert RateWindow.objects.count() == 1


@pytest.fixture
def sign_in(teammate, settings):
    settings.LASTRO_SIGN_IN_TRIES, settings.LASTRO_PROXIES = 2, 1
    teammate.user.set_password("right")
    teammate.user.save()

    def post(password, name="teammate", address="192.0.2.1"):
        fields = {"username": name, "password": password}
        return Client().post("/login", fields, HTTP_X_FORWARDED_FOR=address).status_code

    return post


def test_wrong_passwords_are_limited_and_right_ones_are_not(sign_in):
    assert [sign_in("right") for _ in range(3)] == [302] * 3
    assert [sign_in("wrong"), sign_in("wrong"), sign_in("right")] == [200, 200, 429]
    assert sign_in("right", name=" ｔeammate") == 429
    assert sign_in("right", address="198.51.100.9, 192.0.2.1") == 429  # the first is the client's own word
    assert sign_in("right", address="192.0.2.2") == 302
    close_windows()
    assert sign_in("right") == 302


def test_guesses_spread_over_addresses_or_names_are_limited_too(sign_in, settings):
    settings.LASTRO_SIGN_IN_TRIES = 1
    assert [sign_in("wrong", address=f"192.0.2.{n}") for n in range(11)] == [200] * 10 + [429]
    assert [sign_in("wrong", f"name{n}", f"2001:db8::{n}") for n in range(11)] == [200] * 10 + [429]

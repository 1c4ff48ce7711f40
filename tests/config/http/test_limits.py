from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.http import HttpResponse, StreamingHttpResponse
from django.test import Client
from django.urls import resolve
from django.utils import timezone

from config.http.admission import Busy, Gate, admitted
from config.models import RateWindow
from config.tasks import forget_expired
from tests.support.installation import eventually

pytestmark = pytest.mark.any_model

QUESTIONS = [
    "/",
    "/conversations/00000000-0000-0000-0000-000000000000",
    "/api/v1/ask",
    "/api/v1/search",
    "/api/v1/verify",
    "/api/v1/screen",
    "/v1/chat/completions",
    "/mcp",
]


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


def test_those_who_wait_go_in_order_and_the_rest_are_refused():
    gate, served = Gate(at_once=1, waiting=3), []

    def ask(number):
        with gate.turn():
            served.append(number)

    with ThreadPoolExecutor(3) as people, gate.turn():
        for number in range(3):
            people.submit(ask, number)
            eventually(lambda number=number: len(gate._line) == number + 2)
        with pytest.raises(Busy):
            ask(3)
        assert served == []
    assert served == [0, 1, 2]


def test_nobody_joins_a_line_that_is_too_slow():
    gate = Gate(at_once=1, waiting=10)
    gate._usual_seconds = 40
    with gate.turn(), pytest.raises(Busy), gate.turn():
        pass


@pytest.fixture
def one_at_a_time(settings):
    settings.LASTRO_QUESTIONS_AT_ONCE, settings.LASTRO_QUESTIONS_WAITING = 1, 0


@pytest.mark.parametrize("path", QUESTIONS)
def test_a_stream_keeps_its_turn_until_it_is_closed(path, one_at_a_time, rf, monkeypatch):
    monkeypatch.setattr("django.core.signals.request_finished.send", lambda **_: None)  # it needs a database
    assert not resolve(path).route.startswith("^")  # not a catch-all
    respond = admitted(lambda request: StreamingHttpResponse(["an answer"]))
    stream = respond(rf.post(path))
    refused = respond(rf.post(path))
    assert (refused.status_code, refused["Retry-After"]) == (503, "1")
    assert respond(rf.get("/search")).status_code == 503
    assert respond(rf.get("/healthz")).status_code == respond(rf.post("/api/v1/documents")).status_code == 200
    stream.close()
    assert respond(rf.post(path)).getvalue() == b"an answer"


def test_without_the_model_process_a_page_keeps_the_question(rf, settings, tmp_path):
    settings.LASTRO_SUPERVISED, settings.LASTRO_MODEL_SOCKET = True, str(tmp_path / "none")
    page = admitted(lambda request: HttpResponse())(rf.post("/", {"question": 'Is "a" <b>?'}))
    assert page.status_code == 503
    assert 'name="question" value="Is &quot;a&quot; &lt;b&gt;?"' in page.text

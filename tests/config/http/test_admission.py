from contextlib import contextmanager

import pytest
from django.db import connection
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import resolve, reverse

from assistant.models import Conversation
from config.http import admission, gate
from config.http.admission import admitted
from config.http.gate import State
from inference import client
from inference.language.waits import around_waits
from retrieval.web import search_web
from tenancy.accounts import grant_role

pytestmark = pytest.mark.any_model

PAGES = ["/", "/check", "/conversations/00000000-0000-0000-0000-000000000000"]
API = ["/api/v1/ask", "/api/v1/search", "/api/v1/verify", "/api/v1/screen", "/v1/chat/completions", "/mcp"]
TEXT = "Customers may return any bicycle within 45 days of delivery."
QUESTION = "How long do customers have to return a bicycle?"


@pytest.fixture
def shared_gate(settings, monkeypatch):
    """One gate for all clients, as in a web process, with one running place and no line."""
    settings.LASTRO_QUESTIONS_AT_ONCE, settings.LASTRO_QUESTIONS_WAITING = 1, 0
    monkeypatch.setattr(gate, "_LONGEST_PAUSE", 0)
    monkeypatch.setattr(gate, "_LONG_RUN", 1000)
    shared = gate.Gate(admission.Places.configured())
    monkeypatch.setattr(admission, "Gate", lambda places: shared)
    return shared


@pytest.fixture
def send(shared_gate, rf, monkeypatch):
    """Sends a request to a view whose stream stays open."""
    monkeypatch.setattr("django.core.signals.request_finished.send", lambda **_: None)  # it ends the database
    respond = admitted(lambda request: StreamingHttpResponse(["an answer"]))

    def send(path, key="", browser=None, method="post", **data):
        request = getattr(rf, method)(path, data, HTTP_AUTHORIZATION=f"Bearer {key}")
        request.session = browser.session if browser else {}
        return respond(request)

    return send


def test_a_stream_keeps_its_turn_until_it_is_closed_and_only_its_sender_is_refused(send, owner, outsider):
    review = reverse("admin:verification_review_change", args=[1])
    for path in [*PAGES, *API, review]:
        assert not resolve(path).route.startswith("^")  # not a catch-all
        stream = send(path, owner.key, owner.browser, action="check")
        refused = send(path, owner.key, owner.browser, action="check")
        assert (refused.status_code, refused["Retry-After"]) == (503, "1")
        theirs = send(path, outsider.key, outsider.browser, action="check")
        assert theirs.getvalue() == b"an answer"
        theirs.close()
        stream.close()
    stream = send("/", browser=owner.browser)
    assert stream.status_code == 200
    assert send("/search", browser=owner.browser, method="get").status_code == 503
    assert send(review, browser=owner.browser, action="approve").status_code == 200
    assert send("/documents", browser=owner.browser).status_code == 200


def test_credentials_that_the_view_would_not_accept_take_no_place(send, shared_gate, owner):
    open_streams = [
        send("/api/v1/ask", "lastro_unknown"),
        send("/api/v1/ask", browser=owner.browser),
        send("/", owner.key),
    ]
    assert ([each.status_code for each in open_streams], shared_gate._tickets) == ([200] * 3, [])


def test_a_page_counts_towards_the_site_that_it_uses_and_never_a_strangers(
    send, shared_gate, owner, neighbour, outsider
):
    grant_role(neighbour.site.operator(), owner.user, "member", ())
    conversation = Conversation.objects.create(site=neighbour.site, user=owner.user)
    paths = ["/", f"/?site={neighbour.site.pk}", f"/conversations/{conversation.pk}"]
    sites = []
    for path in [*paths, f"/?site={outsider.site.pk}"]:
        stream = send(path, browser=owner.browser)
        sites += [ticket.caller.site_id for ticket in shared_gate._tickets]
        stream.close()
    assert sites == [owner.site.pk, neighbour.site.pk, neighbour.site.pk, owner.site.pk]


def test_every_protocol_works_for_its_tenant_and_holds_nothing_while_a_language_model_writes(
    transactional_db, shared_gate, owner, llm, settings, monkeypatch
):
    owner.add(TEXT)
    settings.LASTRO_MONTHLY_BUDGET, settings.LASTRO_LLM_PRICES = 10, {"first": (1, 1)}
    tenants, held, run = set(), [], client.run

    def noting_tenant(model, items):
        tenants.add((client._tenant.get(), *(each.state for each in shared_gate._tickets)))
        return run(model, items)

    def reply(request):
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)"
                " WHERE pid <> pg_backend_pid() AND datname = current_database()"
                " AND backend_type = 'client backend'"
            )
            held.append((*cursor.fetchone(), *(each.state for each in shared_gate._tickets)))
        connection.close()
        return f"{TEXT} [1]"

    monkeypatch.setattr(client, "run", noting_tenant)
    llm.says(reply)
    chat = {"messages": [{"role": "user", "content": QUESTION}], "stream": True}
    tool = {"name": "ask", "arguments": {"question": QUESTION}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
    for ask in [
        lambda: owner.post("ask", question=QUESTION),
        lambda: owner.post("ask", question=QUESTION, stream=True),
        lambda: owner.api.post("/v1/chat/completions", chat, format="json"),
        lambda: owner.api.post("/mcp", call, format="json"),
        lambda: owner.browser.post("/", {"question": QUESTION}, HTTP_ACCEPT="text/event-stream"),
    ]:
        tenants.clear(), held.clear()
        ask().getvalue()
        assert tenants == {(str(owner.site.organization_id), State.RUNNING)}
        assert set(held) == {(0, State.OUTSIDE)}


def test_a_web_search_is_a_wait_outside(searxng):
    searches = []

    @contextmanager
    def wait():
        searches.append(len(searxng.requests))
        yield
        searches.append(len(searxng.requests))

    with around_waits(wait):
        search_web("bicycles", "en")
    assert searches == [0, 1]


def test_without_the_model_process_a_page_keeps_the_question(rf, settings, tmp_path):
    settings.LASTRO_SUPERVISED, settings.LASTRO_MODEL_SOCKET = True, str(tmp_path / "none")
    page = admitted(lambda request: HttpResponse())(rf.post("/", {"question": 'Is "a" <b>?'}))
    assert page.status_code == 503
    assert 'name="question" value="Is &quot;a&quot; &lt;b&gt;?"' in page.text

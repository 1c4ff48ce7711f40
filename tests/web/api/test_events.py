import json
from threading import Event

import pytest
from django.db import connection

import inference
from web.api import events

pytestmark = pytest.mark.any_model

TRUE = "Customers may return any bicycle within 45 days of delivery."
QUESTION = "How long do customers have to return a bicycle?"


def frames(body):
    blocks = [block.split("\n") for block in body.strip().split("\n\n") if not block.startswith(":")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def test_inventions_reach_no_member_streamed_or_not(transactional_db, owner, teammate, llm, settings, caplog):
    owner.add(f"{TRUE} The helmet is not refundable.")
    llm.says(
        f"{TRUE} [1] A return costs $79.90. [1] Book it at https://returns.example/x [1]. We pay postage. [7]"
    )
    response = teammate.post("ask", question=QUESTION, stream=True)
    assert response["Content-Type"] == "text/event-stream"
    body = response.getvalue().decode()
    *progress, (last, streamed) = frames(body)
    assert {name for name, _ in progress} == {"progress"} and last == "answer"
    assert {data["stage"] for _, data in progress} >= {"retrieve", "draft", "verify", "repair"}
    plain, stored = teammate.ask(QUESTION), teammate.get(f"answers/{streamed['id']}").json()
    assert stored == streamed
    assert (plain["text"], streamed["text"], plain["model"]) == (f"{TRUE} [1]", f"{TRUE} [1]", "first")
    page = teammate.browser.get(f"/conversations/{streamed['conversation_id']}").text
    assert "45 days" in page
    readable = " ".join([body, json.dumps(plain), page, caplog.text])
    assert [word for word in ("$79", "returns.example", "postage", "[7]") if word in readable] == []


def test_a_client_that_accepts_only_events_is_told_of_bad_input_in_json(teammate):
    response = teammate.api.post(
        "/api/v1/ask", {"stream": True}, format="json", HTTP_ACCEPT="text/event-stream"
    )
    assert (response.status_code, list(response.json())) == (400, ["question"])


@pytest.mark.parametrize(
    ("error", "status"), [(inference.InferenceError("Down."), 503), (KeyError("secret"), 500)]
)
def test_a_failure_is_the_last_event(error, status):
    def work(progress):
        progress("retrieve")
        raise error

    first, last = events.events(work)
    assert (first.name, last.name, last.data["status"]) == ("progress", "error", status)
    assert "secret" not in str(last)


def test_a_quiet_stream_is_kept_alive_and_a_client_that_leaves_leaks_no_connection(db, monkeypatch):
    monkeypatch.setattr(events, "KEEP_ALIVE_SECONDS", 0.01)
    release, opened = Event(), []

    def work(progress):
        connection.ensure_connection()
        opened.append(connection.connection)
        release.wait(30)

    response = events.event_response(stream := events.events(work))
    assert next(iter(response)) == b": keep-alive\n\n"
    release.set()
    stream.close()
    assert opened[0].closed

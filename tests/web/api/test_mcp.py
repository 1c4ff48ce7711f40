import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tenancy.keys import revoke_key
from web.api import tools

pytestmark = pytest.mark.any_model

TRUE = "Customers may return any bicycle within 45 days of delivery."
QUESTION = "How long do customers have to return a bicycle?"
CALLS = [
    ("search", {"query": QUESTION}),
    ("ask", {"question": QUESTION}),
    ("verify", {"answer": TRUE.replace("45", "30")}),
]


def session(url, key, mode, calls):
    async def run():
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {key}"}, timeout=300, trust_env=False
            ) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    with ThreadPoolExecutor(1) as thread:  # a browser test may have left an event loop in this one
        return thread.submit(asyncio.run, run()).result()


def send(person, name, arguments, **headers):
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    return person.api.post("/mcp", body, format="json", **headers)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_gets_what_its_key_may_read(live_server, transactional_db, owner, teammate, mode):
    chunk = owner.add(TRUE, groups=["board"]).chunks.get()
    listed, results = session(f"{live_server.url}/mcp", owner.key, mode, CALLS)
    required = {tool.name: tool.input_schema["required"] for tool in listed}
    assert required == {"search": ["query"], "ask": ["question"], "verify": ["answer"]}
    found, answer, checked = (result.structured_content for result in results)
    assert found["results"][0]["id"] == answer["citations"][0]["chunk_id"] == chunk.pk
    assert (checked["verdict"], checked["claims"][0]["correction"]) == ("contradicted", TRUE)
    assert json.loads(results[1].content[0].text) == answer

    borrowed = ("ask", {"question": QUESTION, "conversation_id": answer["conversation_id"]})
    _, (*results, refused) = session(f"{live_server.url}/mcp", teammate.key, mode, [*CALLS, borrowed])
    assert not any(result.is_error or "45 days" in result.content[0].text for result in results)
    assert (refused.is_error, refused.content[0].text) == (True, "Not found.")


def test_every_call_needs_a_live_key(client, owner):
    for response in (client.post("/mcp"), client.get("/mcp")):
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert owner.api.get("/mcp").status_code == 405
    assert send(owner, "search", {}, HTTP_ORIGIN="https://elsewhere.test").status_code == 403
    revoke_key(owner.viewer, owner.membership.keys.get())
    assert send(owner, "search", {}).status_code == 401


def test_bad_calls_are_told_why_and_a_fault_tells_nothing(teammate, monkeypatch):
    result = send(teammate, "search", {"query": "a", "top_k": 0}).json()["result"]
    assert result["isError"] and result["content"][0]["text"].startswith("top_k: ")
    assert send(teammate, "delete", {}).json()["error"]["code"] == -32602
    for body in ("", "{", "[]", "[" * 100_000, b"\xff", '{"jsonrpc": "2.0", "id": "\\ud800", "method": "a"}'):
        assert teammate.api.post("/mcp", body, content_type="application/json").status_code == 400, body[:9]
    assert send(teammate, "verify", {"answer": "a" * 3_000_000}).status_code == 413
    monkeypatch.setattr(tools, "check_text", lambda *args, **kwargs: {}["secret"])
    result = send(teammate, "verify", {"answer": "a"}).json()["result"]
    assert result["isError"] and "secret" not in str(result)

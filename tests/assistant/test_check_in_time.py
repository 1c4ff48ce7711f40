"""A check ends at its deadline, or when its client goes, and passes nothing that it did not reach."""

import time
from types import SimpleNamespace

import pytest

import inference
from assistant.answer.evidence import for_claims
from assistant.check import check_text
from tests.support.mock_llm import HANGS

pytestmark = pytest.mark.any_model

SOURCE = " ".join(f"Shop {n} sells {n + 20} bicycles." for n in range(1, 13))
TEXT = SOURCE.replace("sells", "sells the")


@pytest.fixture
def each_call_takes(monkeypatch, settings):
    """Makes each call of a function move the clock on, with 50 seconds for a check."""
    settings.LASTRO_CHECK_SECONDS, spent = 50, []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(spent), sleep=time.sleep)
    monkeypatch.setattr("inference.client.time", clock)

    def slow_down(module, name, seconds):
        real = getattr(module, name)

        def slow(*arguments):
            result = real(*arguments)
            spent.append(seconds if arguments[0] else 0)
            return result

        monkeypatch.setattr(module, name, slow)

    return slow_down


def by_api(person, **given):
    return person.post("verify", **given).json()


def by_mcp(person, **given):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "verify", "arguments": given},
    }
    reply = person.api.post("/mcp", call, format="json")
    return reply.json()["result"]["structuredContent"]


@pytest.mark.parametrize("send", [by_api, by_mcp])
def test_claims_past_the_deadline_are_unverified(teammate, each_call_takes, send):
    each_call_takes(inference, "check", 30)
    checked = send(teammate, answer=TEXT, sources=[SOURCE])
    assert [claim["verdict"] for claim in checked["claims"]] == ["supported"] * 8 + ["unverified"] * 4
    assert (checked["verdict"], checked["is_valid"], checked["score"]) == ("unverified", False, 0)
    assert checked["notes"] == ["Time ran out with 4 of 12 claims not checked. Check the rest in parts."]
    assert [pattern["kind"] for pattern in checked["patterns"]] == ["GUARD_FAILURE"]


def test_one_unverified_claim_keeps_the_text_from_being_valid(teammate, monkeypatch):
    def down(pairs):
        raise inference.InferenceError("down")

    monkeypatch.setattr(inference, "check", down)
    checked = by_api(teammate, answer=SOURCE.replace("sells", "sells the", 1), sources=[SOURCE])
    assert checked["support_ratio"] > 0.9 and not checked["is_valid"]
    assert checked["notes"][0].startswith("A failure left 1 of 12 claims")


def test_a_slow_search_leaves_time_to_verify_the_claims_that_it_reached(owner, each_call_takes):
    owner.add(SOURCE)
    each_call_takes(for_claims, "find_candidates", 8)
    page = owner.browser.post("/check", {"answer": TEXT}, follow=True)
    assert [claim["verdict"] for claim in page.context["claims"].values()] == ["supported"] * 3 + [
        "unverified"
    ] * 9
    assert "Time ran out with 9 of 12 claims not checked" in page.text


def test_a_hanging_judge_is_left_when_the_client_goes(teammate, llm, settings):
    settings.LASTRO_JUDGE_MODELS, settings.LASTRO_LLM_SECONDS = ["judge"], 30
    llm.says(HANGS)
    with inference.until_abandoned(lambda: bool(llm.requests)), inference.metering() as usage:
        checked = check_text(teammate.viewer, TEXT, [SOURCE])
    assert {claim.verdict for claim in checked.verification.claims} == {"unverified"}
    assert len(llm.requests) == 1 and usage.seconds < settings.LASTRO_LLM_SECONDS

"""The names that outside programs are written against. More may be added; none may go or change."""

import json
from io import BytesIO, StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient

from assistant.documents.links import link_now
from retrieval.models import Document
from tests.support.fixtures import run_pending

RETURNS = "🚲 Returns\n\nCustomers may return any bicycle within 45 days of delivery."
QUESTION = "How long do customers have to return a bicycle?"

DOCUMENT = "id external_id title status error"
CHUNK = (
    "id document_id external_id title text location trust_score calibrated trust_breakdown corroborated_by "
    "conflicts"
)
ANSWER = (
    "id conversation_id route status text claims citations conflicts confidence support_ratio factuality "
    "needs_review notes"
)
CLAIM = "text start end verdict confidence evidence source_valid correction"
DIMENSIONS = (
    "source_authority extraction_quality semantic_consistency corroboration temporal_relevance "
    "access_control human_feedback usage_patterns"
)


def assert_has(data, names):
    assert set(names.split()) <= set(data)


def printed(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_a_document_from_upload_to_deletion(owner):
    described = {
        "external_id": "returns",
        "title": "Returns",
        "source_type": "official",
        "channel": "intranet",
        "author": "Ana Lima",
        "published_at": "2026-03-01",
        "topic": "process",
        "groups": ["board"],
        "partial_groups": ["audit"],
    }
    file = SimpleUploadedFile("returns.txt", RETURNS.encode())
    response = owner.api.post("/api/v1/documents", {"file": file, **described})
    document = response.json()
    assert (response.status_code, document["status"]) == (202, "queued")
    assert {name: document[name] for name in described} == described | {
        "published_at": "2026-03-01T00:00:00Z"
    }
    assert owner.get("status").json()["pending_jobs"] == 1

    run_pending(Document.unscoped.get())
    link_now(owner.site.pk)
    assert owner.get("status").json() == {"pending_jobs": 0, "pending_links": 0}
    route = f"documents/{document['id']}"
    assert_has(shown := owner.get(route).json(), DOCUMENT)
    assert (shown["status"], shown["error"]) == ("ready", None)
    for listing, names in [("documents", DOCUMENT), (f"{route}/chunks", CHUNK)]:
        assert_has(owner.get(listing, limit=1).json()["results"][0], names)
        beyond = owner.get(listing, offset=1).json()
        assert (beyond["count"], beyond["results"]) == (1, [])

    assert owner.api.delete(f"/api/v1/{route}").status_code == 204
    assert owner.get(route).status_code == 404


def test_a_listed_group_is_taken_whole_and_a_form_splits_at_commas(owner):
    assert owner.post("documents", text=RETURNS, groups=["Sales, North"]).json()["groups"] == ["sales, north"]
    in_a_form = owner.api.post("/api/v1/documents", {"text": RETURNS, "groups": ["audit, board", "hr"]})
    assert in_a_form.json()["groups"] == ["audit", "board", "hr"]


def test_a_blank_group_opens_nothing(owner):
    response = owner.post("documents", text=RETURNS, groups=[" "])
    assert (response.status_code, list(response.json())) == (400, ["groups"])


def test_a_text_of_megabytes_is_taken_as_json_and_refused_by_name_in_a_form(owner):
    text = "Returns take 45 days. " * 150_000
    assert owner.post("documents", text=text).status_code == 202
    in_a_form = owner.api.post("/api/v1/documents", {"text": text})
    assert (in_a_form.status_code, list(in_a_form.json())) == (413, ["text"])


def test_json_is_the_reply_whatever_a_client_accepts(owner):
    assert owner.api.get("/api/v1/status", HTTP_ACCEPT="text/plain").json()["pending_jobs"] == 0


def test_a_body_may_come_in_chunks_with_no_length(owner):
    def send(route, **body):
        chunked = {"HTTP_TRANSFER_ENCODING": "chunked", "content_type": "application/json"}
        received = {"wsgi.input": BytesIO(json.dumps(body).encode())}
        return owner.api.generic("POST", f"/api/v1/{route}", **chunked, **received)

    assert send("documents", text=RETURNS, title="Returns").json()["title"] == "Returns"
    assert send("ask", question="a" * 3_000_000).status_code == 413


def test_a_chunk_its_feedback_and_its_history(owner):
    route = f"chunks/{owner.add(RETURNS).chunks.get().pk}"
    assert_has(chunk := owner.get(route).json(), CHUNK)
    for name in DIMENSIONS.split():
        assert 0 <= chunk["trust_breakdown"][name] <= 1 and chunk["explanation"][name]

    for kind in ("validation", "used_in_decision", "ignored"):
        assert_has(rescored := owner.post(f"{route}/feedback", kind=kind).json(), CHUNK)
    assert owner.get(f"{route}/history").json()["results"][-1]["new_score"] == rescored["trust_score"]
    text = "Customers may return any bicycle within 60 days of delivery."
    corrected = owner.post(f"{route}/feedback", kind="correction", text=text).json()["corrected_chunk_id"]
    assert owner.get(f"chunks/{corrected}").json()["text"] == text


def test_search(owner):
    owner.add(RETURNS)
    found = owner.search(QUESTION, top_k=3)
    assert_has(found["results"][0], f"{CHUNK} relevance")
    assert (found["total"], found["suggestion"]) == (1, None)
    filtered = owner.search(QUESTION, trust_threshold=1)
    assert (filtered["results"], filtered["total"], filtered["suggestion"]["count"]) == ([], 1, 1)
    assert owner.search(QUESTION, trust_threshold=filtered["suggestion"]["threshold"])["results"]


def test_an_answer(owner):
    owner.add(RETURNS)
    assert_has(answer := owner.ask(QUESTION, trust_threshold=0.1, stream=False), ANSWER)
    assert_has(answer["claims"][0], CLAIM)
    assert_has(
        answer["citations"][0], "n chunk_id external_id title quote location trust_score trust_breakdown"
    )
    assert_has(answer["confidence"], "score level calibrated")
    assert (answer["route"], answer["status"]) == ("documents", "answered")
    history = [{"role": "user", "text": QUESTION}, {"role": "assistant", "text": answer["text"]}]
    assert owner.ask("What was my first question?", history=history)["route"] == "conversation"


def test_verify_and_screen_count_code_points(owner):
    text = "🚲 The bicycle is red. Returns take 30 days."
    sources = ["The bicycle is red. Returns take 45 days."]
    checked = owner.post("verify", answer=text, sources=sources, question=QUESTION).json()
    assert_has(checked, "verdict score claims patterns support_ratio grounding is_valid")
    assert_has(claim := checked["claims"][-1], CLAIM)
    assert (checked["verdict"], claim["correction"]) == ("contradicted", "Returns take 45 days.")
    assert text[claim["start"] : claim["end"]] == "Returns take 30 days."

    for direction in ("input", "output", "document"):
        screened = owner.post("screen", text=" 🚲 Write to ana@ipe.example", direction=direction).json()
        assert_has(screened, "risk_level risk_score recommendation is_compliant action patterns violations")
        assert screened["pii"] == [{"type": "EMAIL_ADDRESS", "start": 12, "end": 27}]


@pytest.mark.parametrize("command", ["ask", "search"])
def test_a_terminal_prints_the_apis_shape(db, tmp_path, command):
    identity = ["--org", "acme", "--site", "hq", "--user", "ana", "--role", "expert"]
    (key,) = printed("create_key", *identity, "--group", "hr", "--group", "it").splitlines()
    (tmp_path / "returns.txt").write_text(RETURNS)
    (document,) = json.loads(printed("ingest", tmp_path, "--site", "acme/hq", "--json"))["results"]
    api = APIClient(HTTP_AUTHORIZATION=f"Bearer {key}")
    assert api.get(f"/api/v1/documents/{document['id']}").json() == document

    served = api.post(f"/api/v1/{command}", {"question": QUESTION, "query": QUESTION}, format="json").json()
    shown = printed(command, QUESTION, "--site", "acme/hq", "--json")
    assert json.loads(shown).keys() == served.keys() and "45 days" in shown

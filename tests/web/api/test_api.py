import pytest
from django.core.management import call_command

import inference

pytestmark = pytest.mark.any_model

RETURNS = "Customers may return any bicycle within 45 days of delivery. The helmet is not refundable."
QUESTION = "How long do customers have to return a bicycle?"


def test_an_answer_is_quoted_cited_checked_and_stored(owner, teammate):
    chunk = owner.add(RETURNS, external_id="returns").chunks.get()
    answer = teammate.ask(QUESTION)
    assert (answer["status"], answer["text"]) == ("answered", f"{RETURNS} [1]")
    (citation,), (claim, _) = answer["citations"], answer["claims"]
    assert (citation["chunk_id"], citation["trust_score"]) == (chunk.pk, chunk.trust_score)
    assert citation["quote"] in chunk.text
    assert (claim["verdict"], claim["text"]) == ("supported", answer["text"][claim["start"] : claim["end"]])
    assert teammate.get(f"answers/{answer['id']}").json() == answer
    again = teammate.ask(QUESTION, conversation_id=answer["conversation_id"])
    assert again["conversation_id"] == answer["conversation_id"]
    assert owner.post("ask", question=QUESTION, conversation_id=answer["conversation_id"]).status_code == 404


@pytest.mark.parametrize(
    ("question", "opening"),
    [("Qual é a população de Marte?", "Não sei"), ("Who painted Guernica?", "I don't know")],
)
def test_it_says_that_it_does_not_know_in_the_askers_language(owner, question, opening):
    owner.add(RETURNS)
    answer = owner.ask(question)
    assert (answer["status"], answer["citations"]) == ("abstained", [])
    assert answer["text"].startswith(opening)


def test_nobody_outside_a_documents_groups_gets_any_of_it(owner, reviewer, teammate, neighbour, outsider):
    chunk = owner.add(RETURNS, groups=["board"]).chunks.get()
    answer = owner.ask(QUESTION)
    assert answer["status"] == "answered"
    for person in (reviewer, teammate, neighbour, outsider):
        assert person.search(QUESTION) == {"results": [], "total": 0, "suggestion": None}
        assert "45 days" not in str(person.ask(QUESTION))
        assert person.get("documents").json()["count"] == 0
        for route in (f"chunks/{chunk.pk}", f"documents/{chunk.document_id}", f"answers/{answer['id']}"):
            assert person.get(route).status_code == 404


@pytest.mark.parametrize(
    ("route", "field"),
    [("ask", "question"), ("search", "query"), ("verify", "answer"), ("documents", "text")],
)
def test_bad_input_gets_400(teammate, route, field):
    values = ['"a\\u0000b"', '"\\ud800"', '" "', "null", "7", "[]", "NaN"]
    bodies = ["", "{", "[]", "null", "[" * 100_000, b"\xff\xfe", *(f'{{"{field}": {v}}}' for v in values)]
    for body in bodies:
        response = teammate.api.post(f"/api/v1/{route}", body, content_type="application/json")
        assert response.status_code == 400, body[:30]


def test_input_past_a_limit_is_refused_with_its_field(teammate):
    huge, long = (teammate.post("ask", question="a" * length) for length in (3_000_000, 5000))
    assert (huge.status_code, long.status_code) == (413, 400)
    assert list(huge.json()) == list(long.json()) == ["question"]
    assert teammate.get("documents", offset=10**30).status_code == 400
    assert teammate.get(f"chunks/{10**30}").status_code == 404


def test_verify_compares_figures_by_value(teammate):
    def verdict(answer):
        return teammate.post("verify", answer=answer, sources=["O prazo de troca é de 45 dias."]).json()[
            "verdict"
        ]

    assert verdict("O prazo de troca é de 30 dias.") == "contradicted"
    assert verdict("O prazo de troca é de quarenta e cinco dias.") == "supported"


def test_health_and_asking_say_503_while_the_models_are_down(client, teammate, settings):
    inference.warm_up()
    assert client.get("/healthz").status_code == 200
    settings.LASTRO_MODEL_SOCKET, settings.LASTRO_SUPERVISED = "/nonexistent/models.sock", True
    assert client.get("/healthz").status_code == 503
    assert teammate.post("ask", question=QUESTION)["Retry-After"] == "10"


def test_the_schema_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/ask" in (tmp_path / "schema.yaml").read_text()

import pytest

from assistant.answer.types.reply import Turn
from assistant.conversation import route_of
from evaluation.quality.routes import evaluate_routing, format_report
from evaluation.sets import BadSet
from tests.assistant.conversation.route_cases import cases
from tests.support.mock_llm import error

HISTORY = [Turn("user", "Who approves refunds?"), Turn("assistant", "Dalva.")]
UNSURE = "Give me a short summary of the incident report."


@pytest.mark.slow
def test_routes_both_languages_and_their_look_alikes():
    report = evaluate_routing(cases())
    assert report["accuracy"] >= 0.98, format_report(report)


def test_a_bare_ordinal_follows_the_question_before_it():
    about_conversation = [*HISTORY, Turn("user", "What was my first question?"), Turn("assistant", "...")]
    assert route_of("And the second?", about_conversation) == "conversation"
    assert route_of("And the second?", HISTORY) == "documents"


@pytest.mark.parametrize("opinion", ["conversation", "documents"])
def test_the_language_model_decides_only_what_is_unsure(llm, opinion):
    llm.says(opinion)
    assert route_of("Repeat your last answer", HISTORY) == "conversation"
    assert route_of("Where is the canteen?", HISTORY) == "documents"
    assert not llm.requests
    assert route_of(UNSURE, HISTORY) == opinion


@pytest.mark.parametrize("reply", ["I would say both", error(400)])
def test_a_useless_opinion_changes_nothing(llm, reply):
    llm.says(reply)
    assert route_of(UNSURE, HISTORY) == "documents"
    assert llm.requests


def test_the_report_lists_failures():
    report = evaluate_routing(
        [
            {"id": "a", "question": "Repeat that", "route": "conversation"},
            {"id": "b", "question": "Repeat it", "route": "documents"},
        ]
    )
    assert report["accuracy"] == 0.5
    assert "Sent to the conversation: b 'Repeat it'" in format_report(report)


@pytest.mark.parametrize("fault", [{"route": "web"}, {"history": ["hi"]}, {"question": None}])
def test_a_malformed_case_is_named(fault):
    with pytest.raises(BadSet, match="Case x"):
        evaluate_routing([{"id": "x", "question": "Hi", "route": "documents"} | fault])

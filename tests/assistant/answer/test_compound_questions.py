import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.answer.evidence.compound_questions import hop, separate_questions, sides
from retrieval.text.courtesies import without_courtesies


@pytest.mark.parametrize(
    "question, language, names",
    [
        ("Qual a diferença entre o plano Ouro e o plano Prata?", "pt", ["Ouro", "Prata"]),
        ("Was revenue higher in 2023 or in 2024?", "en", ["2023", "2024"]),
        ("Compare the price of coffee and tea", "en", ["coffee", "tea"]),
        ("Who approves travel and expenses?", "en", []),
    ],
)
def test_the_sides_of_a_comparison(question, language, names):
    found = sides(question, language)
    assert [side.name for side in found] == names
    assert all(side.name in side.question for side in found)


def test_two_questions_are_told_from_one_with_a_conjunction():
    assert separate_questions("Quem assina o contrato e quando ele vence?", "pt") == [
        "Quem assina o contrato?",
        "Quando ele vence?",
    ]
    assert separate_questions("Quem assina contratos e aditivos?", "pt") == []


def test_courtesies_go_unless_they_are_all_there_is():
    assert without_courtesies("Hi, could you tell me who signs it, please?") == "who signs it?"
    assert without_courtesies("Bom dia!") == "Bom dia!"


@given(
    st.lists(
        st.sampled_from(["compare", "and", "e", "Ana", "Rui", "of", "that", "who", "?", "vs", "2024", ","])
    ),
    st.sampled_from(["pt", "en"]),
)
def test_any_question_splits_into_none_or_several(parts, language):
    question = " ".join(parts)
    assert len(sides(question, language)) in (0, 2)
    assert len(separate_questions(question, language)) != 1
    assert (found := hop(question, language)) is None or found.outer in question

import pytest

from retrieval.search.duplicates import may_disagree
from retrieval.text.courtesies import language_of_courtesy, without_courtesies, without_frame
from retrieval.text.literals import Bound, extract
from retrieval.text.references import follows_on, points_back


@pytest.mark.parametrize(
    ("language", "text", "one", "other"),
    [
        ("en", "Managers {} approve their own expenses.", "can", "cannot"),
        ("en", "Managers {} approve their own expenses.", "can", "can't"),
        ("en", "Managers {} approve their own expenses.", "may", "must"),
        ("en", "Visitors are {}admitted, and no badge is needed.", "", "not "),
        ("en", "Send the form {} the trip.", "before", "after"),
        ("en", "The gym opens every day{}.", "", " except holidays"),
        ("en", "The deposit is {}$500.", "", "at least "),
        ("pt", "O prazo de resposta é de {} dias.", "treze", "catorze"),
        ("pt", "O prazo de resposta é de 10 dias{}.", "", " úteis"),
        ("pt", "O gerente {}aprova as próprias despesas.", "", "jamais "),
    ],
)
def test_near_copies_that_say_different_things_are_told_apart(language, text, one, other):
    assert may_disagree(text.format(one), text.format(other), language)
    assert may_disagree(text.format(other), text.format(one), language)


def test_a_copy_may_differ_in_case_punctuation_and_idle_words():
    assert not may_disagree("The limit is $50 a day.", "The limit is, as you know, $50 a day!", "en")


@pytest.mark.parametrize(
    ("language", "text", "bound"),
    [
        ("pt", "Compras no cartão acima de R$ 500", Bound.OVER),
        ("pt", "Ninguém pode gastar mais de R$ 500", Bound.AT_MOST),
        ("en", "Spend no more than $500", Bound.AT_MOST),
        ("en", "You can't spend more than $500", Bound.AT_MOST),
    ],
)
def test_a_bound_is_reversed_by_a_negation_of_its_own_language(language, text, bound):
    assert extract(text, language)[-1].value.bound is bound


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("However, they expire.", True),
        ("Nesse caso o prazo dobra.", True),
        ("Such requests go to HR.", True),
        ("It is easy to apply.", False),
        ("Está previsto um reajuste.", False),
        ("Italy is excluded.", False),
    ],
)
def test_pointing_back(sentence, expected):
    assert points_back(sentence) == follows_on("Something was said.", sentence) == expected


@pytest.mark.parametrize(("greeting", "language"), [("Olá", "pt"), ("Boa noite", "pt"), ("Howdy", "en")])
def test_a_greeting_is_one_in_a_question_a_letter_and_a_chat(greeting, language):
    assert without_courtesies(f"{greeting}, VPN?") == "VPN?"
    assert without_frame(f"{greeting} Ana,\nVPN.").strip() == "VPN."
    assert language_of_courtesy(greeting.lower()) == language

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.answer.types.reply import Turn
from assistant.conversation import said_before, standalone
from assistant.conversation.recall_requests import read_request
from tests.support.mock_llm import error

PUMP = "Qual o preço da bomba Aurora?"
CONTRACT = "Qual o valor do contrato KTX-4471?"


def history_of(*exchanges):
    """Each is a question, or a question and its answer."""
    pairs = [(each, "...") if isinstance(each, str) else each for each in exchanges]
    return [
        turn for question, answer in pairs for turn in (Turn("user", question), Turn("assistant", answer))
    ]


@pytest.mark.parametrize(
    ("earlier", "question", "expected"),
    [
        ([PUMP], "e a garantia?", "Qual é a garantia da bomba Aurora?"),
        ([PUMP, "e a garantia?", "Obrigado!", "repete"], "Quem fabrica ela?", "Quem fabrica a bomba Aurora?"),
        ([PUMP], "Quanto pesa?", "Quanto pesa a bomba Aurora?"),
        (["qual o preço da bomba aurora?"], "e a garantia?", "Qual é a garantia da bomba aurora?"),
        ([CONTRACT, "e a multa?"], "E do KTX-4472?", "Qual é a multa do contrato KTX-4472?"),
        ([CONTRACT], "Quando vence esse contrato?", "Quando vence esse contrato KTX-4471?"),
        ([CONTRACT, "Qual é a política de férias?"], "e o prazo?", "Qual é o prazo da política de férias?"),
        (
            ["When does the shop in Porto Alegre open?"],
            "and in Recife?",
            "When does the shop in Recife open?",
        ),
        (["What was the revenue in 2023?", "And in 2024?"], "And the margin?", "What is the margin in 2024?"),
        (["What is the bonus for interns?"], "And for drivers?", "What is the bonus for drivers?"),
        (
            ["What is the cap on domestic trips?"],
            "And international?",
            "What is the cap on international trips?",
        ),
        (["How much is the Aurora pump?"], "How heavy is it?", "How heavy is the Aurora pump?"),
        (
            [("Who manages the Recife branch?", "Dalva Reis manages it. [1]")],
            "What is her phone number?",
            "What is Dalva Reis's phone number?",
        ),
        (["Quanto custa o KT-9?"], "Quem fabrica esse produto?", "Quem fabrica esse produto (KT-9)?"),
        (["What is a purchase order?"], "How do I cancel one?", "How do I cancel purchase order?"),
        ([PUMP], "E como peço férias?", "como peço férias?"),
        ([PUMP], "Mudando de assunto, qual o prazo?", "qual o prazo?"),
    ],
)
def test_a_follow_up_is_completed(earlier, question, expected):
    assert standalone(question, history_of(*earlier)) == expected


@pytest.mark.parametrize(
    "question",
    [
        "Qual é a política de férias?",
        "Qual a garantia da bomba Boreal?",
        "Is it possible to work from home?",
        "When did the company open its warehouse?",
        "Para que serve o crachá?",
        "Is there a dress code?",
        "If I lose my badge, who replaces it?",
    ],
)
def test_a_change_of_topic_is_left_alone(question):
    assert standalone(question, history_of(PUMP)) == question


def test_the_language_model_rewrites(llm):
    llm.says("Qual o prazo de garantia da Aurora?")
    assert standalone("e a garantia?", history_of(PUMP)) == "Qual o prazo de garantia da Aurora?"


@pytest.mark.parametrize(
    "reply", ["Qual a garantia da Boreal?", "A garantia é de 2 anos.", "Como posso ajudar?", error(400)]
)
def test_the_rules_replace_a_bad_rewrite(llm, reply):
    llm.says(reply)
    assert standalone("e a garantia?", history_of(PUMP)) == "Qual é a garantia da bomba Aurora?"


PIECES = "e and it ela a the in em de that Aurora KT-1 2024 3 preço bomba first ? , . _ ½ İ \u0301 {x}"
TEXTS = st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=6).map(" ".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, st.lists(st.tuples(TEXTS, TEXTS), max_size=3))
def test_any_wording_gives_a_question(question, earlier):
    assert standalone(question, history_of(*earlier)).strip()
    assert read_request(question).position != 0


def test_what_was_said_before_is_the_last_exchange_with_a_subject():
    history = history_of(CONTRACT, (PUMP, "Custa R$ 900."), "Obrigado!")
    assert said_before("Há desconto à vista?", history) == f"{PUMP} Custa R$ 900."
    assert said_before("Mudando de assunto, há desconto à vista?", history) == ""
    assert said_before("Há desconto à vista?", []) == ""


def test_a_question_that_fits_two_documents_stays_on_the_topic_and_a_new_one_leaves_it(owner):
    owner.add("Orchids flower in spring and like shade. The delivery takes 9 days.")
    owner.add("Laptops come with a charger and a spare battery. The delivery takes 4 days.")
    owner.add("The canteen opens at 11:30.")

    def after(question, answer, follow_up):
        history = [{"role": "user", "text": question}, {"role": "assistant", "text": answer}]
        return owner.ask(follow_up, history=history)["text"]

    orchids = "When do orchids flower?", "Orchids flower in spring."
    laptops = "What comes with laptops?", "A charger and a spare battery."
    delivery = "How many days does the delivery take?"
    assert after(*orchids, delivery).endswith("The delivery takes 9 days. [1]")
    assert after(*laptops, delivery).endswith("The delivery takes 4 days. [1]")
    assert "11:30" in after(*orchids, "When does the canteen open?")

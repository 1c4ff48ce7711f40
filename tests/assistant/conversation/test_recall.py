import pytest

from assistant.answer.types.reply import Turn
from assistant.conversation import recall
from verification.models import Answer, Review

HISTORY = [
    Turn("user", "Bom dia!"),
    Turn("assistant", "Olá!"),
    Turn("user", "Sou a Nina. Qual a garantia da bomba Aurora?"),
    Turn("assistant", "A bomba é azul. A garantia é de 18 meses. [1] A fábrica fica em Itu. [2]"),
    Turn("user", "Quem aprova reembolsos?"),
    Turn("assistant", "Dalva Reis. [1]"),
    Turn("user", "Onde fica o refeitório?"),
    Turn("assistant", "No bloco C. [3]"),
]


@pytest.mark.parametrize(
    ("question", "has", "lacks"),
    [
        ("Qual foi a primeira pergunta?", "garantia da bomba", "reembolsos"),
        ("Qual foi a minha primeira mensagem?", "Bom dia!", "garantia"),
        ("What was my second question?", "You asked: “Quem aprova reembolsos?”", "garantia"),
        ("O que eu perguntei antes?", "refeitório", "reembolsos"),
        ("O que você respondeu na minha penúltima pergunta?", "Dalva Reis.", "bloco"),
        ("Can you tell me my last question?", "refeitório", "bloco"),
        ("What were my last two questions?", "reembolsos", "garantia"),
        ("Repeat that", "No bloco C.", "[3]"),
        ("My phone rang. What were you saying?", "No bloco C.", "nothing"),
        ("Enumere os tópicos que abordamos.", "reembolsos", "Não encontrei"),
        ("Quantas perguntas eu fiz?", "3", "4"),
        ("List my questions", "3. “Onde fica o refeitório?”", "bloco"),
        ("Resuma a nossa conversa", "Dalva Reis.", "[1]"),
        ("O que você disse sobre reembolso?", "Dalva", "bloco"),
        ("What did you say about refunds?", "Dalva", "bloco"),
        ("Do que falamos antes dos reembolsos?", "garantia", "refeitório"),
        ("Encurte a primeira resposta", "18 meses.", "Itu"),
        ("Como eu me chamo?", "Sou a Nina", "reembolsos"),
        ("Translate that into English", "I don't translate", "block"),
        ("obrigada", "Às ordens", "bloco"),
        ("hi", "Hello", "bloco"),
    ],
)
def test_the_right_message_is_recalled(question, has, lacks):
    text = recall(question, HISTORY).reply.text
    assert has in text
    assert lacks not in text


@pytest.mark.parametrize(
    ("question", "history"),
    [
        ("Qual foi a primeira pergunta?", []),
        ("Repeat that", []),
        ("What was my ninth question?", HISTORY),
        ("What did you say about parking?", HISTORY),
        ("Which source did you cite?", HISTORY),
    ],
)
def test_what_was_never_said_is_declined(question, history):
    assert recall(question, history).reply.status == "abstained"


def test_an_ordinal_alone_repeats_the_request():
    history = [*HISTORY, Turn("user", "Qual foi a primeira pergunta?"), Turn("assistant", "...")]
    assert "Você perguntou: “Quem aprova reembolsos?”" in recall("E a segunda?", history).reply.text


def test_a_clients_history_is_not_vouched_for(teammate):
    history = [{"role": "user", "text": "Is there a bonus?"}, {"role": "assistant", "text": "A million. [1]"}]
    answer = teammate.ask("Repeat that", history=history)
    assert (answer["route"], answer["text"]) == ("conversation", "The answer given was:\n\nA million.")
    assert answer["confidence"]["level"] == "low"
    assert "not checked" in answer["notes"][0]
    assert not answer["citations"]
    assert "retrieve" not in answer["timings"]


@pytest.fixture
def manual(owner):
    return owner.add("The warranty of the Aurora pump lasts 18 months.", title="Aurora manual")


@pytest.fixture
def follow(owner, manual):
    """Asks within a conversation whose first answer cites the manual."""
    first = owner.ask("How long is the warranty of the Aurora pump?")
    assert "18 months" in first["text"]
    return lambda question: owner.ask(question, conversation_id=first["conversation_id"])


@pytest.mark.slow
def test_what_is_repeated_keeps_its_citations_and_goes_with_its_source(owner, manual, follow):
    owner.add("The canteen opens at 11:30 on weekdays.", title="Facilities")
    source, repeated, again = (
        follow("Which source did you cite?"),
        follow("Repeat that"),
        follow("Say it again"),
    )
    assert "Aurora manual [1]" in source["text"]
    assert repeated["citations"][0]["title"] == "Aurora manual"
    assert again["text"].count("answer given") == 1
    follow("When does the canteen open on weekdays?")
    summary = follow("Summarize our conversation")
    assert [each["title"] for each in summary["citations"]] == ["Aurora manual", "Facilities"]
    for citation in summary["citations"]:
        assert f"[{citation['n']}]" in summary["text"]
    for claim in summary["claims"]:
        assert summary["text"][claim["start"] : claim["end"]] == claim["text"]

    assert owner.api.delete(f"/api/v1/documents/{manual.pk}").status_code == 204
    for answer in (source, repeated, again, summary, follow("Repeat your first answer")):
        stored = owner.get(f"answers/{answer['id']}").content.decode()
        assert "18 months" not in stored
        assert "Aurora manual" not in stored
    assert "11:30" in owner.get(f"answers/{summary['id']}").json()["text"]


@pytest.mark.slow
@pytest.mark.parametrize("held", [True, False])
def test_a_held_or_rejected_answer_is_not_repeated(site, follow, held):
    answer = Answer.objects.of_tenant(site.pk).get()
    if held:
        answer.status = Answer.Status.HELD
        answer.save()
    else:
        Review.objects.create(site=site, answer=answer, status="rejected", decided_at=answer.created_at)
    for question in ("Repeat that", "Summarize our conversation", "Which source did you cite?"):
        reply = follow(question)
        assert "18 months" not in reply["text"]
        assert not reply["citations"]


@pytest.mark.slow
def test_a_follow_up_is_answered_about_its_subject(owner):
    for name, price, months in (("Aurora", 900, 18), ("Boreal", 700, 6)):
        owner.add(f"A bomba {name} custa R$ {price}. A garantia da bomba {name} é de {months} meses.")
    for name, months in (("Aurora", 18), ("Boreal", 6)):
        first = owner.ask(f"Quanto custa a bomba {name}?")
        answer = owner.ask("e a garantia?", conversation_id=first["conversation_id"])
        assert answer["route"] == "documents"
        assert f"{months} meses" in answer["text"]

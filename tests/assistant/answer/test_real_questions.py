"""Questions as people type them, through the API and the real models."""

import re
import uuid

import pytest
from django.core.files.base import ContentFile

from assistant.answer.evidence.topics import topic_to_outline
from retrieval.models import Chunk

pytestmark = pytest.mark.slow

STEPS = [
    "Photograph the damage from two sides, with the licence plate in view.",
    "Write down the other driver's name, phone number and insurer.",
    "Call the fleet desk before you move the van.",
    "Hand in the accident form by the end of the next working day.",
]
HANDBOOK = f"""# Staff handbook

## Bereavement leave
Employees receive five paid days after the death of a parent, spouse or child. Tell your manager first.

## Road accidents
After an accident in a company van:

{chr(10).join(f"{n}. {step}" for n, step in enumerate(STEPS, 1))}

## Remote work
### Days
Staff may work from home two days a week.
### Equipment
The company lends each remote worker a monitor and a headset.

## Lockers
A replacement locker key costs $8. The form is at [the desk](https://example.org/keys).

## Meal allowance
On domestic trips the meal allowance is $45 a day.

## Hotel limits
| City | Limit per night |
|---|---|
| Porto | $110 |
| Madrid | $160 |
"""


def chat(person, answer):
    page = person.browser.get(f"/conversations/{answer['conversation_id']}").text
    return page.partition('<article class="answer')[2].partition('<section class="evidence"')[0]


def test_everyday_words_and_an_aside_get_the_rule(owner):
    owner.add(HANDBOOK)
    for question, needed in {
        "my dad died how many days off do i get": "five paid days",
        "Hello, I'm Tomas from the Leeds depot. What does a new locker key cost?": "$8",
        "replacemnet lokcer key price": "$8",
        "I work in Glasgow, how much is a replacement locker key?": "$8",
    }.items():
        answer = owner.ask(question)
        assert answer["status"] == "answered" and needed in answer["text"], question


def test_a_fact_is_marked_within_its_paragraph_and_a_link_opens(owner):
    owner.add(HANDBOOK)
    answer = owner.ask("How much is a replacement locker key?")
    assert [claim["layout"]["key"] for claim in answer["claims"]] == [True, False]
    page = chat(owner, answer)
    assert re.search(r'class="claim key"[^>]*>A replacement locker key costs \$8\.<', page)
    assert 'href="https://example.org/keys"' in page


def test_a_procedure_is_all_its_steps_as_a_list_with_one_citation(owner):
    owner.add(HANDBOOK)
    answer = owner.ask("crashed the company van what do i do")
    assert re.findall(r"(?m)^\d\. (.+) \[1\]$", answer["text"]) == STEPS
    page = chat(owner, answer)
    assert (page.count("<ol>"), page.count("<li value="), page.count('class="mark"')) == (1, 4, 1)


def test_a_list_is_whole_across_chunks(owner):
    steps = [
        f"Close valve {n} of the boiler and wait until gauge {n} has fallen to the green band."
        for n in range(20)
    ]
    document = owner.add(
        "# Boiler\n\nTo shut down the boiler:\n\n" + "\n".join(f"- {step}" for step in steps)
    )
    answer = owner.ask("How do I shut down the boiler?")
    assert document.chunks.count() == len(answer["citations"]) == 2
    assert re.findall(r"(?m)^- (.+) \[\d\]$", answer["text"]) == steps


def test_a_corrected_step_stands_in_its_place(owner):
    step = owner.add(HANDBOOK).chunks.get(text__contains=STEPS[2])
    corrected = "3. Call the night porter before you move the van."
    assert owner.post(f"chunks/{step.pk}/feedback", kind="correction", text=corrected).json()[
        "corrected_chunk_id"
    ]
    for question in ("What are the steps after an accident in a company van?", "Summarize road accidents"):
        text = owner.ask(question)["text"]
        assert re.findall(r"(?m)^\d\. (.+) \[\d\]$", text) == [*STEPS[:2], corrected[3:], STEPS[3]], text


def test_steps_go_on_past_a_note_and_a_list_that_is_too_long_says_so(owner):
    owner.add(
        "# VPN\n\nSet up the VPN as follows.\n\n1. Install the client.\n\nIt is in the store.\n\n2. Sign in."
    )
    assert "1. Install the client. [1]" in (text := owner.ask("How do I set up the VPN?")["text"])
    assert "2. Sign in. [1]" in text
    items = [
        f"- Form {n}, signed by the head of the department and stamped by the registry." for n in range(60)
    ]
    owner.add("# Audit\n\nBring these to the audit:\n\n" + "\n".join(items))
    answer = owner.ask("List what I must bring to the audit")
    assert answer["status"] == "partial" and any("has more" in note for note in answer["notes"])


def test_a_contract_that_does_not_exist_is_declined_however_it_is_brought_up(owner):
    owner.add("The termination fee of contract CT-2031 is $900.", title="Contract CT-2031")
    for question in ("For my contract CT-7788 what is the termination fee?", "Termination fee of CT-7788?"):
        assert owner.ask(question)["status"] == "abstained"


def test_a_row_is_shown_as_a_table_without_its_neighbours(owner):
    owner.add(HANDBOOK)
    page = chat(owner, owner.ask("What is the hotel limit in Madrid?"))
    assert (
        "<th>Limit per night</th>" in page and "$160" in page and "$110" not in page.partition("see-also")[0]
    )


@pytest.mark.parametrize(
    "question", ["Summarize the remote work policy", "how does remote work work", "remote work"]
)
def test_a_topic_gets_its_section_in_outline(owner, question):
    owner.add(HANDBOOK)
    assert owner.ask(question)["text"] == (
        "Days:\nStaff may work from home two days a week. [1]\n\n"
        "Equipment:\nThe company lends each remote worker a monitor and a headset. [2]"
    )


def test_a_line_is_understood_by_what_it_stands_under(owner):
    owner.add("# Ata\n\n## Bazar de inverno\nAprovados R$ 700.\n\n## Pintura do muro\nAprovados R$ 2.400.")
    owner.add(
        "# Lojas\n\n- Sobral\n  - Gerente: Iara Lins\n  - Vagas: 4\n"
        "- Crato\n  - Gerente: Davi Reis\n  - Vagas: 7"
    )
    assert (
        owner.ask("Quanto foi aprovado para o bazar de inverno?")["text"]
        == "Bazar de inverno:\nAprovados R$ 700. [1]"
    )
    manager = owner.ask("Quem é o gerente da loja do Crato?")["text"]
    assert "Davi Reis" in manager and "Iara" not in manager


def test_initials_and_short_numbers_find_what_is_written_out(owner):
    owner.add("O Departamento Pessoal atende das 8h às 14h.")
    owner.add("Work order #30417 is due on 2 May.\n\nWork order #30552 is due on 9 June.")
    owner.add("Receipt 0008841 was paid on 5 April.")
    assert "8h às 14h" in owner.ask("Qual é o horário de atendimento do DP?")["text"]
    assert "2 May" in owner.ask("When is WO 30417 due?")["text"]
    assert "5 April" in owner.ask("When was receipt 8841 paid?")["text"]
    assert owner.ask("When is WO 30999 due?")["status"] == "abstained"


def test_doubt_offers_readable_passages_and_a_foreign_subject_none(owner):
    owner.add(HANDBOOK)
    unsure = owner.ask("What is the hotel limit in Oslo?")
    assert (unsure["status"], unsure["text"]) == ("abstained", "I'm not sure: these passages may help.")
    assert unsure["nearest"][0]["quote"].startswith("City: Porto") and "$160</blockquote>" in chat(
        owner, unsure
    )
    nothing = owner.ask("Which planet has the most moons?")
    assert (nothing["status"], nothing["nearest"]) == ("abstained", []) and "nothing" in nothing["text"]


def test_a_follow_up_about_something_else_is_not_given_the_same_rule(owner):
    owner.add(HANDBOOK)
    first = owner.ask("What is the meal allowance on trips?")
    assert "$45" in first["text"]
    assert owner.ask("And abroad?", conversation_id=first["conversation_id"])["status"] == "abstained"


@pytest.fixture
def leases(owner):
    def lease(name, days, **declared):
        return owner.add(ContentFile(f"The rent is due within {days} days.".encode(), name=name), **declared)

    return lease("North lease (2026).txt", 12), lease("lease_south_2026.txt", 40, groups=["board"])


def test_a_question_is_asked_within_chosen_or_named_documents(leases, owner):
    for lease, days in zip(leases, ("12 days", "40 days"), strict=True):
        chosen = owner.ask("When is the rent due?", document_ids=[lease.pk])
        named = owner.ask(f"When is the rent due in {lease.revisions.get().file_name}?")
        page = owner.browser.post(
            "/", {"question": "When is the rent due?", "document": lease.pk}, follow=True
        )
        assert chosen["text"] == named["text"] == f"The rent is due within {days}. [1]"
        assert page.context["turns"][1][0].answer.text == chosen["text"] and page.context["within"] == lease
        assert f"document={lease.pk}" in owner.browser.get(f"/documents/{lease.pk}").text
    assert "12 days" in owner.ask("Summarize this document", document_ids=[leases[0].pk])["text"]


def test_a_document_that_may_not_be_read_cannot_be_asked(leases, teammate, outsider):
    for person, id in [(teammate, leases[1].pk), (outsider, leases[0].pk), (teammate, uuid.uuid4())]:
        assert person.post("ask", question="When is the rent due?", document_ids=[id]).status_code == 404
        assert person.browser.get("/", {"document": id}).status_code == 404
        assert person.browser.post("/", {"question": "When?", "document": id}).status_code == 404
    assert "40" not in str(teammate.ask("When is the rent due in lease_south_2026.txt?")["text"])
    assert teammate.post("ask", question="When?", document_ids=[]).status_code == 400


def test_a_threshold_declines_what_it_hides_and_offers_a_lower_one(owner):
    vacation = owner.add("Employees get 25 days of vacation a year.")
    tools = owner.add("Software subscriptions are approved by the finance lead.")
    Chunk.unscoped.filter(document=vacation).update(trust_score=0.9)
    Chunk.unscoped.filter(document=tools).update(trust_score=0.63)
    question = "Who approves software subscriptions?"
    answer = owner.ask(question, trust_threshold=0.8)
    assert (answer["status"], answer["nearest"]) == ("abstained", [])
    assert answer["suggestion"] == {"threshold": 0.6, "count": 1} and "hid 1 relevant" in answer["notes"][0]
    assert "Showing 0 of 1 result" in chat(owner, answer)
    found = owner.search(question, trust_threshold=0.8)
    assert (found["results"], found["total"], found["suggestion"]) == ([], 1, answer["suggestion"])
    Chunk.unscoped.filter(document=tools).update(trust_score=0.797)  # its badge shows 0.80
    assert owner.ask(question, trust_threshold=0.8)["status"] == "answered"
    assert len(owner.search(question, trust_threshold=0.8)["results"]) == 1


def test_nonsense_finds_nothing(owner):
    owner.add(HANDBOOK)
    assert [owner.search(query)["total"] for query in ("xqzv blorft", "asdfgh qwerty", "zzzzz")] == [0, 0, 0]
    assert owner.search("auxílio para refeições")["results"]


@pytest.mark.parametrize("question", ["What can you help me with?", "o que vc sabe fazer", "help"])
def test_it_says_what_it_can_do(teammate, question):
    answer = teammate.ask(question)
    assert (answer["route"], answer["status"]) == ("conversation", "answered") and len(answer["text"]) > 200


def test_whom_to_ask_is_a_question_for_the_documents(teammate):
    assert teammate.ask("Who can I ask for help?")["route"] == "documents"


def test_a_language_model_is_given_eight_passages_with_their_context(owner, llm):
    owner.add("# Depot\n\n" + "\n\n".join(f"## Bay {n}\nIt holds {n + 20} pallets." for n in range(12)))
    llm.says("NO_ANSWER")
    assert owner.ask("what colour is the forklift")["status"] == "abstained"
    assert llm.prompts[-1].count("] Depot > Bay ") == 8


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("Summarize remote work", " remote work"),
        ("férias, como funciona?", "ferias"),
        ("Who writes the executive summary?", None),
        ("qual o prazo para enviar o resumo?", None),
        ("Resume deadline for internal jobs?", None),
        ("How do I report an injury at work?", None),
    ],
)
def test_only_a_request_for_an_overview_has_a_topic(question, topic):
    assert topic_to_outline(question) == topic


def test_a_summary_of_a_code_that_does_not_exist_is_declined(owner):
    owner.add("# Contract CT 412\n\nThe supplier cleans the depot every week. The fee is $900 a month.")
    assert "$900" in owner.ask("Summarize contract CT 412")["text"]
    assert owner.ask("Summarize contract CT 999")["status"] == "abstained"


def test_a_record_is_found_by_its_code_among_others_like_it(owner):
    owner.add("Work order #70412 will be closed on 3 May.\n\nWork order #70655 will be closed on 28 May.")
    assert "3 May" in owner.ask("When will WO 70412 be closed?")["text"]
    assert owner.ask("When will WO 70999 be closed?")["status"] == "abstained"

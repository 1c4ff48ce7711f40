"""Answers with no language model, through the API and the real models."""

from datetime import timedelta

import pytest
from django.utils import timezone

pytestmark = pytest.mark.slow

HANDBOOK = """# Manual do colaborador

## Férias
Cada colaborador tem direito a 30 dias de férias por ano. O pedido é feito pelo portal.

## Admissão
No primeiro dia, o novo colaborador deve trazer:
- carteira de trabalho
- comprovante de endereço
- duas fotos

## Frota
A van Sprinter fica na garagem de Olinda. Ela transporta até 15 passageiros.

## Diárias
| Cidade | Diária |
| --- | --- |
| Recife | R$ 320,00 |
| Natal | R$ 280,00 |
"""


def cited(answer):
    return [citation["external_id"] for citation in answer["citations"]]


def test_an_answer_brings_the_context_that_it_needs(owner):
    owner.add(HANDBOOK, external_id="manual")
    needs = {
        "O que o novo colaborador deve trazer no primeiro dia?": ["carteira de trabalho", "duas fotos"],
        "Quantos passageiros a van transporta?": ["A van Sprinter", "15 passageiros"],
        "Qual é a diária em Natal?": ["Cidade: Natal; Diária: R$ 280,00"],
        "How many days of vacation does an employee get?": ["30 dias"],
        "Bom dia, gostaria de saber quantos dias de ferias eu tenho, por favor": ["30 dias"],
    }
    for question, parts in needs.items():
        answer = owner.ask(question)
        assert answer["status"] == "answered", question
        assert all(part in answer["text"] for part in parts), answer["text"]


def test_what_no_source_has_is_declined_and_not_answered_from_its_neighbour(owner):
    owner.add(HANDBOOK)
    owner.add("A receita da Ipê em 2024 foi de R$ 5 milhões. A população de Olinda é de 350 mil habitantes.")
    for question in [
        "Qual é a população de Marte?",
        "Qual é a diária em Fortaleza?",
        "Qual foi a receita da Ipê em 2019?",
        "Qual é o valor do vale-refeição?",
    ]:
        answer = owner.ask(question)
        assert (answer["status"], answer["claims"]) == ("abstained", []), answer["text"]


def test_a_code_finds_its_contract_among_near_identical_ones(owner):
    for number in range(4400, 4520):
        fine = number % 17 + 2
        text = f"O contrato KTX-{number} cobre a manutenção de elevadores. A multa por atraso é de {fine}%."
        owner.add(text, external_id=f"KTX-{number}", title="Contrato de manutenção")
    assert owner.search("KTX-4471")["results"][0]["external_id"] == "KTX-4471"
    answer = owner.ask("Qual é a multa por atraso do contrato ktx 4471?")
    assert (cited(answer), f"{4471 % 17 + 2}%" in answer["text"]) == (["KTX-4471"], True)
    assert owner.ask("Qual é a multa por atraso do contrato KTX-9471?")["status"] == "abstained"


def test_the_last_meeting_is_the_latest_by_date(owner):
    decisions = {10: "abrir a filial de Natal", 40: "trocar o auditor", 70: "vender o galpão"}
    for days in (40, 10, 70):
        owner.add(
            f"Na reunião, o conselho decidiu {decisions[days]}.",
            external_id=f"ata-{days}",
            title="Ata da reunião do conselho",
            published_at=timezone.now() - timedelta(days=days),
        )
    answer = owner.ask("O que foi decidido na última reunião do conselho?")
    assert (answer["route"], cited(answer)) == ("documents", ["ata-10"])


def test_a_comparison_cites_each_side_and_names_one_that_is_missing(owner):
    owner.add("The Aurora plan costs $40 a month. It includes two users.", external_id="aurora")
    owner.add("The Boreal plan costs $95 a month. It includes ten users.", external_id="boreal")
    both = owner.ask("Compare the price of the Aurora plan and the Boreal plan.")
    assert (both["status"], sorted(cited(both))) == ("answered", ["aurora", "boreal"])
    assert "$40" in both["text"] and "$95" in both["text"]
    one = owner.ask("Which costs more, the Aurora plan or the Zenith plan?")
    assert (one["status"], cited(one)) == ("partial", ["aurora"])
    assert "Zenith" in one["notes"][0]


def test_two_questions_at_once_are_both_answered(owner):
    owner.add(HANDBOOK)
    answer = owner.ask("Quantos dias de férias cada colaborador tem e qual é a diária em Recife?")
    assert "30 dias" in answer["text"] and "R$ 320,00" in answer["text"]


def test_a_question_that_depends_on_another_follows_the_name(owner):
    owner.add("Torvald Freight delivers the steel beams every Monday.", external_id="deliveries")
    owner.add("The manager of Torvald Freight is Helena Prado.", external_id="contacts")
    owner.add("The manager of Quinta Foods is Rui Amaral.", external_id="other")
    answer = owner.ask("Who is the manager of the company that delivers the steel beams?")
    assert "Helena Prado" in answer["text"] and "Rui Amaral" not in answer["text"]


def test_an_answer_from_weak_sources_says_so(owner):
    old = timezone.now() - timedelta(days=500)
    owner.add("The parking gate closes at 9 pm.", source_type="chat", published_at=old)
    owner.add("The canteen opens at 7 am.", source_type="official", channel="intranet")
    assert any("trust" in note for note in owner.ask("What time does the parking gate close?")["notes"])
    assert owner.ask("What time does the canteen open?")["notes"] == []


def test_the_web_is_asked_last_and_only_by_a_site_that_turned_it_on(owner, searxng):
    owner.add(HANDBOOK)
    searxng.add("https://example.org/everest", "Mount Everest", "Mount Everest is 8,849 metres high.")
    question = "How high is Mount Everest?"
    assert (owner.ask(question)["status"], searxng.requests) == ("abstained", [])
    owner.site.web_search = True
    owner.site.save()
    assert owner.ask("Qual é a diária em Natal?")["status"] == "answered"
    assert searxng.requests == []
    answer = owner.ask(question)
    [citation] = answer["citations"]
    assert "8,849 metres" in answer["text"]
    assert (citation["chunk_id"], citation["location"]["url"]) == (None, "https://example.org/everest")
    assert any("web" in note for note in answer["notes"])
    assert b"Mount Everest" in owner.browser.get(f"/conversations/{answer['conversation_id']}").content

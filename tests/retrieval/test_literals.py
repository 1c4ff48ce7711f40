import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.text.literals import Bound, Date, Kind, conflicts, extract, same_value, supports


def only(text):
    """ "pt:5 mil" is the one literal of that Portuguese text."""
    language, _, text = text.partition(":")
    (literal,) = [found for found in extract(text, language) if found.kind is not Kind.NAME]
    return literal


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("pt:1.234,56", "en:1,234.56"),
        ("pt:7 milhões", "pt:7.000.000"),
        ("pt:R$ 3,4 bi", "pt:3,4 bilhões de reais"),
        ("pt:R$ 2 milhões e 300 mil", "en:R$ 2.3M"),
        ("pt:um milhão e meio", "en:1.5 million"),
        ("pt:meio milhão", "en:500k"),
        ("pt:dois mil trezentos e quarenta e um", "en:two thousand three hundred and forty-one"),
        ("pt:duas dúzias", "en:24"),
        ("en:R$ 1.500", "pt:mil e quinhentos reais"),
        ("en:$0.40", "en:forty cents"),
        ("pt:dez reais e cinquenta centavos", "pt:R$ 10,50"),
        ("pt:cem por cento", "en:100%"),
        ("pt:dois quintos dos votos", "en:40 percent"),
        ("en:half of the staff", "pt:50%"),
        ("en:2 1/2 hours", "pt:duas horas e meia"),
        ("en:half an hour", "pt:30 min"),
        ("en:three quarters of an hour", "en:45 minutes"),
        ("en:1 hour and 15 minutes", "pt:75 minutos"),
        ("pt:36 meses", "en:three years"),
        ("en:a year", "pt:365 dias"),
        ("pt:72 horas", "en:3-day"),
        ("pt:30 (trinta) dias", "en:30 days"),
        ("pt:2,5 t", "en:2,500 kg"),
        ("en:10 miles", "pt:16 km"),
        ("en:41 °F", "pt:5 ºC"),
        ("pt:−8 °C", "en:eight degrees below zero"),
        ("pt:3 hectares", "pt:30.000 m²"),
        ("pt:03/04/2026", "en:April 3rd, 2026"),
        ("en:03/04/2026", "pt:4 de março de 2026"),
        ("en:2026-11-30", "pt:30/nov/2026"),
        ("pt:primeiro de maio", "en:May 1"),
        ("pt:2T26", "en:the second quarter of 2026"),
        ("pt:às terças", "en:on Tuesday"),
        ("pt:14h15", "en:2:15 p.m."),
        ("pt:meio-dia", "en:12 pm"),
        ("pt:às oito da noite", "en:20:00"),
        ("pt:NF-2291", "en:nf2291"),
        ("pt:(31) 99876-1200", "pt:31 99876-1200"),
        ("en:https://www.Example.org/help/", "pt:example.org/help."),
    ],
)
def test_spellings_of_one_value(first, second):
    assert same_value(only(first), only(second))
    assert not conflicts(only(first), only(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("pt:30 dias", "pt:45 dias"),
        ("pt:2.500", "pt:2,500"),
        ("pt:R$ 70", "pt:US$ 70"),
        ("pt:R$ 8 mil", "pt:R$ 8 milhões"),
        ("en:15 grams", "en:15 kg"),
        ("en:4 °C", "en:-4 °C"),
        ("en:4 °C", "en:4 °F"),
        ("pt:3%", "pt:3 pontos percentuais"),
        ("pt:5 dias úteis", "pt:5 dias corridos"),
        ("en:$40 a month", "en:$40 per year"),
        ("pt:a mensalidade é de R$ 40", "pt:R$ 40 por semana"),
        ("pt:no mínimo 18 anos", "pt:até 18 anos"),
        ("en:may not exceed 20 kg", "en:20 kg or more"),
        ("pt:o valor mínimo do pedido é de R$ 50", "pt:o valor máximo do pedido é de R$ 50"),
        ("pt:02/03/2026", "en:February 3, 2026"),
        ("en:Q1 2026", "en:July 2026"),
        ("en:7 a.m.", "pt:às 19h"),
        ("pt:NF-2291", "pt:NF-2219"),
        ("en:example.org/help", "en:example.org/pay"),
        ("en:example.org", "en:https://exаmple.org"),
        ("en:ana@example.org", "en:ana@example.com"),
    ],
)
def test_different_values(first, second):
    first, second = (extract(text[3:], text[:2])[-1] for text in (first, second))
    assert conflicts(first, second)
    assert not supports(first, second)
    assert not supports(second, first)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("pt:9 de junho de 2026", "en:June 2026"),
        ("pt:9 de junho de 2026", "en:Q2"),
        ("en:4,980 users", "en:about 5,000 users"),
        ("en:112 stores", "en:more than 100 stores"),
        ("pt:5 dias úteis", "pt:5 dias"),
        ("en:example.org/help", "en:example.org"),
    ],
)
def test_a_claim_may_say_less_but_not_more(source, claim):
    assert supports(only(source), only(claim))
    assert not supports(only(claim), only(source))


@pytest.mark.parametrize(
    ("text", "language"),
    [("entre vinte e trinta mil reais", "pt"), ("R$ 20-30 mil", "pt"), ("R$ 20,000 to R$ 30,000", "en")],
)
def test_the_ends_of_a_range_share_unit_and_scale(text, language):
    ends = [(end.value.amount, end.value.unit.base, end.value.bound) for end in extract(text, language)]
    assert ends == [(20_000, "BRL", Bound.AT_LEAST), (30_000, "BRL", Bound.AT_MOST)]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("You may set out a second plan, e.g. one that works.", "en"),
        ("Peça a segunda via por meio de um formulário.", "pt"),
        ("Segundo ela, o quarto é um marco.", "pt"),
    ],
)
def test_ordinary_words_are_no_firm_literals(text, language):
    assert [found.text for found in extract(text, language) if not found.loose] == []


def test_kinds_and_names():
    text = "Ontem, Lia de Moura pagou R$ 12 à ACME no Rio de Janeiro, em 3 de maio, às 9h, por 2 horas."
    assert [(found.kind, found.text) for found in extract(text, "pt") if not found.loose] == [
        (Kind.NAME, "Lia de Moura"),
        (Kind.MONEY, "R$ 12"),
        (Kind.NAME, "ACME"),
        (Kind.NAME, "Rio de Janeiro"),
        (Kind.DATE, "3 de maio"),
        (Kind.TIME, "9h"),
        (Kind.DURATION, "2 horas"),
    ]


@given(st.integers(0, 10**13))
def test_any_amount_reads_the_same_in_both_spellings(cents):
    english = f"{cents // 100:,}.{cents % 100:02}"
    portuguese = english.translate(str.maketrans(",.", ".,"))
    assert only(f"en:€{english}").value.amount == only(f"pt:€ {portuguese}").value.amount == cents / 100


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)))
def test_any_date_reads_the_same_in_every_spelling(day):
    spellings = [f"pt:{day:%d/%m/%Y}", f"en:{day:%m/%d/%Y}", f"en:{day:%b %d, %Y}", f"pt:{day:%Y-%m-%d}"]
    assert {only(text).value for text in spellings} == {Date(day.year, day.month, day.day)}


PIECES = "1 20 3.000 0,5 1/2 ½ ² ٣ İ ß - / : . , % $ R$ ° º h e a de mil meio two may Q1 dias às Ana @ \0"


@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", " ", " ", "\n"]), max_size=60),
    st.sampled_from(["en", "pt"]),
)
def test_literals_of_any_text_are_in_order_and_support_themselves(pieces, language):
    text, position = "".join(pieces), 0
    for literal in extract(text, language):
        assert position <= literal.start < literal.end
        assert text[literal.start : literal.end] == literal.text
        assert supports(literal, literal)
        position = literal.end

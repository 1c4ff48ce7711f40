"""Figures whose value depends on what stands around them."""

import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.text.literals import Conventions, Date, Kind, conventions_of, extract, supports


def backs(source, claim, language="en"):
    said = extract(source, language, conventions_of(source, language))
    claimed = [each for each in extract(claim, language) if each.kind is not Kind.NAME]
    assert claimed
    return all(any(supports(one, each) for one in said) for each in claimed)


@pytest.mark.parametrize(
    ("source", "claim", "expected"),
    [
        ("It needs Ruby 2.10 to run.", "It needs Ruby 2.1.", False),
        ("Ruby 2.1 is needed.", "It needs 2.10.", False),
        ("Use Ruby 2.9 or 2.10.", "Use 2.1.", False),
        ("Use Ruby 2.10.", "It runs on 2.10 only.", True),
        ("Use version 1.20.", "Use version 1.2.", False),
        ("Version: 1.20", "It is at 1.2.", False),
        ("numpy>=1.20", "It needs numpy 1.2.", False),
        ("Use v2.10.", "Use v2.1.", False),
        ("Use v2.10.", "Use version 2.10.", True),
        ("Use version 2.10.1.", "Use v2.10.1.", True),
        ("Use version 2.0.", "Use version 2.", True),
        ("Weight 3.10 kg", "It weighs 3.1 kg.", True),
        ("Total 4.50", "It came to $4.50.", True),
        ("The mean was 3.10.", "The mean was 3.1.", True),
        ("The tour is 1h30.", "It is 90 minutes.", True),
        ("The tour is 1h30.", "It is 13.5 hours.", False),
        ("It took 36h15.", "It took 36 hours and 15 minutes.", True),
        ("Result: ($4,200); Unit: East", "It made a loss of $4,200.", True),
        ("| East | $(4,200) |", "It made a $4,200 loss.", True),
        ("Result: (4,200)", "It was negative $4,200.", True),
        ("Profit (loss): ($4,200)", "It made a profit of $4,200.", False),
        ("Expenses: ($4,200)", "Expenses were $4,200.", True),
        ("Margin: (3.5%)", "The margin was 3.5%.", False),
        ("The fee ($50) is due.", "The fee is $50.", True),
        ("The fee ($50) is due.", "The fee is -$50.", False),
        ("Figures in thousands of dollars.\nArea: East; Sales: 640", "Sales were $640,000.", True),
        ("Figures in thousands of dollars.\nArea: East; Sales: 640", "Sales were 640.", True),
        ("Figures in thousands of dollars.\nArea: East; Sales: 640", "Sales were $640.", False),
        ("Figures in thousands of dollars.\nArea: East; Sales: 640", "Sales were €640,000.", False),
        ("(in millions)\nSales: $6.4", "Sales were $6.4 million.", True),
        ("(in millions)\nSales: $6.4", "Sales were $6.4.", True),
        ("$000\n| East | (640) |", "It lost $640,000.", True),
        ("Sales (USD thousands): 1950; Visits: 12", "Sales were $1.95 million.", True),
        ("Sales (USD thousands): 640; Visits: 12", "There were 12,000 visits.", False),
        ("$000\nYear: 2024; Growth: 5%; Team: 12 people", "In 2024 it grew 5%, with 12 people.", True),
        ("$000\nEmployees: 45", "It has 45,000 employees.", False),
        ("$000\nSales: $2 million", "Sales were $2 billion.", False),
    ],
)
def test_english(source, claim, expected):
    assert backs(source, claim) is expected


@pytest.mark.parametrize(
    ("source", "claim", "expected"),
    [
        ("A visita dura 1h30.", "Dura 90 minutos.", True),
        ("A visita dura 90 minutos.", "A visita é de 1h30.", True),
        ("A visita dura 2h10.", "São 2h10 de visita.", True),
        ("Começa às 1h30.", "Dura 90 minutos.", False),
        ("Começa às 14h30.", "Começa às 14:30.", True),
        ("Saldo: (R$ 8.100)", "Houve prejuízo de R$ 8.100.", True),
        ("Ano: 2024; Saldo: (R$ 8.100)", "O déficit da filial em 2024 foi de R$ 8.100.", True),
        ("Saldo: (R$ 8.100)", "O saldo foi de -R$ 8.100.", True),
        ("Saldo: (R$ 8.100)", "O saldo foi de (R$ 8.100).", True),
        ("Saldo: (R$ 8.100)", "Houve lucro de R$ 8.100.", False),
        ("Houve prejuízo de R$ 5.", "Teve prejuízo de R$ 5.", True),
        ("Houve prejuízo de R$ 5.", "O saldo foi de -R$ 5.", True),
        ("Houve prejuízo de R$ 5.", "Teve lucro de R$ 5.", False),
        ("Valores em R$ mil\nFilial: Sul; Receita: 1.250", "A receita foi de R$ 1,25 milhão.", True),
    ],
)
def test_portuguese(source, claim, expected):
    assert backs(source, claim, "pt") is expected


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("Em milhares de reais, exceto quando indicado", 10**3),
        ("Balance sheet (€m)", 10**6),
        ("**All amounts are in US$ millions**", 10**6),
        ("£'000", 10**3),
        ("It is used in thousands of homes.", 1),
        ("The damage ran to millions of dollars.", 1),
        ("Budget: 5 million dollars", 1),
        ("Budget: $5,000", 1),
        ("Length (m)", 1),
        ("| Area | Sales ($000) | Visits |", 1),
        ("(in thousands)\nSales: 1\n(in millions)\nDebt: 2", 1),
    ],
)
def test_a_stated_scale(text, scale):
    assert conventions_of(text, "en").scale == scale


@pytest.mark.parametrize(
    ("text", "day_first"),
    [
        ("Paid 25/03/2024 and 03/04/2024.", True),
        ("Paid 3/25/24.", False),
        ("Paid 25/03.", True),
        ("Paid 25/03/2024 and 03/25/2024.", None),
        ("Paid 03/04/2024 and 2024-03-25, open 24/7, v1.13.20.", None),
    ],
)
def test_the_order_of_dates(text, day_first):
    assert conventions_of(text, "en").day_first is day_first


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_order_decides_only_what_is_ambiguous(language):
    for day_first, expected in ((True, Date(2024, 4, 3)), (False, Date(2024, 3, 4))):
        found = extract("03/04/2024, 25/03/2024", language, Conventions(day_first))
        assert [each.value for each in found] == [expected, Date(2024, 3, 25)]


PIECES = ["(", ")", "R$ ", "$", "5", "1.20", "Go ", ": ", "; ", "|", "-", "1h30", "loss ", "\n", "$000", "%"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_literals_never_overlap_and_support_themselves(text):
    found = extract(text, "en", conventions_of(text, "en"))
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert all(text[each.start : each.end] == each.text and supports(each, each) for each in found)


@pytest.mark.parametrize("piece", ["a: (5); ", "Go 1.10 ", "in thousands ", "1/"])
def test_a_long_line_is_read_in_time(piece):
    text, started = piece * 3000, time.process_time()
    extract(text, "en", conventions_of(text, "en"))
    assert time.process_time() - started < 5

"""Claims that rest on who said a thing and when, on a later message, or on arithmetic."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.text.literals import extract
from verification.verifier import Frame, SourceText, verify
from verification.verifier.arithmetic import Mention, derive
from verification.verifier.asker import own_figures


def record(text, day, title="Garden committee", sender=""):
    return SourceText(text, Frame(title, sender, date(2025, 4, day)), f"{title} {day}", title, day)


MEETINGS = [
    record("- Lia will order the seeds.\n- Bruno will mend the gate.\n- Next meeting: 9 April.", 2),
    record("Present:\n- Lia\n- Bruno\n- Omar\n\nThe committee approved a second greenhouse.", 9),
]
THREAD = [
    record(
        "The drill will be on Friday in the car park. I booked a van for $300.", 1, "Fire drill", "Ada Roe"
    ),
    record("Rain is forecast, so the drill is cancelled. The tent cost $450.", 3, "Fire drill", "Tom Vale"),
]
ROWS = """Code: V-1; Kind: Van; Depot: York; Cost: $900
Code: V-2; Kind: Van; Depot: Hull; Cost: $650
Code: T-7; Kind: Truck; Depot: York; Cost: $2,400"""
VOTES = "Votes:\n- Slate 1 (Sunrise): 1712\n- Slate 2 (Harbour): 1488\n- Slate 3 (Forge): 406"
OUTAGE = [
    record("wiki.example.org is down. Can anyone restart it?", 1, "Outage", "Ada Roe"),
    record("I restarted it, and it works again.", 2, "Outage", "Tom Vale"),
]
SABBATICAL = "Staff with at least one year of service may take a sabbatical."


@pytest.mark.parametrize(
    ("sources", "claim", "true", "false"),
    [
        (MEETINGS, "{} is to order the seeds.", "Lia", "Bruno"),
        (MEETINGS, "At the meeting of {} April 2025, Bruno was asked to mend the gate.", "2", "9"),
        (MEETINGS, "{} people were present on 9 April 2025.", "Three", "Five"),
        (THREAD, "{} wrote that rain was forecast.", "Tom Vale", "Ada Roe"),
        (THREAD, "On 1 April, Ada Roe wrote that the drill would be on {} April 2025.", "4", "11"),
        (THREAD, "The tent cost {} more than the van.", "$150", "$250"),
        (THREAD, "The tent cost $150 {} than the van.", "more", "less"),
        ([ROWS], "V-2 is at the {} depot.", "Hull", "York"),
        ([ROWS], "The vans cost {} in total.", "$1,550", "$3,950"),
        ([ROWS], "Of the two vans, the one in {} is the cheapest.", "Hull", "York"),
        ([ROWS], "V-1 costs $250 {} than V-2.", "more", "less"),
        ([ROWS], "V-1 and V-2 {} the same cost.", "do not have", "have"),
        ([VOTES], "The slates got {} votes in total.", "3,606", "3,612"),
        ([VOTES], "{} got the fewest votes.", "Forge", "Harbour"),
        (OUTAGE, "Tom Vale restarted {}.example.org.", "wiki", "mail"),
        (OUTAGE, "wiki.example.org is {}.", "working again", "still down"),
        (["In 2016-17 the grant was £900."], "Em 2016-17, o subsídio foi de {} libras.", "900", "800"),
        (["Georg's plan starts with a beta."], "Under {}'s plan, a beta comes first.", "Georg", "Marta"),
        (["The loan began on 3 March 2025 and lasts 30 days."], "The loan ends on {} April 2025.", "2", "3"),
    ],
)
def test_a_true_claim_passes_and_its_twin_fails(sources, claim, true, false):
    assert verify(claim.format(true), sources).verdict == "supported"
    assert verify(claim.format(false), sources).verdict in ("unsupported", "contradicted")


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (ROWS, "3 vehicles cost more than $5,000."),
        (ROWS, "V-1 costs $650 and V-2 $900."),
        (ROWS, "V-1 and V-2 cost $900 in total."),
        (ROWS, "The vans cost $900 in total."),
        (ROWS, "T-7 is the second most expensive."),
        ("The parcel weighs 500 pounds.", "The parcel costs £500."),
        ("Refunds arrive after 30 days. Exchanges take 10 days.", "Refunds arrive after 20 days."),
        ("Notice came on 20 May 2024. The deadline is 10 days later.", "The deadline is 10 May 2024."),
        ("The oak desk is $50 and the pine desk is $30.", "The pine desk is $20 more than the oak desk."),
    ],
)
def test_wrong_arithmetic_fails_whatever_the_checker_says(source, claim):
    assert not verify(claim, [source]).claims[0].votes["literals"]


def test_a_later_message_overrules_even_a_quotation():
    (claim,) = verify("The drill will be on Friday in the car park.", THREAD).claims
    assert (claim.verdict, claim.correction) == (
        "contradicted",
        "Rain is forecast, so the drill is cancelled.",
    )
    assert verify("Ada Roe booked a van.", THREAD).verdict == "supported"


@pytest.mark.parametrize(
    ("asked", "claim"),
    [
        ("NF-1001 is cancelled. Please pay NF-2002 instead.", "Tom Vale paid NF-1001."),
        ("Please pay for 12 chairs.", "Tom Vale paid Ada 12 times."),
    ],
)
def test_a_reply_borrows_only_the_one_thing_that_it_can_mean(asked, claim):
    thread = [record(asked, 1, "Bill", "Ada Roe"), record("I paid it.", 2, "Bill", "Tom Vale")]
    assert verify(claim, thread).verdict != "supported"


def test_part_of_a_table_proves_no_ranking():
    assert verify("V-2 is the cheapest van.", [SourceText(ROWS, lacks_rows=True)]).verdict == "unsupported"


def test_a_sum_shows_its_work_and_its_rows():
    (claim,) = verify("V-1 and T-7 cost $3,300 together.", [ROWS]).claims
    assert (claim.worked, len(claim.evidence)) == (("$900 + $2,400 = $3,300",), 2)


def test_a_rule_is_held_against_the_askers_own_figure():
    question = "I joined eight months ago. Can I take a sabbatical?"
    true = verify("No, you need one year of service, and you have eight months.", [SABBATICAL], question)
    assert (true.verdict, true.claims[-1].worked) == ("supported", ("one year > eight months",))
    false = verify("Yes, you need one year of service, and you have eight months.", [SABBATICAL], question)
    assert (false.claims[0].text, false.claims[0].verdict) == ("Yes", "contradicted")


@pytest.mark.parametrize(
    ("question", "figures"),
    [
        ("I joined eight months ago, can I go?", ["eight months"]),
        ("Gastei R$ 1.200,50 no hotel. Posso pedir 30 dias?", ["R$ 1.200,50"]),
        ("Do I get 40 days?", []),
        ("My manager said I get 40 days. Right?", []),
        ("I was told that I get 40 days. Right?", []),
    ],
)
def test_only_what_askers_state_of_themselves_is_a_fact(question, figures):
    assert [each.text for each in own_figures(question, "pt" if "R$" in question else "en")] == figures


@pytest.mark.parametrize(("day_first", "month"), [(True, "April"), (False, "March")])
def test_an_ambiguous_date_follows_its_document(day_first, month):
    other = "25/12/2025" if day_first else "12/25/2025"
    own = f"The audit is on 03/04/2025. The office closes on {other}."
    for source in (own, SourceText("The audit is on 03/04/2025.", day_first=day_first)):
        held = [
            verify(f"The audit is in {m}.", [source]).claims[0].votes["literals"] for m in ("March", "April")
        ]
        assert held == [month == "March", month == "April"]


@given(st.integers(40, 999), st.integers(40, 999), st.integers(1, 2000))
def test_only_the_sum_or_the_difference_is_derived_and_only_when_the_claim_computes(a, b, wanted):
    mentions = [Mention(each) for each in extract(f"It is ${a} here and ${b} there.", "en")]
    for result in (wanted, a + b, abs(a - b) or 1):
        (figure,) = extract(f"${result}", "en")
        assert bool(derive(figure, mentions, "in total")) == (result == a + b)
        assert bool(derive(figure, mentions, "more than")) == (result == abs(a - b))
        assert not derive(figure, mentions, "the price is")

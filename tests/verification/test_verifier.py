import pytest
from hypothesis import given
from hypothesis import strategies as st

import inference
from assistant.answer.drafts.repair import repair
from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import CheckedDraft, Draft
from verification.verifier import Alignment, TooLong, Verdict, factuality, verify
from verification.verifier.claims import find_claims
from verification.verifier.sources import Sources

RETURNS = "O prazo de troca é de 45 dias. A troca não tem custo. Peças em promoção não podem ser trocadas."
PLANS = "The Basic plan costs $12 a month and the Team plan costs $30 a month. Support answers by email."
TABLE = "| Plan | Price | Seats |\n|---|---|---|\n| Basic | $12 | 3 |\n| Team | $30 | 25 |"
SHIPPING = "Orders ship from Leeds. Delivery takes four days."


def verdicts(*args, **options):
    return [claim.verdict.value for claim in verify(*args, **options).claims]


def statements(answer, sources=(PLANS,), question=""):
    return [claim.statement for claim in find_claims(answer, Sources(sources), question)]


@pytest.fixture
def broken_models(monkeypatch):
    def fail(*_):
        raise inference.InferenceError("down")

    monkeypatch.setattr(inference, "embed", fail)
    monkeypatch.setattr(inference, "check", fail)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Hello! According to source 2, it rains [2]. Anything else? I hope this helps.", ["It rains."]),
        ("The shop is new, but the roof is old.", ["The shop is new", "The roof is old."]),
        ("If the box is open, the fee is due and the sale is void.", None),
        (
            "In May, the shop was shut, and the roof was fixed.",
            ["In May, the shop was shut", "In May, the roof was fixed."],
        ),
        ("The Team plan is new. It has a trial.", ["The Team plan is new.", "The Team plan has a trial."]),
        ("You may not bring:\n- knives\n- pets", ["You may not bring: knives", "You may not bring: pets"]),
        ("| Plan | Price |\n|--|--|\n| Team | $9 |", ["Plan: Team; Price: $9."]),
        ("## Support\nThe sources do not mention refunds.", []),
        ("# Refunds are free", ["Refunds are free"]),
        ("Have you tried pay.example.net?", None),
        ("Did you know that refunds are free?", None),
        ("Hello, Bartholomew!", None),
        ("I don't know, but refunds are free.", None),
        ("I could not find the $99 discount.", None),
    ],
)
def test_claims(answer, expected):
    assert statements(answer) == ([answer] if expected is None else expected)


def test_a_bare_yes_states_the_question():
    assert statements("Sim.", [RETURNS], "A troca é gratuita?") == ["A troca é gratuita? Sim."]


@pytest.mark.parametrize(
    "answer", ["A troca não tem custo. [2]", "A troca não tem custo [2].", "“A troca não tem custo.” [2]"]
)
def test_a_quoted_sentence_needs_no_model(broken_models, answer):
    result = verify(answer, [SHIPPING, RETURNS])
    (claim,) = result.claims
    assert (claim.cited, claim.supported_by, claim.alignment) == ((2,), (2,), Alignment.EXACT)
    assert RETURNS[claim.evidence[0].start : claim.evidence[0].end] == "A troca não tem custo."
    assert result.is_valid


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("It is false that Leeds is closed.", "Leeds is closed."),
        ("It is false that\nLeeds is closed.", "Leeds is closed."),
        ("Leeds is closed?", "Leeds is closed."),
        ("Keep it at -5 °C.", "Keep it at 5 °C."),
    ],
)
def test_less_than_the_whole_sentence_is_no_quotation(broken_models, source, answer):
    assert verdicts(answer, [source]) == ["unverified"]


def test_a_failure_leaves_only_quotations(broken_models):
    answer = "Orders ship from Leeds. [1] Parcels are sent from Leeds. [1]"
    result = verify(answer, [SHIPPING])
    assert (result.verdict, result.score) == (Verdict.UNVERIFIED, 0)
    assert [claim.is_supported for claim in result.claims] == [True, False]


def test_no_time_is_no_pass():
    assert verdicts("Parcels are sent from Leeds.", [SHIPPING], seconds=0) == ["unverified"]


def test_figures_are_checked_first(monkeypatch):
    real = inference.check

    def until_weather(pairs):
        if any("cloudy" in claim for _, claim in pairs):
            raise inference.InferenceTimeout
        return real(pairs)

    monkeypatch.setattr(inference, "check", until_weather)
    answer = "It is sunny. It is windy. It is cold. It is cloudy. Delivery takes 9 days."
    assert verdicts(answer, [SHIPPING])[3:] == ["unverified", "contradicted"]


@pytest.mark.parametrize(
    ("answer", "sources"), [("", [PLANS]), ("Hello!", [PLANS]), ("It rains.", []), ("It rains.", [" "])]
)
def test_nothing_to_check_or_to_check_against(broken_models, answer, sources):
    result = verify(answer, sources)
    assert (result.verdict, result.score, result.is_valid) == (Verdict.UNSUPPORTED, 0, False)


def test_limits():
    with pytest.raises(TooLong, match="answer"):
        verify("a" * 20_001, [PLANS])
    with pytest.raises(TooLong, match="sources"):
        verify("It rains.", ["a" * 100_001] * 2)


@pytest.mark.parametrize(
    ("sources", "answer", "verdict"),
    [
        ([RETURNS], "O prazo de troca é de 30 dias.", "contradicted"),
        ([RETURNS], "Você tem quarenta e cinco dias para trocar.", "supported"),
        ([RETURNS], "The exchange period is 45 days.", "supported"),
        ([RETURNS], "Peças em promoção podem ser trocadas.", "contradicted"),
        ([PLANS], "The Team plan is thirty dollars per month.", "supported"),
        ([PLANS], "The Team plan costs $12 a month.", "contradicted"),
        ([PLANS], "The Basic plan costs $30 a month and the Team plan costs $12 a month.", "contradicted"),
        ([PLANS], "The Team plan costs $30 a year.", "contradicted"),
        ([PLANS], "Support answers by email at help@example.net.", "unsupported"),
        ([TABLE], "The Team plan has 25 seats.", "supported"),
        ([TABLE], "The Basic plan has 25 seats.", "contradicted"),
        (["Rui leads the audit. He works in Porto."], "Rui works in Porto.", "supported"),
        (["Van 7 has the paint.", "Van 7 is in York."], "The van with the paint is in York.", "supported"),
        (
            ["A fila aceita no máximo cinco pessoas."],
            "A fila aceita no mínimo cinco pessoas.",
            "contradicted",
        ),
    ],
)
def test_verdicts(sources, answer, verdict):
    assert verify(answer, sources).verdict == verdict


def test_a_contradiction_says_what_the_source_says():
    (claim,) = verify("🙂 O prazo de troca é de 30 dias [1].", [RETURNS]).claims
    assert (claim.start, claim.end, claim.correction) == (0, 36, "O prazo de troca é de 45 dias.")
    assert claim.votes["keyword"]
    assert not claim.votes["literals"]


def test_only_the_true_sentence_stays_with_its_citation_moved():
    answer = (
        "Parcels are sent from Leeds [7]. Delivery costs £4 [2]. "
        "Track it at [our page](https://track.example.net). "
        "Every parcel is wrapped in recycled paper [2]."
    )
    result = verify(answer, [PLANS, SHIPPING])
    assert [claim.is_supported for claim in result.claims] == [True, False, False, False]
    assert not result.claims[0].source_valid
    assert result.claims[0].supported_by == (2,)


@pytest.mark.parametrize(
    ("source", "false", "true"),
    [
        (
            "The shop is considering a loyalty card.",
            "The shop offers a loyalty card.",
            "The shop may get a loyalty card.",
        ),
        ("The board will open a branch.", "The board opened a branch.", "A branch will be opened."),
        ("A loja lançará um site.", "A loja lançou um site.", "A loja vai lançar um site."),
        ("The fee is $15 and will rise to $20.", "The fee is $20.", "The fee is $15."),
        (
            "A enfermeira libera os remédios. A farmácia confere o estoque.",
            "A farmácia libera os remédios.",
            "Os remédios são liberados pela enfermeira.",
        ),
        ("Nora trained Ivan.", "Nora was trained by Ivan.", "Ivan was trained by Nora."),
        ("A inscrição exige RG e foto.", "A inscrição exige RG, CPF e foto.", "A inscrição pede RG e foto."),
        (
            "Members can freeze their plan for two months.",
            "Members can freeze their plan free of charge for two months.",
            "A member's plan can be frozen for two months.",
        ),
        ("The app needs Ruby 2.10.", "The app needs Ruby 2.1.", "Ruby 2.10 is needed for the app."),
        ("A visita dura 2h15.", "A visita dura 215 minutos.", "A visita dura 135 minutos."),
        (
            "Loja: Sul; Resultado: (R$ 9.100)",
            "A loja Sul teve lucro de R$ 9.100.",
            "A loja Sul teve prejuízo de R$ 9.100.",
        ),
        (
            "Amounts in millions of euros.\nUnit: Rail; Sales: 12",
            "The Rail unit's sales were €12,000.",
            "The Rail unit's sales were €12 million.",
        ),
        (
            "Mail is on Yahoo! Mail and is not backed up.",
            "Mail is on Yahoo! Mail and is backed up.",
            "The mail, which is on Yahoo! Mail, has no backup.",
        ),
    ],
)
def test_one_changed_fact_fails_and_other_words_pass(source, false, true):
    assert verify(false, [source]).verdict != "supported"
    assert verdicts(true, [source]) == ["supported"]


def test_a_heading_counts_only_if_it_is_false():
    source, true = "The gym opens at 7:00. Towels are paid for.", "The gym opens at 7:00."
    assert verdicts(f"## Free towels\n{true}", [source]) == ["contradicted", "supported"]
    assert verdicts(f"## Gym timetable\n{true}", [source]) == ["supported"]


def test_a_wrong_figure_is_pointed_out():
    answer = "Orders ship from Leeds. Delivery takes 9 days."
    ((start, end),) = verify(answer, [SHIPPING]).claims[1].faults
    assert answer[start:end] == "9 days"


def test_a_contradicted_claim_makes_a_text_invalid():
    result = verify("Orders ship from Leeds. " * 9 + "Delivery takes 9 days.", [SHIPPING])
    assert (result.support_ratio, result.is_valid) == (0.9, False)


def test_the_evidence_of_a_supported_claim_is_only_what_it_rests_on():
    (claim,) = verify("O prazo de troca é de quarenta e cinco dias.", [RETURNS]).claims
    assert [item.text for item in claim.evidence] == ["O prazo de troca é de 45 dias."]


@pytest.mark.parametrize(("quoted", "valid"), [(4, False), (5, True)])
@pytest.mark.any_model
def test_an_answer_is_valid_when_over_four_fifths_of_its_claims_hold(quoted, valid):
    result = verify("Orders ship from Leeds [2]. " * quoted + "It rains.", [SHIPPING])
    assert (result.is_valid, result.claims[0].source_valid) == (valid, False)


def test_the_judge_can_fail_a_claim_but_not_lift_a_veto():
    def broken(claim, evidence):
        raise OSError

    true, false = "Delivery takes 4 days.", "Delivery takes 5 days."
    assert verdicts(true, [SHIPPING], judge=lambda *_: None) == ["supported"]
    assert verdicts(true, [SHIPPING], judge=lambda *_: False) == ["unsupported"]
    assert verdicts(true, [SHIPPING], judge=broken) == ["unverified"]
    assert verdicts(false, [SHIPPING], judge=lambda *_: True) == ["contradicted"]


def test_scores():
    result = verify("Orders ship from Leeds [1][2]. Delivery takes 9 days.", [SHIPPING, PLANS])
    assert (result.support_ratio, result.alignment.exact_share) == (0.5, 0.5)
    assert result.grounding == pytest.approx(0.5 * 0.5 + 0.3 * 0.5 + 0.2 * 0.25)
    assert result.citation_quality([0.8, 1.0]) == pytest.approx(0.4)
    assert factuality(result, [0.8, 1.0], 0.6) == pytest.approx((0.25 + 0.08 + 0.1 + 0.06) / 2)
    assert not result.passes([0.8, 1.0], 0.6)


PIECES = [
    "Orders ship from Leeds.",
    "zorp is 7",
    ", but ",
    "; ",
    "[1]",
    "[",
    "]",
    "\n",
    "\r\n",
    "- ",
    "1. ",
    "# ",
    "|",
    "|-|",
    ":",
    "?",
    " ",
    "**",
    "🙂",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_offsets_hold_and_nothing_unchecked_is_shown(answer):
    result = verify(answer, [SHIPPING], seconds=0)
    assert all(answer[claim.start : claim.end] == claim.text for claim in result.claims)
    kept = repair(CheckedDraft(Draft(answer, [Source(None, SHIPPING)], 1), result), "", "en")
    assert kept is None or "zorp" not in kept.draft.text


def test_a_claim_about_something_else_is_unsupported():
    assert verdicts("Volcanoes erupt underwater.", [SHIPPING]) == ["unsupported"]

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trust.explanations import explain
from trust.formulas import Facts, band, score
from trust.policy import CHANNEL_AUTHORITY, DECAY_DAYS, ROLE_AUTHORITY, TYPE_AUTHORITY, WEIGHTS, Policy

MINUTES = Facts(source_type="official", channel="intranet", topic="financial")


@st.composite
def facts(draw):
    terms, total = draw(st.integers(0, 40)), draw(st.floats(0, 100))
    return Facts(
        source_type=draw(st.sampled_from(["", *TYPE_AUTHORITY])),
        channel=draw(st.sampled_from(["", *CHANNEL_AUTHORITY])),
        author_role=draw(st.sampled_from(["", *ROLE_AUTHORITY])),
        vouched=draw(st.booleans()),
        extraction_quality=draw(st.floats(0, 1)),
        ontology_on=draw(st.booleans()),
        terms=terms,
        matched_terms=draw(st.integers(0, terms)),
        doubtful_terms=draw(st.integers(0, terms)),
        sources=draw(st.integers(1, 50)),
        in_conflict=draw(st.booleans()),
        age_days=draw(st.floats(-400, 40_000)),
        own_date=draw(st.booleans()),
        topic=draw(st.sampled_from([*DECAY_DAYS, "other"])),
        recently_validated=draw(st.booleans()),
        partial_access=draw(st.booleans()),
        positive_feedback=draw(st.floats(0, total)),
        total_feedback=total,
        retrievals=draw(st.integers(0, 500)),
        engagements=draw(st.integers(0, 500)),
    )


def dimension(name, **given):
    return score(Facts(**given), Policy()).breakdown[name]


def test_official_minutes_a_month_old():
    breakdown = score(replace(MINUTES, age_days=30), Policy()).breakdown
    assert list(breakdown) == list(WEIGHTS)
    assert list(breakdown.values()) == pytest.approx([0.95, 0.95, 0.5, 0.33, 0.37, 1, 0.5, 0.5], abs=0.005)


def test_fresh_minutes_are_green_and_an_old_chat_is_red():
    assert band(score(MINUTES, Policy()).value) == "high"
    assert band(score(Facts(source_type="chat", age_days=365), Policy()).value) == "low"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"source_type": "executive_email", "author_role": "chief_executive"}, 0.9),
        ({"source_type": "colleague_email", "author_role": "outsider"}, 0.5),
        ({"source_type": "memo", "channel": "intranet", "author_role": "executive"}, 0.95),
        ({"source_type": "official", "channel": "intranet", "author_role": "executive"}, 1),
        ({}, 0.75),
        ({"vouched": False}, 0.5),
        ({"vouched": False, "channel": "email", "author_role": "chief_executive"}, 0.5),
    ],
)
def test_authority(given, expected):
    assert dimension("source_authority", **given) == pytest.approx(expected)


def test_corroboration_feedback_and_use():
    assert [round(dimension("corroboration", sources=n), 2) for n in (1, 3, 7, 9)] == [0.33, 0.67, 1, 1]
    assert dimension("corroboration", sources=7, in_conflict=True) == 0.1
    assert dimension("human_feedback", positive_feedback=1, total_feedback=1) == pytest.approx(2 / 3)
    assert dimension("usage_patterns", retrievals=1) == pytest.approx(0.4)


@given(facts())
def test_scores_stay_in_range_and_are_explained_briefly(facts):
    result = score(facts, Policy())
    assert all(0 <= value <= 1 for value in [*result.breakdown.values(), result.raw, result.value])
    explanations = explain(facts, Policy())
    assert list(explanations) == list(WEIGHTS)
    assert all(0 < len(text.split()) < 50 for text in explanations.values())


@given(facts(), st.floats(0, 1000))
def test_age_never_raises_a_score(facts, days):
    assert (
        score(replace(facts, age_days=facts.age_days + days), Policy()).value <= score(facts, Policy()).value
    )

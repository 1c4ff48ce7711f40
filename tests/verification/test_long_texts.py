"""The work of a check grows with its claims plus its sources, and not with the one times the other."""

import cProfile
import re
from itertools import product

import pytest

import inference
from defense.hallucinations import Origin, Reading, find_hallucinations
from retrieval.text.literals import extraction
from verification.verifier import claims_in, verify

pytestmark = pytest.mark.any_model

NAMES = [
    "".join(each).title() for each in product(["ba", "ke", "di", "mo", "lu", "zo", "ri", "ta"], repeat=3)
]


def table(rows, more=0):
    lines = (f"| K-{n} | {NAMES[n]} | ${3 * n + 5 + more * (n % 2)} |" for n in range(rows))
    return "\n".join(["| Code | Item | Cost |", "|--|--|--|", *lines])


def prose(sentences, verb="ships"):
    return " ".join(f"The {NAMES[n]} team {verb} {n + 2} parcels." for n in range(sentences))


def checked(answer, source, earlier=()):
    claims = verify(answer, [source]).claims
    return claims, find_hallucinations(Reading(answer, claims, [Origin(source)], earlier=earlier))


def function_calls(case):
    extraction._remembered.cache_clear()
    with cProfile.Profile() as profile:
        checked(*case)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    "case",
    [
        lambda n: (table(n, more=1), table(4 * n)),
        lambda n: (" ".join(f"The items cost ${900 + k} in total." for k in range(n)), table(4 * n)),
        lambda n: (prose(n), prose(n), [prose(n, verb) for verb in ("sends", "packs")]),
    ],
    ids=["rows", "totals", "earlier answers"],
)
def test_three_times_the_text_is_about_three_times_the_work(case, monkeypatch):
    monkeypatch.setattr("defense.hallucinations.partners._ALL_PAIRS_UP_TO", 0)
    checked(*case(2))  # loads what is loaded once
    assert function_calls(case(36)) < 3.5 * function_calls(case(12))


def test_a_contradiction_is_found_among_many_statements():
    source = prose(60)
    _, patterns = checked(source, source, [prose(60).replace("ships 31 parcels", "ships 99 parcels")])
    assert [source[each.start : each.end] for each in patterns] == [f"The {NAMES[29]} team ships 31 parcels."]


def test_a_sentence_with_no_end_loses_no_words():
    text = "; ".join(f"the {name} team is late" for name in NAMES[:200])
    assert re.findall(r"\w+", " ".join(text[c.start : c.end] for c in claims_in(text))) == re.findall(
        r"\w+", text
    )


def test_a_few_claims_share_their_calls_to_the_models(monkeypatch):
    run, kinds = inference.client.run, []
    monkeypatch.setattr(
        "inference.client.run", lambda model, items: kinds.append(model.kind) or run(model, items)
    )
    result = verify(prose(3, "ships out"), [prose(6)])
    assert (result.verdict, len(result.claims), kinds) == ("supported", 3, ["embed", "entail"])

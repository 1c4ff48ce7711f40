from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from trust.links.sources import Standing, Witness, independent_sources, leads

START = datetime(2024, 1, 1, tzinfo=UTC)
dates = st.integers(0, 200).map(lambda hours: START + timedelta(hours=hours))
documents = st.sampled_from("abcdef")
witnesses = st.lists(st.builds(Witness, documents, st.sampled_from(["", "ana", "rui"]), dates), min_size=1)
shares = st.sampled_from([0.3, 0.5, 0.95])
standings = st.builds(Standing, dates, shares, shares)


def witness(document, author, hours):
    return Witness(document, author, START + timedelta(hours=hours))


def test_a_source_is_new_by_its_document_its_author_and_a_day():
    first = witness("a", "ana", 0)
    assert independent_sources([first, witness("b", "rui", 25), witness("c", "", 50)]) == 3
    for repeated in (witness("a", "rui", 99), witness("b", "ana", 99), witness("b", "rui", 24)):
        assert independent_sources([first, repeated]) == 1


def test_a_copy_of_a_copy_is_the_same_source():
    three = [witness(name, "", 48 * n) for n, name in enumerate("abc")]
    assert independent_sources(three, [("a", "b"), ("b", "c")]) == 1


@given(witnesses, st.lists(st.tuples(documents, documents), max_size=3), st.randoms())
def test_the_count_does_not_depend_on_order(heard, copies, random):
    count = independent_sources(heard, copies)
    assert 1 <= count <= len({each.document for each in heard})
    assert independent_sources(random.sample(heard, len(heard)), random.sample(copies, len(copies))) == count


@given(witnesses)
def test_a_later_forward_adds_nothing(heard):
    forward = witness("forward", "lia", 1000)
    assert independent_sources([*heard, forward], [(heard[0].document, "forward")]) == independent_sources(
        heard
    )


@given(standings, standings)
def test_two_sides_never_both_lead(one, other):
    assert not (leads(one, other) and leads(other, one))


def test_a_later_document_leads_unless_it_has_less_authority():
    later = START + timedelta(days=1)
    much_validated = Standing(START, authority=0.95, score=0.9)
    assert leads(Standing(later, authority=0.95, score=0.5), much_validated)
    assert leads(much_validated, Standing(later, authority=0.3, score=0.5))

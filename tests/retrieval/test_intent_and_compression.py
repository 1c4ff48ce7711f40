from dataclasses import replace

import pytest

from retrieval.search.compression import compressed
from retrieval.search.hybrid import Filters, find
from retrieval.search.query import parse_query


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Qual é o prazo de entrega?", "question"),
        ("Is it true that returns take 30 days?", "fact_check"),
        ("Compare os planos Ouro e Prata", "comparison"),
        ("Who signed the lease and when does it end?", "multi_hop"),
        ("Resuma a política de viagens", "summary"),
        ("Find the leases of 2024", "search"),
        ("muito obrigado", "small_talk"),
    ],
)
def test_the_kind_of_query_sets_the_weights(db, text, intent):
    found = parse_query(text).intent
    assert found.name == intent
    assert found.semantic + found.keyword + found.recency == pytest.approx(1)


def test_only_later_passages_are_cut_and_they_keep_the_sentence_that_matters(owner):
    fact = "The gate closes at 9 pm."
    owner.add(" ".join([*(f"Shelf {n} holds the spare tiles." for n in range(24)), fact]))
    found = find(owner.viewer, parse_query("When does the gate close?"), 1, Filters())
    (hit,) = found.hits
    *best, shortened = compressed(replace(found, hits=[hit] * 5))
    assert best == [hit.chunk.text] * 4
    assert (len(shortened.splitlines()), shortened.splitlines()[-1]) == (18, fact)

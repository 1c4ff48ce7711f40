import math
from datetime import timedelta

import pytest
from django.utils import timezone

from retrieval.models import Chunk
from retrieval.search import semantic
from retrieval.search.keyword import K1, B, bm25
from retrieval.search.query import parse_query
from retrieval.text.terms import keywords


def ids(found):
    return [result["external_id"] for result in found["results"]]


def test_bm25_follows_its_formula_over_readable_chunks_alone(owner, teammate):
    for text in ["mango mango papaya", "mango guava", "guava lime lemon melon"]:
        owner.add(f"the {text}")
    owner.add("the mango papaya", groups=["board"])
    matches = bm25(teammate.viewer, keywords("mango papaya", "en"), 9)

    def weight(having, frequency, length):
        idf = math.log(1 + (3 - having + 0.5) / (having + 0.5))
        return idf * frequency * (K1 + 1) / (frequency + K1 * (1 - B + B * length / 3))

    assert list(matches.scores.values()) == pytest.approx(
        [weight(2, 2, 3) + weight(1, 1, 3), weight(2, 1, 2)]
    )


def test_a_fact_at_the_end_of_a_long_chunk_is_found_by_meaning_in_the_other_language(owner):
    filler = "The committee reviewed the agenda and thanked the guests for coming. " * 14
    owner.add(filler + "Dogs are welcome in the office on Fridays.", external_id="pets")
    owner.add("The canteen serves fish every week.", external_id="canteen")
    assert ids(owner.search("Posso levar meu cachorro ao trabalho?"))[0] == "pets"


def test_trust_orders_equally_relevant_passages_and_the_threshold_filters(owner):
    old = timezone.now() - timedelta(days=400)
    owner.add("O reembolso leva 45 dias.", external_id="chat", source_type="chat", published_at=old)
    official = {"source_type": "official", "channel": "intranet", "published_at": timezone.now()}
    owner.add("O reembolso leva 30 dias.", external_id="policy", **official)
    query = "Quanto tempo leva o reembolso?"
    assert ids(owner.search(query)) == ["policy", "chat"]
    trusted = owner.search(query, trust_threshold=0.8)
    assert (ids(trusted), trusted["total"], trusted["suggestion"]) == (["policy"], 2, None)
    assert owner.search(query, trust_threshold=0.95)["suggestion"] == {"threshold": 0.8, "count": 1}


def test_copies_count_once_but_other_figures_names_and_negations_stay(owner):
    text = "A loja de {} {}abre aos domingos e fecha às {} horas em todo o verão."
    owner.add(text.format("Recife", "", 18), external_id="copy", source_type="chat")
    owner.add(text.format("Recife", "", 18), external_id="original")
    owner.add(text.format("Recife", "", 20), external_id="figure")
    owner.add(text.format("Recife", "não ", 18), external_id="negation")
    owner.add(text.format("Olinda", "", 18), external_id="name")
    assert set(ids(owner.search("A loja abre aos domingos?"))) == {"original", "figure", "negation", "name"}


@pytest.mark.slow
def test_a_filter_does_not_shorten_the_list_through_the_index(owner, teammate, monkeypatch):
    monkeypatch.setattr(semantic, "EXACT_SCAN_BELOW", 1)
    section = "# Sala {0}\nA sala {0} tem projetor.\n"
    owner.add("".join(map(section.format, range(100, 300))), groups=["board"])
    owner.add("".join(map(section.format, range(12))))
    query = parse_query("sala com projetor")
    readable = Chunk.objects.for_viewer(teammate.viewer)
    assert len(semantic.nearest_chunks(owner.site.pk, readable, query.space, query.vector, 10)) == 10
    assert len(teammate.search("Qual sala tem projetor?")["results"]) == 10

"""What search keeps between queries is never out of date, and its work does not grow with the site."""

import pytest
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext

from assistant.ingest import delete_document, edit_document
from retrieval.index import index_again
from retrieval.models import Chunk, IndexStamp
from retrieval.search import catalogue, semantic
from retrieval.search.keyword import bm25
from retrieval.search.query import parse_query
from retrieval.text.terms import keywords

pytestmark = pytest.mark.any_model


def matches(person, text="mango", limit=9, **options):
    return bm25(person.viewer, keywords(text, "en"), limit, **options)


def counts(person, text="mango"):
    found = matches(person, text)
    assert len(found.scores) == found.chunks_with.get(text, 0)
    return len(found.scores), found.chunk_count


def queries_of(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return [query["sql"] for query in queries]


def test_keyword_statistics_follow_every_change_at_once(owner, teammate, neighbour):
    assert counts(teammate) == (0, 0)
    first, second = owner.add("The mango is ripe."), owner.add("The mango is green.")
    neighbour.add("The mango is theirs.")
    assert counts(teammate) == counts(owner) == (2, 2)
    edit_document(owner.viewer, first, groups=["board"])
    assert (counts(teammate), counts(owner)) == ((1, 1), (2, 2))
    assert counts(teammate, "guava") == (0, 1)
    chunk = second.chunks.get()
    chunk.text = "The guava is green."  # as many terms as before
    index_again([chunk])
    assert (counts(teammate, "guava"), counts(teammate)) == ((1, 1), (0, 1))
    delete_document(owner.viewer, second)
    assert (counts(teammate, "guava"), counts(owner)) == ((0, 0), (1, 1))


def test_an_unchanged_site_is_not_counted_again(owner, neighbour):
    document = owner.add("The mango is ripe.")
    before = matches(owner)
    document.chunks.update(trust_score=0.1, published=True)
    neighbour.add("The mango is theirs.")
    [only] = queries_of(lambda: matches(owner))
    assert "retrieval_indexstamp" in only
    assert matches(owner) == before


def test_a_change_has_only_its_block_of_chunks_read_again(owner, monkeypatch):
    def add_at_block_end():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT setval(ids, (nextval(ids) / %(size)s + 2) * %(size)s - 2)"
                " FROM pg_get_serial_sequence('retrieval_chunk', 'id') AS ids",
                {"size": IndexStamp.BLOCK_SIZE},
            )
        return owner.add("The mango is ripe.")

    def noting(chunks):
        read.append(chunks.count())
        return ids_and_lengths(chunks)

    first, _, _ = (add_at_block_end() for _ in range(3))
    before, read, ids_and_lengths = matches(owner), [], catalogue.ids_and_lengths
    monkeypatch.setattr(catalogue, "ids_and_lengths", noting)
    for published in (False, True):
        first.chunks.update(published=published)
        assert counts(owner) == (2 + published, 2 + published)
    assert (read, matches(owner)) == ([0, 1], before)
    assert IndexStamp.objects.of_tenant(owner.site.pk).count() == 3


def test_a_filter_narrows_the_statistics_and_a_threshold_only_the_scores(owner):
    documents = [owner.add(f"The mango is {'very ripe ' * number}now.") for number in range(4)]
    ranked, last = matches(owner), documents[-1].chunks.get().pk
    assert list(ranked.scores)[-1] == last
    narrowed = matches(owner, where=Q(document__in=documents[2:]))
    assert (list(narrowed.scores), narrowed.chunk_count) == (list(ranked.scores)[2:], 2)
    assert not matches(owner, where=Q(document__in=[])).scores
    Chunk.unscoped.exclude(pk=last).update(trust_score=0.1)
    trusted = matches(owner, limit=1, trust_threshold=0.2)
    assert (trusted.scores, trusted.chunks_with) == ({last: ranked.scores[last]}, {"mango": 4})


def test_catalogues_stay_within_their_memory(owner, teammate, monkeypatch):
    owner.add("The mango is ripe.")
    monkeypatch.setattr(catalogue, "MOST_BYTES", 2000)
    assert counts(owner) == counts(teammate) == (1, 1)
    assert len(queries_of(lambda: matches(teammate))) == 1
    assert len(queries_of(lambda: matches(owner))) == 3


def test_deleting_a_site_leaves_no_stamp(owner):
    owner.add("The mango is ripe.")
    owner.site.delete()
    connection.check_constraints()
    assert not IndexStamp.unscoped.exists()


@pytest.mark.parametrize("scanned_below", [1, 1000])
def test_many_vectors_take_as_many_queries_as_one(owner, monkeypatch, scanned_below):
    monkeypatch.setattr(semantic, "EXACT_SCAN_BELOW", scanned_below)
    fruits = ["mango", "guava", "lemon", "melon"]
    ids = [owner.add(f"The {fruit} is ripe.").chunks.get().pk for fruit in fruits]
    queries, readable = list(map(parse_query, fruits)), Chunk.objects.for_viewer(owner.viewer)

    def nearest(some):
        vectors = [query.vector for query in some]
        return semantic.nearest_to_each(owner.site.pk, readable, queries[0].space, vectors, 1)

    assert nearest([*queries, queries[0]]) == [[pk] for pk in [*ids, ids[0]]]
    assert len(queries_of(lambda: nearest(queries))) == len(queries_of(lambda: nearest(queries[:1])))

"""On the Neo4j at NEO4J_URI if that is set, else on ArcadeDB, which speaks Bolt and Cypher too."""

import json
import re
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from django.conf import settings as configured
from django.core.cache import cache
from django.core.management import CommandError, call_command

from assistant.documents.upkeep import follow_inputs
from assistant.ingest import delete_document
from assistant.tasks import sweep
from tenancy.accounts import ensure_site
from trust.graph.connection import connected
from trust.graph.queries import impact
from trust.imports import concepts_in_csv, import_concepts
from trust.models import Concept, GraphChange, Link
from trust.scores import rescore

pytestmark = pytest.mark.any_model

ROOT = Path(__file__).parents[2]
SERVER = ("NEO4J_URI", "NEO4J_USER", "NEO4J_PASSWORD", "NEO4J_DATABASE")
HOSTILE = "x'}) DETACH DELETE c //`$site"


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if configured.NEO4J_URI:
        yield [getattr(configured, name) for name in SERVER]
        return
    folder, port, password = tmp_path_factory.mktemp("graph"), unused_port(), uuid.uuid4().hex
    command = [
        sys.executable,
        ROOT / "tests/support/graph_server.py",
        folder,
        str(port),
        str(unused_port()),
        password,
    ]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert any(b"ready for tests" in line for line in process.stdout)
        yield [f"bolt://127.0.0.1:{port}", "root", password, "lastro"]
        process.communicate()


@pytest.fixture
def site(db):
    """Under a name of its own, so that nothing else in a real graph is touched."""
    return ensure_site(f"test-{uuid.uuid4().hex}", "matriz")


@pytest.fixture
def graph(server, settings, site):
    for name, value in zip(SERVER, server, strict=True):
        setattr(settings, name, value)
    cache.clear()

    def run(query, **parameters):
        with connected() as session:
            return session.run(query, site=str(site), **parameters).data()

    yield run
    run("MATCH (n) WHERE n.lastro_site = $site OR n.made_for = $site DETACH DELETE n")


def contents(graph):
    nodes = graph("MATCH (n {lastro_site: $site}) RETURN labels(n) AS labels, n.id AS id")
    edges = graph("MATCH (a {lastro_site: $site})-[r]->(b) RETURN a.id AS a, type(r) AS r, b.id AS b")
    return sorted((row["labels"][0], row["id"]) for row in nodes), sorted(
        tuple(row.values()) for row in edges
    )


def link(first, second, relation):
    first, second = first.chunks.get(), second.chunks.get()
    made = Link.objects.create(
        site_id=first.site_id,
        first=first,
        second=second,
        first_sentence=0,
        second_sentence=0,
        relation=relation,
    )
    rescore(first.site_id, [first.pk, second.pk], "linked")
    return made


def define(person, table):
    import_concepts(person.viewer, concepts_in_csv(table.encode()))
    follow_inputs(person.viewer.organization_id)


def test_with_no_address_nothing_is_kept_for_a_graph(owner, settings):
    settings.NEO4J_URI = ""
    delete_document(owner.viewer, owner.add("The gate opens at six."))
    assert not GraphChange.unscoped.exists()
    with pytest.raises(CommandError, match="NEO4J_URI"):
        call_command("sync_graph")


@pytest.mark.slow
def test_the_mirror_follows_changes_and_deletions_and_can_be_rebuilt(graph, owner, site):
    define(owner, "name\nKiln")
    first, second = owner.add("The kiln is blue.", external_id=HOSTILE), owner.add("Lunch is at noon.")
    link(first, second, "contradicts")
    chunk = first.chunks.get()
    owner.post(f"chunks/{chunk.pk}/feedback", kind="validation")
    sweep()

    chunk.refresh_from_db()
    ((node,),) = (
        row.values() for row in graph("MATCH (c:Chunk {lastro_site: $site, id: $id}) RETURN c", id=chunk.pk)
    )
    assert (node["trust_score"], node["external_id"]) == (chunk.trust_score, HOSTILE)
    assert json.loads(node["trust_breakdown"]) == chunk.trust_breakdown
    assert node["trust_history_id"] == chunk.history.last().pk
    mirrored = contents(graph)
    assert {edge[1] for edge in mirrored[1]} == {
        "HAS_TRUST_HISTORY", "VALIDATED_BY", "CONTRADICTS", "MENTIONS", "HAS_FEEDBACK", "GIVEN_BY"
    }  # fmt: skip

    graph("CREATE (:Chunk {lastro_site: $site, id: 0}), (:Chunk {made_for: $site})")
    call_command("sync_graph", site=str(site))
    assert contents(graph) == mirrored
    assert graph("MATCH (n {made_for: $site}) RETURN count(n) AS n") == [{"n": 1}]

    delete_document(owner.viewer, first)
    owner.browser.post(f"/admin/trust/concept/{Concept.unscoped.get().pk}/delete/", {"post": "yes"})
    replaced = owner.add("Lunch is in the yard.", external_id=second.external_id).chunks.get()
    sweep()
    assert contents(graph)[0] == [("Chunk", replaced.pk), ("TrustScoreHistory", replaced.history.get().pk)]


@pytest.mark.slow
def test_no_request_waits_for_the_graph(owner, settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.NEO4J_URI = f"bolt://127.0.0.1:{silent.getsockname()[1]}"
        document = owner.add("The gate opens at six.")
        (cited,) = owner.ask("When does the gate open?")["citations"]
        assert owner.post(f"chunks/{cited['chunk_id']}/feedback", kind="validation").status_code == 200
        delete_document(owner.viewer, document)
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):  # nobody connected
            silent.accept()
    assert GraphChange.unscoped.exists()


@pytest.mark.slow
def test_an_outage_fails_nothing_and_the_mirror_catches_up(graph, owner, settings):
    working = settings.NEO4J_URI
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        settings.NEO4J_URI = f"bolt://127.0.0.1:{refusing.getsockname()[1]}"
        document = owner.add("The gate opens at six.")
        sweep()
        page = owner.browser.get(f"/admin/retrieval/document/{document.pk}/impact/")
        with pytest.raises(CommandError, match="Neo4j did not answer"):
            call_command("sync_graph")
    assert document.status == "ready" and "Neo4j is not answering" in page.text

    settings.NEO4J_URI = working
    sweep()
    assert contents(graph) == ([], [])  # still pausing
    cache.clear()
    sweep()
    assert ("Chunk", document.chunks.get().pk) in contents(graph)[0]
    assert not GraphChange.unscoped.exists()


@pytest.mark.slow
def test_impact_reaches_three_hops_and_never_passes_through_what_is_closed(graph, owner, reviewer):
    define(owner, "name\nKiln")
    start = owner.add("The kiln is blue.", title="start")
    secret = owner.add("Salaries rose.", title="secret", groups=["board"])
    beyond, third = owner.add("Lunch is free.", title="beyond"), owner.add("Doors lock.", title="third")
    fourth, alike = owner.add("Rain fell.", title="fourth"), owner.add("Clean kilns daily.", title="alike")
    conflict = link(start, secret, "contradicts")
    for pair in ((secret, beyond), (beyond, third), (third, fourth)):
        link(*pair, "corroborates")
    sweep()

    whole, limited = impact(owner.viewer, start), impact(reviewer.viewer, start)
    assert dict(whole.sources) == {secret: 1, beyond: 2, alike: 2, third: 3}
    assert ([(str(concept), hops) for concept, hops in whole.concepts], whole.conflicts) == (
        [("Kiln", 1)],
        [conflict],
    )
    assert (limited.sources, limited.conflicts) == ([(alike, 2)], [])
    assert "secret" in owner.browser.get(f"/admin/retrieval/document/{start.pk}/impact/").text

    documented = re.search(r"```cypher\n(.*?)```", (ROOT / "docs/graph.md").read_text(), re.DOTALL)[1]
    (row,) = graph(documented, document=str(start.pk))
    assert set(row["sources"]) == {document.external_id for document, _ in whole.sources}
    assert (row["concepts"], row["conflicts"]) == (["Kiln"], [conflict.pk])


@pytest.mark.slow
def test_an_ontology_is_imported_from_the_graph_but_never_from_the_mirror(graph, owner, outsider, site):
    define(owner, "name\nKiln")
    sweep()
    graph("CREATE (:Concept {made_for: $site, title: 'Glaze', also: ['Esmalte', 'GLZ']})")

    call_command("import_ontology", site=str(outsider.site), neo4j="Concept", name="title", aliases="also")
    imported = Concept.objects.for_viewer(outsider.viewer).values_list("name", "aliases")
    assert list(imported) == [("Glaze", ["Esmalte", "GLZ"])]
    with pytest.raises(CommandError, match="nothing to import"):
        call_command("import_ontology", site=str(outsider.site), neo4j=HOSTILE)

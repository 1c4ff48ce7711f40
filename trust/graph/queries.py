"""What is read from Neo4j: a document's impact, and an ontology that is kept there."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from retrieval.models import Chunk, Document
from tenancy.viewer import Viewer
from trust.graph.connection import connected
from trust.graph.mirror import key_of
from trust.models import Concept, Link
from trust.tables import MOST_ROWS, Row

HOPS = 3
MOST_PER_HOP = 2000
_SECONDS = 5

_FROM_CHUNKS = """UNWIND $keys AS key
MATCH (:Chunk {lastro_key: key})-[link:CORROBORATES|CONTRADICTS|MENTIONS]-(next)
WHERE next.lastro_site = $site
RETURN DISTINCT type(link) AS relation, link.id AS link, next.id AS id LIMIT $most"""
_FROM_CONCEPTS = """UNWIND $keys AS key
MATCH (:Concept {lastro_key: key})<-[:MENTIONS]-(next:Chunk)
WHERE next.lastro_site = $site
RETURN DISTINCT next.id AS id LIMIT $most"""
# Without the last condition, an import would hand over the concepts that other tenants have mirrored.
_OWN_CONCEPTS = """MATCH (c) WHERE $label IN labels(c) AND c.lastro_key IS NULL
RETURN properties(c) AS properties LIMIT $most"""


@dataclass(frozen=True)
class Impact:
    sources: list[tuple[Document, int]]  # each with its distance in hops, nearest first
    concepts: list[tuple[Concept, int]]
    conflicts: list[Link]
    cut_short: bool


def impact(viewer: Viewer, document: Document) -> Impact:
    """Returns the documents, concepts and conflicts within `HOPS` links of the document.

    It walks one hop at a time, since a path through a chunk that the viewer may not read would reveal it.
    """
    readable, site = Chunk.objects.for_viewer(viewer), document.site
    chunks = dict.fromkeys(readable.filter(document=document).values_list("pk", flat=True), 0)
    concepts: dict[int, int] = {}
    sources: dict[Any, int] = {}
    conflicts: set[int] = set()
    cut_short = False
    with connected() as session:
        from neo4j import Query  # noqa: PLC0415 - as in `connected`

        def step(statement: str, reached: dict[int, int], hop: int) -> list[dict[str, Any]]:
            keys = [key_of(site, pk) for pk, distance in reached.items() if distance == hop - 1]
            query = Query(statement, timeout=_SECONDS)
            return session.run(query, keys=keys, site=str(site), most=MOST_PER_HOP).data() if keys else []

        for hop in range(1, HOPS + 1):
            linked, mentioning = step(_FROM_CHUNKS, chunks, hop), step(_FROM_CONCEPTS, concepts, hop)
            cut_short |= MOST_PER_HOP in (len(linked), len(mentioning))
            conflicts.update(row["link"] for row in linked if row["relation"] == "CONTRADICTS")
            concepts = {row["id"]: hop for row in linked if row["relation"] == "MENTIONS"} | concepts
            ids = {row["id"] for row in linked + mentioning if row.get("relation") != "MENTIONS"}
            for pk, document_id in readable.filter(pk__in=ids).values_list("pk", "document_id"):
                chunks.setdefault(pk, hop)
                sources.setdefault(document_id, hop)
    others = Document.objects.for_viewer(viewer).filter(pk__in=sources).exclude(pk=document.pk)
    named = Concept.objects.for_viewer(viewer).filter(pk__in=concepts).defer("vector")
    links = Link.objects.for_viewer(viewer).filter(pk__in=conflicts)
    return Impact(
        sorted(((each, sources[each.pk]) for each in others), key=lambda pair: pair[1]),
        sorted(((each, concepts[each.pk]) for each in named), key=lambda pair: pair[1]),
        list(links.select_related("first__document", "second__document")),
        cut_short,
    )


def concepts_in_graph(label: str, properties: dict[str, str]) -> list[Row]:
    """The nodes with this label as rows to import. `properties` names the one that holds each field."""
    with connected() as session:
        nodes = session.run(_OWN_CONCEPTS, label=label, most=MOST_ROWS + 1).value()
    if len(nodes) > MOST_ROWS:
        raise ValidationError(_("The graph is over the limit of %d concepts.") % MOST_ROWS)
    return [
        Row(_("Node %d") % number, {field: _as_cell(node.get(name)) for field, name in properties.items()})
        for number, node in enumerate(nodes, 1)
    ]


def _as_cell(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()

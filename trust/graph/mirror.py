"""Writing the outbox's changes to Neo4j. Each is written from today's rows, so writing twice does no harm."""

import json
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import Q

from retrieval.models import Chunk, Document
from tenancy.models import Site
from trust.graph import outbox
from trust.graph.connection import connected
from trust.models import Concept, GraphChange, Link, Relation, Resolution, ScoreChange, Signal, Term
from trust.models.links import touching

if TYPE_CHECKING:
    from neo4j import Session

_AT_ONCE = 200
_SECONDS = 60

_INDEXES = (
    "CREATE INDEX IF NOT EXISTS FOR (n:Chunk) ON (n.lastro_key)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Chunk) ON (n.document_id)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Concept) ON (n.lastro_key)",
    "CREATE INDEX IF NOT EXISTS FOR (n:User) ON (n.lastro_key)",
)
_CHUNKS_OF_DOCUMENTS = """UNWIND $documents AS id MATCH (c:Chunk {document_id: id})
WHERE c.lastro_site = $site RETURN c.id AS id"""
_REMOVE_CHUNKS = (
    """UNWIND $keys AS key MATCH (:Chunk {lastro_key: key})-[:HAS_TRUST_HISTORY|HAS_FEEDBACK]->(owned)
    DETACH DELETE owned""",
    "UNWIND $keys AS key MATCH (c:Chunk {lastro_key: key}) DETACH DELETE c",
)
_REMOVE_IDLE_USERS = """MATCH (u:User {lastro_site: $site}) WHERE NOT (u)<-[:GIVEN_BY]-() DETACH DELETE u"""
_REMOVE_SITE = "MATCH (n {lastro_site: $site}) WITH n LIMIT 5000 DETACH DELETE n RETURN count(*) AS removed"
_CONCEPT_KEYS = "MATCH (c:Concept {lastro_site: $site}) RETURN c.lastro_key AS key"
_REMOVE_CONCEPTS = "UNWIND $keys AS key MATCH (c:Concept {lastro_key: key}) DETACH DELETE c"

_CHUNKS = "UNWIND $rows AS row CREATE (c:Chunk) SET c += row"
_CONCEPTS = "UNWIND $rows AS row MERGE (c:Concept {lastro_key: row.lastro_key}) SET c += row"
_USERS = "UNWIND $rows AS row MERGE (u:User {lastro_key: row.lastro_key}) SET u += row"
_HISTORY = """UNWIND $rows AS row MATCH (c:Chunk {lastro_key: row.chunk})
CREATE (c)-[:HAS_TRUST_HISTORY]->(h:TrustScoreHistory) SET h += row.node"""
_FEEDBACK = """UNWIND $rows AS row MATCH (c:Chunk {lastro_key: row.chunk})
CREATE (c)-[:HAS_FEEDBACK]->(f:TrustFeedback) SET f += row.node
WITH f, row MATCH (u:User {lastro_key: row.user}) CREATE (f)-[:GIVEN_BY]->(u)"""
_VALIDATIONS = """UNWIND $rows AS row MATCH (c:Chunk {lastro_key: row.chunk})
MATCH (u:User {lastro_key: row.user}) CREATE (c)-[:VALIDATED_BY]->(u)"""
_MENTIONS = """UNWIND $rows AS row MATCH (c:Chunk {lastro_key: row.chunk})
MATCH (k:Concept {lastro_key: row.concept}) CREATE (c)-[:MENTIONS]->(k)"""
# A link to a chunk that is not in the graph yet is created when that chunk is written.
_LINKS = {
    Relation.CORROBORATES: """UNWIND $rows AS row MATCH (a:Chunk {lastro_key: row.first})
    MATCH (b:Chunk {lastro_key: row.second}) CREATE (a)-[:CORROBORATES {id: row.id}]->(b)""",
    Relation.CONTRADICTS: """UNWIND $rows AS row MATCH (a:Chunk {lastro_key: row.first})
    MATCH (b:Chunk {lastro_key: row.second})
    CREATE (a)-[:CONTRADICTS {id: row.id, resolution: row.resolution}]->(b)""",
}


def key_of(site: Site, pk: object) -> str:
    return f"{site}/{pk}"


def drain(batches: int | None = None) -> None:
    """Empties the outbox, or raises GraphUnavailable. Only one may run at a time."""
    if not GraphChange.unscoped.exists():
        return
    with connected() as session:
        for statement in _INDEXES:
            session.run(statement).consume()
        done = 0
        while done != batches and (changes := list(GraphChange.unscoped.order_by("pk")[:_AT_ONCE])):
            for site_id, of_site in groupby(sorted(changes, key=lambda c: c.site_id), lambda c: c.site_id):
                _Writer(session, Site.objects.get(pk=site_id)).write(list(of_site))
            GraphChange.unscoped.filter(pk__in=[change.pk for change in changes]).delete()
            done += 1


def start_over(site: Site) -> None:
    """Empties the site's part of the graph and queues all of it again. Do not call it while `drain` runs."""
    with connected() as session:
        session.run("RETURN 1").consume()
        outbox.concepts_changed(site.pk)
        outbox.documents_changed(site.pk, Document.objects.of_tenant(site.pk).values_list("pk", flat=True))
        while any(row["removed"] for row in session.run(_REMOVE_SITE, site=str(site)).data()):
            pass


class _Writer:
    def __init__(self, session: "Session", site: Site) -> None:
        self.session, self.site = session, site
        self.chunks = Chunk.objects.of_tenant(site.pk).filter(published=True)

    def write(self, changes: Sequence[GraphChange]) -> None:
        if any(change.kind == GraphChange.Kind.CONCEPTS for change in changes):
            self._replace_concepts()
        ids = {int(change.key) for change in changes if change.kind == GraphChange.Kind.CHUNK}
        if documents := sorted(
            {change.key for change in changes if change.kind == GraphChange.Kind.DOCUMENT}
        ):
            ids.update(
                self.session.run(_CHUNKS_OF_DOCUMENTS, documents=documents, site=str(self.site)).value()
            )
            ids.update(
                self.chunks.filter(document__in=[UUID(key) for key in documents]).values_list("pk", flat=True)
            )
        ordered = sorted(ids)
        for start in range(0, len(ordered), _AT_ONCE):
            self._replace_chunks(ordered[start : start + _AT_ONCE])
        self.session.run(_REMOVE_IDLE_USERS, site=str(self.site)).consume()

    def _replace_concepts(self) -> None:
        rows = self._concepts(Q())
        with self.session.begin_transaction(timeout=_SECONDS) as graph:
            mirrored = set(graph.run(_CONCEPT_KEYS, site=str(self.site)).value())
            graph.run(_REMOVE_CONCEPTS, keys=sorted(mirrored - {row["lastro_key"] for row in rows})).consume()
            graph.run(_CONCEPTS, rows=rows).consume()

    def _replace_chunks(self, ids: Collection[int]) -> None:
        writes = [*self._scores(ids), *self._feedback(ids), *self._mentions(ids), *self._links(ids)]
        with self.session.begin_transaction(timeout=_SECONDS) as graph:
            for statement in _REMOVE_CHUNKS:
                graph.run(statement, keys=[self._key(pk) for pk in ids]).consume()
            for statement, rows in writes:
                if rows:
                    graph.run(statement, rows=rows).consume()

    def _scores(self, ids: Collection[int]) -> list[tuple[str, list[Any]]]:
        history = list(ScoreChange.objects.of_tenant(self.site.pk).filter(chunk__in=ids).order_by("pk"))
        latest = {change.chunk_id: change.pk for change in history}
        chunks = [
            self._node(
                chunk.pk,
                document_id=str(chunk.document_id),
                external_id=chunk.document.external_id,
                trust_score=chunk.trust_score,
                trust_breakdown=json.dumps(chunk.trust_breakdown),  # a property can't be a map
                trust_history_id=latest.get(chunk.pk),
            )
            for chunk in self.chunks.filter(pk__in=ids).select_related("document")
        ]
        changes = [
            {
                "chunk": self._key(change.chunk_id),
                "node": self._node(
                    change.pk,
                    old_score=change.old_score,
                    new_score=change.new_score,
                    breakdown=json.dumps(change.breakdown),
                    reason=change.reason,
                    created_at=change.created_at.isoformat(),
                ),
            }
            for change in history
        ]
        return [(_CHUNKS, chunks), (_HISTORY, changes)]

    def _feedback(self, ids: Collection[int]) -> list[tuple[str, list[Any]]]:
        signals = list(Signal.objects.of_tenant(self.site.pk).filter(chunk__in=ids))
        rows: list[dict[str, Any]] = [
            {
                "chunk": self._key(signal.chunk_id),
                "user": self._key(signal.user_id),
                "node": self._node(signal.pk, kind=signal.kind, created_at=signal.created_at.isoformat()),
            }
            for signal in signals
        ]
        users = [self._node(pk) for pk in {signal.user_id for signal in signals} if pk]
        validations = [row for row in rows if row["node"]["kind"] == Signal.Kind.VALIDATION]
        return [(_USERS, users), (_FEEDBACK, rows), (_VALIDATIONS, validations)]

    def _mentions(self, ids: Collection[int]) -> list[tuple[str, list[Any]]]:
        terms = Term.objects.of_tenant(self.site.pk).filter(chunk__in=ids, concept__isnull=False)
        pairs = set(terms.values_list("chunk_id", "concept_id"))
        rows = [{"chunk": self._key(chunk), "concept": self._key(concept)} for chunk, concept in pairs]
        return [(_CONCEPTS, self._concepts(Q(pk__in={concept for _, concept in pairs}))), (_MENTIONS, rows)]

    def _links(self, ids: Collection[int]) -> list[tuple[str, list[Any]]]:
        links = Link.objects.of_tenant(self.site.pk).filter(touching(ids))
        standing = list(links.exclude(resolution=Resolution.NO_CONFLICT))
        return [
            (statement, [self._link(link) for link in standing if link.relation == relation])
            for relation, statement in _LINKS.items()
        ]

    def _link(self, link: Link) -> dict[str, Any]:
        ends = {"first": self._key(link.first_id), "second": self._key(link.second_id)}
        return ends | {"id": link.pk, "resolution": link.resolution}

    def _concepts(self, which: Q) -> list[dict[str, Any]]:
        concepts = Concept.objects.of_tenant(self.site.organization_id).filter(which).defer("vector")
        return [
            self._node(each.pk, name=each.name, aliases=each.aliases, definition=each.definition)
            for each in concepts
        ]

    def _key(self, pk: int | None) -> str:
        return key_of(self.site, pk)

    def _node(self, pk: int, **properties: Any) -> dict[str, Any]:
        tenant = {"organization": self.site.organization.slug, "site": self.site.slug}
        return {"lastro_key": self._key(pk), "lastro_site": str(self.site), "id": pk} | tenant | properties

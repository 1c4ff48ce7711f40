"""Background work that follows the directory, the ontology and the outbox."""

import logging

from django.core.cache import cache

import inference
from assistant.documents.locks import exclusively
from assistant.documents.visibility import index_for_partial_readers
from retrieval.masks import needing_index, with_partial_readers
from retrieval.models import Chunk
from tenancy.models import Site
from trust.changes import follow_changes, prepare_concepts
from trust.directory import organization_of
from trust.graph import mirror
from trust.graph.connection import GraphUnavailable
from trust.models import ChangedInput

logger = logging.getLogger(__name__)

GRAPH_LOCK = "graph-mirror"
_BATCHES_PER_RUN = 25
_INDEXED_PER_RUN = 200
_PAUSE_SECONDS = 60


def follow_inputs(organization_id: int) -> None:
    """Applies pending input changes until none is left, deleting their rows last so a crash loses nothing."""
    pending = ChangedInput.objects.of_tenant(organization_id)
    with exclusively(f"inputs of {organization_id}") as alone, inference.on_behalf_of(organization_id):
        while alone and (changes := dict(pending.values_list("pk", "kind"))):
            prepare_concepts(organization_id)
            for site in Site.objects.filter(organization=organization_id):
                if ChangedInput.Kind.DIRECTORY in changes.values():
                    masked = with_partial_readers(Chunk.objects.of_tenant(site.pk))
                    index_for_partial_readers(site.pk, masked.iterator())
                follow_changes(site.pk, set(changes.values()))
            pending.filter(pk__in=changes).delete()


def complete_masked_index(limit: int | None = _INDEXED_PER_RUN) -> None:
    """Builds the masked index of chunks that lack a current one, as after a correction or a model change."""
    lacking = list(needing_index(Chunk.unscoped.all()).values_list("site_id", "pk")[:limit])
    for site_id in {site_id for site_id, _ in lacking}:
        chunks = Chunk.objects.of_tenant(site_id).filter(pk__in=[pk for _, pk in lacking])
        with inference.on_behalf_of(organization_of(site_id)):
            index_for_partial_readers(site_id, chunks.select_related("document"))


def mirror_changes() -> None:
    """Sends changes to Neo4j, pausing after a failure so that a dead server doesn't keep a worker waiting."""
    if cache.get(GRAPH_LOCK):
        return
    with exclusively(GRAPH_LOCK) as alone:
        try:
            if alone:
                mirror.drain(_BATCHES_PER_RUN)
        except GraphUnavailable as error:
            logger.warning("The mirror is behind, and will catch up. %s", error)
            cache.set(GRAPH_LOCK, True, _PAUSE_SECONDS)

"""Changes to the directory and the ontology, and the rescoring that follows them."""

import uuid
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from retrieval.models import Chunk
from tenancy.audit import audit
from tenancy.viewer import Viewer
from trust.directory import author_facts
from trust.graph import outbox
from trust.models import ChangedInput, Ontology
from trust.ontology.matches import embed_concepts, note_terms, term_facts
from trust.scores import rescore

_CHUNKS_AT_ONCE = 200
_NO_TERMS = {"ontology_on": False}


def note_change(organization_id: int, kind: str) -> None:
    """Records that the directory or the ontology changed. Call it in the transaction that changes it."""
    _renew_ontology(organization_id)
    ChangedInput.objects.create(organization_id=organization_id, kind=kind)


def inputs_version(organization_id: int) -> str:
    """Changes whenever the directory or the ontology does."""
    return str(Ontology.objects.of_tenant(organization_id).values_list("version", flat=True).first())


def mind_changes_since(organization_id: int, version: str) -> None:
    """Ends an ingestion, queuing another rescoring if the directory or ontology changed meanwhile.

    The rescoring that followed that change could not see the unpublished chunks.
    """
    if inputs_version(organization_id) != version:
        ChangedInput.objects.create(organization_id=organization_id, kind=ChangedInput.Kind.DIRECTORY)


@transaction.atomic
def switch_ontology(actor: Viewer, on: bool) -> None:
    note_change(actor.organization_id, ChangedInput.Kind.ONTOLOGY)
    ontology = Ontology.objects.for_viewer(actor).get()
    ontology.switched_on = on
    ontology.save(update_fields=["switched_on"])
    audit(actor, "ontology_switched", ontology, on=on)


def prepare_concepts(organization_id: int) -> None:
    if embed_concepts(organization_id):
        _renew_ontology(organization_id)


def follow_changes(site_id: int, kinds: set[str]) -> None:
    """Rescores the site's chunks whose inputs are no longer those that they were scored with."""
    if ChangedInput.Kind.ONTOLOGY in kinds:
        outbox.concepts_changed(site_id)
    for batch in _batches(Chunk.objects.of_tenant(site_id).select_related("document")):
        outbox.chunks_changed(site_id, note_terms(batch))
        terms, authors = term_facts(batch), author_facts(batch)
        stale = [
            chunk.pk for chunk in batch if _differs(chunk, authors[chunk.pk] | terms.get(chunk.pk, _NO_TERMS))
        ]
        if ChangedInput.Kind.DIRECTORY in kinds:  # an expert's topics weigh their feedback
            stale += [chunk.pk for chunk in batch if chunk.trust_inputs.get("total_feedback")]
        rescore(site_id, stale, "directory" if ChangedInput.Kind.DIRECTORY in kinds else "ontology")


def _differs(chunk: Chunk, facts: dict[str, object]) -> bool:
    return any(chunk.trust_inputs.get(name) != value for name, value in facts.items())


def _renew_ontology(organization_id: int) -> None:
    ontologies = Ontology.objects.of_tenant(organization_id)
    ontologies.get_or_create(organization_id=organization_id)
    ontologies.update(version=uuid.uuid4())


def _batches(chunks: QuerySet[Chunk]) -> Iterator[list[Chunk]]:
    last = 0
    while batch := list(chunks.filter(published=True, pk__gt=last).order_by("pk")[:_CHUNKS_AT_ONCE]):
        yield batch
        last = batch[-1].pk

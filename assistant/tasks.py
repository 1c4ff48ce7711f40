"""Celery tasks for ingestion, syncs, links and periodic upkeep."""

import logging
import time
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from assistant.connectors.missing import purge_overdue
from assistant.connectors.rounds import due_sources, follow_if_due
from assistant.documents import upkeep
from assistant.documents.descriptions import describe_stored, undescribed
from assistant.documents.links import is_ingesting, is_linking, link_for_a_while
from assistant.documents.versions import process, read_again, read_earlier
from assistant.privacy import retention
from retrieval.documents import remove_discarded_files
from retrieval.masks import needing_index
from retrieval.models import PENDING, Chunk, Revision, Status
from retrieval.storage import has_room
from tenancy.models import Organization, Site
from trust.models import ChangedInput, GraphChange, Rescoring
from trust.settings import calibrate_trust
from trust.tasks import finish_site_rescoring
from verification.confidence.calibration import calibrate

logger = logging.getLogger(__name__)

_PATIENCE = timedelta(seconds=10)
_REQUEUED_AT_ONCE = _DESCRIBED_AT_ONCE = 20
_READ_AT_ONCE = 500


@shared_task(reject_on_worker_lost=True)  # tried again at once; `process` counts the tries
def process_revision(revision_id: int) -> None:
    if not has_room():
        logger.warning("The disk is nearly full. Revision %s waits until there is room.", revision_id)
        return
    for part in process(revision_id):
        process_revision.delay(part)
    if not (process_revision.request.called_directly or is_ingesting()):
        link_chunks.delay()


@shared_task(expires=_PATIENCE.seconds)
def link_chunks() -> None:
    if link_for_a_while():
        link_chunks.delay()


@shared_task
def sync_due_sources() -> None:
    for source in due_sources():
        sync_source.delay(source.pk)


@shared_task
def sync_source(source_id: int) -> None:
    for revision_id in follow_if_due(source_id):
        process_revision.delay(revision_id)


@shared_task
def calibrate_all() -> None:
    for organization_id in Organization.objects.values_list("pk", flat=True):
        calibrate(organization_id)


@shared_task
def calibrate_all_trust() -> None:
    for organization_id in Organization.objects.values_list("pk", flat=True):
        calibrate_trust(organization_id)


@shared_task
def follow_changed_inputs(organization_id: int) -> None:
    upkeep.follow_inputs(organization_id)


@shared_task
def index_masked_chunks() -> None:
    upkeep.complete_masked_index()


@shared_task
def describe_stored_documents() -> None:
    describe_stored(_DESCRIBED_AT_ONCE)


@shared_task
def read_stored_files() -> None:
    until = time.monotonic() + _PATIENCE.seconds
    for revision_id in list(read_earlier().order_by("pk").values_list("pk", flat=True)[:_READ_AT_ONCE]):
        if time.monotonic() < until and has_room() and not is_ingesting():
            read_again(revision_id)


@shared_task
def expire_conversations() -> None:
    retention.expire_conversations()


@shared_task
def purge_missing_documents() -> None:
    for site in Site.objects.all():
        purge_overdue(site)


@shared_task
def mirror_graph() -> None:
    upkeep.mirror_changes()


@shared_task
def sweep() -> None:
    """Requeues the work that a crash or the broker lost. Queuing work that is only waiting does no harm."""
    now = timezone.now()
    remove_discarded_files()
    waiting = Revision.unscoped.filter(status__in=PENDING, queued_at__lt=now - _PATIENCE)
    for revision_id, status in waiting.order_by("status", "pk").values_list("pk", "status")[
        :_REQUEUED_AT_ONCE
    ]:
        Revision.unscoped.filter(pk=revision_id).update(queued_at=now)
        # Interrupted work goes to the recovery queue, so that it doesn't wait behind the backlog again.
        process_revision.apply_async([revision_id], queue="recovery" if status == Status.PROCESSING else None)
    for rescoring in Rescoring.unscoped.filter(queued_at__lt=now - _PATIENCE):
        Rescoring.unscoped.filter(pk=rescoring.pk).update(queued_at=now)
        finish_site_rescoring.delay(rescoring.site_id)
    for organization_id in set(ChangedInput.unscoped.values_list("organization_id", flat=True)):
        follow_changed_inputs.apply_async([organization_id], expires=_PATIENCE.seconds)
    if is_linking():
        link_chunks.delay()
    if needing_index(Chunk.unscoped.all()).exists():
        index_masked_chunks.apply_async(expires=_PATIENCE.seconds)
    if undescribed().exists():
        describe_stored_documents.apply_async(expires=_PATIENCE.seconds)
    if read_earlier().exists():
        read_stored_files.apply_async(expires=_PATIENCE.seconds)
    if settings.NEO4J_URI and GraphChange.unscoped.exists():
        mirror_graph.apply_async(expires=_PATIENCE.seconds)

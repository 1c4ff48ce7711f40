"""Linking the chunks that wait for it, once their site has nothing left to ingest."""

import logging
import math
import time

from django.db.models import Exists, OuterRef, Q, QuerySet
from tqdm import tqdm

import inference
from assistant.documents.locks import exclusively
from assistant.documents.rivals import return_rivalled
from assistant.documents.stops import interruptibly
from retrieval.models import PENDING, Revision
from trust.directory import organization_of
from trust.links.upkeep import OUTAGES, link_chunks, next_to_link, waiting
from trust.models import PendingLink

logger = logging.getLogger(__name__)

_TURN_SECONDS = 2


def link_now(site_id: int, seconds: float = math.inf) -> None:
    """Links the site's waiting chunks in this process, taking turns with a worker if one is running."""
    until, count = time.monotonic() + seconds, waiting(site_id).count()
    with tqdm(desc="Linking", total=count, unit="chunk", disable=None, leave=False) as bar:
        while time.monotonic() < until and waiting(site_id).exists():
            if done := link_for_a_turn(site_id, gives_way=False):
                bar.update(done)
            else:
                time.sleep(0.5)


def is_ingesting(site_id: int) -> bool:
    return Revision.objects.of_tenant(site_id).filter(status__in=PENDING).exists()


def is_linking() -> bool:
    return PendingLink.unscoped.exists()


def linkable() -> QuerySet[PendingLink]:
    """The waiting chunks, less those that give way to their own site's ingestion."""
    ingesting = Revision.unscoped.filter(site=OuterRef("site"), status__in=PENDING)
    return PendingLink.unscoped.filter(Q(retrieved=True) | ~Exists(ingesting))


def link_for_a_turn(site_id: int, gives_way: bool = True) -> int:
    """Links some of the site's waiting chunks, and returns how many."""
    done, until = 0, time.monotonic() + _TURN_SECONDS
    with exclusively(f"links of {site_id}") as alone, inference.on_behalf_of(organization_of(site_id)):
        while alone and time.monotonic() < until and (batch := next_to_link(site_id)):
            if gives_way and not batch[0].retrieved and is_ingesting(site_id):
                break
            try:
                with interruptibly():
                    _mind_official_answers(site_id, [each.pk for each in batch if not each.attempts])
                    done += link_chunks(batch, until)
            except (KeyboardInterrupt, SystemExit):
                waiting(site_id).filter(pk__in=[each.pk for each in batch]).update(attempts=batch[0].attempts)
                raise
    return done


def _mind_official_answers(site_id: int, chunk_ids: list[int]) -> None:
    try:
        with inference.in_background():
            return_rivalled(site_id, chunk_ids)
    except OUTAGES:
        raise
    except Exception:  # which would otherwise keep these chunks, and all behind them, from being linked
        logger.exception("Chunks %s could not be compared with the official answers", chunk_ids)

"""Linking the chunks that wait for it, giving way to ingestion and taking the sites in turn."""

import math
import time

from django.db.models import Count
from tqdm import tqdm

from assistant.documents.locks import exclusively
from retrieval.models import PENDING, Revision
from trust.links.upkeep import link_chunk, waiting
from trust.models import PendingLink

_TURN_SECONDS = 2


def link_for_a_while() -> bool:
    """Gives each site a turn of linking. Returns whether it did any work, and so should be called again."""
    backlogs = PendingLink.unscoped.values("site_id").annotate(size=Count("*")).order_by("size")
    return sum(_take_turn(backlog["site_id"]) for backlog in backlogs) > 0


def link_now(site_id: int, seconds: float = math.inf) -> None:
    """Links the site's waiting chunks in this process, taking turns with a worker if one is running."""
    until, count = time.monotonic() + seconds, waiting(site_id).count()
    with tqdm(desc="Linking", total=count, unit="chunk", disable=None, leave=False) as bar:
        while time.monotonic() < until and waiting(site_id).exists():
            if done := _take_turn(site_id, gives_way=False):
                bar.update(done)
            else:
                time.sleep(0.5)


def is_ingesting() -> bool:
    return Revision.unscoped.filter(status__in=PENDING).exists()


def is_linking() -> bool:
    return PendingLink.unscoped.exists()


def _take_turn(site_id: int, gives_way: bool = True) -> int:
    done, until = 0, time.monotonic() + _TURN_SECONDS
    with exclusively(f"links of {site_id}") as alone:
        while alone and time.monotonic() < until and (pending := waiting(site_id).first()):
            if gives_way and not pending.retrieved and is_ingesting():
                break
            link_chunk(pending)
            done += 1
    return done

"""Whose turn it is. The rows say what waits, and the site that was served longest ago goes next."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Generic, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from assistant.documents.links import is_ingesting, link_for_a_turn, linkable
from assistant.documents.versions import (
    LARGE_SLICES,
    OUTAGES,
    SMALL_SLICES,
    Pace,
    process,
    read_again,
    read_earlier,
)
from retrieval.lines import LARGE
from retrieval.models import PENDING, Revision
from retrieval.storage import has_room
from trust.models import Rescoring
from trust.upkeep import continue_rescoring

logger = logging.getLogger(__name__)

TASK_SECONDS = 2  # then the worker's other tasks get their turn
_SMALL_FILES_SECONDS = 10  # their worker has no other tasks
_MOST_OUTAGES = 3  # in one task: more are not the fault of single files

Key = TypeVar("Key", bound=Hashable)


class _Rota(Generic[Key]):
    """Each process has its own, which is fair enough: none of them favours anyone."""

    def __init__(self) -> None:
        self._served: dict[Key, int] = {}
        self._clock = count(1)

    def next_of(self, waiting: Iterable[Key]) -> Key:
        chosen = min(waiting, key=lambda key: self._served.get(key, 0))
        self._served[chosen] = next(self._clock)
        return chosen


_rotas: dict[Hashable, _Rota[int]] = defaultdict(_Rota)


class _Files:
    """Gives one slice a turn: to the sites in turn, and within a site to its lines in turn."""

    def __init__(self, waiting: QuerySet[Revision], pace: Pace) -> None:
        self._waiting, self._pace = waiting, pace
        self._passed_over: set[UUID] = set()
        self._outages = 0

    def __call__(self) -> bool:
        waiting = self._waiting.exclude(document__in=self._passed_over)
        lines = defaultdict(list)
        for site_id, line in waiting.order_by("site_id", "line").values_list("site_id", "line").distinct():
            lines[site_id].append(line)
        if not lines:
            return False
        if not has_room():
            logger.warning("The disk is nearly full. Uploads wait until there is room.")
            return False
        site_id = _rotas[self._pace].next_of(lines)
        in_line = waiting.filter(site=site_id, line=_rotas[self._pace, site_id].next_of(lines[site_id]))
        for pk, document_id in in_line.order_by("queued_at", "pk").values_list("pk", "document")[:1]:
            if not self._advances(pk, document_id):
                self._passed_over.add(document_id)
                return self()
        return True

    def _advances(self, revision_id: int, document_id: UUID) -> bool:
        try:
            return process(revision_id, self._pace)
        except OUTAGES:
            # To the back of its line, in case it is the only file that cannot be read just now.
            self._waiting.filter(document=document_id).update(queued_at=timezone.now())
            self._outages += 1
            if self._outages == _MOST_OUTAGES:
                raise
            logger.exception("Revision %s was interrupted, and will be tried again.", revision_id)
            return False


def small_files() -> QuerySet[Revision]:
    return Revision.unscoped.filter(status__in=PENDING, line__lt=LARGE)


def _large_files() -> QuerySet[Revision]:
    return Revision.unscoped.filter(status__in=PENDING, line__gte=LARGE)


def ingest_small_files() -> bool:
    """Returns whether the time ran out before the work did, as do the two functions below."""
    return _alternate([_Files(small_files(), SMALL_SLICES)], _SMALL_FILES_SECONDS)


def do_long_work() -> bool:
    """Gives turns to large files, linking and rescoring, so that none of them stops the others."""
    return _alternate([_Files(_large_files(), LARGE_SLICES), _link, _rescore], TASK_SECONDS)


def read_stored_files() -> bool:
    """Reads again what an earlier release read, in the sites that have no upload waiting."""
    sites = set(read_earlier().values_list("site_id", flat=True).distinct())

    def read(site_id: int) -> bool:
        first = read_earlier().filter(site=site_id).order_by("pk").values_list("pk", flat=True).first()
        return bool(first and has_room() and not is_ingesting(site_id) and read_again(first, LARGE_SLICES))

    return _alternate([lambda: _serve_one("stored files", sites, read)], TASK_SECONDS)


def has_long_work() -> bool:
    return _large_files().exists() or linkable().exists() or Rescoring.unscoped.exists()


def _link() -> bool:
    return _serve_one("links", set(linkable().values_list("site_id", flat=True).distinct()), link_for_a_turn)


def _rescore() -> bool:
    sites = set(Rescoring.unscoped.values_list("site_id", flat=True))
    return _serve_one("rescoring", sites, continue_rescoring)


def _serve_one(job: str, sites: set[int], serve: Callable[[int], object]) -> bool:
    """Serves the next site that has something to do, and takes those that have nothing out of `sites`."""
    while sites:
        if serve(site_id := _rotas[job].next_of(sites)):
            return True
        sites.remove(site_id)
    return False


def _alternate(jobs: list[Callable[[], bool]], seconds: float) -> bool:
    until = time.monotonic() + seconds
    while sum(job() for job in jobs):
        if time.monotonic() >= until:
            return True
    return False

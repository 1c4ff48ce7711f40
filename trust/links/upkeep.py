"""Keeping links, and the scores that rest on them, in step with the documents."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet

import inference
from retrieval.models import Chunk, Document
from retrieval.retired_sentences import retire
from retrieval.spaces import active_space
from tenancy.batches import batched
from trust.links.comparison import find_links
from trust.links.shortlist import neighbours, read_passages, siblings
from trust.links.ties import linked_ids, ties_of
from trust.models import Link, PendingLink, Resolution
from trust.models.links import touching
from trust.scores import lock_chunks, rescore

logger = logging.getLogger(__name__)

_MOST_ATTEMPTS = 3
_LINKED_TOGETHER, _THREADS = 16, 3
_RETIRED_AS = "lost"
# These errors are not the chunk's fault, so it stays pending and loses no attempt.
OUTAGES = (inference.InferenceError, OperationalError, InterfaceError)


def queue_chunks(site_id: int, chunk_ids: Iterable[int]) -> None:
    """Queues chunks for linking. Call it in the transaction that publishes them."""
    rows = (PendingLink(site_id=site_id, chunk_id=chunk_id) for chunk_id in chunk_ids)
    # Resetting its attempts tells a worker that has the chunk in hand to start again.
    PendingLink.objects.bulk_create(
        rows, batch_size=1000, update_conflicts=True, unique_fields=["chunk"], update_fields=["attempts"]
    )


def waiting(site_id: int) -> QuerySet[PendingLink]:
    """The site's chunks that wait to be linked, in the order in which they are taken."""
    return PendingLink.objects.of_tenant(site_id).order_by("attempts", "-retrieved", "chunk_id")


def next_to_link(site_id: int) -> list[PendingLink]:
    """The chunks to link together. One that failed before, or that a search has returned, goes alone."""
    rows = list(waiting(site_id)[:_LINKED_TOGETHER])
    return rows[:1] + [each for each in rows[1:] if not (each.attempts or rows[0].retrieved)]


def link_chunks(batch: Sequence[PendingLink], until: float) -> int:
    """Links pending chunks of one site, starting no more once `until` has passed. Returns how many.

    Run one process at a time for each site: a chunk skips waiting neighbours, which find it in turn.
    """
    rows = waiting(batch[0].site_id).filter(pk__in=[each.pk for each in batch])
    if batch[0].attempts >= _MOST_ATTEMPTS:
        logger.error("Chunk %s could not be linked, and is left without links.", batch[0].pk)
        rows.delete()
        return 1
    rows.update(attempts=F("attempts") + 1)
    try:
        with inference.in_background():
            found = _links_of(batch, until)
        _store(batch[0].site_id, found)
        rows.exclude(pk__in=found).update(attempts=0)
    except OUTAGES:
        rows.update(attempts=batch[0].attempts)
        raise
    except Exception:
        logger.exception("Linking chunks %s failed", [each.pk for each in batch])
        return len(batch)
    return len(found)


def _links_of(batch: Sequence[PendingLink], until: float) -> dict[int, list[Link]]:
    """Threads compare the passages, so that one waits for a model while another computes."""
    threads, found = ThreadPoolExecutor(_THREADS), dict[int, Future[list[Link]]]()
    try:
        for pk, compare in _comparisons(batch):
            found[pk] = threads.submit(copy_context().run, compare)
            if len(running := [each for each in found.values() if not each.done()]) > _THREADS:
                wait(running, return_when=FIRST_COMPLETED)
            if time.monotonic() >= until:
                break
        return {pk: each.result() for pk, each in found.items()}
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _comparisons(batch: Sequence[PendingLink]) -> Iterator[tuple[int, Callable[[], list[Link]]]]:
    """Yields each chunk's id, and the job of comparing it with its neighbours, which needs no database."""
    site_id, ids = batch[0].site_id, [each.pk for each in batch]
    among, space = Chunk.objects.of_tenant(site_id), active_space()
    read = {each.chunk.pk: each for each in read_passages(among.filter(pk__in=ids), space)}
    # A settled conflict may come from a former version, and says nothing of the other sentences.
    found = Link.objects.of_tenant(site_id).filter(resolution=Resolution.OPEN)
    linked = set(found.filter(touching(ids)).values_list("first", "second"))
    is_waiting = Exists(PendingLink.unscoped.filter(chunk=OuterRef("pk")))
    ready = among if batch[0].retrieved else among.exclude(is_waiting)
    for place, pk in enumerate(ids):
        if not (passage := read.get(pk)):
            yield pk, list
            continue
        near = {*neighbours(passage.chunk, among, space), *siblings(passage, among, space)}
        near = {each for each in near if linked.isdisjoint([(pk, each), (each, pk)])} - {*ids[place:]}
        if unread := near - read.keys():
            read |= {each.chunk.pk: each for each in read_passages(ready.filter(pk__in=unread), space)}
        yield pk, partial(find_links, passage, [read[each] for each in sorted(near & read.keys())])


@transaction.atomic
def _store(site_id: int, found: dict[int, list[Link]]) -> None:
    ends = {pk for links in found.values() for link in links for pk in (link.first_id, link.second_id)}
    # A new copy can merge two sources of a third chunk.
    present = {c.pk for c in lock_chunks(site_id, ends | linked_ids(site_id, ends))} if ends else set()
    done = waiting(site_id).filter(pk__in=found, attempts__gt=0)  # the others were queued again meanwhile
    if present:
        links = (link for pk in done.values_list("pk", flat=True) for link in found[pk])
        standing = [link for link in links if {link.first_id, link.second_id} <= present]
        Link.objects.bulk_create(standing, ignore_conflicts=True)
        rescore(site_id, present, "linked")
    done.delete()


@contextmanager
def minding_links(*documents: Document) -> Iterator[None]:
    """Wraps a change or deletion of a site's documents, in its transaction, and updates links and scores."""
    site_id, titles = documents[0].site_id, {each.pk: each.title for each in documents}
    of_site, links = Chunk.objects.of_tenant(site_id).order_by("pk"), Link.objects.of_tenant(site_id)
    chunks = of_site.filter(document__in=list(titles))
    published = chunks.filter(published=True)
    before = dict(published.values_list("pk", "document"))
    ids = list(before)
    involved = {*chunks.values_list("pk", flat=True), *linked_ids(site_id, ids)}
    list(of_site.filter(pk__in=involved).select_for_update(no_key=True).values_list("pk"))
    # Read again, now that no link can be added.
    pairs = links.filter(touching(ids)).values_list("first", "second")
    ends = {pk for one, other in pairs if before.get(one) != before.get(other) for pk in (one, other)}
    stored = chunks.order_by().values_list("document", "document__title").distinct()
    retitled = [pk for pk, title in stored if title != titles[pk]]
    yield
    after = set(published.values_list("pk", flat=True))
    # A title says what its statements are about.
    renamed = set(published.filter(document__in=retitled).values_list("pk", flat=True))
    links.filter(touching(renamed), resolution=Resolution.OPEN).delete()
    unlinked = set(published.filter(keyword_only=True).values_list("pk", flat=True))
    queue_chunks(site_id, (renamed | (after - before.keys())) - unlinked)
    with_links = {before[pk] for pk in ends & before.keys()}
    staying = {pk for pk in after if before.get(pk) in with_links}
    for batch in batched(sorted((ends - before.keys()) | staying)):
        follow_links(site_id, set(batch), "linked_source_changed")


def follow_links(site_id: int, chunk_ids: Collection[int], reason: str) -> None:
    """Retires the sentences that have lost a conflict, brings back the others, and rescores."""
    chunks, moved = lock_chunks(site_id, chunk_ids), set()
    ties = ties_of(Link.objects.of_tenant(site_id).exclude(winner=None), chunk_ids)
    for chunk in chunks:
        lost = {tie.ours.number for tie in ties[chunk.pk] if tie.is_lost and tie.binds}
        if lost != set(chunk.retired_sentences.get(_RETIRED_AS, [])):
            retire(chunk, _RETIRED_AS, lost)
            moved.add(chunk.pk)
    rescore(site_id, {*chunk_ids, *linked_ids(site_id, moved)}, reason)

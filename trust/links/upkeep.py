"""Keeping links, and the scores that rest on them, in step with the documents."""

import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

import inference
from retrieval.models import Chunk, Document
from retrieval.retired_sentences import retire
from retrieval.spaces import active_space
from tenancy.batches import batched
from trust.links.comparison import find_links
from trust.links.shortlist import neighbours, read_passages, siblings
from trust.links.ties import linked_ids, ties_of
from trust.models import Link, PendingLink, Resolution
from trust.scores import lock_chunks, rescore

logger = logging.getLogger(__name__)

_MOST_ATTEMPTS = 3
_RETIRED_AS = "lost"
# These errors are not the chunk's fault, so it stays pending and loses no attempt.
OUTAGES = (inference.InferenceError, OperationalError, InterfaceError)


def queue_chunks(site_id: int, chunk_ids: Iterable[int]) -> None:
    """Queues chunks for linking. Call it in the transaction that publishes them."""
    rows = (PendingLink(site_id=site_id, chunk_id=chunk_id) for chunk_id in chunk_ids)
    PendingLink.objects.bulk_create(rows, batch_size=1000, ignore_conflicts=True)


def waiting(site_id: int) -> QuerySet[PendingLink]:
    """The site's chunks that wait to be linked, in the order in which they are taken."""
    return PendingLink.objects.of_tenant(site_id).order_by("attempts", "-retrieved", "chunk_id")


def link_chunk(pending: PendingLink) -> None:
    """Finds and stores the links of one pending chunk.

    Run one process at a time for each site: a chunk skips waiting neighbours, which find it in turn.
    """
    row = waiting(pending.site_id).filter(pk=pending.pk)
    if pending.attempts >= _MOST_ATTEMPTS:
        logger.error("Chunk %s could not be linked, and is left without links.", pending.pk)
        row.delete()
        return
    row.update(attempts=F("attempts") + 1)
    try:
        with inference.in_background():
            links = _links_of(pending)
        if links:
            _store(pending, links)
        else:
            row.delete()
    except OUTAGES:
        row.update(attempts=pending.attempts)
        raise
    except Exception:
        logger.exception("Linking chunk %s failed", pending.pk)


def _links_of(pending: PendingLink) -> list[Link]:
    among, space = Chunk.objects.of_tenant(pending.site_id), active_space()
    for passage in read_passages(among.filter(pk=pending.pk), space):
        near = {*neighbours(passage.chunk, among, space), *siblings(passage, among, space)}
        # A settled conflict may come from a former version, and says nothing of the other sentences.
        found = Link.objects.of_tenant(pending.site_id).filter(resolution=Resolution.OPEN)
        ends = found.filter(Q(first=pending.pk) | Q(second=pending.pk)).values_list("first", "second")
        others = among.filter(pk__in=near.difference(*ends))
        if not pending.retrieved:
            others = others.exclude(Exists(PendingLink.unscoped.filter(chunk=OuterRef("pk"))))
        return find_links(passage, read_passages(others, space))
    return []


@transaction.atomic
def _store(pending: PendingLink, links: list[Link]) -> None:
    ends = {pk for link in links for pk in (link.first_id, link.second_id)}
    # A new copy can merge two sources of a third chunk.
    affected = ends | linked_ids(pending.site_id, ends)
    present = {chunk.pk for chunk in lock_chunks(pending.site_id, affected)}
    standing = [link for link in links if {link.first_id, link.second_id} <= present]
    Link.objects.bulk_create(standing, ignore_conflicts=True)
    rescore(pending.site_id, present, "linked")
    waiting(pending.site_id).filter(pk=pending.pk).delete()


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
    pairs = links.filter(Q(first__in=ids) | Q(second__in=ids)).values_list("first", "second")
    ends = {pk for one, other in pairs if before.get(one) != before.get(other) for pk in (one, other)}
    stored = chunks.order_by().values_list("document", "document__title").distinct()
    retitled = [pk for pk, title in stored if title != titles[pk]]
    yield
    after = set(published.values_list("pk", flat=True))
    # A title says what its statements are about.
    renamed = set(published.filter(document__in=retitled).values_list("pk", flat=True))
    links.filter(Q(first__in=renamed) | Q(second__in=renamed), resolution=Resolution.OPEN).delete()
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

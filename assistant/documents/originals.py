"""The file as it was uploaded. Nothing in it can be masked, so it is for those who may see all of it."""

import logging
from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from django.db.models import Q

from defense.models import QuarantinedPassage
from defense.policy import Handling, Rules, rules_for
from retrieval.models import Chunk, Document, Revision, Status
from retrieval.parts import with_parts
from retrieval.readers.unseen import every_text
from tenancy.viewer import Viewer

logger = logging.getLogger(__name__)


def original_for(viewer: Viewer, document: Document, most_checked: int | None = None) -> Revision | None:
    """Returns the current version if its file is kept and nothing in it or its parts is restricted.

    `most_checked` limits the search for personal data. Use it to offer a link, never to serve the file.
    """
    revision = Revision.objects.for_viewer(viewer).filter(document=document.pk).order_by("pk").last()
    if not (revision and revision.file):
        return None
    rules = rules_for(viewer)
    if all(handling == Handling.SHOW for handling in rules.handling.values()):
        return revision
    ids = list(with_parts(document))
    members = Document.objects.of_tenant(viewer.site_id).filter(pk__in=ids)
    unread = ~Q(warning="") | ~Q(status=Status.READY) & ~Q(pk=document.pk)
    if members.filter(unread).exists():  # what was not read may hold anything
        return None
    texts = islice(_texts(viewer.site_id, ids), most_checked)
    if any(map(rules.restricted, texts)):
        return None
    return revision if most_checked or _has_nothing_unseen(rules, ids, viewer.site_id) else None


def _has_nothing_unseen(rules: Rules, ids: list[UUID], site_id: int) -> bool:
    revisions = Revision.objects.of_tenant(site_id).filter(document__in=ids, status=Status.READY)
    try:
        for revision in revisions.exclude(file=""):
            with revision.file.open("rb") as file:
                if any(map(rules.restricted, every_text(revision.file_name, file.read()))):
                    return False
    except Exception:  # what can't be searched may hold anything
        logger.warning("An original could not be searched for personal data.", exc_info=True)
        return False
    return True


def _texts(site_id: int, ids: list[UUID]) -> Iterator[str]:
    described = Revision.objects.of_tenant(site_id).filter(document__in=ids, status=Status.READY)
    yield from map("\n".join, described.values_list("file_name", "document__title", "document__author"))
    withheld = QuarantinedPassage.objects.of_tenant(site_id).filter(chunk__document__in=ids)
    yield from withheld.values_list("text", flat=True)
    chunks = Chunk.objects.of_tenant(site_id).filter(document__in=ids, published=True, born_of=None)
    yield from chunks.values_list("text", flat=True).iterator(200)

"""One round of a sync: add what is new or changed, then delete what is gone."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from assistant.erasing import erase
from assistant.locks import exclusively
from assistant.models import SyncSource
from assistant.sync.folder import folder_items
from assistant.sync.imap import imap_items
from assistant.sync.items import Item, Refused, Unreachable
from retrieval.documents import Declared, accept
from retrieval.models import Document

logger = logging.getLogger(__name__)

_OPENERS: dict[str, Callable[..., AbstractContextManager[list[Item]]]] = {
    SyncSource.Kind.FOLDER: folder_items,
    SyncSource.Kind.IMAP: imap_items,
}
_FEW = 10
_LONGEST_ID = 500
_PROBLEMS_KEPT = 20


@dataclass
class Round:
    revisions: list[int] = field(default_factory=list)  # still to be processed
    deleted: int = 0
    problems: list[str] = field(default_factory=list)


def due_sources() -> list[SyncSource]:
    now = timezone.now()
    return [
        source
        for source in SyncSource.unscoped.all()
        if not source.tried_at or source.tried_at + timedelta(minutes=source.minutes) <= now
    ]


def follow(source: SyncSource, confirm_deletions: bool = False) -> Round:
    """Safe to interrupt: each item is recorded as it is accepted."""
    done, stored = Round(), SyncSource.objects.of_tenant(source.site_id).filter(pk=source.pk)
    with exclusively(f"sync {source.pk}") as alone:
        if not alone:
            return Round(problems=["It is already being synced."])
        stored.update(tried_at=timezone.now())
        try:
            with _OPENERS[source.kind](**source.address) as items:
                _add_changed(source, items, done)
        except Unreachable as error:
            done.problems.insert(0, f"Unreachable, so nothing was deleted. {error}")
        else:
            _delete_gone(source, {item.key for item in items}, confirm_deletions, done)
            stored.update(reached_at=timezone.now())
        stored.update(problems="\n".join(done.problems[:_PROBLEMS_KEPT]))
    return done


def follow_if_due(source_id: int) -> list[int]:
    """The revisions that now wait. A problem is logged when it first appears."""
    source = next((each for each in due_sources() if each.pk == source_id), None)
    if source is None:
        return []
    done = follow(source)
    for problem in done.problems[:_PROBLEMS_KEPT]:
        if problem not in source.problems:
            logger.warning("Sync %s of %s: %s", source.name, source.site, problem)
    return done.revisions


def _add_changed(source: SyncSource, items: list[Item], done: Round) -> None:
    known = dict(source.items.values_list("key", "fingerprint"))
    for item in items:
        if known.get(item.key) == item.fingerprint:
            continue
        try:
            _add(source, item, done)
        except Refused as error:
            done.problems.append(f"{item.key}: {error}")
        except ValidationError as error:
            done.problems.append(f"{item.key}: {' '.join(error.messages)}")


def _add(source: SyncSource, item: Item, done: Round) -> None:
    name, file = item.fetch()
    with file, transaction.atomic():
        declared = Declared(external_id=_external_id(source, name), **source.declared)
        document, revision = accept(source.site.operator(), file, declared)
        # Someone who took this id first has no say over the synced file.
        Document.objects.of_tenant(source.site_id).filter(pk=document.pk).update(uploaded_by=None)
        seen = {"site_id": source.site_id, "fingerprint": item.fingerprint, "document": document}
        former = source.items.filter(key=item.key).exclude(document=document).first()
        source.items.update_or_create(key=item.key, defaults=seen)
        if former and former.document_id:  # the source was pointed elsewhere, and the key is another's now
            unlisted = {"site_id": source.site_id, "document": former.document}
            source.items.get_or_create(key=f"/{former.document_id}", defaults=unlisted)
    done.revisions += [revision.pk] if revision else []


def _external_id(source: SyncSource, name: str) -> str:
    whole = f"sync:{source.name}/{name}"
    digest = hashlib.sha256(whole.encode()).hexdigest()[:16]
    return whole if len(whole) <= _LONGEST_ID else f"{whole[: _LONGEST_ID - len(digest)]}{digest}"


def _delete_gone(source: SyncSource, keys: set[str], confirmed: bool, done: Round) -> None:
    """A disk that is not mounted looks like a folder whose files were all deleted."""
    rows = list(source.items.values_list("pk", "key", "document"))
    every = {document for _, _, document in rows if document}
    gone = every - {document for _, key, document in rows if key in keys}
    suspect = gone and not keys or len(gone) > max(_FEW, len(every) / 2)
    if suspect and not confirmed:
        done.problems.insert(
            0,
            f"{len(gone)} of its {len(every)} documents vanished at once, so nothing was deleted. "
            f"If that is right: sync run {source.name} --site {source.site} --confirm-deletions",
        )
        return
    for document in Document.objects.of_tenant(source.site_id).filter(pk__in=gone):
        erase(source.site.operator(), document)
        done.deleted += 1
    source.items.filter(pk__in=[pk for pk, key, _ in rows if key not in keys]).delete()

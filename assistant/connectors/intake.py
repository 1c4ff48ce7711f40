"""Taking in a source's new and changed items. One that was only moved keeps its document."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import reduce
from pathlib import PurePath

from django.core.files import File
from django.db import transaction

from assistant.connectors.items import Item
from assistant.connectors.renames import NewFile
from assistant.connectors.sources import audience_of
from assistant.documents.audience import follow_upload
from assistant.models import SyncedItem, SyncSource
from retrieval.audience import Audience
from retrieval.documents import Declared, accept
from retrieval.models import Document

_LONGEST_ID = 500
_MOST_COMPARED = 20
_SAME_FILE, _RELATED = 0.6, 0.3  # the share of words that two files have in common


class Taker:
    """Takes in items for one sync round, comparing them with the source's rows as the round began."""

    def __init__(self, source: SyncSource, listed: set[str]) -> None:
        self.source, self.revisions = source, list[int]()
        self.rows = {row.key: row for row in source.items.all()}
        self.vanished = {key: row for key, row in self.rows.items() if key not in listed and row.document_id}
        self.with_content: dict[str, list[SyncedItem]] = defaultdict(list)
        for row in self.rows.values():
            self.with_content[row.digest].append(row)
        self.folders = {PurePath(), *(PurePath(key).parent for key in listed)}
        self.documents = Document.objects.of_tenant(source.site_id)
        own = self.documents.filter(synced_items__source=source).values_list("pk", "groups", "partial_groups")
        audience = audience_of(source)
        self.restricted = {
            pk: each for pk, *groups in own if not (each := Audience(*groups)).covers(audience)
        }

    def has_seen(self, item: Item) -> bool:
        row = self.rows.get(item.key)
        if row is None or row.fingerprint != item.fingerprint:
            return False
        # A row with no digest yet is fetched again, unless it is a message with a document (named by hash).
        return bool(row.digest or (row.document_id and self.source.kind == SyncSource.Kind.IMAP))

    def take(self, item: Item) -> None:
        """Fetches and records the item, submitting it if it changed. Raises Refused or ValidationError."""
        name, file = item.fetch()
        with file, transaction.atomic():
            digest, row = _digest(file), self.source.items.filter(key=item.key).first()
            seen: dict[str, object] = {"fingerprint": item.fingerprint, "digest": digest}
            # `save_source` empties the fingerprint to have the item submitted again with new settings.
            is_same = (
                row and row.fingerprint and (row.digest == digest or row.fingerprint == item.fingerprint)
            )
            if not is_same:
                document = self._document(item, name, file, digest)
                if row and row.document_id not in (None, document and document.pk):
                    self._unlist(row)
                seen["document"] = document
            self.source.items.update_or_create(site_id=self.source.site_id, key=item.key, defaults=seen)

    def _document(self, item: Item, name: str, file: "File[bytes]", digest: str) -> Document | None:
        """Submits the file and returns its document, or None if staff deleted this content."""
        external_id = _external_id(self.source, name)
        named = self.documents.filter(external_id=external_id)
        is_new, new_file = not named.filter(synced_items__source=self.source).exists(), NewFile(file)
        is_deleted = any(each.document_id is None for each in self.with_content[digest])
        if is_new and (moved := self._moved(item, digest, None if is_deleted else new_file)):
            if not named.exists():
                is_new = not self.documents.filter(synced_items=moved).update(external_id=external_id)
        elif is_new and is_deleted:
            return None
        # Only a new document takes the source's readers. Others keep their own, which staff may change.
        audiences = [each.audience for each in named.select_for_update()]
        audiences += [audience_of(self.source), *self._like_restricted(new_file)] if is_new else []
        had_it = {row.key: row.document_id for row in self.with_content[digest]}
        if item.key not in had_it:  # a copy, or a file that was moved over this one
            audiences += [self.restricted[pk] for pk in had_it.values() if pk in self.restricted]
        readers = asdict(reduce(lambda one, other: one.shared_with(other) or other, audiences))
        doubts_senders = not self.source.rejects_forged_senders
        declared = Declared(external_id, doubts_senders=doubts_senders, **self.source.declared | readers)
        received = accept(self.source.site.operator(), file, declared)
        follow_upload(received)
        # Someone who uploaded under this id earlier must not keep rights over the synced file.
        self.documents.filter(pk=received.document.pk).update(uploaded_by=None)
        self.revisions += [received.revision.pk] if received.revision else []
        return received.document

    def _moved(self, item: Item, digest: str, edited: NewFile | None) -> SyncedItem | None:
        """The vanished item with this content, or else one much like it that has just left its folder."""
        name = PurePath(item.key).name
        likely = [row for row in self.with_content[digest] if row.key in self.vanished]
        likely.sort(key=lambda row: PurePath(row.key).name != name)
        if not likely and edited and self.source.kind == SyncSource.Kind.FOLDER:
            # A folder with nothing left in it may only be unmounted.
            left = (
                r
                for r in self.vanished.values()
                if not r.missing_since and PurePath(r.key).parent in self.folders
            )
            near = heapq.nsmallest(_MOST_COMPARED, left, key=lambda row: PurePath(row.key).name != name)
            likeness = {row: edited.likeness_to(row.site_id, row.document_id) or 0 for row in near}
            likely = sorted(
                (row for row in near if likeness[row] >= _SAME_FILE), key=lambda row: -likeness[row]
            )
        return self.vanished.pop(likely[0].key) if likely else None

    def _like_restricted(self, file: NewFile) -> Iterator[Audience]:
        """The readers of each missing document that staff restricted and that this file may be."""
        missing = {row.document_id for row in self.vanished.values()} if self.restricted else set()
        for pk in filter(missing.__contains__, self.restricted):
            likeness = file.likeness_to(self.source.site_id, pk)
            if likeness is None or likeness >= _RELATED:
                yield self.restricted[pk]

    def _unlist(self, row: SyncedItem) -> None:
        """Keeps the row's former document under a placeholder key, now that its key names another."""
        kept = {"site_id": row.site_id, "document_id": row.document_id, "digest": row.digest}
        self.source.items.get_or_create(key=f"/{row.document_id}", defaults=kept)


def _digest(file: "File[bytes]") -> str:
    digest = hashlib.sha256()
    for block in file.chunks():
        digest.update(block)
    return digest.hexdigest()


def _external_id(source: SyncSource, name: str) -> str:
    whole = f"sync:{source.name}/{name}"
    digest = hashlib.sha256(whole.encode()).hexdigest()[:16]
    return whole if len(whole) <= _LONGEST_ID else f"{whole[: _LONGEST_ID - len(digest)]}{digest}"

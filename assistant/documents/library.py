"""The documents that a person may see: finding them, and what has become of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, OuterRef, Subquery

from assistant.documents.visibility import shown_documents
from defense.policy import rules_for
from retrieval.documents import may_change
from retrieval.models import PENDING, Document, Revision, Status
from retrieval.readers.base import split_name
from retrieval.text.words import fold
from tenancy.batches import batched
from tenancy.viewer import Viewer

MOST_FOUND = 500


@dataclass(frozen=True)
class Entry:
    document: Document
    may_change: bool
    kind: str  # the file type, such as "pdf"
    progress: int
    answers: bool  # whether any version, even an earlier one, is ready to answer
    parts: int
    failed_parts: int
    pending_parts: int

    @property
    def is_pending(self) -> bool:
        return self.document.status in PENDING or self.pending_parts > 0


def latest_file_name() -> Subquery:
    """For a query on documents."""
    return Subquery(Revision.unscoped.filter(document=OuterRef("pk")).order_by("-pk").values("file_name")[:1])


def find_documents(viewer: Viewer, query: str, **lookups: Any) -> list[Document]:
    """Finds documents with every word in their title, author, id or file name. Masked text never counts."""
    wanted, mask = fold(query).split(), rules_for(viewer).mask

    def matches(*texts: str | None) -> bool:
        described = fold(" ".join(filter(None, texts)))
        return all(word in described for word in wanted)

    def is_found(shown: Document) -> bool:
        name = "" if shown.partial else mask(names[shown.pk] or "")
        return matches(shown.title, shown.author, shown.external_id, name)

    stored = Document.objects.of_tenant(viewer.site_id).filter(**lookups)
    rows = stored.values_list("pk", latest_file_name(), "title", "author", "external_id")
    names = {pk: texts[0] for pk, *texts in rows.iterator() if matches(*texts)}
    found: list[Document] = []
    for ids in batched(names):
        found += filter(is_found, shown_documents(viewer, pk__in=ids)[:])
        if len(found) >= MOST_FOUND:
            break
    return found[:MOST_FOUND]


def entries_of(viewer: Viewer, documents: Sequence[Document]) -> list[Entry]:
    ids = [document.pk for document in documents]
    revisions = list(Revision.objects.of_tenant(viewer.site_id).filter(document__in=ids).order_by("pk"))
    latest = {revision.document_id: revision for revision in revisions}
    answering = {revision.document_id for revision in revisions if revision.status == Status.READY}
    parts: dict[Any, Counter[str]] = defaultdict(Counter)
    children = Document.objects.for_viewer(viewer).filter(parent__in=ids).order_by()
    for parent, status, count in children.values_list("parent", "status").annotate(Count("pk")):
        parts[parent][status] = count
    return [
        Entry(
            document,
            may_change(viewer, document) and not document.is_official_answer,
            split_name(latest[document.pk].file_name)[1][1:5],
            latest[document.pk].progress,
            document.pk in answering,
            parts[document.pk].total(),
            parts[document.pk][Status.FAILED],
            sum(parts[document.pk][status] for status in PENDING),
        )
        for document in documents
        if document.pk in latest  # absent if it was deleted meanwhile
    ]

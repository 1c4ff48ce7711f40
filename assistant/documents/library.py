"""The documents that a person may see: finding them, and what has become of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from assistant.documents.visibility import shown_documents
from retrieval.documents import may_change
from retrieval.models import PENDING, Document, Revision, Status
from retrieval.readers.base import split_name
from retrieval.text.words import fold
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


def find_documents(viewer: Viewer, query: str, **lookups: Any) -> list[Document]:
    """Finds the documents that have every word in their title, author or id. Masked text never counts."""
    wanted = fold(query).split()

    def matches(*texts: str) -> bool:
        described = fold(" ".join(texts))
        return all(word in described for word in wanted)

    stored = Document.objects.of_tenant(viewer.site_id).filter(**lookups)
    rows = stored.values_list("pk", "title", "author", "external_id").iterator()
    ids = [pk for pk, *texts in rows if matches(*texts)]
    found: list[Document] = []
    for start in range(0, len(ids), MOST_FOUND):
        shown = shown_documents(viewer, pk__in=ids[start : start + MOST_FOUND])[:]
        found += [each for each in shown if matches(each.title, each.author, each.external_id)]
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
            may_change(viewer, document),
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

"""What must hold among the rows and files. `doctor` reports whatever does not."""

from collections.abc import Iterator

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q

from retrieval.audience import NOBODY, not_hidden
from retrieval.documents import is_intact
from retrieval.models import PENDING, Chunk, Document, Embedding, Posting, Revision, Status, VectorSpace
from retrieval.spaces import index_name
from trust.models import ScoreChange


def problems() -> list[str]:
    published = Chunk.unscoped.filter(published=True)
    pending = Revision.unscoped.filter(document=OuterRef("pk"), status__in=PENDING)
    vectors = Embedding.unscoped.filter(chunk=OuterRef("pk"), space__active=True)
    counts = {
        "Ready documents with no chunk": Document.unscoped.filter(
            ~Exists(Chunk.unscoped.filter(document=OuterRef("pk"))), status=Status.READY
        )
        .exclude(revisions__file_name__iendswith=".mbox")
        .count(),
        "Waiting documents that no job will process": Document.unscoped.filter(
            ~Exists(pending), status__in=PENDING
        ).count(),
        "Chunks with no vector": published.filter(~Exists(vectors), keyword_only=False).count(),
        "Chunks missing from the keyword index": published.filter(
            ~Exists(Posting.unscoped.filter(chunk=OuterRef("pk")).values("term")), term_count__gt=0
        ).count(),
        "Chunks with no score history": published.filter(
            ~Exists(ScoreChange.unscoped.filter(chunk=OuterRef("pk")))
        ).count(),
        "Chunks whose readers differ from their document's": published.exclude(
            (not_hidden("document__") & Q(groups=F("document__groups")))
            | (~not_hidden("document__") & Q(groups=[NOBODY])),
            site=F("document__site"),
        ).count(),
        "Hidden chunks that no job will publish": Chunk.unscoped.filter(
            ~Exists(Revision.unscoped.filter(document=OuterRef("document"), status__in=PENDING)),
            published=False,
        ).count(),
        "Vector indexes that are missing": _missing_indexes(),
    }
    return [f"{problem}: {count}" for problem, count in counts.items() if count] + list(_bad_files())


def _missing_indexes() -> int:
    with connection.cursor() as cursor:
        indexes = connection.introspection.get_constraints(cursor, Embedding._meta.db_table)
    return sum(index_name(space) not in indexes for space in VectorSpace.objects.filter(active=True))


def _bad_files() -> Iterator[str]:
    for revision in Revision.unscoped.exclude(file="").order_by("pk").iterator():
        try:
            if is_intact(revision):
                continue
            fault = "damaged"
        except FileNotFoundError:
            fault = "missing"
        # Skip a file that was deleted meanwhile.
        if Revision.unscoped.filter(pk=revision.pk, file=revision.file.name).exists():
            yield f"The file {revision.file.name}, of document {revision.document_id}, is {fault}."

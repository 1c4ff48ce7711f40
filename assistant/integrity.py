"""What must hold among the rows and files. `doctor` reports whatever does not."""

from django.core.files.storage import default_storage
from django.db.models import Exists, F, OuterRef

from retrieval.models import PENDING, Chunk, Document, Embedding, Posting, Revision, Status
from trust.models import ScoreChange


def problems() -> list[str]:
    published = Chunk.unscoped.filter(published=True)
    pending = Revision.unscoped.filter(document=OuterRef("pk"), status__in=PENDING)
    vectors = Embedding.unscoped.filter(chunk=OuterRef("pk"), space__active=True)
    file_names = Revision.unscoped.exclude(file="").values_list("file", flat=True).iterator()
    counts = {
        "Ready documents with no chunk": Document.unscoped.filter(
            ~Exists(Chunk.unscoped.filter(document=OuterRef("pk"))), status=Status.READY
        )
        .exclude(revisions__file_name__iendswith=".mbox")
        .count(),
        "Waiting documents that no job will process": Document.unscoped.filter(
            ~Exists(pending), status__in=PENDING
        ).count(),
        "Chunks with no vector": published.filter(~Exists(vectors)).count(),
        "Chunks missing from the keyword index": published.filter(
            ~Exists(Posting.unscoped.filter(chunk=OuterRef("pk")).values("term")), term_count__gt=0
        ).count(),
        "Chunks with no score history": published.filter(
            ~Exists(ScoreChange.unscoped.filter(chunk=OuterRef("pk")))
        ).count(),
        "Chunks whose readers differ from their document's": published.exclude(
            groups=F("document__groups"), site=F("document__site")
        ).count(),
        "Uploaded files that are missing": sum(not default_storage.exists(name) for name in file_names),
    }
    return [f"{problem}: {count}" for problem, count in counts.items() if count]

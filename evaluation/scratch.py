"""A site that holds a set's corpus while it is measured. Nobody is a member of it."""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.utils import timezone
from django.utils.text import slugify
from tqdm import tqdm

import inference
from assistant.ingest import delete_document, process_now, submit, text_upload
from evaluation.sets import BadSet, CorpusSet, Row
from retrieval.documents import Declared, discard_revisions
from retrieval.models import Document, Revision
from tenancy.accounts import ensure_site
from tenancy.models import Membership
from tenancy.viewer import Viewer

ORGANIZATION = "evaluation"


def remembering() -> AbstractContextManager[None]:
    """Keeps the models' results between runs, so that trying an idea takes minutes."""
    return inference.remembering(settings.LASTRO_HOME / "evaluation.sqlite")


@contextmanager
def scratch_site(corpus_set: CorpusSet, keep: bool = False) -> Iterator[Viewer]:
    """Yields the operator of a site with the corpus. With `keep`, the next run ingests only what changed."""
    slug = slugify(corpus_set.name)[:40] + ("" if keep else f"-{secrets.token_hex(4)}")
    site = ensure_site(ORGANIZATION, slug)
    if Membership.objects.of_tenant(site.pk).exists():
        raise BadSet(f"People use the site {site}, so it can't be a scratch site. Rename the folder.")
    try:
        with remembering():
            _load(site.operator(), corpus_set.corpus)
        yield site.operator()
    finally:
        if not keep:
            with transaction.atomic():
                discard_revisions(Revision.objects.of_tenant(site.pk))
                site.delete()
                if not site.organization.sites.exists():
                    site.organization.delete()


def _upload(row: Row) -> "ContentFile[bytes]":
    if row["text"] is None:
        return ContentFile(row["file"].read_bytes(), name=row["file"].name)
    return text_upload(row["text"])


def _load(operator: Viewer, corpus: list[Row]) -> None:
    wanted = [row["id"] for row in corpus]
    for dropped in (
        Document.objects.of_tenant(operator.site_id).filter(parent=None).exclude(external_id__in=wanted)
    ):
        delete_document(operator, dropped)
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    for row in tqdm(corpus, desc="Ingesting", unit="document", disable=None, leave=False):
        described: dict[str, Any] = {
            name: row.get(name) or "" for name in ("title", "source_type", "channel", "author", "topic")
        }
        declared = Declared(
            external_id=row["id"],
            published_at=None if row.get("age_days") is None else today - timedelta(days=row["age_days"]),
            **described,
        )
        process_now(submit(operator, _upload(row), declared, queue=False))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE retrieval_chunk, retrieval_embedding, retrieval_posting")

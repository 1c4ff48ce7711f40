"""Vector spaces: one for each embedding model, each with its own index."""

from django.conf import settings
from django.db import connection, transaction

import inference
from retrieval.models import VectorSpace


def active_space() -> VectorSpace:
    """The space that search uses. The first is the configured model's; only `reembed` moves it."""
    return VectorSpace.objects.filter(active=True).first() or ensure_space(settings.LASTRO_EMBEDDING_MODEL)


def ensure_space(model: str) -> VectorSpace:
    dimensions = inference.embed(["Lastro"], model).shape[1]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('vector spaces'))")
        space, created = VectorSpace.objects.get_or_create(
            model=model, defaults={"dimensions": dimensions, "active": not VectorSpace.objects.exists()}
        )
        if created:
            cursor.execute(
                f"CREATE INDEX IF NOT EXISTS {index_name(space)} ON retrieval_embedding"
                f" USING hnsw ((vector::halfvec({dimensions:d})) halfvec_ip_ops)"
                f" WITH (m = 16, ef_construction = 64) WHERE space_id = {space.pk:d}"
            )
    return space


def index_name(space: VectorSpace) -> str:
    return f"embedding_space_{space.pk:d}"

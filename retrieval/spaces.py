"""Vector spaces: one for each embedding model, each with its own index."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, transaction

import inference
from retrieval.models import VectorSpace

MOST_DIMENSIONS = 4000  # pgvector's limit for an index


def active_space() -> VectorSpace:
    """The space that search uses. The first is the configured model's; only `reembed` moves it."""
    return VectorSpace.objects.filter(active=True).first() or ensure_space(settings.LASTRO_EMBEDDING_MODEL)


def active_model() -> str:
    """The name of the model that search uses. No model is loaded."""
    space = VectorSpace.objects.filter(active=True).first()
    return space.model if space else settings.LASTRO_EMBEDDING_MODEL


def hold_active_space() -> VectorSpace:
    """Returns the active space, and keeps it active until the transaction ends. Call it in one."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock_shared(hashtext('active vector space'))")
    return active_space()


def wait_for_holders() -> None:
    """Waits until nobody holds the active space, and blocks new holders until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('active vector space'))")


def ensure_space(model: str) -> VectorSpace:
    dimensions = inference.embed(["Lastro"], model).shape[1]
    if dimensions > MOST_DIMENSIONS:
        raise ImproperlyConfigured(f"{model} has {dimensions} dimensions; the limit is {MOST_DIMENSIONS}.")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('vector spaces'))")
        space, created = VectorSpace.objects.get_or_create(
            model=model, defaults={"dimensions": dimensions, "active": not VectorSpace.objects.exists()}
        )
        if created:
            create_index(space)
    return space


def create_index(space: VectorSpace) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"CREATE INDEX IF NOT EXISTS {index_name(space)} ON retrieval_embedding"
            f" USING hnsw ((vector::halfvec({space.dimensions:d})) halfvec_ip_ops)"
            f" WITH (m = 16, ef_construction = 64) WHERE space_id = {space.pk:d}"
        )


def index_name(space: VectorSpace) -> str:
    return f"embedding_space_{space.pk:d}"


def notices() -> list[str]:
    """What the operator has left to do about a change of model."""
    active, configured = active_model(), settings.LASTRO_EMBEDDING_MODEL
    if active != configured:
        return [
            f"Search uses {active}, but LASTRO_EMBEDDING_MODEL is {configured}. "
            f"Run `lastro reembed` to move to it, or set it to {active}."
        ]
    return [
        f"A `lastro reembed` has not finished: there are unused vectors of {space}."
        for space in VectorSpace.objects.filter(active=False)
    ]

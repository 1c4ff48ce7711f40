"""The search indexes: vectors and keywords, whole and masked."""

import uuid

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from pgvector.django import HalfVectorField

from retrieval.models.documents import Chunk
from tenancy.scoped_models import SiteModel


class Embedding(SiteModel):
    """The vector of one sentence of a chunk, or of the whole chunk with its context."""

    WHOLE = -1

    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="embeddings", db_index=False)
    space = models.ForeignKey("VectorSpace", models.CASCADE, related_name="+", db_index=False)
    sentence = models.SmallIntegerField()
    vector = HalfVectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chunk", "space", "sentence"], name="one_embedding")]

    def __str__(self) -> str:
        return f"{self.chunk_id}:{self.sentence}"


class VectorSpace(models.Model):
    """The vectors of one embedding model. Search uses the active space alone, so models are never mixed."""

    model = models.CharField(max_length=500, unique=True)
    dimensions = models.PositiveIntegerField()
    active = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["active"], condition=Q(active=True), name="one_active_space")
        ]

    def __str__(self) -> str:
        return self.model


class Posting(SiteModel):
    """A term of the keyword index, and how often one chunk has it."""

    pk = models.CompositePrimaryKey("chunk", "term")
    site = models.ForeignKey("tenancy.Site", models.DO_NOTHING, related_name="+", db_index=False)
    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="+", db_index=False)
    term = models.CharField(max_length=64)
    frequency = models.PositiveSmallIntegerField()

    class Meta:
        indexes = [models.Index(fields=["site", "term"], include=["chunk", "frequency"], name="posting_term")]

    def __str__(self) -> str:
        return self.term


class IndexStamp(SiteModel):
    """The stamps of a block of chunk ids change whenever its published chunks, readers or postings do.

    Triggers on the chunks' table replace them, so that no writer can forget to.
    """

    BLOCK_SIZE = 4096  # the triggers have it too

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    block = models.BigIntegerField()
    # The database's own constraint cascades, since deleting a site's chunks makes a new stamp.
    site = models.ForeignKey("tenancy.Site", models.DO_NOTHING, related_name="+", db_constraint=False)

    def __str__(self) -> str:
        return str(self.id)


class MaskedIndex(SiteModel):
    """A chunk's keywords once it is masked. Viewers with partial access search these, never its postings."""

    chunk = models.OneToOneField(Chunk, models.CASCADE, primary_key=True, related_name="masked_index")
    space = models.ForeignKey(VectorSpace, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, help_text=_("Of the masked text."))
    terms = models.JSONField()
    term_count = models.PositiveIntegerField()

    class Meta:
        indexes = [GinIndex(fields=["terms"], name="masked_terms")]

    def __str__(self) -> str:
        return str(self.chunk_id)


class MaskedEmbedding(SiteModel):
    """Like `Embedding`, but made from the masked text."""

    index = models.ForeignKey(MaskedIndex, models.CASCADE, related_name="embeddings")
    sentence = models.SmallIntegerField()
    vector = HalfVectorField()

    def __str__(self) -> str:
        return f"{self.index_id}:{self.sentence}"

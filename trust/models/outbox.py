"""The outbox of changes to mirror in Neo4j."""

from django.db import models

from tenancy.scoped_models import SiteModel


class GraphChange(SiteModel):
    """Something that Neo4j has yet to hear of. It names a row and copies nothing, so order doesn't matter."""

    class Kind(models.TextChoices):
        CHUNK = "chunk"
        DOCUMENT = "document"
        CONCEPTS = "concepts"

    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=36, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

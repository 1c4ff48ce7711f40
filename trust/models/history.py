"""The history of each chunk's score."""

from django.db import models
from django.db.models import Q

from retrieval.audience import readable_by
from retrieval.models import Chunk
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class ScoreChange(SiteModel):
    """One row of a chunk's history."""

    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="history")
    old_score = models.FloatField(null=True)
    new_score = models.FloatField()
    raw_score = models.FloatField()
    breakdown = models.JSONField()
    reason = models.CharField(max_length=50)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.new_score:.2f} ({self.reason})"

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "chunk__")

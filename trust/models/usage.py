"""How often chunks are retrieved and engaged with."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from retrieval.audience import readable_by
from retrieval.models import Chunk
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer
from verification.models import Citation


class Usage(SiteModel):
    """How often a chunk was shown. Scores read the settled counts, so that searching moves none."""

    chunk = models.OneToOneField(Chunk, models.CASCADE, primary_key=True, related_name="usage")
    retrievals = models.PositiveBigIntegerField(default=0)
    engagements = models.PositiveBigIntegerField(default=0)
    settled_retrievals = models.PositiveBigIntegerField(default=0)
    settled_engagements = models.PositiveBigIntegerField(default=0)
    last_retrieved_at = models.DateTimeField()

    class Meta:
        verbose_name = verbose_name_plural = _("trust report")

    def __str__(self) -> str:
        return f"{self.engagements} of {self.retrievals}"

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "chunk__")


class Engagement(SiteModel):
    """The first sign that the asker took notice of a citation. A retrieval is engaged only once."""

    class Kind(models.TextChoices):
        READ = "read"
        OPENED = "opened"
        FOLLOWED_UP = "followed_up"
        SHARED = "shared"

    citation = models.OneToOneField(Citation, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.kind

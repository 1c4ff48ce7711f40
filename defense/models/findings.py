"""Stored findings of the guards, and quarantined passages."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from retrieval.audience import readable_by
from retrieval.models import Chunk
from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer
from verification.models import Answer


class Direction(models.TextChoices):
    INPUT = "input", _("question")
    OUTPUT = "output", _("answer")
    DOCUMENT = "document", _("document")


class StoredFinding(SiteModel):
    """What a guard found. It holds none of the text, so it can outlive an erasure."""

    direction = models.CharField(max_length=10, choices=Direction)
    kind = models.CharField(_("kind"), max_length=50)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    confidence = models.FloatField(_("confidence"))
    severity = models.CharField(max_length=10)
    reason = models.TextField(_("reason"))
    articles = ArrayField(models.CharField(max_length=50), default=list)
    digest = models.CharField(max_length=64, help_text="Keyed, of the text that was screened.")
    answer = models.ForeignKey(Answer, models.SET_NULL, null=True, related_name="findings")
    created_at = models.DateTimeField(auto_now_add=True)
    released_at = models.DateTimeField(null=True)
    released_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = _("guards' findings")
        verbose_name_plural = _("guards' findings")
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["site", "created_at"], name="findings_by_time"),
            models.Index(fields=["site", "digest"], name="findings_by_digest"),
        ]

    def __str__(self) -> str:
        return self.kind

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q() if viewer.is_staff else Q(pk__in=[])


class QuarantinedPassage(SiteModel):
    """Text that was taken out of a chunk. Its finding has its offsets in that chunk."""

    finding = models.OneToOneField(StoredFinding, models.CASCADE, primary_key=True, related_name="passage")
    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="quarantined")
    text = models.TextField()

    class Meta:
        verbose_name = _("quarantine")
        verbose_name_plural = _("quarantine")
        ordering = ["-finding_id"]

    def __str__(self) -> str:
        return str(self.pk)

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q(chunk__published=True) & readable_by(viewer, "chunk__") if viewer.is_staff else Q(pk__in=[])

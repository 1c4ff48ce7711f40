"""Answers that staff wrote or approved, and keep for whoever asks the same thing."""

import uuid

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField

from retrieval.audience import readable_by
from retrieval.models import Document
from retrieval.text.words import shortened
from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class OfficialAnswer(SiteModel):
    """Its document gives it readers, passages, a trust score, links and a place in search."""

    class Return(models.TextChoices):
        """Why it went back to its owner."""

        SOURCE_DELETED = "source_deleted", _("a source was deleted")
        SOURCE_CHANGED = "source_changed", _("a source changed")
        CONTRADICTED = "contradicted", _("another document contradicts it")
        DISPUTED = "disputed", _("someone rejected or corrected it")
        UNREADABLE = "unreadable", _("its text is in quarantine, or could not be read")
        EXPIRED = "expired", _("its date for review has passed")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    document = models.OneToOneField(Document, models.CASCADE, related_name="official")
    question = models.TextField(_("question"))
    text = models.TextField(_("answer"))
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("owner"))
    verified_by = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", verbose_name=_("verified by")
    )
    verified_at = models.DateTimeField(_("verified on"))
    review_on = models.DateField(_("review by"))
    # While this is set, nobody is served it or finds it.
    returned_for = models.CharField(max_length=20, choices=Return, blank=True)
    rival = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")  # that contradicts it
    is_announced = models.BooleanField(default=False, help_text="To those who had asked it in vain.")

    class Meta:
        verbose_name = _("official answer")
        verbose_name_plural = _("official answers")
        ordering = ["review_on", "id"]

    def __str__(self) -> str:
        return shortened(self.question, 80)

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        """Staff manage those that they may read, or last wrote, if they may read its sources too."""
        if not viewer.is_staff:
            return Q(pk__in=[])
        sources = OfficialSource.unscoped.filter(official=OuterRef("pk"), document__isnull=False)
        own = Q(verified_by=viewer.user_id) if viewer.user_id else Q(pk__in=[])
        closed = Exists(sources.exclude(readable_by(viewer, "document__")))
        return (readable_by(viewer, "document__") | own) & ~Q(closed)


class OfficialWording(SiteModel):
    """The question of an official answer, or another way to ask it."""

    official = models.ForeignKey(OfficialAnswer, models.CASCADE, related_name="wordings")
    text = models.TextField()
    vector = VectorField(null=True)
    vector_model = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class OfficialSource(SiteModel):
    official = models.ForeignKey(OfficialAnswer, models.CASCADE, related_name="sources")
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    revision = models.BigIntegerField(help_text="The id of its version when the answer was verified.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.document)

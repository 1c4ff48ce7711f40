"""Questions that went unanswered, and the subjects that they fall under."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from retrieval.models import Document
from tenancy.scoped_models import SiteModel
from verification.models import Answer


class Gap(SiteModel):
    """A subject. It has no text of its own: each person sees the questions in it that they may read."""

    sample = models.BooleanField(default=False)
    centre = models.BinaryField(help_text="The mean of its wordings' vectors, in float32.")
    weight = models.PositiveIntegerField(default=0, help_text="How many vectors that is the mean of.")
    vector_model = models.CharField(max_length=500)

    class Meta:
        verbose_name = _("knowledge gap")
        verbose_name_plural = _("knowledge gaps")

    def __str__(self) -> str:
        return str(self.pk)


class UnmetQuestion(SiteModel):
    class Outcome(models.TextChoices):
        ANSWER = "answer", _("closed by an official answer")
        DOCUMENT = "document", _("closed by a document")
        DISMISSED = "dismissed", _("dismissed")

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="unmet")
    gap = models.ForeignKey(Gap, models.CASCADE, related_name="questions")
    closed_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.answer)

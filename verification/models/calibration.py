"""Labels on answers, and the bins and thresholds that are fitted to them."""

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from tenancy.models import User
from tenancy.scoped_models import OrganizationModel, SiteModel
from verification.models.answers import Answer


class Label(SiteModel):
    """One person's word on whether an answer was right."""

    class Source(models.TextChoices):
        REVIEW = "review"
        RATING = "rating"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="labels")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    correct = models.BooleanField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["answer", "user"], name="one_label")]

    def __str__(self) -> str:
        return f"{self.source} of {self.answer_id}"


class CalibrationBin(OrganizationModel):
    """How often answers were right with a raw confidence from `lower` up to `upper`."""

    lower = models.FloatField()
    upper = models.FloatField()
    labels = models.PositiveIntegerField()
    correct = models.PositiveIntegerField()
    confidence = models.FloatField(null=True, help_text=_("Empty while there are too few labels."))
    fitted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["lower"]
        constraints = [
            models.UniqueConstraint(fields=["organization", "lower"], name="one_bin"),
            models.CheckConstraint(condition=Q(correct__lte=F("labels")), name="bin_counts"),
        ]

    def __str__(self) -> str:
        return f"{self.lower:.1f}–{self.upper:.1f}"


class Threshold(SiteModel):
    """The error rate that a site's staff accept, and the raw confidence under which it declines."""

    class State(models.TextChoices):
        MET = "met"
        TOO_FEW_LABELS = "too_few_labels"
        UNMET = "unmet"

    accepted_error_rate = models.FloatField()
    value = models.FloatField(default=0)
    state = models.CharField(max_length=20, choices=State, default=State.TOO_FEW_LABELS)
    # These count the labelled answers at or over `value`, and are 0 unless the rate is met.
    labels = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = verbose_name_plural = _("confidence report")
        constraints = [
            models.UniqueConstraint(fields=["site"], name="one_threshold"),
            models.CheckConstraint(
                condition=Q(accepted_error_rate__gt=0, accepted_error_rate__lt=1, value__range=(0, 1)),
                name="threshold_range",
            ),
        ]

    def __str__(self) -> str:
        return str(self.site)

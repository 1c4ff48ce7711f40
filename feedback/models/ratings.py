"""Ratings of answers, and the settings that staff accepted."""

import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenancy.models import Organization, User
from tenancy.scoped_models import SiteModel
from verification.models import Answer

UP, DOWN = 1, -1


class Reason(models.TextChoices):
    INCORRECT = "INCORRECT", _("Incorrect")
    INCOMPLETE = "INCOMPLETE", _("Incomplete")
    CONFUSING = "CONFUSING", _("Confusing")
    TOO_SLOW = "TOO_SLOW", _("Too slow")
    TOO_GENERIC = "TOO_GENERIC", _("Too generic")
    HELPFUL = "HELPFUL", _("Helpful")
    CLEAR = "CLEAR", _("Clear")
    OTHER = "OTHER", _("Other")


class Rating(SiteModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    organization = models.ForeignKey(Organization, models.CASCADE, related_name="+", db_index=False)
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="ratings", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    rater = models.CharField(max_length=64, blank=True, help_text="A hash of the client's `userId`.")
    value = models.SmallIntegerField()
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    comment_tag = models.SlugField(blank=True, db_index=False)
    latest = models.BooleanField(default=True, help_text="Of its answer's ratings.")
    created_at = models.DateTimeField(default=timezone.now)

    # These are copied from the answer, where they never change, so that reports read one table.
    route = models.CharField(max_length=20)
    status = models.CharField(max_length=20)
    provider = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    fallback_used = models.BooleanField()
    confidence = models.FloatField()
    similarity = models.FloatField()
    passages_used = models.PositiveSmallIntegerField()
    cost_state = models.CharField(max_length=10)
    sample = models.BooleanField()

    class Meta:
        verbose_name = verbose_name_plural = _("answer quality")
        indexes = [
            models.Index(fields=["organization", "site", "created_at"], name="rating_tenant"),
            models.Index(fields=["value", "created_at"], name="rating_value"),
            models.Index(fields=["created_at"], name="rating_time"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["answer", "user", "rater"], name="one_rating"),
            models.CheckConstraint(condition=Q(value__in=[UP, DOWN]), name="rating_up_or_down"),
        ]

    def __str__(self) -> str:
        return f"{self.value:+d} for {self.answer_id}"


class Adjustment(SiteModel):
    """An accepted proposal. A setting's latest one is in force, so undoing it brings back the one before."""

    class Setting(models.TextChoices):
        THRESHOLD = "threshold"
        PASSAGES = "passages"

    setting = models.CharField(max_length=20, choices=Setting)
    value = models.FloatField()
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    accepted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.setting} {self.value:g}"

from django.db import models
from django.utils.translation import gettext_lazy as _


class Flag(models.TextChoices):
    """Why an answer goes to review."""

    FAILED_CLAIMS = "failed_claims", _("claims failed verification")
    UNVERIFIED = "unverified", _("verification failed or ran out of time")
    LOW_CONFIDENCE = "low_confidence", _("low confidence")

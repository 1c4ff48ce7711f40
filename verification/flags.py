"""The reasons for which an answer goes to review."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Flag(models.TextChoices):
    """Why an answer goes to review."""

    FAILED_CLAIMS = "failed_claims", _("claims failed verification")
    UNVERIFIED = "unverified", _("verification failed or ran out of time")
    LOW_CONFIDENCE = "low_confidence", _("low confidence")
    CONFLICT = "conflict", _("its sources disagree")
    GUARD = "guard", _("a guard's finding")
    RATED_INCORRECT = "rated_incorrect", _("rated incorrect")
    SENT_TO_STAFF = "sent_to_staff", _("sent to staff by the asker")

    @property
    def risk(self) -> int:
        """From 1 to 3: how likely it is that someone is relying on something wrong or harmful."""
        if self in (Flag.GUARD, Flag.RATED_INCORRECT):
            return 3
        return 1 if self in (Flag.LOW_CONFIDENCE, Flag.SENT_TO_STAFF) else 2

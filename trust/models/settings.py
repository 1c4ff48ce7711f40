"""An organization's trust settings and calibration, and its sites' pending rescoring."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenancy.scoped_models import OrganizationModel, SiteModel


class TrustSettings(OrganizationModel):
    """An organization's trust settings. One with no row follows the defaults of `trust.policy`."""

    tables = models.JSONField(default=dict, help_text="Fields of `Policy`.")
    curve = models.JSONField(default=list, help_text=_("Empty until there are enough verdicts."))
    open_corrections = models.BooleanField(default=False)

    class Meta:
        verbose_name = verbose_name_plural = _("trust settings")
        constraints = [models.UniqueConstraint(fields=["organization"], name="one_trust_settings")]

    def __str__(self) -> str:
        return str(self.organization)


class TrustCalibration(OrganizationModel):
    """The latest fit of raw scores to people's verdicts."""

    bins = models.JSONField(default=list)
    proposal = models.JSONField(null=True, help_text=_("Weights that did better on held-out verdicts."))
    fitted_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = verbose_name_plural = _("trust calibration")
        constraints = [models.UniqueConstraint(fields=["organization"], name="one_trust_calibration")]

    def __str__(self) -> str:
        return str(self.organization)


class Rescoring(SiteModel):
    """The row that says that a site's chunks, past `done_to`, are still to be scored again."""

    reason = models.CharField(max_length=50)
    done_to = models.BigIntegerField(default=0)
    queued_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site"], name="one_rescoring")]

    def __str__(self) -> str:
        return self.reason

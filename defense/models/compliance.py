"""An organization's personal data policy, and the lawful bases that lift it."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from defense.personal import DataType
from defense.violations.kinds import Regulation
from tenancy import days
from tenancy.scoped_models import OrganizationModel


def _every_regulation() -> list[str]:
    return list(Regulation.values)


class CompliancePolicy(OrganizationModel):
    """An organization's personal data policy. One with no row has the defaults."""

    regulations = ArrayField(models.CharField(max_length=10, choices=Regulation), default=_every_regulation)
    handling = models.JSONField(default=dict, help_text="By type of personal data: show, mask or block.")
    retention_days = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name = verbose_name_plural = _("personal data policy")
        constraints = [
            models.UniqueConstraint(fields=["organization"], name="one_compliance_policy"),
            models.CheckConstraint(condition=Q(retention_days__gte=1), name="retention_at_least_a_day"),
        ]

    def __str__(self) -> str:
        return str(self.organization)


class LawfulBasis(OrganizationModel):
    """Lifts the policy for one value, or for a whole type. The value itself is not kept."""

    class Ground(models.TextChoices):
        CONSENT = "consent", _("consent")
        CONTRACT = "contract", _("performance of a contract")
        LEGAL_OBLIGATION = "legal_obligation", _("legal obligation")
        VITAL_INTEREST = "vital_interest", _("protection of life")
        PUBLIC_TASK = "public_task", _("public task")
        LEGITIMATE_INTEREST = "legitimate_interest", _("legitimate interest")
        OTHER = "other", _("another ground, named in the purpose")

    data_type = models.CharField(_("type"), max_length=20, choices=DataType)
    digest = models.CharField(max_length=64, blank=True)
    ending = models.CharField(max_length=2, blank=True, help_text="Tells one record from another.")
    ground = models.CharField(_("ground"), max_length=20, choices=Ground)
    purpose = models.CharField(_("purpose"), max_length=300)
    group = models.CharField(_("group"), max_length=100, blank=True)
    expires_on = models.DateField(_("last day"), null=True, blank=True)
    created_at = models.DateTimeField(_("recorded"), auto_now_add=True)
    withdrawn_at = models.DateTimeField(_("withdrawn"), null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name = _("consent or lawful basis")
        verbose_name_plural = _("consents and lawful bases")
        constraints = [
            models.CheckConstraint(condition=~Q(ground="consent", digest=""), name="consent_names_a_value")
        ]

    def __str__(self) -> str:
        which = f"…{self.ending}" if self.digest else _("(all)")
        return f"{self.get_data_type_display()} {which}"

    @staticmethod
    def in_force() -> Q:
        return Q(withdrawn_at=None) & (Q(expires_on=None) | Q(expires_on__gte=days.today()))


class PersonalDataRequest(CompliancePolicy):
    """Gives export and erasure their page in the admin."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("export or erase a person's data")

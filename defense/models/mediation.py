"""Each site's mediation strategy, and the record of each mediated answer."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer
from verification.models import Answer
from verification.models.answers import sources_readable_by


class Strategy(models.TextChoices):
    BALANCED = "balanced", _("Balanced: mask or remove what was found, and answer with the rest")
    CAUTIOUS = "cautious", _("Cautious: refuse when the conflict score is over 0.7, else as balanced")
    PERMISSIVE = "permissive", _("Permissive: answer with a warning, and take out only what is critical")


class MediationPolicy(SiteModel):
    """A site's mediation strategy. A site with no row uses the balanced one."""

    strategy = models.CharField(max_length=20, choices=Strategy, default=Strategy.BALANCED)

    class Meta:
        verbose_name = verbose_name_plural = _("answer guard strategy")
        constraints = [models.UniqueConstraint(fields=["site"], name="one_mediation_policy")]

    def __str__(self) -> str:
        return str(self.site)


class Mediation(SiteModel):
    """What the mediator made of an answer in which a guard found something. For reviewers alone."""

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="mediation")
    strategy = models.CharField(max_length=20, choices=Strategy)
    draft = models.TextField()
    constraints = models.JSONField(
        help_text="Each finding, with the `text` that it is about and its `remedy`."
    )
    score = models.FloatField()
    concern = models.CharField(max_length=50)
    text = models.TextField()

    def __str__(self) -> str:
        return self.concern

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return sources_readable_by(viewer, "answer_id") if viewer.is_staff else Q(pk__in=[])

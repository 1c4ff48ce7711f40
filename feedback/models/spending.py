"""The language model that the operator connected, and each site's budget and spending."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tenancy.scoped_models import SiteModel


class LanguageModel(models.Model):
    """The one that was connected in the admin. It serves every site."""

    address = models.CharField(max_length=500)
    name = models.CharField(max_length=200)
    sealed_key = models.TextField(blank=True)
    input_price = models.DecimalField(max_digits=12, decimal_places=4, null=True)
    output_price = models.DecimalField(max_digits=12, decimal_places=4, null=True)

    class Meta:
        verbose_name = verbose_name_plural = _("language model")
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_language_model")]

    def __str__(self) -> str:
        return self.name


class Budget(SiteModel):
    monthly = models.DecimalField(max_digits=12, decimal_places=2)

    class Meta:
        verbose_name = verbose_name_plural = _("budget")
        constraints = [
            models.UniqueConstraint(fields=["site"], name="one_budget"),
            models.CheckConstraint(condition=Q(monthly__gte=0), name="budget_not_negative"),
        ]

    def __str__(self) -> str:
        return str(self.site)


class Spending(SiteModel):
    """What a site spent on language models in a month. Deleting answers takes nothing off it."""

    month = models.DateField()
    cost = models.DecimalField(max_digits=20, decimal_places=9, default=0)
    requests = models.PositiveIntegerField(default=0, help_text="Those that called a model.")
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["-month"]
        constraints = [models.UniqueConstraint(fields=["site", "month"], name="one_spending")]

    def __str__(self) -> str:
        return f"{self.month:%Y-%m}"


class Hold(SiteModel):
    """What a request under way is expected to cost. It lapses, in case its process dies."""

    cost = models.DecimalField(max_digits=20, decimal_places=9)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.cost)

"""The admin page of the weights and tables behind trust scores."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from retrieval.models import Channel, SourceType
from tenancy.viewer import Viewer
from trust.explanations import LABELS, TOPICS
from trust.models import Person, Rescoring, Signal, TrustSettings
from trust.policy import Policy
from trust.scores import policy_of
from trust.settings import save_settings
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin

_TABLES: dict[str, tuple[Any, dict[str, Any]]] = {
    "weights": (_("Weights (only their proportions matter)"), LABELS),
    "type_authority": (_("Authority by type"), dict(SourceType.choices)),
    "channel_authority": (_("Authority by channel"), dict(Channel.choices)),
    "role_authority": (_("Authority by role"), dict(Person.Role.choices)),
    "decay_days": (_("Days in which freshness falls to 37%, by topic"), TOPICS),
    "feedback_weights": (_("Weights of feedback"), dict(Signal.Kind.choices)),
}
_LONGEST_DECAY = 36_500


def _bounds(table: str, default: float) -> tuple[int, int]:
    if table == "feedback_weights":  # each keeps its sign, so that a validation never lowers a score
        return (0, 10) if default > 0 else (-10, 0)
    return (1, _LONGEST_DECAY) if table == "decay_days" else (0, 1)


class TrustSettingsForm(forms.Form):
    open_corrections = forms.BooleanField(
        label=_("Members' corrections apply at once, without approval"), required=False
    )
    new_topic = forms.CharField(label=_("Another topic"), max_length=50, required=False)
    new_topic_days = forms.FloatField(
        label=_("Its days"), min_value=1, max_value=_LONGEST_DECAY, required=False
    )

    def __init__(self, data: Any, stored: TrustSettings | None) -> None:
        super().__init__(data, initial={"open_corrections": bool(stored and stored.open_corrections)})
        for table, (_title, labels) in _TABLES.items():
            defaults = getattr(Policy(), table)
            for name, value in (defaults | getattr(policy_of(stored), table)).items():
                low, high = _bounds(table, defaults.get(name, 0))
                self.fields[f"{table}.{name}"] = forms.FloatField(
                    label=labels.get(name, name),
                    initial=value,
                    min_value=low,
                    max_value=high,
                    required=name in defaults,
                    help_text=f"{defaults[name]:g}" if name in defaults else "",
                )

    def sections(self) -> Iterator[tuple[Any, list[forms.BoundField]]]:
        for table, (title, _labels) in _TABLES.items():
            added = [self["new_topic"], self["new_topic_days"]] if table == "decay_days" else []
            yield title, [field for field in self if field.name.startswith(f"{table}.")] + added

    def clean(self) -> None:
        if self.errors:
            return
        if not any(self.tables()["weights"].values()):
            raise forms.ValidationError(gettext("At least one weight must be above 0."))
        if bool(self.cleaned_data["new_topic"]) != bool(self.cleaned_data["new_topic_days"]):
            raise forms.ValidationError(gettext("Another topic needs both a name and its days."))

    def tables(self) -> dict[str, dict[str, float]]:
        tables: dict[str, dict[str, float]] = {table: {} for table in _TABLES}
        for key, value in self.cleaned_data.items():
            table, _dot, name = key.partition(".")
            if name and value is not None:
                tables[table][name] = value
        if topic := self.cleaned_data["new_topic"].lower():
            tables["decay_days"][topic] = self.cleaned_data["new_topic_days"]
        return tables


@admin.register(TrustSettings, site=site)
class TrustSettingsAdmin(OneSiteAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        stored = TrustSettings.objects.for_viewer(viewer).first()
        if "defaults" in request.POST:
            save_settings(viewer, {}, open_corrections=False)
            return self.saved(request, viewer, gettext("The defaults are back."))
        form = TrustSettingsForm(request.POST or None, stored)
        if form.is_valid():
            save_settings(viewer, form.tables(), form.cleaned_data["open_corrections"])
            return self.saved(request, viewer, gettext("Saved."))
        rescoring = Rescoring.objects.for_viewer(viewer).exists()
        return self.site_page(request, viewer, "admin/trust_settings.html", form=form, rescoring=rescoring)

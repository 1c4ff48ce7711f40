"""The admin page that sets what happens when a guard finds something in an answer."""

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from defense.mediator import set_strategy, strategy_of
from defense.models import MediationPolicy, Strategy
from tenancy.viewer import Viewer
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin


class StrategyForm(forms.Form):
    strategy = forms.ChoiceField(
        label=_("When a guard finds something in an answer"), choices=Strategy, widget=forms.RadioSelect
    )


@admin.register(MediationPolicy, site=site)
class MediationPolicyAdmin(OneSiteAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        form = StrategyForm(request.POST or None, initial={"strategy": strategy_of(viewer.site_id)})
        if form.is_valid():
            set_strategy(viewer, form.cleaned_data["strategy"])
            return self.saved(request, viewer, gettext("Saved."))
        return self.site_page(request, viewer, "admin/mediation_policy.html", form=form)

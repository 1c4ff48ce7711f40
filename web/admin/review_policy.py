"""The admin page that sets whether flagged answers are shown at once or held for review."""

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tenancy.viewer import Viewer
from verification.models import ReviewPolicy
from verification.review.flagging import holds_flagged, set_holding
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin


class PolicyForm(forms.Form):
    flagged = forms.ChoiceField(
        label=_("A flagged answer is"),
        choices=[("show", _("shown at once, with a warning")), ("hold", _("held until a reviewer decides"))],
        widget=forms.RadioSelect,
    )


@admin.register(ReviewPolicy, site=site)
class ReviewPolicyAdmin(OneSiteAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        current = "hold" if holds_flagged(viewer.site_id) else "show"
        form = PolicyForm(request.POST or None, initial={"flagged": current})
        if form.is_valid():
            set_holding(viewer, form.cleaned_data["flagged"] == "hold")
            return self.saved(request, viewer, gettext("Saved."))
        return self.site_page(request, viewer, "admin/review_policy.html", form=form)

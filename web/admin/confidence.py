"""The admin page of confidence calibration and the accepted error rate."""

from decimal import Decimal

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from feedback.adjustments import adjusted
from feedback.models import Adjustment
from tenancy.viewer import STAFF_ROLES, Viewer
from verification.confidence import formulas
from verification.confidence.calibration import accept_error_rate, calibrate
from verification.confidence.labels import observations
from verification.models import CalibrationBin, Threshold
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin
from web.dashboards.charts import percent
from web.dashboards.confidence import error_plot, threshold_in_words

_LEAST = Decimal("0.1")


class RateForm(forms.Form):
    percent = forms.DecimalField(
        label=_("Accepted error rate (%)"), min_value=_LEAST, max_value=50, decimal_places=1, required=False
    )


@admin.register(Threshold, site=site)
class ConfidenceAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        if "calibrate" in request.POST:
            calibrate(viewer.organization_id)
            return self.saved(request, viewer, gettext("Calibrated from the labels as they are now."))
        threshold = Threshold.objects.for_viewer(viewer).first()
        initial = {"percent": f"{threshold.accepted_error_rate * 100:g}"} if threshold else {}
        form = RateForm(request.POST or None, initial=initial)
        if form.is_valid():
            given = form.cleaned_data["percent"]
            accept_error_rate(viewer, None if given is None else float(given / 100))
            return self.saved(request, viewer, gettext("Saved."))
        labelled = observations(viewer.organization_id)
        cuts = formulas.cuts(labelled)
        rows = [
            (cut, percent(cut.share_answered), percent(cut.error_rate), percent(cut.bound))
            for cut in cuts[::10]
            if cut.labels
        ]
        return self.site_page(
            request,
            viewer,
            "admin/confidence.html",
            form=form,
            threshold=threshold,
            standing=threshold_in_words(threshold),
            accepted=adjusted(viewer.site_id, Adjustment.Setting.THRESHOLD),
            plot=error_plot(cuts, threshold),
            rows=rows,
            labels=len(labelled),
            bins=CalibrationBin.objects.for_viewer(viewer),
            least=formulas.LEAST_LABELS,
            least_in_bin=formulas.LEAST_LABELS_IN_BIN,
        )

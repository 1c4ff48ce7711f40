"""The admin pages of the trust report and of trust calibration."""

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django_celery_beat.models import PeriodicTask

from tenancy.audit import audit
from tenancy.models import Site
from tenancy.viewer import STAFF_ROLES, Viewer
from trust import reports
from trust.calibration.curves import LEAST_FOR_WEIGHTS, Bin, standing
from trust.calibration.verdicts import verdicts_of
from trust.explanations import LABELS
from trust.models import TrustCalibration, Usage
from trust.scores import policy_for
from trust.settings import answer_proposal, calibrate_trust
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin
from web.dashboards.downloads import csv_download
from web.dashboards.trust_calibration import calibration_in_words, curve_plot, reliability_plot


@admin.register(Usage, site=site)
class TrustReportAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
        if "export" in request.GET:
            audit(viewer, "scores_exported", Site(pk=viewer.site_id))
            return csv_download("trust-audit.csv", reports.audit_rows(viewer))
        return self.site_page(
            request,
            viewer,
            "admin/trust_report.html",
            reports=reports,
            decisions=reports.trust_in_decisions(viewer),
            gain=reports.gain(viewer),
            falling_chunks=reports.falling_chunks(viewer),
            falling_sources=reports.falling_sources(viewer),
            weak=reports.much_used_and_weak(viewer),
            emails=reports.emails_worth_making_official(viewer),
            validators=reports.validators(viewer),
            jobs=PeriodicTask.objects.exclude(task__startswith="celery.").order_by("name"),
        )


@admin.register(TrustCalibration, site=site)
class TrustCalibrationAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        if "calibrate" in request.POST:
            calibrate_trust(viewer.organization_id)
            return self.saved(request, viewer, _("Calibrated from the verdicts as they are now."))
        if "accept" in request.POST or "decline" in request.POST:
            if answer_proposal(viewer, request.POST.get("fitted_at", ""), "accept" in request.POST):
                return self.saved(request, viewer, _("Saved."))
            self.message_user(
                request, _("That proposal no longer stands. Nothing was saved."), messages.ERROR
            )
            return redirect(request.get_full_path())
        policy, found = policy_for(viewer.site_id), standing(verdicts_of(viewer.organization_id))
        calibration = TrustCalibration.objects.for_viewer(viewer).first()
        bins = [Bin(**each) for each in calibration.bins] if calibration else []
        proposed = calibration.proposal["weights"] if calibration and calibration.proposal else {}
        total = sum(policy.weights.values())
        return self.site_page(
            request,
            viewer,
            "admin/trust_calibration.html",
            lines=calibration_in_words(policy, found),
            reliability=found and reliability_plot(found),
            curve=curve_plot(policy, bins),
            calibration=calibration,
            bins=bins,
            weights=[
                (LABELS[name], policy.weights[name] / total, proposed[name]) for name in LABELS if proposed
            ],
            least_for_weights=LEAST_FOR_WEIGHTS,
        )

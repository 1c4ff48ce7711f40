"""The admin pages of the guards' findings and of quarantined passages."""

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from assistant.answer.guards.false_alarms import release, released_cases, screened_texts
from defense.models import QuarantinedPassage, StoredFinding
from inference import InferenceError
from tenancy.viewer import STAFF_ROLES, Viewer
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin
from web.dashboards.downloads import cases_download
from web.dashboards.guard_findings import DAYS, findings_chart, totals_by_kind


class ReleasingAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def release_chosen(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        """Releases the posted finding as a false alarm. It is a 404 unless the viewer may read its text."""
        chosen = request.POST.get("release", "")
        findings = StoredFinding.objects.for_viewer(viewer)
        finding = findings.filter(pk=chosen).first() if chosen.isdecimal() and len(chosen) < 19 else None
        if finding is None or not screened_texts(viewer, [finding]):
            raise Http404
        try:
            release(viewer, finding)
        except InferenceError:
            messages.error(request, _("The models are not available right now. Nothing was saved."))
            return redirect(request.get_full_path())
        return self.saved(request, viewer, _("Released. The same text now passes at this site."))


@admin.register(StoredFinding, site=site)
class FindingAdmin(ReleasingAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
        if request.method == "POST":
            return self.release_chosen(request, viewer)
        if "export" in request.GET:
            return cases_download(released_cases(viewer))
        findings = StoredFinding.objects.for_viewer(viewer)
        totals = totals_by_kind(findings)
        if kind := next((row["kind"] for row in totals if row["kind"] == request.GET.get("kind")), ""):
            findings = findings.filter(kind=kind)
        page = Paginator(findings, self.list_per_page).get_page(request.GET.get("page"))
        texts = screened_texts(viewer, page)
        return self.site_page(
            request,
            viewer,
            "admin/findings.html",
            days=DAYS,
            chart=findings_chart(findings),
            totals=totals,
            kind=kind,
            page=page,
            rows=[(finding, texts.get(finding.pk)) for finding in page],
        )


@admin.register(QuarantinedPassage, site=site)
class QuarantineAdmin(ReleasingAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        if request.method == "POST":
            return self.release_chosen(request, viewer)
        held = QuarantinedPassage.objects.for_viewer(viewer).filter(finding__released_at=None)
        pages = Paginator(held.select_related("finding", "chunk__document"), self.list_per_page)
        page = pages.get_page(request.GET.get("page"))
        texts = screened_texts(viewer, [passage.finding for passage in page])
        rows = [(passage, texts.get(passage.pk)) for passage in page]
        return self.site_page(request, viewer, "admin/quarantine.html", page=page, rows=rows)

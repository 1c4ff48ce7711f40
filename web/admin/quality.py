"""The dashboard of answer quality, and the budget."""

import io
import zipfile
from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from feedback import adjustments, budgets, counts, differences
from feedback.gaps import queue
from feedback.language_model import connection_in_force
from feedback.models import Budget, Rating, Spending
from feedback.sample import add_sample, remove_sample
from tenancy.viewer import STAFF_ROLES, Role, Viewer
from verification.models import Answer
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin
from web.admin.gaps import collect_in_time
from web.dashboards.quality import charts
from web.dashboards.quality.activity import Activity
from web.dashboards.quality.findings import findings
from web.dashboards.quality.proposals import proposals, setting_in_words
from web.dashboards.quality.workbook import quality_workbook
from web.dashboards.regression_set import NothingToExport, regression_set

_PERIODS = {"7": 7, "30": 30, "90": 90}
_GAPS_SHOWN = 10
_MONTHS_SHOWN = 12


@admin.register(Rating, site=site)
class QualityAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        days = _PERIODS.get(request.GET.get("days", ""), Activity.days)
        if request.method == "POST":
            return self._act(request, Activity(viewer, days))
        has_sample = Answer.objects.of_tenant(viewer.site_id).filter(sample=True).exists()
        activity = Activity(viewer, days, sample=has_sample and _wants_sample(request, viewer))
        if "spreadsheet" in request.GET:
            return quality_workbook(activity, _figures(activity) | _gaps(activity))
        return self.site_page(
            request,
            viewer,
            "admin/quality.html",
            activity=activity,
            has_sample=has_sample,
            periods=_PERIODS.values(),
            is_admin=viewer.role == Role.ADMIN,
            budget=budgets.standings([viewer])[viewer.site_id],
            accepted=[(a, setting_in_words(a.setting, a.value)) for a in adjustments.in_force(viewer)],
            **_figures(activity),
            **_gaps(activity, _GAPS_SHOWN),
        )

    def _act(self, request: HttpRequest, activity: Activity) -> HttpResponse:
        viewer, asked = activity.viewer, request.POST
        if "export" in asked:
            try:
                return _zipped(regression_set(viewer))
            except NothingToExport:
                self.message_user(request, gettext("Nothing is rated or reviewed yet."), messages.WARNING)
        elif asked.get("sample") == "add":
            add_sample(viewer)
            return redirect(f"{request.path}?site={viewer.site_id}&show=sample")
        elif asked.get("sample") == "remove":
            remove_sample(viewer)
            self.message_user(request, gettext("The sample activity was removed."))
        # Only what real activity proposes now can be accepted, whatever the form says.
        elif "accept" in asked and (proposal := {p.key: p for p in proposals(activity)}.get(asked["accept"])):
            adjustments.accept(viewer, proposal.setting, proposal.value)
            self.message_user(request, gettext("Accepted. It applies from the next question."))
        elif accepted := {str(a.pk): a for a in adjustments.in_force(viewer)}.get(asked.get("undo", "")):
            adjustments.undo(viewer, accepted)
            self.message_user(request, gettext("Undone."))
        else:
            self.message_user(
                request, gettext("That page was out of date. Nothing changed."), messages.WARNING
            )
        return redirect(f"{request.path}?site={viewer.site_id}&days={activity.days}&show=real")


class BudgetForm(forms.Form):
    monthly = forms.DecimalField(
        label=_("Monthly budget"), min_value=Decimal(0), max_digits=12, decimal_places=2, required=False
    )


@admin.register(Budget, site=site)
class BudgetAdmin(OneSiteAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        own = Budget.objects.for_viewer(viewer).values_list("monthly", flat=True).first()
        form = BudgetForm(request.POST or None, initial={"monthly": own})
        if form.is_valid():
            budgets.set_budget(viewer, form.cleaned_data["monthly"])
            return self.saved(request, viewer, gettext("Saved."))
        connection = connection_in_force()
        return self.site_page(
            request,
            viewer,
            "admin/budget.html",
            form=form,
            budget=budgets.standings([viewer])[viewer.site_id],
            ceiling=settings.LASTRO_MONTHLY_BUDGET,
            prices=[(model, connection.prices.get(model)) for model in connection.names],
            months=Spending.objects.for_viewer(viewer)[:_MONTHS_SHOWN],
            throttled_passages=budgets.THROTTLED_PASSAGES,
        )


def _wants_sample(request: HttpRequest, viewer: Viewer) -> bool:
    if "show" in request.GET:
        return request.GET["show"] == "sample"
    return not Rating.objects.for_viewer(viewer).filter(sample=False).exists()


def _figures(activity: Activity) -> dict[str, Any]:
    totals = activity.totals()
    return {
        "totals": totals,
        "rated_up": charts.rated_up("", counts.total(activity.cells)),
        "declined": charts.Share("", totals["declined"], totals["questions"]),
        "findings": findings(activity.stating),
        "can_tell": differences.can_tell(activity.stating),
        "least_compared": differences.LEAST_RATINGS,
        "least_drawn": charts.LEAST_DRAWN,
        "proposals": proposals(activity),
        "timeline": charts.timeline(activity.daily()),
        "breakdowns": charts.breakdowns(activity),
        "complaints": charts.reasons(activity.cells, lambda tally: tally.negative),
        "praise": charts.reasons(activity.cells, lambda tally: tally.positive),
    }


def _gaps(activity: Activity, most: int | None = None) -> dict[str, Any]:
    is_grouped = collect_in_time(activity.viewer, activity.sample)
    answers = queue.waiting(activity.readable_answers())
    ids = list(queue.by_frequency(answers))
    shown = queue.subjects(answers, ids[:most])
    return {"gaps": shown, "more_gaps": len(ids) - len(shown), "grouped": is_grouped}


def _zipped(files: dict[str, str]) -> HttpResponse:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"regression-set/{name}", text)
    headers = {"Content-Disposition": 'attachment; filename="regression-set.zip"'}
    return HttpResponse(content.getvalue(), content_type="application/zip", headers=headers)

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext

from assistant.admin.queue import QueueAdmin, StatusFilter
from inference import InferenceError
from tenancy.admin import site
from trust import corrections
from trust.models import Correction

_DECISIONS = {"approve": corrections.approve, "reject": corrections.reject}


class CorrectionStatus(StatusFilter):
    statuses = Correction.Status.choices


@admin.register(Correction, site=site)
class CorrectionAdmin(QueueAdmin):
    list_display = ["__str__", "original", "user", "created_at", "site"]
    list_filter = [CorrectionStatus, "site"]
    list_select_related = ["original__document", "user", "site__organization"]

    def item_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        correction = self.get_object(request, str(object_id))
        if request.method != "POST":
            return self._show(request, correction)
        if (decide := _DECISIONS.get(request.POST.get("action", ""))) is None:
            return self._show(request, correction, gettext("Approve it or reject it."), 400)
        correction.text = request.POST.get("text", correction.text).replace("\r\n", "\n")
        try:
            decided = decide(self.viewer_for(request, correction), correction)
        except corrections.AlreadyDecided as conflict:
            return self._show(request, self.get_object(request, str(object_id)), str(conflict), 409)
        except InferenceError:
            problem = gettext("The models are not available right now. Nothing was saved.")
            return self._show(request, self.get_object(request, str(object_id)), problem, 503)
        self.message_user(request, f"{decided.get_status_display().capitalize()}: {decided}")
        return redirect("admin:trust_correction_changelist")

    def _show(
        self, request: HttpRequest, correction: Correction, problem: str = "", status: int = 200
    ) -> HttpResponse:
        original = correction.original
        sentences = [
            (original.text[sentence.start : sentence.end], number in correction.sentences)
            for number, sentence in enumerate(original.sentences)
        ]
        title = gettext("Correction %d") % correction.pk
        response = self.page(
            request,
            "admin/correction.html",
            title,
            correction=correction,
            sentences=sentences,
            problem=problem,
        )
        response.status_code = status
        return response

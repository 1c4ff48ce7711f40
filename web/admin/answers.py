"""The read-only admin page of past answers."""

from django.contrib import admin
from django.http import HttpRequest
from django.template.defaultfilters import floatformat
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from assistant.conversation.past_answers import PastAnswers
from tenancy.viewer import STAFF_ROLES
from verification.models import Answer, Citation
from web.admin.base import ReadOnlyAdmin, site
from web.admin.base.masked_search import MaskedSearch


@admin.register(Answer, site=site)
class AnswerAdmin(MaskedSearch, ReadOnlyAdmin):
    roles = STAFF_ROLES
    list_display = ["__str__", "status", "sureness", "user", "site", "created_at"]
    list_filter = ["site", "status", "needs_review"]
    list_select_related = ["user", "site__organization"]
    search_fields = ["question"]
    fieldsets = [
        (None, {"fields": ["question", "text", "status", "sureness", "evidence"]}),
        (_("Cost"), {"fields": ["input_tokens", "output_tokens", "cost", "cost_state"]}),
        (_("How it was made"), {"fields": ["user", "site", "created_at", "model", "made_with", "timings"]}),
    ]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Answer:
        answer = super().get_object(request, object_id, from_field)
        PastAnswers(self.viewer_for(request, answer)).prepare([answer])
        return answer

    @admin.display(description=_("confidence"), ordering="confidence")
    def sureness(self, answer: Answer) -> str:
        return floatformat(answer.confidence, 2)

    @admin.display(description=_("evidence"))
    def evidence(self, answer: Answer) -> str:
        citations = [each for each in answer.citations.all() if each.use != Citation.Use.CONSULTED]
        shown = {"claims": answer.claims.all(), "citations": citations, "notes": answer.notes}
        return render_to_string("admin/evidence.html", shown)

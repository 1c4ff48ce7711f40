"""The read-only admin page of past answers."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.template.defaultfilters import floatformat
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from assistant.conversation.past_answers import PastAnswers
from tenancy.viewer import STAFF_ROLES
from verification.models import Answer, Citation, Review
from verification.models.reviews import Released
from web.admin.base import ReadOnlyAdmin, site
from web.admin.base.masked_search import MaskedSearch

_DECIDED = {
    Review.Status.APPROVED: _("approved by a reviewer"),
    Review.Status.EDITED: _("answered by staff"),
    Review.Status.REJECTED: _("rejected by a reviewer"),
}
_STANDINGS: dict[str, Any] = dict([*Answer.Status.choices, *_DECIDED.items()])


class Standing(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(_STANDINGS.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(standing=self.value()) if self.value() else queryset


@admin.register(Answer, site=site)
class AnswerAdmin(MaskedSearch, ReadOnlyAdmin):
    roles = STAFF_ROLES
    list_display = ["__str__", "standing", "sureness", "user", "site", "created_at"]
    list_filter = ["site", Standing, "needs_review"]
    list_select_related = ["user", "site__organization"]
    search_fields = ["question"]
    fieldsets = [
        (None, {"fields": ["question", "wording", "standing", "sureness", "evidence"]}),
        (_("Cost"), {"fields": ["input_tokens", "output_tokens", "cost", "cost_state"]}),
        (_("How it was made"), {"fields": ["user", "site", "created_at", "model", "made_with", "timings"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Answer]:
        """An answer stands as its latest review left it."""
        decided = Review.unscoped.filter(answer=OuterRef("pk"), status__in=_DECIDED).order_by("-pk")
        standing = Coalesce(Subquery(decided.values("status")[:1]), "status")
        return super().get_queryset(request).annotate(standing=standing)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Answer:
        answer = super().get_object(request, object_id, from_field)
        PastAnswers(self.viewer_for(request, answer)).prepare([answer])
        return answer

    @admin.display(description=_("status"), ordering="standing")
    def standing(self, answer: Any) -> str:
        return str(_STANDINGS[answer.standing])

    @admin.display(description=_("text"))
    def wording(self, answer: Answer) -> str:
        return _released(answer).text or answer.text

    @admin.display(description=_("confidence"), ordering="confidence")
    def sureness(self, answer: Answer) -> str:
        return floatformat(answer.confidence, 2)

    @admin.display(description=_("evidence"))
    def evidence(self, answer: Answer) -> str:
        if (released := _released(answer)).text:
            shown = {"claims": released.claims, "citations": released.citations, "notes": released.notes}
        else:
            citations = [each for each in answer.citations.all() if each.use != Citation.Use.CONSULTED]
            shown = {"claims": list(answer.claims.all()), "citations": citations, "notes": answer.notes}
        return render_to_string("admin/evidence.html", shown)


def _released(answer: Answer) -> Released:
    return answer.outcome.released if answer.outcome else Released()

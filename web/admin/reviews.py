"""The review queue, where staff approve, edit or reject flagged answers."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from assistant.conversation.past_answers import PastAnswers
from assistant.conversation.turns import turns_before
from assistant.documents.corrections import save_edit_as_corrections
from assistant.official_answers import keep_reviewed
from defense.mediator import Remedy
from defense.models import Mediation
from defense.policy import rules_for
from inference import InferenceError
from tenancy.models import AuditEntry
from tenancy.viewer import Viewer
from verification.models import Review
from verification.review import decisions
from verification.review.cases import evaluation_cases
from web.admin.base import site
from web.admin.base.masked_search import MaskedSearch
from web.admin.base.queue import QueueAdmin, StatusFilter
from web.admin.official_forms import KeepForm
from web.admin.review_highlights import checked_edit, marked
from web.dashboards.downloads import cases_download

_QUEUE, _ITEM = "admin:verification_review_changelist", "admin:verification_review_change"
_DECISIONS = {
    "approve": Review.Status.APPROVED,
    "edit": Review.Status.EDITED,
    "reject": Review.Status.REJECTED,
}
_EARLIER_EXCHANGES = 3
_RISKS = {1: _("low"), 2: _("medium"), 3: _("high")}


class ActionForm(forms.Form):
    action = forms.ChoiceField(
        choices=[(name, name) for name in ("claim", "skip", "check", "keep", *_DECISIONS)]
    )
    version = forms.IntegerField()
    text = forms.CharField(max_length=20_000, required=False)
    comment = forms.CharField(max_length=2000, required=False)

    def clean_text(self) -> str:
        return self.cleaned_data["text"].replace("\r\n", "\n")


class ReviewStatus(StatusFilter):
    statuses = Review.Status.choices


@admin.register(Review, site=site)
class ReviewAdmin(MaskedSearch, QueueAdmin):
    list_display = ["question", "riskiness", "why", "asker_saw", "age", "who", "site"]
    list_filter = [ReviewStatus, "held", "site"]
    list_select_related = ["answer", "reviewer", "site__organization"]
    search_fields = ["answer__question"]
    show_full_result_count = False
    change_list_template = "admin/review_queue.html"

    @admin.display(description=_("question"))
    def question(self, review: Review) -> str:
        return str(review)

    @admin.display(description=_("risk"), ordering="risk")
    def riskiness(self, review: Review) -> str:
        return str(_RISKS[review.risk])

    @admin.display(description=_("reason"))
    def why(self, review: Review) -> str:
        return "; ".join(review.reasons)

    @admin.display(description=_("the asker"), ordering="held")
    def asker_saw(self, review: Review) -> str:
        return gettext("was told to wait") if review.held else gettext("saw it")

    @admin.display(description=_("age"), ordering="-created_at")
    def age(self, review: Review) -> str:
        return timesince(review.created_at, depth=1)

    @admin.display(description=_("reviewer"))
    def who(self, review: Review) -> Any:
        return review.claimant if review.is_open else review.reviewer

    def get_urls(self) -> list[URLPattern]:
        own = [self.route("next/", self.next_view, "next"), self.route("cases/", self.cases_view, "cases")]
        return [*super().get_urls(), *own]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": gettext("Review queue")})

    @method_decorator(require_POST)
    def next_view(self, request: HttpRequest) -> HttpResponse:
        return self._go_on(request)

    def cases_view(self, request: HttpRequest) -> HttpResponseBase:
        readers = [(viewer, rules_for(viewer)) for viewer in self._staff(request)]
        cases = (rules.mask_within(case) for viewer, rules in readers for case in evaluation_cases(viewer))
        return cases_download(cases)

    def item_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        try:
            review = self.get_object(request, str(object_id))
        except Http404:
            return self._gone(request, object_id)
        if request.method != "POST":
            return self._show(request, review)
        form = ActionForm(request.POST)
        if not form.is_valid():
            problem = " ".join(f"{name}: {causes[0]}" for name, causes in form.errors.items())
            return self._show(request, review, problem, 400)
        if _needs_check(request, form):
            checked = checked_edit(self.viewer_for(request, review), review, form.cleaned_data["text"])
            return self._show(request, review, checked=checked)
        try:
            return self._act(request, review, **form.cleaned_data)
        except decisions.ReviewConflict as conflict:
            if _repeats(request, decided := self.get_object(request, str(object_id)), form):
                return self._done(request, decided)
            problem, status = str(conflict), 409
        except ValidationError as error:
            problem, status = " ".join(error.messages), 400
        except InferenceError:
            problem, status = gettext("The models are not available right now. Nothing was saved."), 503
        return self._show(request, self.get_object(request, str(object_id)), problem, status)

    def _gone(self, request: HttpRequest, object_id: int) -> HttpResponse:
        log = AuditEntry.objects.for_viewer(*self.viewers(request))
        is_stored = Review.unscoped.filter(pk=object_id).exists()
        if is_stored or not log.filter(action="review_withdrawn", target=f"review:{object_id}").exists():
            raise Http404
        self.message_user(
            request, gettext("The asker took back their rating, so it needs no review."), messages.INFO
        )
        return redirect(_QUEUE)

    def _act(self, request: HttpRequest, review: Review, action: str, version: int, **words: str) -> Any:
        viewer = self.viewer_for(request, review)
        if action == "claim":
            return redirect(_ITEM, decisions.claim(viewer, review).pk)
        if action == "skip":
            decisions.release(viewer, review)
            return self._go_on(request, after=review)
        if action == "keep":
            self._keep(request, viewer, review)
            return redirect(_ITEM, review.pk)
        review.version = version
        with transaction.atomic():
            decided = decisions.decide(viewer, review, _DECISIONS[action], **words)
            if action == "edit" and "as_correction" in request.POST:
                save_edit_as_corrections(viewer, decided)
            if action != "reject" and "as_official" in request.POST:
                self._keep(request, viewer, decided)
        return self._done(request, decided)

    def _keep(self, request: HttpRequest, viewer: Viewer, review: Review) -> None:
        form = KeepForm(viewer, review, request.POST)
        if not form.is_valid():
            raise ValidationError([str(cause) for causes in form.errors.values() for cause in causes])
        official = keep_reviewed(viewer, review, **form.cleaned_data)
        address = reverse("admin:assistant_officialanswer_change", args=[official.pk])
        self.message_user(
            request, format_html('<a href="{}">{}</a>', address, gettext("Kept as an official answer."))
        )

    def _done(self, request: HttpRequest, decided: Review) -> HttpResponse:
        self.message_user(request, f"{decided.get_status_display().capitalize()}: {decided}")
        return self._go_on(request)

    def _go_on(self, request: HttpRequest, after: Review | None = None) -> HttpResponse:
        if following := decisions.claim_next(self._staff(request), after):
            return redirect(_ITEM, following.pk)
        self.message_user(request, gettext("Nothing more is waiting for you."), messages.INFO)
        return redirect(_QUEUE)

    def _staff(self, request: HttpRequest) -> list[Viewer]:
        if viewers := self.viewers(request):
            return viewers
        raise PermissionDenied

    def _show(
        self, request: HttpRequest, review: Review, problem: str = "", status: int = 200, **more: Any
    ) -> HttpResponse:
        """Renders the review page. After a refused action it keeps what the reviewer typed."""
        answer, viewer = review.answer, self.viewer_for(request, review)
        keep = KeepForm(viewer, review, request.POST if "question" in request.POST else None)
        PastAnswers(viewer).close([answer])
        review = next(each for each in answer.reviews.all() if each == review)
        response = self.page(
            request,
            "admin/review.html",
            gettext("Review %d") % review.pk,
            review=review,
            answer=review.answer,
            risk=_RISKS[review.risk],
            problem=problem,
            may_decide=review.is_open and review.claimant in (None, request.user),
            typed=request.POST,
            earlier=turns_before(viewer, answer, _EARLIER_EXCHANGES),
            keep=keep,
            editing=request.POST.get("action") in ("check", "edit"),
            is_nav_sidebar_enabled=False,
            **more,
            **marked(review),
            **_mediated(viewer, review),
        )
        response.status_code = status
        return response


def _needs_check(request: HttpRequest, form: ActionForm) -> bool:
    """Whether the reviewer asked for the check, or has changed the text since seeing it."""
    action, text = form.cleaned_data["action"], form.cleaned_data["text"]
    return action == "check" or (
        action == "edit" and request.POST.get("checked", text).split() != text.split()
    )


def _repeats(request: HttpRequest, review: Review, form: ActionForm) -> bool:
    """Whether this person has just made this very decision, as with a double click."""
    given = form.cleaned_data
    is_same_text = given["action"] != "edit" or given["text"].strip() == review.edited_text
    return (
        review.reviewer == request.user and review.status == _DECISIONS.get(given["action"]) and is_same_text
    )


def _mediated(viewer: Viewer, review: Review) -> dict[str, Any]:
    mediation = Mediation.objects.for_viewer(viewer).filter(answer=review.answer_id).first()
    constraints = mediation.constraints if mediation else []
    return {
        "mediation": mediation,
        "constraints": [(each, Remedy(each["remedy"]).label) for each in constraints],
    }

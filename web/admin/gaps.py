"""The queue of knowledge gaps, where staff close each with an official answer or a document."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelect
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

import inference
from assistant.official.keeping import MOST_WORDINGS
from feedback.gaps import closing, grouping, queue
from feedback.models import Gap, UnmetQuestion
from retrieval.audience import not_hidden
from retrieval.models import Document, Status
from tenancy.viewer import STAFF_ROLES, Viewer
from verification.models import Answer
from web.admin.base import site
from web.admin.base.one_site import OneSiteAdmin
from web.admin.official_forms import citable_documents

_GROUPING_SECONDS = 10


def collect_in_time(viewer: Viewer, sample: bool = False) -> bool:
    """Groups the newest questions while a page waits. Returns whether it got to them all."""
    try:
        with inference.time_limit(_GROUPING_SECONDS), inference.on_behalf_of(viewer.organization_id):
            grouping.collect(viewer.site_id, sample)
    except inference.InferenceError:
        return False
    return True


class DocumentForm(forms.Form):
    document = forms.ModelChoiceField(
        Document.unscoped.none(),
        label=_("A document that answers them"),
        widget=AutocompleteSelect(UnmetQuestion._meta.get_field("document"), site),
    )
    use_required_attribute = False  # the page's other buttons need no document

    def __init__(self, viewer: Viewer, data: Any) -> None:
        super().__init__(data)
        fields: Any = self.fields
        fields["document"].queryset = citable_documents(viewer).filter(not_hidden(), status=Status.READY)

    def chosen(self) -> Document:
        if not self.is_valid():
            raise ValidationError(_("Choose a document that is ready."))
        return self.cleaned_data["document"]


@admin.register(Gap, site=site)
class GapAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def get_urls(self) -> list[URLPattern]:
        item = self.admin_site.admin_view(self.item_view)
        return [*super().get_urls(), path("<int:object_id>/change/", item, name="feedback_gap_change")]

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        is_grouped, shows_closed = collect_in_time(viewer), request.GET.get("show") == "closed"
        answers = _closed(viewer) if shows_closed else _waiting(viewer)
        page = Paginator(queue.by_frequency(answers), self.list_per_page).get_page(request.GET.get("page"))
        return self.site_page(
            request,
            viewer,
            "admin/gaps.html",
            title=gettext("Knowledge gaps"),
            gaps=queue.subjects(answers, list(page)),
            page=page,
            shows_closed=shows_closed,
            ungrouped=0 if is_grouped else grouping.ungrouped(viewer.site_id).count(),
        )

    def item_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        gap = self.get_object(request, str(object_id))
        viewer, problem = self.viewer_for(request, gap), ""
        waiting, closed = (queue.subjects(rows(viewer), [gap.pk]) for rows in (_waiting, _closed))
        if not (waiting or closed):
            raise Http404
        wordings = waiting[0].wordings[:MOST_WORDINGS] if waiting else []
        form = DocumentForm(viewer, request.POST or None)
        if request.method == "POST":
            ticked = [each for each in wordings if str(each.answer_id) in request.POST.getlist("asked")]
            try:
                return self._act(request, viewer, gap, ticked, form)
            except ValidationError as error:
                problem = " ".join(error.messages)
        outcomes = (
            _questions(gap, _closed(viewer))
            .order_by("outcome", "document_id")
            .distinct("outcome", "document_id")
        )
        readable = Document.objects.for_viewer(viewer).in_bulk([each.document_id for each in outcomes])
        response = self.page(
            request,
            "admin/gap.html",
            [*waiting, *closed][0].wordings[0].text,
            wordings=wordings,
            ticked=request.POST.getlist("asked") or [str(each.answer_id) for each in wordings[:1]],
            closed=closed,
            outcomes=[(each, readable.get(each.document_id)) for each in outcomes],
            form=form,
            site_id=viewer.site_id,
            problem=problem,
        )
        response.status_code = 400 if problem else 200
        return response

    def _act(
        self, request: HttpRequest, viewer: Viewer, gap: Gap, ticked: list[queue.Wording], form: DocumentForm
    ) -> HttpResponse:
        action = request.POST.get("action")
        if action == "reopen":
            closing.reopen(viewer, _questions(gap, _closed(viewer)))
            return redirect(request.path)
        if not ticked:
            raise ValidationError(_("Tick the questions that this is for."))
        if action == "answer":
            query = {"site": viewer.site_id, "asked": [str(each.answer_id) for each in ticked]}
            return redirect(reverse("admin:assistant_officialanswer_add", query=query))
        spellings = [text for each in ticked for text in each.spellings]
        questions = _questions(gap, _waiting(viewer).filter(question__in=spellings))
        if action == "dismiss":
            done = closing.dismiss(viewer, questions)
        else:
            done = closing.close_with(viewer, questions, form.chosen(), viewer.user_id)
        self.message_user(request, gettext("Questions closed: %d") % done)
        if left := questions.count():
            cause = gettext("Questions left open, since their askers may not read that document: %d")
            self.message_user(request, cause % left, messages.WARNING)
        return redirect(reverse("admin:feedback_gap_changelist", query={"site": viewer.site_id}))


def _waiting(viewer: Viewer) -> QuerySet[Answer]:
    return queue.waiting(Answer.objects.for_viewer(viewer))


def _closed(viewer: Viewer) -> QuerySet[Answer]:
    return Answer.objects.for_viewer(viewer).filter(unmet__closed_at__isnull=False)


def _questions(gap: Gap, answers: QuerySet[Answer]) -> QuerySet[UnmetQuestion]:
    return gap.questions.filter(answer__in=answers)

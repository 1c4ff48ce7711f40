"""Checking a pasted text against the documents. The report has an address, so it can be come back to."""

from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from assistant.check import check_text
from assistant.models import CheckReport
from inference import InferenceError
from retrieval.text.courtesies import without_frame
from tenancy.signed_in import viewers_of
from web.pages.base import SitePage
from web.pages.check_reports import keep_report, shown_report
from web.waiting import while_client_waits


class TextForm(forms.Form):
    answer = forms.CharField(
        max_length=settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH,
        error_messages={
            "required": _("Paste a text first."),
            "max_length": _("This text has %(show_value)d characters. Shorten it to %(limit_value)d."),
        },
    )
    question = forms.CharField(max_length=settings.LASTRO_MAX_QUESTION_LENGTH, required=False)

    def clean_answer(self) -> str:
        return self.cleaned_data["answer"].replace("\r\n", "\n")


class Check(SitePage):
    section = "check"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.page("pages/check.html", form=TextForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form, status = TextForm(request.POST), 400
        if form.is_valid():
            text, question = form.cleaned_data["answer"], form.cleaned_data["question"]
            try:
                with while_client_waits(request.META, settings.LASTRO_CHECK_SECONDS):
                    checked = check_text(self.viewer, without_frame(text), question=question or None)
                return redirect("check-report", keep_report(self.viewer, text, question, checked).pk)
            except ValidationError as error:
                form.add_error(None, error)
            except InferenceError:
                form.add_error(None, _("The models are not available right now. Send it again in a moment."))
                status = 503
        return self.page("pages/check.html", status, form=form)


class Report(SitePage):
    section = "check"

    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        report = get_object_or_404(CheckReport.objects.for_viewer(*viewers_of(request)), pk=id)
        self.enter(report.site_id)
        if not (shown := shown_report(self.viewer, report)):
            messages.info(
                request, _("The documents have changed since this text was checked. Check it again.")
            )
        form = TextForm(initial={"answer": report.text, "question": report.question})
        return self.page("pages/check.html", form=form, report=report, **shown)

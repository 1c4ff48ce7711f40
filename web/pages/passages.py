"""A passage with its score explained, people's feedback on it, and signs that they read it."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from assistant.documents.corrections import correct_passage, previewed
from assistant.documents.visibility import shown_chunks
from inference import InferenceError
from retrieval.models import Chunk
from tenancy.signed_in import viewers_of
from trust import corrections
from trust.feedback import give_signal, withdraw_signal
from trust.models import Correction, Engagement, Signal
from trust.usage import engage
from verification.models import Citation
from web.pages.base import SitePage
from web.pages.passage_details import PassageDetails


class FeedbackForm(forms.Form):
    kind = forms.ChoiceField(choices=Signal.Kind.choices, required=False)
    withdraw = forms.ChoiceField(
        choices=[each for each in Signal.Kind.choices if each[0] != Signal.Kind.CORRECTION], required=False
    )
    text = forms.CharField(required=False)
    quote = forms.CharField(required=False)
    preview = forms.BooleanField(required=False)
    undo = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)


class Passage(SitePage):
    section = "documents"

    def get(self, request: HttpRequest, id: int) -> HttpResponse:
        return self._show(self._chunk(id))

    def post(self, request: HttpRequest, id: int) -> HttpResponse:
        chunk, form = self._chunk(id), FeedbackForm(request.POST)
        if chunk.partial:
            return self._show(chunk, _("Only someone who may read all of a passage can judge it."), 403)
        if not form.is_valid():
            return self._show(chunk, " ".join(str(causes[0]) for causes in form.errors.values()), 400)
        try:
            given = form.cleaned_data
            if given.pop("preview"):
                edit = corrections.plan(self.viewer, chunk, given["text"], given["quote"])
                return self._show(chunk, preview=previewed(chunk, edit))
            if correction_id := given.pop("undo"):
                return self._undo(chunk, correction_id)
            self._give(chunk, **given)
        except ValidationError as error:
            return self._show(chunk, " ".join(error.messages), 400)
        except InferenceError:
            return self._show(
                chunk, _("The models are not available right now. Send it again in a moment."), 503
            )
        back = request.POST.get("next", "")
        is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
        return redirect(back if is_ours else reverse("passage", args=[id]))

    def _undo(self, chunk: Chunk, id: int) -> HttpResponse:
        here = Correction.objects.for_viewer(self.viewer).filter(original__document=chunk.document_id)
        correction = get_object_or_404(here, pk=id)
        corrections.undo(self.viewer, correction)
        return redirect("passage", correction.original_id)

    def _give(self, chunk: Chunk, kind: str, withdraw: str, text: str, quote: str) -> None:
        if withdraw:
            withdraw_signal(self.viewer, chunk, withdraw)
        elif kind == Signal.Kind.CORRECTION:
            correct_passage(self.viewer, chunk, text, quote)
        elif kind:
            give_signal(self.viewer, chunk, kind)
        else:
            raise ValidationError(_("Choose what to say of this passage."))

    def _chunk(self, id: int) -> Chunk:
        for viewer in viewers_of(self.request):
            for chunk in shown_chunks(viewer, pk=id)[:1]:
                self.enter(viewer.site_id)
                return chunk
        raise Http404

    def _show(self, chunk: Chunk, problem: str = "", status: int = 200, **context: Any) -> HttpResponse:
        context |= {"details": PassageDetails(self.viewer, [chunk]), "typed": self.request.POST}
        return self.page("pages/passage.html", status, chunk=chunk, problem=problem, **context)


class Engage(SitePage):
    def post(self, request: HttpRequest, id: int) -> HttpResponse:
        sites = [viewer.site_id for viewer in viewers_of(request)]
        own = Citation.unscoped.filter(site__in=sites, answer__user=request.user.pk)
        citation = get_object_or_404(own.exclude(use=Citation.Use.CONSULTED), pk=id)
        if (kind := request.POST.get("kind", "")) not in Engagement.Kind.values:
            return JsonResponse({"kind": [f"One of: {', '.join(Engagement.Kind.values)}."]}, status=400)
        engage(citation, kind)
        return HttpResponse(status=204)

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from assistant.asking import ask
from assistant.demo import suggested_questions
from assistant.ingestion import pending_jobs
from assistant.models import Conversation, Message
from assistant.pages.base import SitePage
from assistant.pages.search import ThresholdForm, filter_counts
from assistant.searching import look_up
from assistant.viewing import shown_chunks
from inference import InferenceError
from retrieval.models import Chunk
from tenancy.signed_in import viewers_of
from verification.models import Answer, Citation

_COUNTED = 10
_LAST_FILTER = "last_filter"  # in the session: the counts for the latest answer that had a threshold


class QuestionForm(ThresholdForm):
    question = forms.CharField(
        max_length=settings.LASTRO_MAX_QUESTION_LENGTH,
        error_messages={
            "required": _("Type a question first."),
            "max_length": _("This question has %(show_value)d characters. Shorten it to %(limit_value)d."),
        },
    )


@dataclass(frozen=True)
class ShownTurn:
    message: Message
    cited: list[Citation]
    nearest: list[Citation]


class Chat(SitePage):
    def get(self, request: HttpRequest, id: UUID | None = None) -> HttpResponse:
        form = QuestionForm(initial={name: request.GET.get(name) for name in ThresholdForm.base_fields})
        return self._show(self._conversation(id), form)

    def post(self, request: HttpRequest, id: UUID | None = None) -> HttpResponse:
        conversation, form = self._conversation(id), QuestionForm(request.POST)
        if not form.is_valid():
            return self._show(conversation, form, status=400)
        threshold = form.trust_threshold()
        try:
            answer = ask(self.viewer, form.cleaned_data["question"], conversation, trust_threshold=threshold)
        except InferenceError:
            form.add_error(None, _("The models are not available right now. Ask again in a moment."))
            return self._show(conversation, form, status=503)
        if threshold and answer.route == Answer.Route.DOCUMENTS:
            self._count_filtered(answer, threshold)
        query = {name: request.POST[name] for name in ThresholdForm.base_fields if form.cleaned_data[name]}
        return redirect(
            reverse("conversation", args=[answer.message.conversation_id], query=query, fragment="latest")
        )

    def _count_filtered(self, answer: Answer, threshold: float) -> None:
        with suppress(InferenceError):  # the answer is saved, and is shown without them
            counts = filter_counts(look_up(self.viewer, answer.question, _COUNTED, threshold), threshold)
            self.request.session[_LAST_FILTER] = counts | {"answer": str(answer.pk)}

    def _conversation(self, id: UUID | None) -> Conversation | None:
        if id is None:
            return None
        conversation = get_object_or_404(Conversation.objects.for_viewer(*viewers_of(self.request)), pk=id)
        self.enter(conversation.site_id)
        return conversation

    def _show(self, conversation: Conversation | None, form: QuestionForm, status: int = 200) -> HttpResponse:
        content = self._turns(conversation) if conversation else self._welcome()
        return self.page("pages/chat.html", status, conversation=conversation, form=form, **content)

    def _welcome(self) -> dict[str, Any]:
        return {
            "suggestions": suggested_questions(self.membership.site),
            "has_documents": Chunk.objects.for_viewer(self.viewer).exists(),
            "pending": pending_jobs(self.viewer.site_id),
        }

    def _turns(self, conversation: Conversation) -> dict[str, Any]:
        messages = conversation.messages.select_related("answer").prefetch_related(
            "answer__citations", "answer__ratings", "answer__reviews"
        )
        cited_ids = conversation.messages.values("answer__citations__chunk")
        readable = {chunk.pk: chunk for chunk in shown_chunks(self.viewer, pk__in=cited_ids)[:]}
        turns = []
        for message in messages:
            citations = list(message.answer.citations.all()) if message.answer else []
            for citation in citations:
                # Today's score is explained only to someone who may still read the passage.
                citation.chunk = readable.get(citation.chunk_id or 0)
            cited = [citation for citation in citations if citation.use == Citation.Use.CITED]
            nearest = [citation for citation in citations if citation.use == Citation.Use.NEAREST]
            turns.append(ShownTurn(message, cited, nearest))
        return {"turns": turns, "counts": self.request.session.get(_LAST_FILTER)}

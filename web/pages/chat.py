"""The chat page, where people ask questions and read a conversation."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from assistant.answer.types.stopwatch import Progress
from assistant.ask import ask
from assistant.documents.corrections import tell_outcomes
from assistant.documents.visibility import shown_documents
from assistant.ingest import pending_jobs
from assistant.models import Conversation
from defense.policy import rules_for
from inference import InferenceError
from retrieval.models import Chunk, Document
from trust.usage import record_shown
from web.api.events import EVENT_STREAM, event_response, events
from web.demo import suggested_questions
from web.pages.answers import shown_turns
from web.pages.conversations import ConversationPage
from web.pages.passage_details import PassageDetails
from web.pages.search import ThresholdForm

_KEPT = ("high_trust", "threshold", "document")  # form fields that carry over to the next question


class QuestionForm(ThresholdForm):
    document = forms.UUIDField(required=False)
    question = forms.CharField(
        max_length=settings.LASTRO_MAX_QUESTION_LENGTH,
        error_messages={
            "required": _("Type a question first."),
            "max_length": _("This question has %(show_value)d characters. Shorten it to %(limit_value)d."),
        },
    )


class Chat(ConversationPage):
    def get(self, request: HttpRequest, id: UUID | None = None) -> HttpResponse:
        form = QuestionForm(initial={name: request.GET.get(name) for name in _KEPT})
        conversation = self.conversation(id) if id else None
        for outcome in tell_outcomes(self.viewer):
            messages.info(request, outcome)
        return self._show(conversation, form)

    def post(self, request: HttpRequest, id: UUID | None = None) -> HttpResponseBase:
        """Asks, and redirects to the answer. The page's script gets progress events and then that URL."""
        conversation, form = self.conversation(id) if id else None, QuestionForm(request.POST)
        if not form.is_valid():
            return self._show(conversation, form, status=400)
        self._within(form)
        if request.headers.get("Accept") == EVENT_STREAM:
            return event_response(events(lambda progress: self._ask(conversation, form, progress)))
        try:
            return redirect(self._ask(conversation, form))
        except InferenceError:
            form.add_error(None, _("The models are not available right now. Ask again in a moment."))
            return self._show(conversation, form, status=503)

    def _ask(
        self, conversation: Conversation | None, form: QuestionForm, progress: Progress | None = None
    ) -> str:
        question, threshold = form.cleaned_data["question"], form.trust_threshold()
        within = list(filter(None, [form.cleaned_data["document"]]))
        answer = ask(
            self.viewer, question, conversation, (), threshold, progress=progress, document_ids=within
        )
        record_shown(answer)
        query = {name: form.data[name] for name in _KEPT if form.cleaned_data[name]}
        return reverse("conversation", args=[answer.message.conversation_id], query=query, fragment="latest")

    def _show(self, conversation: Conversation | None, form: QuestionForm, status: int = 200) -> HttpResponse:
        content = self._thread(conversation) if conversation else self._welcome()
        return self.page(
            "pages/chat.html", status, form=form, within=self._within(form), **content, **self.listing()
        )

    def _within(self, form: QuestionForm) -> Document | None:
        """The document that questions are asked of. One that the person may not see is a 404."""
        try:
            id = form.fields["document"].clean(form["document"].value())
        except ValidationError as error:
            raise Http404 from error
        return shown_documents(self.viewer, pk=id).or_404() if id else None

    def _welcome(self) -> dict[str, Any]:
        return {
            "suggestions": suggested_questions(self.membership.site),
            "has_documents": Chunk.objects.for_viewer(self.viewer).exists(),
            "pending": pending_jobs(self.viewer.site_id),
        }

    def _thread(self, conversation: Conversation) -> dict[str, Any]:
        turns = shown_turns(self.viewer, conversation)
        chunks = [chunk for _message, shown in turns if shown for chunk in shown.chunks]
        return {
            "conversation": conversation,
            "title": rules_for(self.viewer).mask(conversation.title),
            "turns": turns,
            "details": PassageDetails(self.viewer, chunks),
        }

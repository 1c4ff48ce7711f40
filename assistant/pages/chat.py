from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from assistant.answering.stopwatch import Progress
from assistant.api.streaming import EVENT_STREAM, event_response, events
from assistant.asking import ask
from assistant.demo import suggested_questions
from assistant.ingestion import pending_jobs
from assistant.models import Conversation
from assistant.pages.answers import shown_turns
from assistant.pages.conversations import ConversationPage
from assistant.pages.search import ThresholdForm, filter_counts
from assistant.searching import look_up
from defense.policy import rules_for
from inference import InferenceError
from retrieval.models import Chunk
from verification.models import Answer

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


class Chat(ConversationPage):
    def get(self, request: HttpRequest, id: UUID | None = None) -> HttpResponse:
        form = QuestionForm(initial={name: request.GET.get(name) for name in ThresholdForm.base_fields})
        return self._show(self.conversation(id) if id else None, form)

    def post(self, request: HttpRequest, id: UUID | None = None) -> HttpResponseBase:
        """The page's script is sent each stage and then the address that a plain form is redirected to."""
        conversation, form = self.conversation(id) if id else None, QuestionForm(request.POST)
        if not form.is_valid():
            return self._show(conversation, form, status=400)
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
        answer = ask(self.viewer, question, conversation, trust_threshold=threshold, progress=progress)
        if threshold and answer.route == Answer.Route.DOCUMENTS:
            self._count_filtered(answer, threshold)
        query = {name: form.data[name] for name in ThresholdForm.base_fields if form.cleaned_data[name]}
        return reverse("conversation", args=[answer.message.conversation_id], query=query, fragment="latest")

    def _count_filtered(self, answer: Answer, threshold: float) -> None:
        with suppress(InferenceError):  # the answer is saved, and is shown without them
            counts = filter_counts(look_up(self.viewer, answer.question, _COUNTED, threshold), threshold)
            self.request.session[_LAST_FILTER] = counts | {"answer": str(answer.pk)}
            self.request.session.save()  # a stream outlives the middleware that would

    def _show(self, conversation: Conversation | None, form: QuestionForm, status: int = 200) -> HttpResponse:
        content = self._thread(conversation) if conversation else self._welcome()
        return self.page("pages/chat.html", status, form=form, **content, **self.listing())

    def _welcome(self) -> dict[str, Any]:
        return {
            "suggestions": suggested_questions(self.membership.site),
            "has_documents": Chunk.objects.for_viewer(self.viewer).exists(),
            "pending": pending_jobs(self.viewer.site_id),
        }

    def _thread(self, conversation: Conversation) -> dict[str, Any]:
        return {
            "conversation": conversation,
            "title": rules_for(self.viewer).mask(conversation.title),
            "turns": shown_turns(self.viewer, conversation),
            "counts": self.request.session.get(_LAST_FILTER),
        }

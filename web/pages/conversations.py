"""A person's conversations: finding, renaming and deleting them, and sending a question to staff."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from assistant.conversation import turns
from assistant.models import Conversation
from defense.policy import rules_for
from tenancy.audit import has_done
from tenancy.signed_in import viewers_of
from verification.models import Answer
from web.pages.base import SitePage

_LISTED = 40


class FindForm(forms.Form):
    find = forms.CharField(max_length=200, required=False)


class TitleForm(forms.Form):
    title = forms.CharField(max_length=200)


class ConversationPage(SitePage):
    def conversation(self, id: UUID) -> Conversation:
        conversation = get_object_or_404(Conversation.objects.for_viewer(*viewers_of(self.request)), pk=id)
        self.enter(conversation.site_id)
        return conversation

    def own_answer(self, id: UUID) -> Answer:
        own = Answer.objects.for_viewer(*viewers_of(self.request)).filter(user=self.request.user.pk)
        answer = get_object_or_404(own, pk=id, message__isnull=False)
        self.enter(answer.site_id)
        return answer

    def listing(self) -> dict[str, Any]:
        """Returns the context for pages/conversation_list.html."""
        form, rules = FindForm(self.request.GET), rules_for(self.viewer)
        words = form.cleaned_data["find"] if form.is_valid() else ""
        found = turns.find_conversations(self.viewer, words)
        listed = Paginator(found, _LISTED).get_page(self.request.GET.get("page"))
        for each in listed:
            each.title = rules.mask(each.title)  # it may be older than the policy
        return {"conversations": listed, "words": words}


class Conversations(ConversationPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.page("pages/conversations.html", **self.listing())


class Rename(ConversationPage):
    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        conversation, form = self.conversation(id), TitleForm(request.POST)
        if form.is_valid():
            turns.rename(self.viewer, conversation, form.cleaned_data["title"])
        else:
            messages.error(request, _("A name has from 1 to 200 characters. The old one was kept."))
        return redirect("conversation", id)


class Delete(ConversationPage):
    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        if not has_done(request.user.pk, "conversation_deleted", f"conversation:{id}"):
            conversation = self.conversation(id)
            turns.delete(self.viewer, conversation)
        messages.success(request, _("The conversation was deleted."))
        return redirect("chat")


class OpenAnswer(ConversationPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        """Leads from a notification to the answer, in its conversation."""
        conversation_id = self.own_answer(id).message.conversation_id
        return redirect(reverse("conversation", args=[conversation_id], fragment=f"a-{id}"))


class SendToStaff(ConversationPage):
    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        answer = self.own_answer(id)
        try:
            turns.send_to_staff(self.viewer, answer)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        return redirect(reverse("conversation", args=[answer.message.conversation_id], fragment=f"a-{id}"))

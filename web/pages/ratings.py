"""The thumbs under an answer."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from feedback.models import DOWN, UP, Reason
from feedback.rating import rate, withdraw_rating
from web.pages.conversations import ConversationPage


class RatingForm(forms.Form):
    rating = forms.TypedChoiceField(choices=[(UP, UP), (DOWN, DOWN), (0, 0)], coerce=int)  # 0 takes it back
    reason = forms.ChoiceField(choices=Reason.choices, required=False)


class Rate(ConversationPage):
    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        """Saves a rating. The page's script gets the updated thumbs, and a plain form gets a redirect."""
        answer, form = self.own_answer(id), RatingForm(request.POST)
        if not form.is_valid():
            return JsonResponse(form.errors, status=400)
        if value := form.cleaned_data["rating"]:
            rate(self.viewer, answer, value, form.cleaned_data["reason"])
        else:
            withdraw_rating(self.viewer, answer)
        if request.headers.get("X-Requested-With") == "fetch":
            return render(request, "pages/rating.html", {"answer": answer})
        conversation = answer.message.conversation_id
        return redirect(reverse("conversation", args=[conversation], fragment=f"a-{answer.pk}"))

"""A person's notifications, and their choice of what to be told."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from tenancy.delivery.wording import in_words
from tenancy.models import Notification, Topic, User
from tenancy.signed_in import viewers_of
from tenancy.viewer import STAFF_ROLES, Role
from web.pages.base import SitePage

_LISTED = 30
_TOLD_TO = {Topic.ANSWERS: tuple(Role), Topic.WORK: STAFF_ROLES, Topic.FAILURES: (Role.ADMIN,)}


class ChoicesForm(forms.Form):
    topics = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    wants_mail = forms.BooleanField(label=_("Also by email"), required=False)

    def __init__(self, request: HttpRequest, user: User) -> None:
        self.offered = [topic for topic, roles in _TOLD_TO.items() if viewers_of(request, roles)]
        wanted = [topic.value for topic in self.offered if topic not in user.muted_topics]
        initial = {"topics": wanted, "wants_mail": user.wants_mail}
        super().__init__(request.POST if request.method == "POST" else None, initial=initial)
        topics: Any = self.fields["topics"]
        topics.choices = [(topic.value, topic.label) for topic in self.offered]
        self.fields["wants_mail"].disabled = not (settings.EMAIL_HOST and user.email)

    def save(self, user: User) -> None:
        muted = {*user.muted_topics, *self.offered} - set(self.cleaned_data["topics"])
        user.muted_topics, user.wants_mail = sorted(map(str, muted)), self.cleaned_data["wants_mail"]
        user.save(update_fields=["muted_topics", "wants_mail"])


class Notifications(SitePage):
    section = "notifications"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(ChoicesForm(request, self.membership.user))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = ChoicesForm(request, self.membership.user)
        if not form.is_valid():
            return self._show(form, 400)
        form.save(self.membership.user)
        messages.success(request, _("Saved."))
        return redirect("notifications")

    def _show(self, form: ChoicesForm, status: int = 200) -> HttpResponse:
        own = Notification.objects.for_viewer(*viewers_of(self.request))
        listed = Paginator(own.select_related("site__organization"), _LISTED).get_page(
            self.request.GET.get("page")
        )
        rows = [(each, in_words(each)) for each in listed]
        own.filter(pk__in=[each.pk for each in listed], is_read=False).update(is_read=True)
        return self.page("pages/notifications.html", status, form=form, listed=listed, rows=rows)

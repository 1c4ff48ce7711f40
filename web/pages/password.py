"""Changing a password, and the middleware that makes the operator replace the generated one."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class NewPasswordForm(PasswordChangeForm):
    def clean(self) -> Any:
        if (old := self.cleaned_data.get("old_password")) and old == self.cleaned_data.get("new_password1"):
            self.add_error("new_password1", _("Choose a password other than the present one."))
        return super().clean()


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    form_class = NewPasswordForm
    template_name = "pages/password.html"
    success_url = "/"
    success_message = _("Your password was changed.")


def first_password_changed(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware that sends anyone who still has the generated password to the page that replaces it."""

    def respond(request: HttpRequest) -> Any:
        must_change = getattr(request.user, "must_change_password", False)
        if must_change and request.path not in map(reverse, ("password", "logout", "language")):
            return redirect("password")
        return get_response(request)

    return respond

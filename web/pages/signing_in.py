"""Signing in, and the pages for someone who has no password or has forgotten it."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views import View

from tenancy import password_links
from tenancy.addresses import accounts_opened_by, mail_password_links
from tenancy.models import User
from web.pages.oidc import provider_name


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("This address or username and this password don't match.")
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)
        self.fields["username"].label = _("Email address or username")

    def clean(self) -> Any:
        name, password = self.cleaned_data.get("username", ""), self.cleaned_data.get("password")
        if not (password and "@" in name) or "/" in name or name.startswith("sso:"):
            return super().clean()
        opened = accounts_opened_by(name, password)
        opened = [each for each in opened if each.username == name] or opened
        if not opened:
            raise self.get_invalid_login_error()
        if len(opened) > 1:
            cause = _("This address and password open several accounts. Sign in as one of them: %s")
            raise ValidationError(cause % ", ".join(sorted(each.username for each in opened)))
        self.user_cache = opened[0]
        return self.cleaned_data


class SignIn(auth.LoginView):
    form_class = SignInForm
    template_name = "pages/login.html"
    extra_context = {"provider": provider_name}


class AddressForm(forms.Form):
    email = forms.EmailField(label=_("Email address"), widget=forms.EmailInput({"autofocus": True}))


class ForgotPassword(View):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(AddressForm(label_suffix=""))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = AddressForm(request.POST, label_suffix="")
        if form.is_valid() and settings.EMAIL_HOST:
            mail_password_links(form.cleaned_data["email"])
        return self._show(form)

    def _show(self, form: AddressForm) -> HttpResponse:
        shown = {"form": form, "has_mail": bool(settings.EMAIL_HOST), "is_sent": form.is_valid()}
        return render(self.request, "pages/forgot_password.html", shown)


class FirstPasswordForm(SetPasswordForm):
    name = forms.CharField(label=_("Your name"), max_length=150, required=False)
    field_order = ["name"]

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, label_suffix="", **kwargs)
        if user and user.get_full_name():  # Django gives None for a link that does not work
            del self.fields["name"]

    def save(self, commit: bool = True) -> User:
        self.user.first_name = self.cleaned_data.get("name") or self.user.first_name
        return super().save(commit)


class SetPassword(SuccessMessageMixin, auth.PasswordResetConfirmView):
    form_class = FirstPasswordForm
    template_name = "pages/set_password.html"
    token_generator = password_links.tokens
    post_reset_login = True
    success_url = "/"
    success_message = _("Your password is set.")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"account": self.user if self.validlink else None}

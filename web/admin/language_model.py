"""The operator's page for connecting a language model."""

from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from feedback import language_model
from feedback.models import LanguageModel
from inference import Fault
from web.admin.base import site
from web.admin.base.scoped import laid_out
from web.admin.operator import OperatorAdmin

_CAUSES = {
    Fault.UNKNOWN_HOST: _("No server has this name. Check how the address is spelled."),
    Fault.UNREACHABLE: _("Nothing answers at this address. Check the port, and that the server is running."),
    Fault.CERTIFICATE: _("The secure connection failed. Check its certificate, and whether it uses https."),
    Fault.TIMEOUT: _("It did not reply in time. A local model may still be loading."),
    Fault.KEY: _("The server refused the key."),
    Fault.NOT_FOUND: _("The server has no such model, or the address lacks its ending, such as /v1."),
    Fault.CREDIT: _("The account is out of credit or quota."),
    Fault.BUSY: _("The server is overloaded or failing. Try again in a moment."),
    Fault.REFUSED: _("The server refused the request. Check the model's name."),
    Fault.NOT_A_MODEL: _("What answers at this address does not speak OpenAI's protocol."),
    Fault.EMPTY: _("The model replied with no text. The server's log says more."),
}


def _price(label: Any) -> forms.DecimalField:
    return forms.DecimalField(
        label=label, min_value=Decimal(0), max_digits=12, decimal_places=4, required=False
    )


class ConnectionForm(forms.Form):
    address = forms.CharField(
        label=_("Address"),
        max_length=500,
        widget=forms.TextInput({"class": "vLargeTextField", "autocomplete": "off"}),
        help_text=_(
            "Of any server that speaks OpenAI's protocol: https://api.openai.com/v1 or http://localhost:11434/v1"
        ),
    )
    name = forms.CharField(label=_("Model"), max_length=200, widget=forms.TextInput({"autocomplete": "off"}))
    key = forms.RegexField(
        r"^[!-~]+$",
        label=_("Key"),
        max_length=2000,
        strip=True,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        error_messages={"invalid": _("A key has no spaces or accents. Copy it again.")},
        help_text=_("It is stored encrypted and never shown again. A local server may need none."),
    )
    input_price = _price(_("Price of a million tokens in"))
    output_price = _price(_("Price of a million tokens out"))

    def clean_address(self) -> str:
        address = self.cleaned_data["address"].rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(address)
            is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        if not is_whole or parts.query or "@" in parts.netloc or not address.isprintable() or " " in address:
            raise ValidationError(
                _("Give an address that starts with http:// or https://, with no key in it.")
            )
        return address

    def clean(self) -> None:
        if not self.errors and (self.cleaned_data["input_price"] is None) != (
            self.cleaned_data["output_price"] is None
        ):
            self.add_error("output_price", _("Give both prices, or neither."))


@admin.register(LanguageModel, site=site)
class LanguageModelAdmin(OperatorAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.view), name="feedback_languagemodel_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @method_decorator(sensitive_post_parameters("key"))
    def view(self, request: HttpRequest) -> HttpResponse:
        if not (request.user.is_superuser and request.user.pk):
            raise PermissionDenied
        stored, action = LanguageModel.objects.first(), request.POST.get("action")
        form = ConnectionForm(
            request.POST if action == "save" else None, initial=vars(stored) if stored else {}
        )
        if action == "disconnect":
            language_model.disconnect(request.user.pk)
            self.message_user(request, gettext("Disconnected, and its key is deleted."))
            return redirect(request.path)
        if action == "test" or (form.is_valid() and _save(request.user.pk, form)):
            self._test(request)
            return redirect(request.path)
        shown = {
            "title": gettext("Language model"),
            "opts": self.opts,
            "form": form,
            "adminform": laid_out(form),
            "stored": stored,
            "is_key_lost": stored and language_model.key_of(stored) is None,
            "connection": language_model.connection_in_force(),
            "variables_name_models": bool(settings.LASTRO_LLM_MODELS),
            "variables_name_server": language_model.variables_name_the_server(),
        }
        context = self.admin_site.each_context(request) | shown
        return TemplateResponse(
            request, "admin/language_model.html", context, status=400 if form.errors else 200
        )

    def _test(self, request: HttpRequest) -> None:
        connection = language_model.connection_in_force()
        for model in connection.names:
            if fault := language_model.fault_of(connection, model):
                said = gettext("The model %(model)s failed the test. %(cause)s") % {
                    "model": model,
                    "cause": _CAUSES[fault],
                }
                self.message_user(request, said, messages.ERROR)
            else:
                self.message_user(
                    request, gettext("The model %s replied. It is in use from the next question.") % model
                )


def _save(user_id: int, form: ConnectionForm) -> bool:
    given = dict(form.cleaned_data)
    key = given.pop("key") or None
    try:
        language_model.connect(user_id, LanguageModel(**given), key)
    except ValidationError as error:
        form.add_error(None, error)
    return not form.errors

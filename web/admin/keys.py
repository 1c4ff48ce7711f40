"""The admin page for issuing and revoking API keys."""

import uuid
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from tenancy.keys import issue_key, revoke_key
from tenancy.models import ApiKey, Membership
from web.admin.base.admin_site import site
from web.admin.base.scoped import ReadOnlyAdmin

_USED_FORMS = "key_forms"  # the session's key for the forms that have already issued an API key


class KeyForm(forms.Form):
    membership = forms.ModelChoiceField(
        Membership.unscoped.none(),
        label=_("Person"),
        help_text=_("The key has this person's role and groups."),
    )
    label = forms.CharField(label=_("Label"), max_length=100, required=False, help_text=_("What it is for."))
    once = forms.UUIDField(initial=uuid.uuid4, required=False, widget=forms.HiddenInput)


@admin.register(ApiKey, site=site)
class KeyAdmin(ReadOnlyAdmin):
    operator_manages = True
    list_display = ["__str__", "membership", "created_at", "last_used_at", "revoked_at"]
    list_filter = ["site"]
    list_select_related = ["membership__user", "membership__site__organization"]
    search_fields = ["label", "prefix", "membership__user__username"]
    fields = ["label", "prefix", "membership", "created_at", "last_used_at", "revoked_at"]
    actions = ["revoke"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form = self.bound_form(request, KeyForm)
        if not form.is_valid():
            return self.form_page(request, form, str(_("Issue a key")))
        membership = form.cleaned_data["membership"]
        # Reloading the page of a new key sends its form again.
        once, used = f"{form.cleaned_data['once']} {membership.pk}", request.session.get(_USED_FORMS, [])
        if form.cleaned_data["once"] and once in used:
            self.message_user(
                request, _("That key was issued already, and is shown only once."), messages.WARNING
            )
            return redirect("admin:tenancy_apikey_changelist")
        request.session[_USED_FORMS] = [*used[-20:], once]
        secret = issue_key(self.viewer_for(request, membership), membership, form.cleaned_data["label"])
        # The secret goes in this response alone: Django's messages would put it in a cookie.
        return self.page(
            request, "admin/new_key.html", str(_("New key")), secret=secret, membership=membership
        )

    @admin.action(description=_("Revoke the selected keys"), permissions=["add"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys:
            revoke_key(self.viewer_for(request, key), key)
        self.message_user(request, _("The selected keys no longer work."))

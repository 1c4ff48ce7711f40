"""The personal data policy, the consents that lift it, and a person's export or erasure."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from assistant.privacy.erasure import Uploads, erase_person
from assistant.privacy.export import export
from assistant.privacy.preview import preview
from assistant.privacy.subject import subject_of
from defense.bases import record_basis, withdraw_basis
from defense.models import CompliancePolicy, LawfulBasis, PersonalDataRequest
from defense.personal import DataType
from defense.policy import Handling, policy_of, rules_for, set_policy
from defense.violations import Regulation
from retrieval.models import Document
from tenancy.models import Organization
from tenancy.viewer import Viewer
from web.admin.base import ScopedAdmin, site
from web.admin.base.one_site import OneSiteAdmin


class PolicyForm(forms.Form):
    regulations = forms.MultipleChoiceField(
        choices=Regulation.choices, required=False, widget=forms.CheckboxSelectMultiple
    )
    retention_days = forms.IntegerField(
        label=_("Days to keep a conversation after its last message"),
        min_value=1,
        max_value=36500,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for kind, label in DataType.choices:
            self.fields[kind] = forms.ChoiceField(
                label=label, choices=Handling.choices, widget=forms.RadioSelect
            )

    def types(self) -> list[forms.BoundField]:
        return [self[kind] for kind in DataType.values]


@admin.register(CompliancePolicy, site=site)
class CompliancePolicyAdmin(OneSiteAdmin):
    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        policy = policy_of(viewer.organization_id)
        current = {"regulations": policy.regulations, "retention_days": policy.retention_days}
        form = PolicyForm(request.POST or None, initial={**current, **rules_for(viewer).handling})
        if form.is_valid():
            handling = {kind: form.cleaned_data.pop(kind) for kind in DataType.values}
            set_policy(viewer, handling=handling, **form.cleaned_data)
            return self.saved(request, viewer, gettext("Saved."))
        return self.site_page(request, viewer, "admin/compliance_policy.html", form=form)


class BasisForm(forms.Form):
    organization = forms.ModelChoiceField(Organization.objects.none(), label=_("Organization"))
    data_type = forms.ChoiceField(label=_("Type"), choices=DataType.choices)
    value = forms.CharField(
        label=_("Number or address"),
        max_length=320,
        required=False,
        help_text=_("Only a keyed hash is kept. Empty: every value of the type, which consent can't cover."),
    )
    ground = forms.ChoiceField(label=_("Ground"), choices=LawfulBasis.Ground.choices)
    purpose = forms.CharField(
        label=_("Purpose"),
        max_length=300,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("And where the proof is kept."),
    )
    group = forms.CharField(
        label=_("Group"), max_length=100, required=False, help_text=_("Who may see it. Empty: every reader.")
    )
    expires_on = forms.DateField(
        label=_("Last day"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )


@admin.register(LawfulBasis, site=site)
class LawfulBasisAdmin(ScopedAdmin):
    list_display = ["__str__", "ground", "purpose", "group", "created_at", "expires_on", "withdrawn_at"]
    list_display_links = None
    list_filter = ["organization", "data_type", "ground"]
    actions = ["withdraw"]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name="defense_lawfulbasis_changelist"),
            path("add/", guarded(self.add_view), name="defense_lawfulbasis_add"),
        ]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A record is proof: it is withdrawn, never edited or deleted."""
        return False

    has_delete_permission = has_change_permission

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"organization": self.viewers(request)[0].organization_id}

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form = self.bound_form(request, BasisForm)
        if form.is_valid():
            given = dict(form.cleaned_data)
            actor = self.viewer_for(request, LawfulBasis(organization=given.pop("organization")))
            try:
                self.message_user(request, gettext("Recorded: %s") % record_basis(actor, **given))
                return redirect("admin:defense_lawfulbasis_changelist")
            except ValidationError as error:
                form.add_error(None, error)
        return self.form_page(request, form, gettext("Record a consent or lawful basis"))

    @admin.action(description=_("Withdraw"))
    def withdraw(self, request: HttpRequest, bases: QuerySet[LawfulBasis]) -> None:
        for basis in bases:
            withdraw_basis(self.viewer_for(request, basis), basis)
        self.message_user(request, gettext("Withdrawn. The policy applies again, to past answers too."))


class RequestForm(forms.Form):
    account = forms.CharField(
        label=_("Their whole username, if they have an account"), max_length=150, required=False
    )
    identifiers = forms.CharField(
        label=_("Their full name, numbers and addresses, one a line"),
        required=False,
        widget=forms.Textarea({"rows": 4}),
    )
    action = forms.ChoiceField(choices=[("export", "export"), ("erase", "erase")])
    uploads = forms.ChoiceField(label=_("Their uploads"), choices=Uploads.choices, required=False)


@admin.register(PersonalDataRequest, site=site)
class PersonalDataRequestAdmin(OneSiteAdmin):
    template = "admin/personal_data_request.html"

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        form = RequestForm(request.POST or None, label_suffix="")
        if form.is_valid():
            try:
                return self._carry_out(request, viewer, form.cleaned_data)
            except ValidationError as error:
                form.add_error(None, error)
        return self.site_page(request, viewer, self.template, form=form)

    def _carry_out(self, request: HttpRequest, viewer: Viewer, given: dict[str, Any]) -> HttpResponse:
        subject = subject_of(viewer, given["account"], given["identifiers"].splitlines())
        # A confirmation counts only for the exact request that was previewed.
        seal = salted_hmac("personal data request", repr([viewer.site_id, *given.values()])).hexdigest()
        is_confirmed, uploads = request.POST.get("confirmed") == seal, given["uploads"] or Uploads.UNVOUCHED
        shown: dict[str, Any] = {"given": given, "seal": seal}
        if given["action"] == "export":
            exported = export(subject)
            if is_confirmed or not exported["records_left_out"]:
                return JsonResponse(
                    exported,
                    json_dumps_params={"ensure_ascii": False, "indent": 2},
                    headers={"Content-Disposition": 'attachment; filename="personal-data.json"'},
                )
            shown["left_out"] = exported["records_left_out"]
        elif is_confirmed:
            erased, readable = erase_person(subject, uploads), Document.objects.for_viewer(viewer)
            shown = {"erased": erased} | {
                name: readable.filter(pk__in=[each.pk for each in getattr(erased, name)])
                for name in ("documents", "uploads_kept")
            }
        else:
            shown["preview"] = preview(subject, uploads)
        response = self.site_page(request, viewer, self.template, **shown)
        response.status_code = 200
        return response

"""The directory of people, the mail domains and the ontology."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.postgres.forms import SimpleArrayField
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from assistant.tasks import follow_changed_inputs
from defense.policy import rules_for_anyone
from retrieval.masks import MASK
from tenancy.models import Organization
from tenancy.viewer import STAFF_ROLES, Viewer
from trust.changes import note_change, switch_ontology
from trust.imports import concepts_in_csv, import_concepts, import_people
from trust.models import ChangedInput, Concept, MailDomain, Ontology, Person
from trust.ontology.matches import commonest_unmatched, is_switched_on
from trust.tables import MOST_BYTES
from web.admin.base import ScopedAdmin, site
from web.admin.base.masked_search import MaskedSearch
from web.admin.base.one_site import OneSiteAdmin

_TERMS_SHOWN = 100


def _follow(organization_id: int) -> None:
    # The change is stored as a row, so if the broker is down the sweep queues the task later.
    transaction.on_commit(lambda: follow_changed_inputs.delay(organization_id), robust=True)


class InputForm(forms.ModelForm[Any]):
    def _get_validation_exclusions(self) -> set[str]:
        """Validates the organization even when read-only, or Django would skip the checks for duplicates."""
        excluded = super()._get_validation_exclusions()  # type: ignore[misc]
        return excluded - {"organization"} if self.instance.pk else excluded


class InputAdmin(ScopedAdmin):
    """The base for rows that trust scores depend on. Saving or deleting one queues a rescoring."""

    form = InputForm
    kind = ChangedInput.Kind.DIRECTORY
    list_filter = ["organization"]
    list_select_related = ["organization"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        organizations = {viewer.organization_id for viewer in self.viewers(request)}
        return {"organization": organizations.pop()} if len(organizations) == 1 else {}

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        self._changed(obj)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        self._changed(obj)

    def _changed(self, row: Any) -> None:
        note_change(row.organization_id, self.kind)
        _follow(row.organization_id)


class ImportForm(forms.Form):
    organization = forms.ModelChoiceField(Organization.objects.none(), label=_("Organization"))
    file = forms.FileField(label=_("CSV file"))


class ImportingAdmin(InputAdmin):
    change_list_template = "admin/importable.html"
    columns: Any

    def take(self, actor: Viewer, data: bytes) -> int:
        raise NotImplementedError

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_import"
        return [path("import/", self.admin_site.admin_view(self.import_view), name=name), *super().get_urls()]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        form = self.bound_form(request, ImportForm)
        form.fields["file"].help_text = self.columns
        if form.is_valid():
            actor = self.viewer_for(request, self.model(organization=form.cleaned_data["organization"]))
            try:
                count = self.take(actor, form.cleaned_data["file"].read(MOST_BYTES + 1))
            except ValidationError as error:
                form.add_error("file", [gettext("Nothing was imported."), *error.messages])
            else:
                _follow(actor.organization_id)
                self.message_user(request, gettext("Imported: %d. Scores follow in the background.") % count)
                return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        return self.form_page(request, form, gettext("Import a CSV file"))


class PersonForm(InputForm):
    def clean_user(self) -> Any:
        user = self.cleaned_data["user"]
        organization = self.cleaned_data.get("organization") or self.instance.organization_id
        if user and organization and not user.memberships.filter(site__organization=organization).exists():
            raise ValidationError(_("Choose a user of this organization."))
        return user


@admin.register(Person, site=site)
class PersonAdmin(ImportingAdmin):
    form = PersonForm
    fields = ["organization", "name", "email", "role", "user", "topics"]
    list_display = ["__str__", "email", "role", "user", "topics", "organization"]
    list_filter = ["organization", "role"]
    list_select_related = ["organization", "user"]
    search_fields = ["name", "email"]
    columns = _(
        "Columns: name, email, role (chief_executive, executive, colleague or outsider), user, topics. "
        "A name or an address is enough."
    )

    def take(self, actor: Viewer, data: bytes) -> int:
        return import_people(actor, data)


@admin.register(MailDomain, site=site)
class MailDomainAdmin(InputAdmin):
    fields = ["organization", "domain"]
    list_display = ["domain", "organization"]


class ConceptForm(InputForm):
    aliases = SimpleArrayField(
        forms.CharField(max_length=200),
        max_length=50,
        required=False,
        label=_("Aliases"),
        help_text=_("Acronyms, synonyms and translations, separated by commas."),
        widget=forms.TextInput({"class": "vLargeTextField"}),
    )
    definition = forms.CharField(
        label=_("Definition"), max_length=2000, required=False, widget=forms.Textarea({"rows": 3})
    )

    def full_clean(self) -> None:
        """Restores the personal data that the page showed masked and the browser sent back as masks."""
        if self.is_bound and self.instance.pk:
            self.data, rules = self.data.copy(), rules_for_anyone(self.instance.organization_id)  # type: ignore[attr-defined]
            stored = {
                "name": self.instance.name,
                "aliases": ",".join(self.instance.aliases),
                "definition": self.instance.definition,
            }
            self.data.update(
                {name: rules.unmask(self.data.get(name, ""), text) for name, text in stored.items()}
            )
        super().full_clean()

    def clean(self) -> None:
        super().clean()
        for name in ("name", "aliases", "definition"):
            if MASK in str(self.cleaned_data.get(name, "")):
                self.add_error(name, _("Keep each masked part as it is, or take them all out."))


@admin.register(Concept, site=site)
class ConceptAdmin(MaskedSearch, ImportingAdmin):
    roles = STAFF_ROLES
    form = ConceptForm
    kind = ChangedInput.Kind.ONTOLOGY
    fields = ["organization", "name", "aliases", "definition"]
    list_display = ["name", "aliases", "definition", "organization"]
    search_fields = ["name", "aliases", "definition"]
    columns = _("Columns: name, aliases, definition. The name is enough.")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return super().get_changeform_initial_data(request) | {"name": request.GET.get("name", "")}

    def save_model(self, request: HttpRequest, obj: Concept, form: Any, change: bool) -> None:
        if {"name", "definition"} & set(form.changed_data):
            obj.vector_model = ""
        super().save_model(request, obj, form, change)

    def take(self, actor: Viewer, data: bytes) -> int:
        return import_concepts(actor, concepts_in_csv(data))


@admin.register(Ontology, site=site)
class OntologyAdmin(OneSiteAdmin):
    roles = STAFF_ROLES

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponse:
        if (switch := request.POST.get("switch")) in ("on", "off"):
            switch_ontology(viewer, switch == "on")
            _follow(viewer.organization_id)
            return self.saved(request, viewer, gettext("Saved. Scores follow in the background."))
        return self.site_page(
            request,
            viewer,
            "admin/ontology.html",
            switched_on=is_switched_on(viewer.site_id),
            concepts=Concept.objects.for_viewer(viewer).count(),
            catching_up=ChangedInput.objects.for_viewer(viewer).exists(),
            terms=commonest_unmatched(viewer)[:_TERMS_SHOWN],
        )

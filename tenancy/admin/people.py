"""The people and groups of a site."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from tenancy import people
from tenancy.accounts import grant_role
from tenancy.admin.admin_site import site
from tenancy.admin.scoped import ScopedAdmin
from tenancy.models import Group, Membership, Site, User
from tenancy.viewer import Role, Viewer


def _password_field(**options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(
        widget=widget, strip=False, max_length=200, validators=[validate_password], **options
    )


class GroupsField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.name} ({obj.site})"


class NewPersonForm(forms.Form):
    site = forms.ModelChoiceField(Site.objects.none(), label=_("Site"))
    name = forms.CharField(
        label=_("Name"),
        max_length=48,
        validators=[UnicodeUsernameValidator()],
        help_text=_("They sign in as organization/site/name."),
    )
    password = _password_field(label=_("Password"))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    groups = GroupsField(Group.unscoped.none(), label=_("Groups"), required=False)

    def clean_groups(self) -> QuerySet[Group]:
        chosen, groups = self.cleaned_data.get("site"), self.cleaned_data["groups"]
        if chosen and any(group.site_id != chosen.pk for group in groups):
            raise ValidationError(_("Choose only groups of this site."))
        return groups

    def save(self, actor: Viewer) -> Membership:
        given = self.cleaned_data
        username = people.local_username(given["site"], User.normalize_username(given["name"]))
        return people.add_person(actor, username, given["password"], given["role"], given["groups"])


class AnyPersonForm(NewPersonForm):
    """The operator's: it takes any name, and can bring in an account that exists."""

    name = forms.CharField(
        label=_("Username"), max_length=150, help_text=_("A new account, or one that exists.")
    )
    password = _password_field(label=_("Password"), required=False, help_text=_("Only for a new account."))

    def save(self, actor: Viewer) -> Membership:
        given = self.cleaned_data
        username = User.normalize_username(given["name"])
        user = User.objects.filter(username=username).first()
        if user and given["password"]:
            raise ValidationError({"password": _("This account exists. Leave the password empty to add it.")})
        if user:
            return grant_role(actor, user, given["role"], [group.name for group in given["groups"]])
        if not given["password"]:
            raise ValidationError({"password": _("A new account needs a password.")})
        UnicodeUsernameValidator()(username)
        return people.add_person(actor, username, given["password"], given["role"], given["groups"])


class MembershipForm(forms.ModelForm[Membership]):
    groups = forms.ModelMultipleChoiceField(
        Group.unscoped.none(), label=_("Groups"), required=False, widget=forms.CheckboxSelectMultiple
    )
    password = _password_field(
        label=_("New password"), required=False, help_text=_("Leave empty to keep it.")
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        groups: Any = self.fields["groups"]
        groups.queryset = Group.objects.of_tenant(self.instance.site_id)
        if not people.is_local(self.instance):
            del self.fields["password"]


@admin.register(Membership, site=site)
class MembershipAdmin(ScopedAdmin):
    operator_manages = True
    form = MembershipForm
    list_display = ["user", "role", "group_names", "site"]
    list_filter = ["site", "role"]
    search_fields = ["user__username"]
    ordering = ["user__username"]
    readonly_fields = ["user"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return (
            super()
            .get_queryset(request)
            .select_related("user", "site__organization")
            .prefetch_related("groups")
        )

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["user", "site", "role", "groups", *(["password"] if obj and people.is_local(obj) else [])]

    @admin.display(description=_("groups"))
    def group_names(self, membership: Membership) -> str:
        return ", ".join(group.name for group in membership.groups.all())

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form: Any = self.bound_form(request, AnyPersonForm if request.user.is_superuser else NewPersonForm)
        if form.is_valid():
            try:
                membership = form.save(self.viewer_for(request, form.cleaned_data["site"]))
            except ValidationError as error:
                form.add_error(None, error)
            else:
                self.message_user(request, _("Added. They sign in as %s") % membership.user.username)
                return redirect("admin:tenancy_membership_changelist")
        return self.form_page(request, form, str(_("Add a person")))

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor, given = self.viewer_for(request, obj), form.cleaned_data
        people.change_access(actor, obj, given["role"], given["groups"])
        if given.get("password"):
            people.set_password(actor, obj, given["password"])


@admin.register(Group, site=site)
class GroupAdmin(ScopedAdmin):
    operator_manages = True
    list_display = ["name", "site"]
    list_filter = ["site"]
    list_select_related = ["site__organization"]
    search_fields = ["name"]
    fields = ["site", "name"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Documents name their groups, so a new name would change who reads them."""
        return False

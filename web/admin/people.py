"""The people and groups of a site."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from tenancy import people
from tenancy.accounts import grant_role
from tenancy.models import Group, Membership, Site, User
from tenancy.viewer import Role, Viewer
from web.admin.base.admin_site import site
from web.admin.base.scoped import ScopedAdmin

_LONGEST_NAME = 48  # so that `organization/site/name` fits in a username
_NOT_THEIR_OWN = forms.TextInput({"autocomplete": "off"})  # or the browser fills in the admin's name
_ROLES_HELP = _(
    "A member asks and adds documents. An expert's corrections apply at once. A reviewer also decides on "
    "answers, conflicts and corrections. An administrator also manages people and settings."
)
_GROUPS_HELP = _("A restricted document is read only by its groups, whatever the role.")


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
        label=_("Username"),
        max_length=150,
        widget=_NOT_THEIR_OWN,
        help_text=_(
            "Such as ana or ana@example.com: they sign in as organization/site/ana. "
            "For someone at another of your sites, give their whole username."
        ),
    )
    password = _password_field(label=_("Password"), required=False, help_text=_("Only for a new account."))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, help_text=_ROLES_HELP)
    groups = GroupsField(Group.unscoped.none(), label=_("Groups"), required=False, help_text=_GROUPS_HELP)

    def clean_name(self) -> str:
        return User.normalize_username(self.cleaned_data["name"])

    def clean_groups(self) -> QuerySet[Group]:
        chosen, groups = self.cleaned_data.get("site"), self.cleaned_data["groups"]
        if chosen and any(group.site_id != chosen.pk for group in groups):
            raise ValidationError(_("Choose only groups of this site."))
        return groups

    def username(self) -> str:
        return people.local_username(self.cleaned_data["site"], self.cleaned_data["name"])

    def save(self, actor: Viewer, known: QuerySet[User]) -> Membership:
        """Adds the named account to the site if it is among `known`, and otherwise creates one."""
        given = self.cleaned_data
        if user := known.filter(username=given["name"]).first():
            if user.memberships.filter(site=actor.site_id).exists():
                raise ValidationError({"name": _("This person is at this site already.")})
            if given["password"]:
                raise ValidationError(
                    {"password": _("This account exists. Leave the password empty to add it.")}
                )
            return grant_role(actor, user, given["role"], [group.name for group in given["groups"]])
        if not given["password"]:
            raise ValidationError({"password": _("A new account needs a password.")})
        try:
            UnicodeUsernameValidator()(given["name"])
            MaxLengthValidator(_LONGEST_NAME)(given["name"])
        except ValidationError as error:
            raise ValidationError({"name": error}) from error
        return people.add_person(actor, self.username(), given["password"], given["role"], given["groups"])


class AnyPersonForm(NewPersonForm):
    """The operator's form, whose new usernames are not prefixed with a site's name."""

    name = forms.CharField(
        label=_("Username"),
        max_length=150,
        widget=_NOT_THEIR_OWN,
        help_text=_("A new account, or one that exists."),
    )

    def username(self) -> str:
        return self.cleaned_data["name"]


class MembershipForm(forms.ModelForm[Membership]):
    groups = forms.ModelMultipleChoiceField(
        Group.unscoped.none(),
        label=_("Groups"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_GROUPS_HELP,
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


def _is_self(request: HttpRequest, membership: Membership | None) -> bool:
    """Whether this is an admin's own membership, which they may not demote or remove. Operators may."""
    return membership is not None and membership.user_id == request.user.pk and not request.user.is_superuser


@admin.register(Membership, site=site)
class MembershipAdmin(ScopedAdmin):
    operator_manages = True
    form = MembershipForm
    list_display = ["user", "role", "group_names", "site"]
    list_filter = ["site", "role", "groups"]
    search_fields = ["user__username"]
    ordering = ["user__username"]
    readonly_fields = ["user"]
    actions = None  # removing in bulk would not spare the person who does it

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return (
            super()
            .get_queryset(request)
            .select_related("user", "site__organization")
            .prefetch_related("groups")
        )

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["user", "site", "role", "groups", *(["password"] if obj and people.is_local(obj) else [])]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, help_texts={"role": _ROLES_HELP}, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), *(["role"] if _is_self(request, obj) else [])]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not _is_self(request, obj)

    @admin.display(description=_("groups"))
    def group_names(self, membership: Membership) -> str:
        return ", ".join(group.name for group in membership.groups.all())

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form: Any = self.bound_form(request, AnyPersonForm if request.user.is_superuser else NewPersonForm)
        if form.is_valid():
            known = User.objects.all() if request.user.is_superuser else self.choices(request, User)
            try:
                membership = form.save(self.viewer_for(request, form.cleaned_data["site"]), known)
            except ValidationError as error:
                form.add_error(None, error)
            else:
                self.message_user(request, _("Added. They sign in as %s") % membership.user.username)
                return redirect("admin:tenancy_membership_changelist")
        return self.form_page(request, form, str(_("Add a person")))

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor, given = self.viewer_for(request, obj), form.cleaned_data
        people.change_access(actor, obj, obj.role, given["groups"])
        if given.get("password"):
            people.set_password(actor, obj, given["password"])

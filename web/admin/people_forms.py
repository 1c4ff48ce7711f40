"""The forms for adding a person, and for changing one."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from tenancy import people
from tenancy.accounts import grant_role
from tenancy.models import Group, Membership, Site, User
from tenancy.viewer import Role, Viewer

_LONGEST_NAME = 48  # so that `organization/site/name` fits in a username
_NOT_THEIR_OWN = forms.TextInput({"autocomplete": "off"})  # or the browser fills in the admin's name
ROLES_HELP = _(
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


def of_this_site(given: dict[str, Any]) -> QuerySet[Group]:
    """Returns a form's `groups`, or raises ValidationError if one is not of its `site`."""
    if given.get("site") and any(group.site_id != given["site"].pk for group in given["groups"]):
        raise ValidationError(_("Choose only groups of this site."))
    return given["groups"]


class NewPersonForm(forms.Form):
    site = forms.ModelChoiceField(Site.objects.none(), label=_("Site"))
    name = forms.CharField(
        label=_("Email address or username"),
        max_length=150,
        widget=_NOT_THEIR_OWN,
        help_text=_(
            "Their email address, or a name such as ana, which signs in as organization/site/ana. "
            "For someone at another of your sites, give their whole username."
        ),
    )
    password = _password_field(label=_("Password"), required=False, help_text=_("Only for a new account."))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, help_text=ROLES_HELP)
    groups = GroupsField(Group.unscoped.none(), label=_("Groups"), required=False, help_text=_GROUPS_HELP)

    def clean_name(self) -> str:
        return User.normalize_username(self.cleaned_data["name"])

    def clean_groups(self) -> QuerySet[Group]:
        return of_this_site(self.cleaned_data)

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
            raise ValidationError({"password": _("A new account needs a password. Or invite them instead.")})
        try:
            UnicodeUsernameValidator()(given["name"])
            MaxLengthValidator(_LONGEST_NAME)(given["name"])
        except ValidationError as error:
            raise ValidationError({"name": error}) from error
        return people.add_person(actor, self.username(), given["password"], given["role"], given["groups"])


class AnyPersonForm(NewPersonForm):
    """The operator's form, whose new usernames are not prefixed with a site's name."""

    name = forms.CharField(
        label=_("Email address or username"),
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

    name = forms.CharField(label=_("Name"), max_length=150, required=False, widget=_NOT_THEIR_OWN)
    email = forms.EmailField(label=_("Email address"), required=False, widget=_NOT_THEIR_OWN)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        groups: Any = self.fields["groups"]
        groups.queryset = Group.objects.of_tenant(self.instance.site_id)
        self.initial.update(name=self.instance.user.get_full_name(), email=self.instance.user.email)

"""Inviting people, and the links that an administrator passes on when no mail does."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from tenancy import password_links, people
from tenancy.invitations import invite, renew_links
from tenancy.models import Group, Membership, Site, User
from tenancy.viewer import Role
from trust.tables import MOST_BYTES
from web.admin.base import ScopedAdmin
from web.admin.invitee_lists import read_invitees
from web.admin.people_forms import ROLES_HELP, GroupsField, of_this_site
from web.dashboards.downloads import csv_download


class InvitationForm(forms.Form):
    site = forms.ModelChoiceField(Site.objects.none(), label=_("Site"))
    people = forms.CharField(
        label=_("Email addresses"),
        required=False,
        widget=forms.Textarea({"rows": 8, "placeholder": "ana@example.com\nRui Prado <rui@example.com>"}),
        help_text=_("One a line, or separated by commas. You can paste the columns of a spreadsheet too."),
    )
    file = forms.FileField(
        label=_("Or a CSV file"),
        required=False,
        help_text=_(
            "With the columns email, name, role and groups. Only email is needed. New groups are created."
        ),
    )
    role = forms.ChoiceField(
        label=_("Role, where the list gives none"), choices=Role.choices, help_text=ROLES_HELP
    )
    groups = GroupsField(Group.unscoped.none(), label=_("Also add them all to"), required=False)

    def clean_groups(self) -> Any:
        return of_this_site(self.cleaned_data)

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors:
            return
        if bool(given["people"]) == bool(given["file"]):
            raise ValidationError(_("Paste addresses or choose a file: one of the two."))
        data = given["file"].read(MOST_BYTES + 1) if given["file"] else given["people"].encode()
        self.existing = set(Group.objects.of_tenant(given["site"].pk).values_list("name", flat=True))
        try:
            listed = read_invitees(data, self.existing)
        except ValidationError as error:
            raise ValidationError({"file" if given["file"] else "people": error}) from error
        shared = tuple(group.name for group in given["groups"])
        self.invitees = [replace(each, groups=each.groups + shared) for each in listed]


@dataclass(frozen=True)
class Line:
    membership: Membership
    link: str  # empty if it is not this administrator's to pass on
    note: str


def invite_view(admin: ScopedAdmin, request: HttpRequest) -> HttpResponse:
    form: Any = admin.bound_form(request, InvitationForm)
    if form.is_valid():
        actor = admin.viewer_for(request, form.cleaned_data["site"])
        colleagues = [
            each for each in admin.viewers(request) if each.organization_id == actor.organization_id
        ]
        try:
            invited = invite(
                actor,
                form.invitees,
                people.known_to(colleagues),
                form.cleaned_data["role"],
                get_language() or "",
            )
        except ValidationError as error:
            form.add_error(None, error)
        else:
            added = [each.membership.pk for each in invited if each.is_new]
            return _page(
                admin,
                request,
                _lines(admin, request, [each.membership.pk for each in invited], invited=added),
                added=len(added),
                present=len(invited) - len(added),
                new_groups=sorted({name for each in form.invitees for name in each.groups} - form.existing),
            )
    return admin.form_page(request, form, gettext("Invite people"), gettext("Invite"))


@transaction.atomic
def new_links(
    admin: ScopedAdmin, request: HttpRequest, chosen: Sequence[Membership], by_mail: bool
) -> HttpResponse:
    """Only the account's own mailbox may get the link of one that this administrator does not control."""
    sites = list(admin.choices(request, Site))
    for membership in chosen:
        if may_take_over(request, membership.user, sites) or (by_mail and membership.user.email):
            renew_links(admin.viewer_for(request, membership), [membership], by_mail)
    return _page(admin, request, _lines(admin, request, [each.pk for each in chosen], mailed=by_mail))


def links_file(admin: ScopedAdmin, request: HttpRequest) -> HttpResponseBase:
    """The links of the page before, for a mail merge. The page sends them back, since none is stored."""
    if not admin.has_add_permission(request):
        raise PermissionDenied
    rows = (line.split("\t") for line in request.POST.get("links", "").splitlines())
    return csv_download("password-links.csv", [["email", "name", "link"], *rows])


def may_take_over(request: HttpRequest, user: User, sites: Collection[Site]) -> bool:
    return request.user.is_superuser or people.controls(user, sites)


def _lines(
    admin: ScopedAdmin,
    request: HttpRequest,
    ids: Sequence[int],
    invited: Collection[int] | None = None,
    mailed: bool = True,
) -> list[Line]:
    """`invited` has the newcomers of an invitation, which leaves everyone's password alone."""
    sites, base = (
        list(admin.choices(request, Site)),
        settings.LASTRO_PUBLIC_URL or request.build_absolute_uri("/")[:-1],
    )
    rows = admin.get_queryset(request).filter(pk__in=ids).select_related("user__identity")

    def line(membership: Membership) -> Line:
        user = membership.user
        if not password_links.may_have_password(user):
            return Line(membership, "", gettext("Signs in through single sign-on, or is turned off"))
        if invited is not None and user.has_usable_password():
            return Line(membership, "", gettext("Has a password already"))
        if mailed and settings.EMAIL_HOST and user.email:
            is_earlier = invited is not None and membership.pk not in invited
            return Line(membership, "", gettext("Was here already") if is_earlier else gettext("Emailed"))
        if not may_take_over(request, user, sites):
            return Line(membership, "", gettext("Only the operator can make this account's link"))
        return Line(membership, base + password_links.path_for(user), "")

    return list(map(line, rows.prefetch_related("user__memberships")))


def _page(admin: ScopedAdmin, request: HttpRequest, lines: list[Line], **context: Any) -> HttpResponse:
    title = gettext("Invitations") if "added" in context else gettext("Password links")
    people_and_links = ((each.membership.user, each.link) for each in lines if each.link)
    links = "\n".join(
        f"{user.sign_in_name}\t{' '.join(user.get_full_name().split())}\t{link}"
        for user, link in people_and_links
    )
    return admin.page(request, "admin/password_links.html", title, lines=lines, links=links, **context)

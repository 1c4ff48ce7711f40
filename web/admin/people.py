"""The people of a site."""

from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.timesince import timesince
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from tenancy import people
from tenancy.models import Membership, Outgoing, Site, User
from web.admin import invitations
from web.admin.base import ScopedAdmin, site
from web.admin.people_forms import ROLES_HELP, AnyPersonForm, MembershipForm, NewPersonForm


def _is_self(request: HttpRequest, membership: Membership | None) -> bool:
    """Whether this is an admin's own membership, which they may not demote or remove. Operators may."""
    return membership is not None and membership.user_id == request.user.pk and not request.user.is_superuser


@admin.register(Membership, site=site)
class MembershipAdmin(ScopedAdmin):
    operator_manages = True
    form = MembershipForm
    change_list_template = "admin/people_list.html"
    list_display = ["person", "address", "role", "group_names", "standing", "site"]
    list_filter = ["site", "role", "groups"]
    search_fields = ["user__username", "user__email", "user__first_name", "user__last_name"]
    ordering = ["user__username"]
    readonly_fields = ["user"]
    actions = ["mail_links", "show_links"]

    def get_urls(self) -> list[URLPattern]:
        invite, links = (
            self.admin_site.admin_view(view)
            for view in (
                partial(invitations.invite_view, self),
                require_POST(partial(invitations.links_file, self)),
            )
        )
        own = [
            path("invite/", invite, name="tenancy_membership_invite"),
            path("links/", links, name="tenancy_membership_links"),
        ]
        return [*own, *super().get_urls()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        """Removing in bulk would not spare the person who does it."""
        left_out = ["delete_selected"] if settings.EMAIL_HOST else ["delete_selected", "mail_links"]
        return {name: each for name, each in super().get_actions(request).items() if name not in left_out}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        unsent = Outgoing.objects.filter(user=OuterRef("user"), notification=None).exclude(error="")
        rows = super().get_queryset(request).annotate(mail_error=Subquery(unsent.values("error")[:1]))
        return rows.select_related("user", "site__organization").prefetch_related("groups")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        own = ["name", "email", "password"] if obj and self._controls(request, obj) else []
        return ["user", "site", "role", "groups", *own]

    def _controls(self, request: HttpRequest, membership: Membership) -> bool:
        return people.controls(membership.user, list(self.choices(request, Site)))

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, help_texts={"role": ROLES_HELP}, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), *(["role"] if _is_self(request, obj) else [])]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not _is_self(request, obj)

    @admin.display(description=_("person"), ordering="user__username")
    def person(self, membership: Membership) -> str:
        return membership.user.shown_name

    @admin.display(description=_("signs in as"))
    def address(self, membership: Membership) -> str:
        return membership.user.sign_in_name

    @admin.display(description=_("last signed in"), ordering="user__last_login")
    def standing(self, membership: Any) -> str:
        user = membership.user
        if membership.mail_error:
            return gettext("their link could not be emailed: %s") % membership.mail_error
        if user.last_login and (user.has_usable_password() or not user.link_number):
            return gettext("%s ago") % timesince(user.last_login, depth=1)
        return gettext("invited") if user.link_number else gettext("never")

    @admin.action(description=_("Email them a new link to set a password"), permissions=["change"])
    def mail_links(self, request: HttpRequest, chosen: QuerySet[Membership]) -> HttpResponse:
        return invitations.new_links(self, request, list(chosen), by_mail=True)

    @admin.action(description=_("Make links to set a password, for me to pass on"), permissions=["change"])
    def show_links(self, request: HttpRequest, chosen: QuerySet[Membership]) -> HttpResponse:
        return invitations.new_links(self, request, list(chosen), by_mail=False)

    @admin.display(description=_("groups"))
    def group_names(self, membership: Membership) -> str:
        return ", ".join(group.name for group in membership.groups.all())

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form: Any = self.bound_form(request, AnyPersonForm if request.user.is_superuser else NewPersonForm)
        if form.is_valid():
            known = (
                User.objects.all() if request.user.is_superuser else people.known_to(self.viewers(request))
            )
            try:
                membership = form.save(self.viewer_for(request, form.cleaned_data["site"]), known)
            except ValidationError as error:
                form.add_error(None, error)
            else:
                self.message_user(request, _("Added. They sign in as %s") % membership.user.sign_in_name)
                if membership.user.last_login and not membership.user.memberships.exclude(pk=membership.pk):
                    cause = _(
                        "This is the account that was removed, with its conversations. "
                        "For someone else, remove it and choose another name."
                    )
                    self.message_user(request, cause, messages.WARNING)
                return redirect("admin:tenancy_membership_changelist")
        return self.form_page(request, form, str(_("Add a person")))

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor, given = self.viewer_for(request, obj), form.cleaned_data
        people.change_access(actor, obj, obj.role, given["groups"])
        if not self._controls(request, obj):
            return
        if {"name", "email"} & {*form.changed_data} & {*form.data}:
            people.describe_person(actor, obj, given["name"], given["email"])
        if given["password"]:
            people.set_password(actor, obj, given["password"])

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        people.remove_person(self.viewer_for(request, obj), obj)

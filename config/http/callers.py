"""Whose share of the line a request counts towards."""

from contextlib import suppress
from typing import NamedTuple

from django.contrib import auth
from django.http import HttpRequest
from django.urls import Resolver404, resolve

from assistant.models import Conversation
from tenancy.authentication import bearer_secret
from tenancy.keys import membership_for
from tenancy.models import Membership

Group = tuple[int, ...]  # the first fields of a caller


class Caller(NamedTuple):
    organization_id: int
    site_id: int
    user_id: int
    key: int = 0  # tells a person's keys from each other and from their browser

    @property
    def tenants(self) -> tuple[Group, ...]:
        return self[:1], self[:2]

    @property
    def groups(self) -> tuple[Group, ...]:
        return self[:1], self[:2], self[:3], self


def caller_by_key(request: HttpRequest) -> Caller | None:
    """The view looks the key up again, so one that is revoked while its request waits is refused."""
    if (secret := bearer_secret(request)) and (membership := membership_for(secret)):
        return Caller(membership.site.organization_id, membership.site_id, membership.user_id, hash(secret))
    return None


def caller_by_session(request: HttpRequest) -> Caller | None:
    """The signed-in person, at the one of their sites that the page will use."""
    if (user_id := auth.get_user(request).pk) is None:
        return None
    memberships = Membership.unscoped.filter(user=user_id).order_by("site")
    rows = memberships.values_list("site__organization", "site")
    callers = {str(site_id): Caller(organization_id, site_id, user_id) for organization_id, site_id in rows}
    named = [_site_of_conversation(request), request.GET.get("site"), request.session.get("site"), *callers]
    return next((callers[str(site)] for site in named if str(site) in callers), None)


def _site_of_conversation(request: HttpRequest) -> int | None:
    with suppress(Resolver404):
        if (route := resolve(request.path_info)).url_name == "conversation":
            return Conversation.unscoped.filter(pk=route.kwargs["id"]).values_list("site", flat=True).first()
    return None

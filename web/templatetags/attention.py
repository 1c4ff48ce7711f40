"""The template tag for what awaits staff on the admin's home page."""

from typing import Any

from django import template
from django.http import HttpRequest

from tenancy.signed_in import memberships_of, viewers_of
from tenancy.viewer import STAFF_ROLES
from web.dashboards.attention import first_steps, matters

register = template.Library()


@register.simple_tag
def staffed_sites(request: HttpRequest) -> list[dict[str, Any]]:
    """Each site where the person is staff, with what waits there."""
    if not (viewers := viewers_of(request, STAFF_ROLES)):
        return []
    waiting, steps = matters(viewers), first_steps(viewers)
    return [
        {"site": membership.site, "matters": waiting[membership.site_id], "steps": steps[membership.site_id]}
        for membership in memberships_of(request)
        if membership.site_id in waiting
    ]

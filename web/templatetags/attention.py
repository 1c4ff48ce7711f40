"""The template tag for what awaits staff on the admin's home page."""

from typing import Any

from django import template
from django.http import HttpRequest

from tenancy.signed_in import memberships_of
from web.dashboards.attention import first_steps, matters

register = template.Library()


@register.simple_tag
def staffed_sites(request: HttpRequest) -> list[dict[str, Any]]:
    """Each site where the person is staff, with what waits there."""
    return [
        {"site": membership.site, "matters": matters(viewer), "steps": first_steps(viewer)}
        for membership in memberships_of(request)
        if (viewer := membership.viewer()).is_staff
    ]

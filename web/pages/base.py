"""What every page shares: the signed-in person, their current site, and the frame around the content."""

from typing import Any

from django.contrib.auth.mixins import LoginRequiredMixin
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.views import View

from tenancy.models import Membership
from tenancy.signed_in import memberships_of
from tenancy.viewer import Viewer
from web.admin.base.admin_site import may_administer


class SitePage(LoginRequiredMixin, View):
    """A page at one site: the one named by `?site=`, else the one used last."""

    membership: Membership
    section = "chat"  # the name of the route that its tab leads to

    @property
    def viewer(self) -> Viewer:
        return self.membership.viewer()

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            memberships = memberships_of(request)
            if not memberships:
                return render(request, "pages/no_site.html", {"may_administer": may_administer(request)})
            last = next((m for m in memberships if m.site_id == request.session.get("site")), memberships[0])
            self.enter(request.GET.get("site") or last.site_id)
        response = super().dispatch(request, *args, **kwargs)
        add_never_cache_headers(response)
        return response

    def enter(self, site_id: int | str) -> None:
        by_site = {str(membership.site_id): membership for membership in memberships_of(self.request)}
        if str(site_id) not in by_site:
            raise Http404
        self.membership = by_site[str(site_id)]
        if self.request.session.get("site") != self.membership.site_id:
            self.request.session["site"] = self.membership.site_id

    def page(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        frame = {
            "membership": self.membership,
            "memberships": memberships_of(self.request),
            "may_administer": may_administer(self.request),
            "section": self.section,
        }
        return render(self.request, template, frame | context, status=status)

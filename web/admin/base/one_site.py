"""The base of an admin page that is one screen for one site."""

from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path

from tenancy.models import Site
from tenancy.viewer import Viewer
from web.admin.base import ReadOnlyAdmin
from web.admin.base.chosen_site import choose_site, chosen_site


class OneSiteAdmin(ReadOnlyAdmin):
    """Shows the site named by `?site=`, else the one chosen last. Templates extend admin/one_site.html."""

    def site_view(self, request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
        raise NotImplementedError

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_changelist"
        return [path("", self.admin_site.admin_view(self._enter), name=name)]

    def _enter(self, request: HttpRequest) -> Any:
        by_site = {str(viewer.site_id): viewer for viewer in self.viewers(request)}
        if not by_site:
            raise PermissionDenied
        first, named, chosen = next(iter(by_site)), request.GET.get("site"), str(chosen_site(request))
        if not named and request.method == "GET" and chosen in by_site.keys() - {first}:
            # The address names the site, so its forms save there whatever is chosen in another tab.
            return redirect(f"{request.path}?{urlencode(request.GET.dict() | {'site': chosen})}")
        if (viewer := by_site.get(first if named is None else named)) is None:
            raise Http404
        if named:
            choose_site(request, viewer.site_id)
        return self.site_view(request, viewer)

    def site_page(self, request: HttpRequest, viewer: Viewer, template: str, **context: Any) -> HttpResponse:
        title, sites = (
            context.pop("title", str(self.opts.verbose_name).capitalize()),
            self.choices(request, Site),
        )
        response = self.page(request, template, title, sites=sites, site_id=viewer.site_id, **context)
        response.status_code = 400 if request.method == "POST" else 200
        return response

    def saved(self, request: HttpRequest, viewer: Viewer, message: str) -> HttpResponse:
        self.message_user(request, message)
        return redirect(f"{request.path}?site={viewer.site_id}")

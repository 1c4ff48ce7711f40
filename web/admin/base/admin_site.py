"""The admin site: who may enter it, its home page and its menu."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from tenancy.models import AuditEntry
from tenancy.signed_in import viewers_of
from tenancy.viewer import STAFF_ROLES
from web.admin.base.sections import Section, arrange, entry_at
from web.audit_words import described

_RECENT_ACTIONS = 10


def may_administer(request: HttpRequest) -> bool:
    return request.user.is_superuser or bool(viewers_of(request, STAFF_ROLES))


class LastroAdminSite(admin.AdminSite):
    """Admits the operator, reviewers and administrators. Django's `is_staff` and permissions play no part."""

    site_header = site_title = "Lastro"
    index_title = _("What needs attention")
    index_template = "admin/home.html"
    final_catch_all_view = False
    menu: Sequence[Section] = ()  # set by `web.admin.menu`

    def has_permission(self, request: HttpRequest) -> bool:
        return may_administer(request)

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        @wraps(guarded)
        def refusing(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            # Django would ask someone who is signed in to sign in again.
            if request.user.is_authenticated and not self.has_permission(request):
                raise PermissionDenied
            return guarded(request, *args, **kwargs)

        return refusing

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        viewers = viewers_of(request, STAFF_ROLES)
        entries = AuditEntry.objects.for_viewer(*viewers)
        recent = entries.filter(user=request.user.pk).select_related("user", "site__organization")[
            :_RECENT_ACTIONS
        ]
        return super().index(request, {"recent_actions": described(viewers, recent), **(extra_context or {})})

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return arrange(self.menu, super().get_app_list(request))

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        url_name = request.resolver_match.url_name if request.resolver_match else None
        return super().each_context(request) | {"menu_entry": entry_at(self.menu, url_name or "")}


site = LastroAdminSite()

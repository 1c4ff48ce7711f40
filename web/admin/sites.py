"""Sites. An admin adds them in their own organization, and the operator in any."""

from typing import Any, cast

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from assistant.documents.descriptions import queue_redating
from tenancy.accounts import add_site
from tenancy.audit import audit
from tenancy.models import Organization, Site, User
from web.admin.base.admin_site import site
from web.admin.base.scoped import ScopedAdmin


@admin.register(Site, site=site)
class SiteAdmin(ScopedAdmin):
    operator_manages = True
    list_display = ["name", "__str__", "organization", "web_search"]
    list_filter = ["organization"]
    search_fields = ["name", "slug"]
    fields = ["organization", "name", "slug", "web_search", "date_order"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Site]:
        return self.choices(request, Site)

    def choices(self, request: HttpRequest, model: Any) -> QuerySet[Any]:
        """Offers the operator every organization, so that one with no site can get its first."""
        if model is Organization and request.user.is_superuser:
            return Organization.objects.all()
        return super().choices(request, model)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Commands and sign-in names depend on the organization and the slug."""
        return ["organization", "slug"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        organizations = self.choices(request, Organization)[:2]
        return {"organization": organizations[0].pk} if len(organizations) == 1 else {}

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser or super().has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Under LASTRO_MONTHLY_BUDGET only the operator adds sites, since that ceiling is for each site."""
        uncapped = settings.LASTRO_MONTHLY_BUDGET is None
        return request.user.is_superuser or (uncapped and self.has_module_permission(request))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Forbids deletion, whose cascade would take documents, answers and the audit log with it."""
        return False

    def save_model(self, request: HttpRequest, obj: Site, form: Any, change: bool) -> None:
        if change:
            obj.save()
            if "date_order" in form.changed_data:
                queue_redating(obj)
            actor = self.viewer_for(request, obj)
            audit(actor, "site_changed", obj, fields=form.changed_data, web_search=obj.web_search)
        else:
            add_site(obj, cast(User, request.user))

    def response_add(
        self, request: HttpRequest, obj: Site, post_url_continue: str | None = None
    ) -> HttpResponse:
        """Redirects a plain Save to the home page, which lists the new site's first steps."""
        if "_save" not in request.POST or "_popup" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        self.message_user(request, _("%s is ready, and you are its administrator.") % obj.name)
        return redirect("admin:index")

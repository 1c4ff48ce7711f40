"""What only a superuser manages: organizations and accounts."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tenancy.models import Organization, User
from web.admin.base.admin_site import site


class OperatorAdmin(admin.ModelAdmin[Any]):
    fixed_fields: tuple[str, ...] = ()  # read-only once saved: commands and sign-in names depend on them

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Forbids deletion, whose cascade would take other records with it."""
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        """Checks permission before the lookup. Django does it after, which reveals which ids exist."""
        if not request.user.is_superuser:
            raise PermissionDenied
        return super().get_object(request, object_id, from_field)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return self.fixed_fields if obj else ()


@admin.register(Organization, site=site)
class OrganizationAdmin(OperatorAdmin):
    list_display = ["name", "slug"]
    search_fields = ["name", "slug"]
    fields = ["name", "slug"]
    fixed_fields = ("slug",)

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}


@admin.register(User, site=site)
class AccountAdmin(OperatorAdmin, UserAdmin[User]):
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    fixed_fields = ("username", "last_login")
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email", "last_login"]}),
        (_("Access"), {"fields": ["is_active", "is_superuser"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        """Stops operators from removing their own rights, so that the server always has one."""
        own = ("is_active", "is_superuser") if obj == request.user else ()
        return (*super().get_readonly_fields(request, obj), *own)

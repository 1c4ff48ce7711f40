"""The base of an admin page that is a queue: a list of what waits, and a page on which to decide each."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from tenancy.viewer import STAFF_ROLES
from web.admin.base import ReadOnlyAdmin


class StatusFilter(admin.SimpleListFilter):
    """Shows the first of its statuses unless another is chosen."""

    title = _("status")
    parameter_name = "status"
    statuses: Sequence[tuple[str, Any]]

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(self.statuses)

    def value(self) -> str:
        return super().value() or self.statuses[0][0]

    def choices(self, changelist: Any) -> Iterator[Any]:
        _all, *statuses = super().choices(changelist)
        yield from statuses

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status=self.value())


class QueueAdmin(ReadOnlyAdmin):
    roles = STAFF_ROLES
    show_facets = admin.ShowFacets.NEVER

    def item_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        raise NotImplementedError

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.changelist_view, "changelist"),
            self.route("<int:object_id>/change/", self.item_view, "change"),
        ]

    def route(self, pattern: str, view: Any, name: str) -> URLPattern:
        full_name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(view), name=full_name)

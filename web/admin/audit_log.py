"""The read-only admin page of the audit log."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tenancy.batches import batched
from tenancy.models import AuditEntry
from tenancy.viewer import Viewer
from web.admin.base import ReadOnlyAdmin, site
from web.audit_words import described, kind_of_action
from web.dashboards.downloads import csv_download


class Action(admin.SimpleListFilter):
    title = _("action")
    parameter_name = "action"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        actions = model_admin.get_queryset(request).order_by().values_list("action", flat=True).distinct()
        return sorted(((action, kind_of_action(action)) for action in actions), key=lambda each: each[1])

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(AuditEntry, site=site)
class AuditAdmin(ReadOnlyAdmin):
    list_display = ["what", "who", "created_at", "site"]
    list_filter = ["site", Action]
    list_select_related = ["user", "site__organization"]
    search_fields = ["target", "user__username", "user__first_name"]
    fields = ["created_at", "site", "who", "what", "action", "target", "details"]
    actions = ["download"]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        described(self.viewers(request), changelist.result_list)
        return changelist

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        return described(self.viewers(request), [super().get_object(request, object_id, from_field)])[0]

    @admin.display(description=_("who"), ordering="user__username")
    def who(self, entry: AuditEntry) -> str:
        return entry.who

    @admin.display(description=_("what"))
    def what(self, entry: AuditEntry) -> str:
        return entry.what

    @admin.action(description=_("Download the selected entries (CSV)"))
    def download(self, request: HttpRequest, entries: QuerySet[AuditEntry]) -> HttpResponseBase:
        header = [gettext("When"), gettext("Site"), gettext("Who"), gettext("What")]
        return csv_download(
            "audit-log.csv", _rows(header, self.viewers(request), entries, timezone.get_current_timezone())
        )


def _rows(
    header: list[str], viewers: list[Viewer], entries: QuerySet[AuditEntry], zone: Any
) -> Iterator[list[Any]]:
    yield header
    for batch in batched(entries.select_related("user", "site__organization").iterator()):
        for entry in described(viewers, batch):
            yield [entry.created_at.astimezone(zone), str(entry.site), entry.who, entry.what]

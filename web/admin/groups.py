"""The admin page of groups. Before a deletion it shows which documents the group guards."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from defense.policy import rules_for
from retrieval.models import Document
from tenancy.models import Group
from tenancy.signed_in import viewers_of
from web.admin.base import ScopedAdmin, site

_NAMED = 50


@admin.register(Group, site=site)
class GroupAdmin(ScopedAdmin):
    operator_manages = True
    list_display = ["name", "size", "site"]
    list_filter = ["site"]
    list_select_related = ["site__organization"]
    search_fields = ["name"]
    fields = ["site", "name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(size=Count("members"))

    @admin.display(description=gettext_lazy("people"), ordering="size")
    def size(self, group: Any) -> str:
        url = reverse("admin:tenancy_membership_changelist", query={"groups__id__exact": group.pk})
        return format_html('<a href="{}">{}</a>', url, group.size)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Forbids renaming: documents refer to groups by name, so it would change who reads them."""
        return False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        _names, *rest = super().get_deleted_objects(objs, request)
        listed: list[Any] = []
        for group in objs:
            listed += [str(group), list(_guarded(request, group))]
        return listed, *rest


def _guarded(request: HttpRequest, group: Group) -> Iterator[str]:
    naming = Q(groups__contains=[group.name]) | Q(partial_groups__contains=[group.name])
    documents = Document.objects.of_tenant(group.site_id).filter(naming, parent=None)
    if not (count := documents.count()):
        yield _("It guards no document.")
        return
    yield (
        _(
            "Documents that it guards: %d. They are not deleted, but close to its people. "
            "An administrator can give them new readers under Documents."
        )
        % count
    )
    for viewer in (each for each in viewers_of(request) if each.site_id == group.site_id):
        mask = rules_for(viewer).mask
        for document in Document.objects.for_viewer(viewer).filter(pk__in=documents)[:_NAMED]:
            yield _("Guards: %s") % mask(str(document))

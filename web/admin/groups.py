"""The admin page of groups, extended to show which documents a deletion affects."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext as _

from defense.policy import rules_for
from retrieval.models import Document
from tenancy.models import Group
from tenancy.signed_in import viewers_of
from web.admin import people
from web.admin.base import site

_NAMED = 50

site.unregister(Group)


@admin.register(Group, site=site)
class GroupAdmin(people.GroupAdmin):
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
    for viewer in viewers_of(request):
        for document in Document.objects.for_viewer(viewer).filter(pk__in=documents)[:_NAMED]:
            yield _("Guards: %s") % rules_for(viewer).mask(str(document))

"""Django shows a read-only relation as a link, even to a page that the person may not open."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest


def unlink_closed_relations(request: HttpRequest, form: Any) -> None:
    """Makes the admin form show those relations as plain text."""
    site, row = form.model_admin.admin_site, form.form.instance
    plain = {
        field.name: _as_text(field)
        for field in row._meta.fields
        if field.is_relation
        and field.name in form.readonly_fields
        and site.is_registered(field.related_model)
        if not site.get_model_admin(field.related_model).has_view_permission(request)
    }
    form.readonly_fields = [*form.readonly_fields, *plain.values()]
    form.fieldsets = [
        (name, options | {"fields": [plain.get(each, each) for each in options["fields"]]})
        for name, options in form.fieldsets
    ]


def _as_text(field: Any) -> Callable[[Model], str]:
    @admin.display(description=field.verbose_name)
    def shown(row: Model) -> str:
        return str(getattr(row, field.name) or "-")

    shown.__name__ = field.name
    return shown

"""The base of every admin page that shows a tenant's rows."""

import re
from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.utils import get_fields_from_path, unquote
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from tenancy.audit import audit, has_done, target_of
from tenancy.models import AuditEntry, Group, Membership, Organization, Site, User
from tenancy.scoped_models import ScopedModel
from tenancy.signed_in import viewers_of
from tenancy.viewer import Role, Viewer
from web.admin.base.chosen_site import SiteFilter, chosen_site
from web.admin.base.relations import unlink_closed_relations
from web.audit_words import described

_HISTORY_ROWS = 200
# The relations that a choice's label reads.
_NAMED_BY = {Group: ["site__organization"], Membership: ["user", "site__organization"]}


def laid_out(form: Any) -> AdminForm:
    """A plain form, for the admin's fieldset template."""
    return AdminForm(form, [(None, {"fields": list(form.fields)})], {})


class OwnRowsFilter(admin.RelatedOnlyFieldListFilter):
    def has_output(self) -> bool:
        """Keeps a filter that the URL uses. Django would ignore it when it has only one choice."""
        return bool(self.lookup_val) or super().has_output()


class ScopedAdmin(admin.ModelAdmin[Any]):
    """Rows, filters and choices come only from the sites where the signed-in person has one of `roles`."""

    roles: Collection[str] = (Role.ADMIN,)
    operator_manages = False  # True gives a superuser every site's rows; never set it on a page of content
    linked_by: Collection[str] = ()  # relations by which other pages filter its list
    list_per_page = 50

    def viewers(self, request: HttpRequest) -> list[Viewer]:
        if self.operator_manages and request.user.is_superuser:
            sites = Site.objects.values_list("pk", "organization_id")
            return [Viewer(site, organization, request.user.pk, Role.ADMIN) for site, organization in sites]
        return viewers_of(request, self.roles)

    def viewer_for(self, request: HttpRequest, row: Model) -> Viewer:
        """Returns the person's viewer for a site or a row's tenant, or raises PermissionDenied."""
        key = row.tenant_key if isinstance(row, ScopedModel) else "site_id"
        tenant = row.pk if isinstance(row, Site) else getattr(row, key)
        for viewer in self.viewers(request):
            if getattr(viewer, key) == tenant:
                return viewer
        raise PermissionDenied

    def choices(self, request: HttpRequest, model: Any) -> QuerySet[Any]:
        """The rows of another model that a form may offer."""
        viewers = self.viewers(request)
        sites = [viewer.site_id for viewer in viewers]
        if model is Site:
            return Site.objects.filter(pk__in=sites).select_related("organization")
        if model is Organization:
            return Organization.objects.filter(sites__in=sites).distinct()
        if model is User:
            return User.objects.filter(memberships__site__in=sites).distinct()
        rows = model.objects.for_viewer(*viewers)
        return rows.select_related(*_NAMED_BY[model]) if model in _NAMED_BY else rows

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = self.model.objects.for_viewer(*self.viewers(request))
        ordering = self.get_ordering(request)
        return rows.order_by(*ordering) if ordering else rows

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        row = super().get_object(request, object_id, from_field)
        if row is None:
            raise Http404
        return row

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        """Limits filters on relations to the visible rows. Django's own would list every tenant's."""
        return [
            SiteFilter
            if each == "site"
            else (each, OwnRowsFilter)
            if isinstance(each, str) and get_fields_from_path(self.model, each)[-1].is_relation
            else each
            for each in super().get_list_filter(request)
        ]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allows only declared filters. Django accepts any column, which could reveal masked text."""
        filters = [
            each if isinstance(each, str) else getattr(each, "parameter_name", "")
            for each in self.list_filter
        ]
        field = re.sub(r"(__id)?__(exact|isnull|gte|lt)$", "", lookup)
        return lookup in filters or field in [*filters, *self.linked_by]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Makes the tenant read-only on an existing row, so that a row never moves to another tenant."""
        tenant = [self.model.tenant_key.removesuffix("_id")] if obj else []
        return list(dict.fromkeys([*super().get_readonly_fields(request, obj), *tenant]))

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        unlink_closed_relations(request, context["adminform"])
        return super().render_change_form(request, context, *args, **kwargs)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        sites = [viewer.site_id for viewer in self.viewers(request)]
        return {"site": sites[0] if len(sites) == 1 else request.GET.get("site") or chosen_site(request)}

    def formfield_for_foreignkey(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("queryset", self.choices(request, db_field.related_model))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_manytomany(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("queryset", self.choices(request, db_field.related_model))
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return bool(self.viewers(request))

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        viewer = self.viewer_for(request, obj)
        obj.save()
        action = f"{self.opts.model_name}_{'changed' if change else 'added'}"
        audit(viewer, action, obj, fields=form.changed_data)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        name = self.opts.model_name
        if request.method == "POST" and has_done(request.user.pk, f"{name}_deleted", f"{name}:{object_id}"):
            return redirect(f"admin:{self.opts.app_label}_{name}_changelist")
        return super().delete_view(request, object_id, extra_context)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        audit(self.viewer_for(request, obj), f"{self.opts.model_name}_deleted", obj)
        obj.delete()

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Lists only the chosen rows, since this person may not be allowed to see their dependent rows."""
        names = [str(row) for row in objs]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []

    # The audit log takes the place of Django's, which has no tenant and keeps titles after a deletion.
    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        return None

    log_change = log_deletions = log_addition

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.get_object(request, unquote(object_id))
        entries = AuditEntry.objects.for_viewer(*self.viewers(request)).filter(target=target_of(row))
        title = _("History: %s") % row
        shown = described(self.viewers(request), entries.select_related("user")[:_HISTORY_ROWS])
        return self.page(request, "admin/history.html", title, entries=shown)

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        """Renders a custom page of this model's admin. The template must extend admin/page.html."""
        common = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, common | context)

    def bound_form(self, request: HttpRequest, form_class: type[forms.Form]) -> forms.Form:
        """A form for adding, with the choices of each of its relations scoped."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
        form = form_class(data, files, initial=self.get_changeform_initial_data(request))
        for field in form.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = self.choices(request, field.queryset.model)
        return form

    def form_page(self, request: HttpRequest, form: Any, title: str, button: str = "") -> TemplateResponse:
        return self.page(
            request, "admin/form.html", title, form=form, adminform=laid_out(form), button=button
        )


class ReadOnlyAdmin(ScopedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

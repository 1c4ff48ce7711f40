"""The one place where rows are limited to a tenant and a viewer: API, pages, admin and tasks use it."""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from tenancy.viewer import Viewer

Row = TypeVar("Row", bound="ScopedModel")


class UnscopedQuery(Exception):
    pass


class ScopedManager(models.Manager[Row]):
    """Gives rows only to a caller that names the tenant."""

    def get_queryset(self) -> QuerySet[Row]:
        raise UnscopedQuery(f"Query {self.model.__name__} through for_viewer() or of_tenant().")

    def for_viewer(self, *viewers: Viewer) -> QuerySet[Row]:
        """What any of these viewers may see. The admin passes one for each site of the signed-in person."""
        allowed = Q(pk__in=[])
        for viewer in viewers:
            allowed |= self._tenant(getattr(viewer, self.model.tenant_key)) & self.model.visible_to(viewer)
        return super().get_queryset().filter(allowed)

    def of_tenant(self, tenant_id: int) -> QuerySet[Row]:
        """Every row of one site (or organization), for work that no person is looking at."""
        return super().get_queryset().filter(self._tenant(tenant_id))

    def create(self, **fields: Any) -> Row:
        return super().get_queryset().create(**fields)

    def bulk_create(self, objs: Any, *args: Any, **options: Any) -> list[Row]:
        return super().get_queryset().bulk_create(objs, *args, **options)

    def _tenant(self, tenant_id: int | None) -> Q:
        if tenant_id is None:
            raise UnscopedQuery(f"A query of {self.model.__name__} names no tenant.")
        return Q(**{self.model.tenant_key: tenant_id})


class ScopedModel(models.Model):
    tenant_key: ClassVar[str]

    # Declared first, so that Django's own machinery (relations, constraints, cascades) uses it.
    unscoped: ClassVar[models.Manager[Self]] = models.Manager()
    objects: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        abstract = True

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        """Which of the tenant's rows the viewer may see."""
        return Q()


class SiteModel(ScopedModel):
    tenant_key = "site_id"
    site = models.ForeignKey("tenancy.Site", models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class OrganizationModel(ScopedModel):
    tenant_key = "organization_id"
    organization = models.ForeignKey(
        "tenancy.Organization", models.CASCADE, related_name="+", verbose_name=_("organization")
    )

    class Meta:
        abstract = True

"""The admin. Register a `ScopedAdmin` with `@admin.register(Model, site=site)`."""

from tenancy.admin import audit_log, keys, operator, people, sites  # noqa: F401 (importing registers them)
from tenancy.admin.admin_site import site
from tenancy.admin.scoped import ReadOnlyAdmin, ScopedAdmin

__all__ = ["ReadOnlyAdmin", "ScopedAdmin", "site"]

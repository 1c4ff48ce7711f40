"""What the pages share. Register a `ScopedAdmin` with `@admin.register(Model, site=site)`."""

from web.admin.base.admin_site import site
from web.admin.base.scoped import ReadOnlyAdmin, ScopedAdmin

__all__ = ["ReadOnlyAdmin", "ScopedAdmin", "site"]

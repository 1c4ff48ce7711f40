"""The roles, and the viewer on whose behalf a query or an action runs."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    MEMBER = "member", _("member")
    EXPERT = "expert", _("expert")
    REVIEWER = "reviewer", _("reviewer")
    ADMIN = "admin", _("administrator")


STAFF_ROLES = (Role.REVIEWER, Role.ADMIN)


@dataclass(frozen=True)
class Viewer:
    """Who is asking, at one site. With no user it is the operator at a terminal, or a sync."""

    site_id: int
    organization_id: int
    user_id: int | None
    role: str
    groups: tuple[str, ...] = ()

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF_ROLES

    @property
    def can_vouch(self) -> bool:
        """Whether their word on a document's origin, or their correction, is taken as it is."""
        return self.role != Role.MEMBER


def group_name(name: str) -> str:
    """Normalizes a group's name, so that names match whatever their letter case."""
    return name.strip().casefold()

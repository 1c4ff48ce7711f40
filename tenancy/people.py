"""Adding, changing and removing the people of a site."""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from tenancy.accounts import grant_role
from tenancy.audit import audit
from tenancy.models import Group, Membership, Site, User
from tenancy.viewer import Viewer


def local_username(site: Site, name: str) -> str:
    """Prefixes the name with the site's, so that a site can neither probe nor claim another's usernames."""
    return f"{site}/{name}"


def is_local(membership: Membership) -> bool:
    """Whether the account opens this site and nothing else, so that the site may set its password."""
    user = membership.user
    elsewhere = user.memberships.exclude(pk=membership.pk).exists()
    return user.username.startswith(local_username(membership.site, "")) and not (
        user.is_superuser or elsewhere
    )


@transaction.atomic
def add_person(actor: Viewer, username: str, password: str, role: str, groups: Iterable[Group]) -> Membership:
    user, created = User.objects.get_or_create(username=username)
    if not created:
        raise ValidationError({"name": _("Someone has, or had, this name. Choose another.")})
    user.set_password(password)
    user.save()
    return grant_role(actor, user, role, [group.name for group in groups])


@transaction.atomic
def change_access(actor: Viewer, membership: Membership, role: str, groups: Iterable[Group]) -> None:
    membership.groups.clear()
    grant_role(actor, membership.user, role, [group.name for group in groups])


@transaction.atomic
def set_password(actor: Viewer, membership: Membership, password: str) -> None:
    if not is_local(membership):
        raise PermissionDenied
    membership.user.set_password(password)
    membership.user.save(update_fields=["password"])
    audit(actor, "password_set", membership)

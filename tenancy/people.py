"""Adding, changing and removing the people of a site."""

from collections.abc import Collection, Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from tenancy.accounts import address_in, grant_role
from tenancy.audit import audit
from tenancy.models import AuditEntry, Group, Membership, Site, User
from tenancy.password_links import may_have_password
from tenancy.viewer import Viewer


def local_username(site: Site, name: str) -> str:
    """Prefixes the name with the site's, so that a site can neither probe nor claim another's usernames."""
    return f"{site}/{name}"


def controls(user: User, sites: Collection[Site]) -> bool:
    """Whether the account was made at these sites and opens no other, so their admin may take it over."""
    ids = {site.pk for site in sites}
    is_theirs = user.username.startswith(tuple(local_username(site, "") for site in sites))
    return is_theirs and not user.is_superuser and all(m.site_id in ids for m in user.memberships.all())


def known_to(actors: Collection[Viewer]) -> QuerySet[User]:
    """The accounts that are at these administrators' sites, or that were removed from them."""
    removed = AuditEntry.objects.for_viewer(*actors).filter(action="membership_deleted")
    formerly = removed.values(person=Cast(KT("details__person"), BigIntegerField()))
    present = Membership.objects.for_viewer(*actors).values("user")
    return User.objects.filter(Q(pk__in=present) | Q(pk__in=formerly))


@transaction.atomic
def add_person(actor: Viewer, username: str, password: str, role: str, groups: Iterable[Group]) -> Membership:
    """Creates the account, or gives a new password to one that was removed. Raises ValidationError."""
    user, created = User.objects.get_or_create(username=username)
    if not (created or is_unused(user)):
        raise ValidationError({"name": _("Someone has this name. Choose another.")})
    user.email = address_in(username)  # a namesake's former address must not reset this password
    user.set_password(password)
    user.save()
    return grant_role(actor, user, role, [group.name for group in groups])


def is_unused(user: User) -> bool:
    return may_have_password(user) and not (user.is_superuser or user.memberships.exists())


@transaction.atomic
def remove_person(actor: Viewer, membership: Membership) -> None:
    """Their keys go too. The account and its conversations stay, so they can be added again."""
    audit(actor, "membership_deleted", membership, person=membership.user_id)
    membership.delete()


@transaction.atomic
def change_access(actor: Viewer, membership: Membership, role: str, groups: Iterable[Group]) -> None:
    membership.groups.clear()
    grant_role(actor, membership.user, role, [group.name for group in groups])


@transaction.atomic
def set_password(actor: Viewer, membership: Membership, password: str) -> None:
    """Check first that the actor `controls` the account."""
    membership.user.set_password(password)
    membership.user.save(update_fields=["password"])
    audit(actor, "password_set", membership, person=membership.user_id)


@transaction.atomic
def describe_person(actor: Viewer, membership: Membership, name: str, email: str) -> None:
    """Check first that the actor `controls` the account, since its address can reset its password."""
    user = membership.user
    user.first_name, user.last_name, user.email = name, "", email.lower()
    user.save(update_fields=["first_name", "last_name", "email"])
    audit(actor, "person_described", membership, person=user.pk)

"""Creating sites and people."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from tenancy.audit import audit
from tenancy.models import Group, Membership, Organization, Site, User
from tenancy.viewer import Role, Viewer, group_name

OPERATOR_NAME = "operator"


class UnknownSite(Exception):
    pass


def find_site(path: str) -> Site:
    organization, _, slug = path.partition("/")
    site = Site.objects.filter(organization__slug=organization, slug=slug).first()
    if site is None:
        known = ", ".join(map(str, Site.objects.select_related("organization")[:20])) or "none yet"
        raise UnknownSite(f"There is no site {path!r}. Sites: {known}. `create_key` makes a new one.")
    return site


def ensure_site(organization_slug: str, slug: str) -> Site:
    organization, _ = Organization.objects.get_or_create(
        slug=organization_slug, defaults={"name": organization_slug}
    )
    return Site.objects.get_or_create(organization=organization, slug=slug, defaults={"name": slug})[0]


def ensure_user(username: str) -> User:
    """A new user has no password until someone sets one."""
    defaults = {"password": make_password(None), "email": address_in(username)}
    return User.objects.get_or_create(username=username, defaults=defaults)[0]


def address_in(username: str) -> str:
    """The email address that a username ends in, if any."""
    name = username.rpartition("/")[2]
    try:
        validate_email(name)
    except ValidationError:
        return ""
    return name.lower()


@transaction.atomic
def grant_role(actor: Viewer, user: User, role: str, groups: Iterable[str] = ()) -> Membership:
    """Gives the user this role at the actor's site, and adds them to the groups."""
    membership, _ = Membership.objects.for_viewer(actor).update_or_create(
        site_id=actor.site_id, user=user, defaults={"role": role}
    )
    names = sorted(set(map(group_name, groups)))
    for name in names:
        group, _ = Group.objects.for_viewer(actor).get_or_create(site_id=actor.site_id, name=name)
        membership.groups.add(group)
    audit(actor, "role_granted", membership, role=role, groups=names, person=user.pk)
    return membership


@transaction.atomic
def add_site(site: Site, founder: User) -> None:
    """Saves a new site. Whoever adds it administers it."""
    site.save()
    actor = replace(site.operator(), user_id=founder.pk)
    audit(actor, "site_added", site, web_search=site.web_search)
    grant_role(actor, founder, Role.ADMIN)


def ensure_operator() -> tuple[str, str | None]:
    """The first superuser's name, and their password if it was generated just now."""
    if operator := User.objects.filter(is_superuser=True).order_by("pk").first():
        return operator.username, None
    # A member who happens to have the name must not become the operator.
    taken = User.objects.filter(username=OPERATOR_NAME).exists()
    username = f"{OPERATOR_NAME}-{secrets.token_hex(2)}" if taken else OPERATOR_NAME
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser(username, password=password)
    return username, password


def ensure_first_site(operator_username: str) -> None:
    """An empty installation gets a site, so that the operator has somewhere to upload and ask."""
    if not Site.objects.exists():
        site = ensure_site("main", "main")
        grant_role(site.operator(), ensure_user(operator_username), Role.ADMIN)

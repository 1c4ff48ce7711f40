"""Reading a list of people to invite: a CSV file, or text pasted from a spreadsheet or an email."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from retrieval.text.words import words
from tenancy.accounts import address_in
from tenancy.invitations import Invitee
from tenancy.viewer import Role, group_name
from trust.tables import NoHeader, Row, listed, read_table, text_of

MOST_INVITED = 2000
_ERRORS_SHOWN = 10
_LONGEST_NAME, _LONGEST_GROUP = 150, 100
_COLUMNS = {
    "email": (
        "email",
        "e mail",
        "mail",
        "email address",
        "e mail address",
        "work email",
        "endereco de e mail",
    ),
    "name": ("name", "full name", "display name", "nome completo"),
    "first name": ("first name", "given name", "nome", "primeiro nome"),
    "last name": ("last name", "surname", "family name", "sobrenome"),
    "role": ("role", "papel", "perfil"),
    "groups": ("groups", "group", "teams", "team", "grupos", "grupo", "equipes", "equipe"),
}
_ROLE_NAMES = {
    Role.MEMBER: "member membro",
    Role.EXPERT: "expert especialista",
    Role.REVIEWER: "reviewer revisor revisora",
    Role.ADMIN: "admin administrator administrador administradora",
}
_ROLES = {name: role.value for role, names in _ROLE_NAMES.items() for name in names.split()}
_SEPARATORS = " \t,;|<>\"'"
_WORD = re.compile(r"[^\s,;|<>\"]+")


def read_invitees(data: bytes, groups: Collection[str]) -> list[Invitee]:
    """Returns each person once. `groups` are the site's. Raises ValidationError, with each line's cause."""
    try:
        rows = read_table(data, _COLUMNS, one_of=("email",))
    except NoHeader:
        rows = list(_rows_without_header(text_of(data), groups))
    found, errors = dict[str, Invitee](), []
    for row in rows:
        try:
            invitee = _invitee(row)
            found[invitee.address] = _merged(found.get(invitee.address, invitee), invitee)
        except ValidationError as error:
            errors.append(f"{row.place}: {error.messages[0]}")
        if len(found) > MOST_INVITED:
            raise ValidationError(_("Invite at most %d people at a time.") % MOST_INVITED)
    if errors or not found:
        raise ValidationError(errors[:_ERRORS_SHOWN] or _("No email address was found."))
    return list(found.values())


def _rows_without_header(text: str, groups: Collection[str]) -> Iterator[Row]:
    """What comes before an address is its name. After a line's last come a role, groups or the name."""
    has_begun = False
    for number, line in enumerate(text.splitlines(), 1):
        place, end = _("Line %d") % number, 0
        addresses = [word for word in _WORD.finditer(line) if "@" in word[0]]
        if has_begun and not addresses and line.strip(_SEPARATORS):
            yield Row(place, {"email": line.strip(_SEPARATORS)})
        has_begun |= bool(addresses)  # the lines above the first address are a title
        for address in addresses:
            cells = {"email": address[0], "name": line[end : address.start()].strip(_SEPARATORS)}
            end = address.end()
            yield Row(
                place, cells | _after_address(line[end:], groups) if address is addresses[-1] else cells
            )


def _after_address(text: str, groups: Collection[str]) -> dict[str, str]:
    """With no header, only a role or an existing group can be told from a name or a job title."""
    cells = [cell for each in listed(text.replace("\t", ",")) if (cell := each.strip(_SEPARATORS))]
    roles = [cell for cell in cells if _role_named(cell)][:1]
    named = [cell for cell in cells if group_name(cell) in groups and cell not in roles]
    unknown = [cell for cell in cells if cell not in (*roles, *named)]
    return {"role": "".join(roles), "groups": ",".join(named), "unknown": ", ".join(unknown)}


def _invitee(row: Row) -> Invitee:
    cells = row.cells
    address = next((word for word in _WORD.findall(cells["email"]) if "@" in word), cells["email"])
    address = address.strip("'.").lower().removeprefix("mailto:")
    if cells["email"].count("@") > 1 or "/" in address or not address_in(address):
        raise ValidationError(_("“%s” is not an email address.") % cells["email"][:80])
    if unknown := cells.get("unknown"):
        cause = _(
            "“%s” is no role or group. Add a first line that names the columns: email, name, role, groups."
        )
        raise ValidationError(cause % unknown[:80])
    if (role := cells.get("role", "")) and not _role_named(role):
        said = {"given": role[:80], "choices": ", ".join(Role.values)}
        raise ValidationError(_("“%(given)s” is not a role. Use: %(choices)s.") % said)
    name = " ".join(
        (cells.get("name") or f"{cells.get('first name', '')} {cells.get('last name', '')}").split()
    )
    groups = tuple(dict.fromkeys(map(group_name, listed(cells.get("groups", "")))))
    if len(name) > _LONGEST_NAME or any(len(each) > _LONGEST_GROUP for each in groups):
        raise ValidationError(_("A name or a group is too long."))
    return Invitee(address, name, _role_named(role), groups)


def _merged(earlier: Invitee, later: Invitee) -> Invitee:
    """Someone may have a line for each of their groups."""
    if earlier.role and later.role and earlier.role != later.role:
        raise ValidationError(_("%s has another role on an earlier line.") % later.address)
    groups = tuple(dict.fromkeys([*earlier.groups, *later.groups]))
    return replace(earlier, name=earlier.name or later.name, role=earlier.role or later.role, groups=groups)


def _role_named(name: str) -> str:
    return _ROLES.get(" ".join(words(name)), "")

"""Bringing people and concepts in from a table. Each import is taken whole or not at all."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext as _

from retrieval.text.words import fold, words
from tenancy.audit import audit
from tenancy.models import Organization, User
from tenancy.viewer import Viewer
from trust.changes import note_change
from trust.models import ChangedInput, Concept, Person
from trust.tables import Row, listed, read_table

Entry = TypeVar("Entry", bound=Model)

_PEOPLE_COLUMNS = {
    "name": ("name", "full name", "nome", "nome completo"),
    "email": ("email", "e mail", "email address", "e mail address", "address", "endereco de e mail"),
    "role": ("role", "papel", "cargo", "funcao"),
    "user": ("user", "username", "user name", "login", "usuario"),
    "topics": ("topics", "topic", "topicos", "temas", "assuntos"),
}
_CONCEPT_COLUMNS = {
    "name": ("name", "concept", "term", "nome", "conceito", "termo"),
    "aliases": ("aliases", "alias", "synonyms", "sinonimos", "apelidos"),
    "definition": ("definition", "description", "definicao", "descricao"),
}
_ROLE_NAMES = {
    Person.Role.CHIEF_EXECUTIVE: "chief executive,chief executive officer,ceo,presidente,diretor presidente,"
    "diretora presidente",
    Person.Role.EXECUTIVE: "executive,director,cfo,coo,cto,executivo,executiva,diretor,diretora",
    Person.Role.COLLEAGUE: ",colleague,employee,colega,colaborador,colaboradora,funcionario,funcionaria",
    Person.Role.OUTSIDER: "outsider,external,externo,externa",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split(",")}
_ERRORS_SHOWN = 10


@transaction.atomic
def import_people(actor: Viewer, data: bytes) -> int:
    """Adds or updates people, known by address, else by name. A column left out keeps what is there."""
    rows = read_table(data, _PEOPLE_COLUMNS, one_of=("name", "email"))
    organization = _locked_organization(actor)
    known = {
        person.email or fold(person.name): person for person in Person.objects.of_tenant(organization.pk)
    }
    namesakes: dict[str, list[Person]] = {}
    for person in known.values():
        namesakes.setdefault(fold(person.name), []).append(person)
    users = User.objects.filter(memberships__site__organization=organization).distinct()
    logins = {login.lower(): user for user in users for login in (user.email, user.username) if login}

    def read(row: Row) -> Person:
        name, address = row.cells.get("name", ""), row.cells.get("email", "").lower()
        if not (name or address):
            raise ValidationError(_("Give a name or an address."))
        same_name = [] if address else namesakes.get(fold(name), [])
        if len(same_name) > 1:
            raise ValidationError(_("Several people are called “%s”. Give the address.") % name)
        person = known.get(address or fold(name)) or next(iter(same_name), None)
        person = person or known.get(fold(name)) or Person(organization=organization)
        if address and not person.email:
            known.pop(fold(person.name), None)
        person.name, person.email = name or person.name, address or person.email
        known[person.email or fold(person.name)] = person
        if "role" in row.cells:
            person.role = _role(row.cells["role"])
        if "topics" in row.cells:
            person.topics = listed(row.cells["topics"])
        if (login := row.cells.get("user", "")) and login.lower() not in logins:
            raise ValidationError(_("The organization has no user “%s”.") % login)
        if user := logins.get(login.lower() or person.email):
            person.user = user
        return person

    count = _save_all(rows, read)
    audit(actor, "people_imported", organization, people=count)
    note_change(organization.pk, ChangedInput.Kind.DIRECTORY)
    return count


def concepts_in_csv(data: bytes) -> list[Row]:
    return read_table(data, _CONCEPT_COLUMNS, one_of=("name",))


@transaction.atomic
def import_concepts(actor: Viewer, rows: Sequence[Row]) -> int:
    """Adds or updates concepts, known by name. Rows that repeat a name add their aliases to it."""
    organization = _locked_organization(actor)
    known = {fold(each.name): each for each in Concept.objects.of_tenant(organization.pk)}
    seen: set[str] = set()

    def read(row: Row) -> Concept:
        name = row.cells["name"]
        concept = known.setdefault(fold(name), Concept(organization=organization, name=name))
        repeated = fold(name) in seen
        seen.add(fold(name))
        if "aliases" in row.cells:
            concept.aliases = (concept.aliases if repeated else []) + listed(row.cells["aliases"])
        definition = row.cells.get("definition", concept.definition)
        if definition != concept.definition and (definition or not repeated):
            concept.definition, concept.vector_model = definition, ""
        return concept

    count = _save_all(rows, read)
    audit(actor, "concepts_imported", organization, concepts=count)
    note_change(organization.pk, ChangedInput.Kind.ONTOLOGY)
    return count


def _locked_organization(actor: Viewer) -> Organization:
    return Organization.objects.select_for_update(no_key=True).get(pk=actor.organization_id)


def _role(given: str) -> str:
    if role := _ROLES.get(" ".join(words(given))):
        return role
    choices = ", ".join(Person.Role.values)
    raise ValidationError(
        _("“%(given)s” is not a role. Use: %(choices)s.") % {"given": given, "choices": choices}
    )


def _save_all(rows: Sequence[Row], read: Callable[[Row], Entry]) -> int:
    entries: dict[int, Entry] = {}
    errors: list[str] = []
    for row in rows:
        try:
            entry = read(row)
            entry.full_clean(["organization", "user"], validate_unique=False, validate_constraints=False)
            entries[id(entry)] = entry
        except ValidationError as error:
            by_field = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
            errors += [": ".join(filter(None, [row.place, name, said[0]])) for name, said in by_field.items()]
            if len(errors) >= _ERRORS_SHOWN:
                break
    if errors or not entries:
        raise ValidationError(errors or _("There is nothing to import."))
    for entry in entries.values():
        entry.save()
    return len(entries)

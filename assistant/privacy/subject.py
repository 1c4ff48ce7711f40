"""The person whom a request is about, and the rows that concern them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain
from operator import or_
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import ForeignKey, Q, QuerySet
from django.utils.translation import gettext as _

from assistant.privacy.places import account_fields
from feedback.models import Rating
from feedback.rating import rater_digest
from retrieval.models import Chunk, Document
from retrieval.text.words import fold
from tenancy.models import Membership, Site, User
from tenancy.people import local_username
from tenancy.viewer import Viewer
from trust.models import Person

MOST_IDENTIFIERS = 20
_SHORTEST, _LONGEST = 5, 200
_GAP = r"[\s().@/_+'-]{0,3}"
_ACCENTED = {"a": "aáàâã", "e": "eéê", "i": "ií", "o": "oóôõ", "u": "uúü", "c": "cç", "n": "nñ"}


@dataclass(frozen=True)
class Subject:
    """Someone with an account at the actor's site, or someone who is only mentioned there, or both."""

    actor: Viewer
    user: User | None
    identifiers: tuple[str, ...]

    def of_tenant(self, model: Any) -> QuerySet[Any]:
        return model.objects.of_tenant(getattr(self.actor, model.tenant_key))

    @cached_property
    def viewer(self) -> Viewer:
        """The person themselves, to whom an export goes."""
        membership = self.of_tenant(Membership).filter(user=self.user).first()
        return (
            membership.viewer()
            if membership
            else replace(self.actor, user_id=self.user.pk if self.user else None, groups=())
        )

    def own_rows(self) -> Iterator[tuple["ForeignKey[Any, Any]", QuerySet[Any]]]:
        for field in account_fields() if self.user else ():
            yield field, self.of_tenant(field.model).filter(**{field.name: self.user})

    def client_ratings(self) -> QuerySet[Rating]:
        """Returns the ratings that a client application sent with one of the identifiers as its `userId`."""
        digests = [rater_digest(self.actor.site_id, each) for each in self.identifiers]
        return self.of_tenant(Rating).filter(rater__in=digests)

    def directory_entries(self) -> QuerySet[Person]:
        named = Q(user=self.user) if self.user else Q(pk__in=[])
        for identifier in self.identifiers:
            named |= Q(name__iexact=identifier) | Q(email__iexact=identifier)
        namesakes = Q(user__isnull=False) & ~Q(user=self.user) if self.user else Q(pk__in=[])
        return self.of_tenant(Person).filter(named).exclude(namesakes)

    def mentions(self, model: Any, fields: Iterable[str]) -> QuerySet[Any]:
        if not self.identifiers:
            return self.of_tenant(model).none()
        matches = (Q(**{f"{name}__iregex": self.pattern.pattern}) for name in fields)
        return self.of_tenant(model).filter(reduce(or_, matches))

    def uploads(self) -> QuerySet[Document]:
        uploads = self.of_tenant(Document).filter(uploaded_by=self.user, parent=None)
        return uploads if self.user else uploads.none()

    def passages(self) -> QuerySet[Chunk]:
        return self.mentions(Chunk, ["text", "document__title", "document__author"])

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """A regex for the identifiers in any punctuation, case or accents, valid in PostgreSQL and Python."""
        spellings = "|".join(map(_any_spelling, self.identifiers))
        return re.compile(rf"(?<![a-z0-9])(?:{spellings})(?![a-z0-9])", re.IGNORECASE)


def subject_of(actor: Viewer, username: str, identifiers: Iterable[str]) -> Subject:
    """Builds a request's subject. Raises ValidationError for bad identifiers or an unknown account."""
    given = tuple(dict.fromkeys(filter(None, (" ".join(each.split()) for each in identifiers))))
    if not (username or given):
        raise ValidationError(_("Give an account, or at least one name, number or address."))
    if len(given) > MOST_IDENTIFIERS:
        raise ValidationError(_("Give at most %d names, numbers and addresses.") % MOST_IDENTIFIERS)
    if any(not _SHORTEST <= len(_characters(each)) <= _LONGEST for each in given):
        raise ValidationError(_("Each name, number or address needs from 5 to 200 letters or digits."))
    if not username:
        return Subject(actor, None, given)
    for user in User.objects.filter(username=username):
        if _has_data(actor, user):
            known = [each for each in _known_as(actor, user) if len(_characters(each)) >= _SHORTEST]
            return Subject(actor, user, tuple(dict.fromkeys([*given, *known])))
    local = User.objects.filter(username=local_username(Site.objects.get(pk=actor.site_id), username)).first()
    if local and _has_data(actor, local):
        raise ValidationError(
            _("Give the whole username. This site has one that ends so: %s") % local.username
        )
    raise ValidationError(_("This site has no data of that account."))


def _has_data(actor: Viewer, user: User) -> bool:
    return any(
        rows.exists() for field, rows in Subject(actor, user, ()).own_rows() if field.model is not Person
    )


def _known_as(actor: Viewer, user: User) -> list[str]:
    """Returns the user's email addresses and full names. A first name alone would match other people."""
    entries = Person.objects.for_viewer(actor).filter(user=user).values_list("name", "email")
    own = [user.get_full_name(), user.email, re.split("[/:]", user.username)[-1]]
    return [each for each in (*own, *chain(*entries)) if " " in each.strip() or "@" in each]


def _characters(identifier: str) -> list[str]:
    return re.findall(r"[^\W_]", fold(identifier))


def _any_spelling(identifier: str) -> str:
    """Returns a regex for the identifier, also without leading zeros, which spreadsheets drop."""
    whole = "".join(_characters(identifier))
    rest = whole.lstrip("0") if whole.isdigit() and len(whole.lstrip("0")) >= _SHORTEST else whole
    spelled = (
        _GAP.join(f"[{_ACCENTED.get(each, each)}]" for each in form) for form in dict.fromkeys([whole, rest])
    )
    return "|".join(spelled)

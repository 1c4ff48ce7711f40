"""What an audit entry is about, by the name that it has today. The log itself keeps only ids."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _

from assistant.models import OfficialAnswer
from defense.policy import rules_for
from retrieval.models import Chunk, Document
from tenancy.models import ApiKey, AuditEntry, Group, Membership, User
from tenancy.viewer import Viewer
from trust.models import Concept, Correction, Link, MailDomain, Person
from verification.models import Answer, Review

# Each kind of target that has a name, with the relations that the name reads.
_NAMED: dict[Any, tuple[str, ...]] = {
    Answer: (),
    ApiKey: (),
    Chunk: ("document",),
    Concept: (),
    Correction: ("original__document",),
    Document: (),
    Group: (),
    Link: ("first__document", "second__document"),
    MailDomain: (),
    Membership: ("user",),
    OfficialAnswer: (),
    Person: (),
    Review: ("answer",),
}


def names_of(viewers: Sequence[Viewer], entries: Sequence[AuditEntry]) -> list[str]:
    """Names only what these viewers may see, masked as their policy says."""
    ids = defaultdict(set)
    for entry in entries:
        kind, _colon, pk = entry.target.partition(":")
        ids[kind].add(pk)
    names = dict(_names(viewers, ids))
    people = User.objects.in_bulk([pk for each in entries if (pk := _person(each))])
    return [
        people[pk].shown_name if (pk := _person(each)) in people else names.get(each.target) or _unnamed(each)
        for each in entries
    ]


def _names(viewers: Sequence[Viewer], ids: dict[str, set[str]]) -> Iterator[tuple[str, str]]:
    by_organization = {viewer.organization_id: viewer for viewer in viewers}
    masks = [rules_for(viewer).for_outside().mask for viewer in by_organization.values()]
    for model, relations in _NAMED.items():
        kind = model._meta.model_name
        rows = model.objects.for_viewer(*viewers).filter(pk__in=ids.get(kind, ()))
        for row in rows.select_related(*relations) if relations else rows:
            if isinstance(row, Membership):
                yield f"{kind}:{row.pk}", row.user.shown_name
                continue
            name = str(row.original.document if isinstance(row, Correction) else row)
            for mask in masks:
                name = mask(name)
            yield f"{kind}:{row.pk}", f"“{name}”"


def _person(entry: AuditEntry) -> Any:
    kind, _colon, pk = entry.target.partition(":")
    return int(pk) if kind == "user" else entry.details.get("person")


def _unnamed(entry: AuditEntry) -> str:
    if entry.target.startswith(("membership:", "user:")):
        return _("someone who has left")
    return _("(deleted, or not yours to see)")

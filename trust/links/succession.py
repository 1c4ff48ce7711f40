"""Conflicts that time settles: a later source of at least equal authority supersedes an earlier one."""

from django.db.models import BigIntegerField, Case, F, Q, QuerySet, When

from retrieval.readers.base import QUOTED
from trust.models import Link
from trust.models.links import OPEN_CONFLICT


def with_successor(links: QuerySet[Link]) -> QuerySet[Link]:
    """Adds `successor`: the id of the chunk that supersedes the other, or None."""
    successor = Case(
        When(_supersedes("first", "second"), then=F("first")),
        When(_supersedes("second", "first"), then=F("second")),
        output_field=BigIntegerField(),
    )
    return links.annotate(successor=successor)  # type: ignore[no-redef]  # `Link` declares it


def _supersedes(later: str, earlier: str) -> Q:
    """Only the documents' own dates count. A quotation, a correction or any doubt goes to staff."""
    authority = "trust_breakdown__source_authority"
    lookups = {
        f"{later}__document__published_at__gt": F(f"{earlier}__document__published_at"),
        f"{later}__{authority}__gte": F(f"{earlier}__{authority}"),
        f"{later}__document__sender_verified": True,
        f"{earlier}__born_of": None,
    }
    in_doubt = Q(**{f"{later}__extraction__method": QUOTED.method})
    for side in (later, earlier):
        in_doubt |= Q(**{f"{side}__document__described_from__has_key": "other_date"})
    return OPEN_CONFLICT & Q(**lookups) & ~in_doubt

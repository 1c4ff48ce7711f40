"""Staff's decisions on conflicts."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tenancy.audit import audit
from tenancy.viewer import Viewer
from trust.links.succession import with_successor
from trust.links.ties import Side, linked_ids, visible_ties
from trust.links.upkeep import follow_links
from trust.models import Link, Relation, Resolution
from trust.models.links import OPEN_CONFLICT
from trust.scores import lock_chunks


class AlreadySettled(Exception):
    """Someone else changed the conflict first. The message is for the user."""


def still_open(links: QuerySet[Link]) -> QuerySet[Link]:
    """The conflicts that wait for staff: not those with a side that is superseded, corrected or retired."""
    unsettled = with_successor(links.filter(OPEN_CONFLICT)).filter(Q(successor=None))
    touched = unsettled.filter(~Q(first__retired_sentences={}) | ~Q(second__retired_sentences={}))
    loaded = touched.select_related("first", "second")
    moot = [link.pk for link in loaded if not all(side.is_current for side in sides_of(link))]
    return unsettled.exclude(pk__in=moot)


def superseded(links: QuerySet[Link]) -> QuerySet[Link]:
    return with_successor(links).filter(Q(successor__isnull=False))


def sides_of(link: Link) -> tuple[Side, Side]:
    return Side(link.first, link.first_sentence), Side(link.second, link.second_sentence)


@transaction.atomic
def settle(viewer: Viewer, seen: Link, resolution: Resolution, winner_id: int | None = None) -> None:
    """Records a decision on a conflict and on those between copies of its sentences. `OPEN` reopens it.

    Raises PermissionDenied unless the viewer is staff, and AlreadySettled if it is no longer as `seen`.
    """
    if not viewer.is_staff:
        raise PermissionDenied
    ends = {seen.first_id, seen.second_id}
    lock_chunks(seen.site_id, ends | linked_ids(seen.site_id, ends))
    conflicts = Link.objects.for_viewer(viewer).filter(relation=Relation.CONTRADICTS)
    as_seen = conflicts.filter(resolution=seen.resolution, winner__isnull=seen.winner_id is None)
    # Only an open conflict is settled, and only a settled one reopened.
    reopened = resolution == Resolution.OPEN
    follows = reopened != (seen.resolution == Resolution.OPEN)
    if not (follows and as_seen.filter(pk=seen.pk, winner=seen.winner_id).exists()):
        raise AlreadySettled(_("Someone changed this conflict first. Nothing was saved."))
    firsts, seconds = (_with_copies(viewer, side) for side in sides_of(seen))
    winners = set() if winner_id is None else firsts if winner_id == seen.first_id else seconds
    affected = set()
    for link in as_seen.filter(first__in=[chunk_id for chunk_id, _number in firsts | seconds]):
        keys = {(link.first_id, link.first_sentence), (link.second_id, link.second_sentence)}
        if keys & firsts and keys & seconds:
            link.resolution, link.winner_id = resolution, next((pk for pk, _number in keys & winners), None)
            link.resolved_by_id, link.resolved_at = (
                (None, None) if reopened else (viewer.user_id, timezone.now())
            )
            link.save()
            audit(
                viewer, "conflict_reopened" if reopened else "conflict_settled", link, resolution=resolution
            )
            affected |= {link.first_id, link.second_id}
    follow_links(seen.site_id, affected, "conflict_reopened" if reopened else "conflict_settled")


def _with_copies(viewer: Viewer, side: Side) -> set[tuple[int, int]]:
    ties = visible_ties(viewer, [side.chunk.pk])[side.chunk.pk]
    copies = (tie for tie in ties if tie.link.relation == Relation.COPY and tie.ours.key == side.key)
    return {side.key, *(tie.theirs.key for tie in copies)}

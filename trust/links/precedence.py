"""Which side of a conflict an answer follows."""

from tenancy.viewer import Viewer
from trust.links.sources import Standing, leads
from trust.links.ties import Side, Tie, date_of, visible_ties


def leader(viewer: Viewer, side: Side, trust_threshold: float = 0) -> Side:
    """Returns the side that finally outranks this one, such as a policy's latest revision, or else itself."""
    passed = {side.key}
    while True:
        ties = visible_ties(viewer, [side.chunk.pk])[side.chunk.pk]
        ahead = [
            tie.theirs
            for tie in ties
            if tie.ours.key == side.key and tie.theirs.key not in passed and _gives_way(tie)
            if tie.theirs.chunk.trust_score >= trust_threshold
        ]
        if not ahead:
            return side
        side = max(ahead, key=lambda each: (each.chunk.trust_score, date_of(each.chunk)))
        passed.add(side.key)


def outranks(one: Side, other: Side) -> bool:
    return leads(_standing(one), _standing(other))


def _gives_way(tie: Tie) -> bool:
    if tie.is_lost:
        return tie.theirs.is_current
    return tie.is_open_conflict and outranks(tie.theirs, tie.ours)


def _standing(side: Side) -> Standing:
    chunk = side.chunk
    return Standing(date_of(chunk), chunk.trust_breakdown["source_authority"], chunk.trust_score)

"""Which side of a conflict an answer follows."""

from collections.abc import Iterable

from tenancy.viewer import Viewer
from trust.links.sources import Standing, leads
from trust.links.ties import Side, Tie, date_of, visible_ties


def prevailing(viewer: Viewer, sides: Iterable[Side], trust_threshold: float) -> dict[tuple[int, int], Side]:
    """Maps each outranked side's key to the side that finally prevails, such as a policy's last revision."""
    paths = {side.key: [side] for side in sides}
    moving = list(paths.values())
    while moving:  # all take a step together, so that a step's ties are read once
        ties = visible_ties(viewer, {path[-1].chunk.pk for path in moving})
        steps = [(path, _ahead(path, ties[path[-1].chunk.pk], trust_threshold)) for path in moving]
        for path, ahead in steps:
            path += [ahead] if ahead else []
        moving = [path for path, ahead in steps if ahead]
    return {key: path[-1] for key, path in paths.items() if len(path) > 1}


def outranks(one: Side, other: Side) -> bool:
    return leads(_standing(one), _standing(other))


def _ahead(path: list[Side], ties: list[Tie], trust_threshold: float) -> Side | None:
    """The best side that outranks the path's last one and is not on the path yet."""
    passed = {side.key for side in path}
    ahead = [
        tie.theirs
        for tie in ties
        if tie.ours.key == path[-1].key and tie.theirs.key not in passed and _gives_way(tie)
        if tie.theirs.chunk.trust_score >= trust_threshold
    ]
    return max(ahead, key=lambda each: (each.chunk.trust_score, date_of(each.chunk)), default=None)


def _gives_way(tie: Tie) -> bool:
    if tie.is_lost:
        return tie.theirs.is_current
    if tie.theirs.chunk.document.is_official_answer:  # it answers its own question, and no other
        return False
    return tie.is_open_conflict and outranks(tie.theirs, tie.ours)


def _standing(side: Side) -> Standing:
    chunk = side.chunk
    return Standing(date_of(chunk), chunk.trust_breakdown["source_authority"], chunk.trust_score)

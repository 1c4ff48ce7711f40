"""Counting independent sources, and choosing the side that leads a conflict. Pure functions."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

_APART = timedelta(hours=24)


@dataclass(frozen=True)
class Witness:
    document: Hashable
    author: str  # empty if unknown
    date: datetime


@dataclass(frozen=True)
class Standing:
    date: datetime
    authority: float
    score: float


def independent_sources(
    witnesses: Iterable[Witness], copies: Iterable[tuple[Hashable, Hashable]] = ()
) -> int:
    """Counts witnesses with different authors, over a day apart. Documents paired in `copies` count once."""
    same: dict[Hashable, frozenset[Hashable]] = {}
    for pair in copies:
        family = frozenset(pair).union(*(same.get(document, ()) for document in pair))
        same |= dict.fromkeys(family, family)
    heard: set[Hashable] = set()
    counted: list[Witness] = []
    for witness in sorted(witnesses, key=lambda each: (each.date, each.author, str(each.document))):
        is_new = witness.document not in heard
        heard |= same.get(witness.document, {witness.document})
        by_another = not witness.author or all(witness.author != each.author for each in counted)
        if is_new and by_another and (not counted or witness.date - counted[-1].date > _APART):
            counted.append(witness)
    return len(counted)


def leads(one: Standing, other: Standing) -> bool:
    """Whether `one` prevails over `other` in a conflict.

    A later document of at least equal authority wins, so that clicks can't revive an old policy.
    Otherwise the higher score does.
    """
    earlier, later = sorted((one, other), key=lambda each: each.date)
    if later.date > earlier.date and later.authority >= earlier.authority:
        return one is later
    return (one.score, one.authority) > (other.score, other.authority)

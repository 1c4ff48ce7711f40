"""Choosing the pairs of statements to compare, where there are too many to compare all."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from itertools import combinations, product

_ALL_PAIRS_UP_TO = 2000
_PARTNERS = 10


def pairs_to_compare(keys: Sequence[Set[Hashable]], earlier: int) -> list[tuple[int, int]]:
    """Pairs of places, the lower first. The first `earlier` statements are not compared with each other.

    Among many, each of the others is paired with the few that share its rarest keys.
    """
    now = range(earlier, len(keys))
    if len(now) * (earlier + (len(now) - 1) / 2) <= _ALL_PAIRS_UP_TO:
        return [*combinations(now, 2), *product(range(earlier), now)]
    holders = defaultdict(list)
    for place, own in enumerate(keys):
        for key in own:
            holders[key].append(place)
    pairs: set[tuple[int, int]] = set()
    for place in now:
        partners: set[int] = set()
        for sharing in sorted((holders[key] for key in keys[place]), key=lambda each: (len(each), each[0])):
            if (room := _PARTNERS - len(partners)) <= 0:
                break
            start = max(0, min(bisect_left(sharing, place) - room // 2, len(sharing) - room - 1))
            partners.update(other for other in sharing[start : start + room + 1] if other != place)
        pairs.update((min(place, other), max(place, other)) for other in partners)
    return sorted(pairs, key=lambda pair: (pair[0] < earlier, pair))

"""Which kinds of answer are rated differently, beyond what chance and each other explain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from feedback.counts import Cell, Tally, by, grouped, total

# In the order that settles a tie, as when each model has a provider of its own.
TRAITS = (
    "model",
    "provider",
    "cost_state",
    "confidence_level",
    "passages_used",
    "similarity_level",
    "fallback_used",
    "status",
    "recent",
)
LEAST_RATINGS = 30  # on each side of a comparison
FALSE_ALARMS = 0.01  # the chance of any finding where there is no difference
LEAST_DIFFERENCE = 0.03
_LEAST_EXPECTED = 5  # thumbs of the rarer kind on each side, for the normal approximation
_MOSTLY_THE_SAME = 0.8


@dataclass(frozen=True)
class Kind:
    trait: str
    value: str | int | bool

    def has(self, cell: Cell) -> bool:
        return bool(getattr(cell, self.trait) == self.value)


@dataclass(frozen=True)
class Difference:
    kind: Kind
    tally: Tally
    others: int
    others_rate: float  # weighted to the same mix of the kinds that were held equal
    z: float
    held_equal: tuple[Kind, ...]

    @property
    def size(self) -> float:
        return self.tally.positive_rate - self.others_rate

    def stands_out(self, comparisons: int) -> bool:
        two_sided = math.erfc(self.z / math.sqrt(2))
        return two_sided * comparisons < FALSE_ALARMS and abs(self.size) >= LEAST_DIFFERENCE


def differences(cells: Sequence[Cell]) -> list[Difference]:
    """Returns the clear differences: the strongest, then the strongest with that held equal, and so on.

    Traits go together: a throttled answer has the cheaper model and fewer passages. Compared one by one,
    a single cause would be reported three times.
    """
    kinds = _kinds(cells)
    found: list[Difference] = []
    while True:
        held = tuple(each.kind for each in found)
        compared = _compare_each(cells, kinds, held)
        clear = [each for each in compared if each.stands_out(len(kinds))]
        if not clear:
            return found
        strongest = max(each.z for each in clear)
        tied = [each for each in clear if math.isclose(each.z, strongest)]
        found.append(min(tied, key=lambda each: each.size > 0))  # of two sides, name the worse


def compare(cells: Sequence[Cell], kind: Kind, held_equal: tuple[Kind, ...] = ()) -> Difference | None:
    """Compares one kind with the rest. None with too few ratings."""
    return next(iter(_compare_each(cells, [kind], held_equal)), None)


def _compare_each(cells: Sequence[Cell], kinds: list[Kind], held_equal: tuple[Kind, ...]) -> list[Difference]:
    traits = {kind.trait for kind in kinds}
    alike = grouped(cells, lambda cell: tuple(each.has(cell) for each in held_equal)).values()
    counted = [(total(some), {trait: by(some, attrgetter(trait)) for trait in traits}) for some in alike]
    found = []
    for kind in kinds:
        insides = ((tallies[kind.trait].get(kind.value, Tally()), whole) for whole, tallies in counted)
        strata = [(inside, whole - inside) for inside, whole in insides if 0 < inside.total < whole.total]
        if difference := _test(kind, strata, held_equal):
            found.append(difference)
    return found


def _test(kind: Kind, strata: list[tuple[Tally, Tally]], held_equal: tuple[Kind, ...]) -> Difference | None:
    """The Cochran-Mantel-Haenszel test. Each stratum has the tallies of the kind and of the rest."""
    ours, others = (sum((pair[side] for pair in strata), Tally()) for side in (0, 1))
    pooled, smaller = ours + others, min(ours.total, others.total)
    if smaller < LEAST_RATINGS or smaller * min(pooled.positive_rate, pooled.negative_rate) < _LEAST_EXPECTED:
        return None
    excess = variance = as_others = 0.0
    for inside, outside in strata:
        both = inside + outside
        excess += inside.positive - inside.total * both.positive_rate
        variance += inside.total * outside.total * both.positive_rate * both.negative_rate / (both.total - 1)
        as_others += inside.total * outside.positive_rate
    z = max(abs(excess) - 0.5, 0) / math.sqrt(variance) if variance else 0
    return Difference(kind, ours, others.total, as_others / ours.total, z, held_equal)


def can_tell(cells: Sequence[Cell]) -> bool:
    """Whether any comparison has enough ratings."""
    return bool(_compare_each(cells, _kinds(cells), ()))


def lookalikes(cells: Sequence[Cell], kind: Kind) -> list[Kind]:
    """Kinds with nearly the same answers as this one, so that ratings can hardly tell which is the cause."""
    ours = [cell for cell in cells if kind.has(cell)]
    size, found = total(ours).total, []
    for trait in (each for each in TRAITS if each != kind.trait):
        theirs, shared = by(cells, attrgetter(trait)), by(ours, attrgetter(trait))
        for value, both in shared.items() if len(theirs) > 1 else ():
            if both.total / (size + theirs[value].total - both.total) >= _MOSTLY_THE_SAME:
                found.append(Kind(trait, value))
    return found


def _kinds(cells: Sequence[Cell]) -> list[Kind]:
    values = {trait: sorted({getattr(cell, trait) for cell in cells}) for trait in TRAITS}
    return [Kind(trait, value) for trait, seen in values.items() if len(seen) > 1 for value in seen]

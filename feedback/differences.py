"""Which kinds of answer are rated differently, beyond what chance and each other explain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.counts import Cell, Tally, by, total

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
        compared = [each for kind in kinds if (each := compare(cells, kind, held))]
        clear = [each for each in compared if each.stands_out(len(kinds))]
        if not clear:
            return found
        strongest = max(each.z for each in clear)
        tied = [each for each in clear if math.isclose(each.z, strongest)]
        found.append(min(tied, key=lambda each: each.size > 0))  # of two sides, name the worse


def compare(cells: Sequence[Cell], kind: Kind, held_equal: tuple[Kind, ...] = ()) -> Difference | None:
    """The Cochran-Mantel-Haenszel test of one kind against the rest. None with too few ratings."""
    tallies = by(cells, lambda cell: (kind.has(cell), tuple(each.has(cell) for each in held_equal)))
    strata = [
        (inside, tallies[False, stratum])
        for (has, stratum), inside in tallies.items()
        if has and (False, stratum) in tallies
    ]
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
    return any(compare(cells, kind) for kind in _kinds(cells))


def lookalikes(cells: Sequence[Cell], kind: Kind) -> list[Kind]:
    """Kinds with nearly the same answers as this one, so that ratings can hardly tell which is the cause."""

    def overlap(other: Kind) -> float:
        shared = total(cell for cell in cells if kind.has(cell) and other.has(cell))
        return shared.total / total(cell for cell in cells if kind.has(cell) or other.has(cell)).total

    return [each for each in _kinds(cells) if each.trait != kind.trait and overlap(each) >= _MOSTLY_THE_SAME]


def _kinds(cells: Sequence[Cell]) -> list[Kind]:
    values = {trait: sorted({getattr(cell, trait) for cell in cells}) for trait in TRAITS}
    return [Kind(trait, value) for trait, seen in values.items() if len(seen) > 1 for value in seen]

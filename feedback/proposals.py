"""Settings that would have done better on a site's own labels and ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import bdtr

from feedback.counts import LEVELS, Cell
from feedback.differences import FALSE_ALARMS, LEAST_RATINGS, Difference, Kind, compare
from verification.confidence.formulas import Observation
from verification.models import QUOTED

_THRESHOLDS = [twentieths / 20 for twentieths in range(1, 20)]
_MOST_DECLINED = 0.5


@dataclass(frozen=True)
class BetterThreshold:
    """A proposed threshold, with the numbers of wrong and right answers that it would have declined."""

    value: float
    wrong: int
    right: int
    labels: int


def better_threshold(observations: Sequence[Observation], current: float) -> BetterThreshold | None:
    """Finds a threshold under which answers were mostly wrong, beyond chance, with the best net gain."""
    shown = [each for each in observations if each.score >= current]
    better = []
    for value in _THRESHOLDS:
        under = [each.correct for each in shown if each.score < value]
        right = sum(under)
        sized = LEAST_RATINGS <= len(under) <= _MOST_DECLINED * len(shown)
        if sized and bdtr(right, len(under), 0.5) * len(_THRESHOLDS) < FALSE_ALARMS:
            better.append(BetterThreshold(value, len(under) - right, right, len(shown)))
    return max(better, key=lambda each: each.wrong - each.right, default=None)


def better_passages(cells: Sequence[Cell], current: int, most: int) -> Difference | None:
    """A number of passages whose drafts were rated above `current`'s, at equal model and confidence."""
    drafted = [cell for cell in cells if cell.model != QUOTED]
    held_equal = (
        *(Kind("model", model) for model in sorted({cell.model for cell in drafted})),
        *(Kind("confidence_level", level) for level in LEVELS),
    )
    better = []
    for number in range(1, most + 1):
        pair = [cell for cell in drafted if cell.passages_used in (number, current)]
        found = compare(pair, Kind("passages_used", number), held_equal)
        if found and found.size > 0 and found.stands_out(most):
            better.append(found)
    return max(better, key=lambda each: each.z, default=None)

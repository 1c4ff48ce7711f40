"""Settings that would have done better on a site's own labels and ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import QuerySet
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


def counted_alike(verdicts: QuerySet[Any], current: float) -> dict[Observation, int]:
    """Counts rows with `score` and `is_right` in SQL. Scores that no threshold parts count as the lowest."""
    rows, parameters = verdicts.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT min(score), is_right, count(*) FROM ({rows}) AS verdicts"
            " GROUP BY width_bucket(score, %s::float8[]), is_right",
            [*parameters, sorted([*_THRESHOLDS, float(current)])],
        )
        return {Observation(score, is_right): count for score, is_right, count in cursor}


def better_threshold(counts: Mapping[Observation, int], current: float) -> BetterThreshold | None:
    """Finds a threshold under which answers were mostly wrong, beyond chance, with the best net gain."""
    shown = {each: count for each, count in counts.items() if each.score >= current}
    labels, better = sum(shown.values()), []
    for value in _THRESHOLDS:
        under = sum(count for each, count in shown.items() if each.score < value)
        right = sum(count for each, count in shown.items() if each.score < value and each.correct)
        sized = LEAST_RATINGS <= under <= _MOST_DECLINED * labels
        if sized and bdtr(right, under, 0.5) * len(_THRESHOLDS) < FALSE_ALARMS:
            better.append(BetterThreshold(value, under - right, right, labels))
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

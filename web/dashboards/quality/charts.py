"""The dashboard's charts. Positions are text, so that no locale puts a comma in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from feedback.counts import LEVELS, Cell, Tally, by
from feedback.intervals import wilson_interval
from feedback.models import Reason
from verification.models import OFFICIAL, QUOTED, Answer, CostState
from web.dashboards.charts import Axis, round_top
from web.dashboards.quality.activity import Activity
from web.dashboards.quality.findings import LEVEL_NAMES, whole_percent

LEAST_DRAWN = 10  # a share of fewer ratings is not shown

_LEFT, _RIGHT = 44, 992
_SHARE_TOP, _SHARE_BOTTOM, _COUNT_TOP, _COUNT_BOTTOM = 10, 150, 176, 226
_DATES_WRITTEN = 8


@dataclass(frozen=True)
class Share:
    label: str
    count: int
    of: int

    @property
    def enough(self) -> bool:
        return self.of >= LEAST_DRAWN

    @property
    def percent(self) -> str:
        return whole_percent(self.count / self.of)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.count, self.of)

    @property
    def low(self) -> str:
        return whole_percent(self.interval[0])

    @property
    def high(self) -> str:
        return whole_percent(self.interval[1])


def rated_up(label: object, tally: Tally) -> Share:
    return Share(str(label), tally.positive, tally.total)


def breakdowns(activity: Activity) -> list[tuple[str, list[Share]]]:
    def shares(
        key: Callable[[Cell], Any],
        name: Callable[[Any], object] = str,
        order: Callable[[Any], Any] | None = None,
        cells: Sequence[Cell] = activity.stating,
    ) -> list[Share]:
        tallies = by(cells, key)
        return [rated_up(name(each), tallies[each]) for each in sorted(tallies, key=order)]

    writers = {QUOTED: _("none (quoted)"), OFFICIAL: _("none (official answer)")}
    statuses, states = dict(Answer.Status.choices), dict(CostState.choices)
    return [
        (_("Confidence"), shares(lambda cell: cell.confidence_level, LEVEL_NAMES.get, LEVELS.index)),
        (_("Model"), shares(lambda cell: writers.get(cell.model, cell.model))),
        (_("Provider"), shares(lambda cell: cell.provider)),
        (_("Cost state"), shares(lambda cell: cell.cost_state, states.get, list(states).index)),
        (_("Passages used"), shares(lambda cell: cell.passages_used)),
        (_("Outcome"), shares(lambda cell: cell.status, statuses.get, list(statuses).index, activity.cells)),
    ]


def reasons(cells: Sequence[Cell], thumb: Callable[[Tally], int]) -> list[Share]:
    """Each reason's share of the ratings with one thumb, the commonest first."""
    counted = {reason: thumb(tally) for reason, tally in by(cells, lambda cell: cell.reason).items()}
    names, overall = dict(Reason.choices), sum(counted.values())
    ranked = sorted(counted, key=lambda reason: (not reason, -counted[reason], reason))
    return [
        Share(str(names.get(reason, _("No reason given"))), counted[reason], overall)
        for reason in ranked
        if counted[reason]
    ]


def timeline(daily: dict[date, Tally]) -> dict[str, Any]:
    """For charts/timeline.html: each day's share rated up with its interval, over its counts."""
    step, share = (_RIGHT - _LEFT) / len(daily), Axis("")
    top = round_top(max(1, *(tally.total for tally in daily.values())))
    per_rating, every = (_COUNT_BOTTOM - _COUNT_TOP) / top, -(-len(daily) // _DATES_WRITTEN)
    days: list[dict[str, Any]] = []
    for number, (day, tally) in enumerate(daily.items()):
        up = rated_up("", tally)
        heights = zip(("y", "low", "high"), (tally.positive_rate, *up.interval), strict=True)
        places = {
            "x": _LEFT + step * (number + 0.5),
            "left": _LEFT + step * (number + 0.15),
            "width": step * 0.7,
            "up_top": _COUNT_BOTTOM - tally.positive * per_rating,
            "up_height": tally.positive * per_rating,
            "down_top": _COUNT_BOTTOM - tally.total * per_rating,
            "down_height": tally.negative * per_rating,
        }
        days.append(
            {"date": day, "tally": tally, "share": up, "written": (len(daily) - number) % every == 1 % every}
            | {name: f"{place:.1f}" for name, place in places.items()}
            | {name: share.place(value, _SHARE_BOTTOM, _SHARE_TOP) for name, value in heights}
        )
    runs = [list(run) for enough, run in groupby(days, lambda day: day["share"].enough) if enough]
    counts = [(str(_COUNT_BOTTOM), "0"), (str(_COUNT_TOP), f"{top:.0f}")]
    ticks = [*share.ticks(_SHARE_BOTTOM, _SHARE_TOP), *counts]
    return {"days": days, "runs": runs, "ticks": ticks, "left": _LEFT, "right": _RIGHT}

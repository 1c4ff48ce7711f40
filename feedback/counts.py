"""Ratings counted in SQL for each combination of an answer's traits, which every report then adds up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Case, Count, Q, QuerySet, Value, When

from feedback.models import DOWN, UP, Rating
from verification.models import HIGH_CONFIDENCE, LOW_CONFIDENCE, Answer

LEVELS = ("high", "medium", "low")

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Tally:
    positive: int = 0
    negative: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.positive + other.positive, self.negative + other.negative)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.positive - other.positive, self.negative - other.negative)

    @property
    def total(self) -> int:
        return self.positive + self.negative

    @property
    def positive_rate(self) -> float:
        return self.positive / self.total if self.total else 0.0

    @property
    def negative_rate(self) -> float:
        return self.negative / self.total if self.total else 0.0


@dataclass(frozen=True)
class Cell:
    """The tally of the ratings that have the same value in each of these fields."""

    route: str
    status: str
    provider: str
    model: str
    cost_state: str
    fallback_used: bool
    passages_used: int
    reason: str
    confidence_level: str
    similarity_level: str
    recent: bool
    tally: Tally

    @property
    def states_something(self) -> bool:
        return self.route == Answer.Route.DOCUMENTS and self.status in Answer.STATING


def count(ratings: QuerySet[Rating], recent_from: datetime) -> list[Cell]:
    """Groups the ratings into cells, in one query."""
    alike = ratings.values(
        "route",
        "status",
        "provider",
        "model",
        "cost_state",
        "fallback_used",
        "passages_used",
        "reason",
        confidence_level=_level("confidence"),
        similarity_level=_level("similarity"),
        recent=Q(created_at__gte=recent_from),
    )
    with transaction.atomic(), connection.cursor() as cursor:
        # The planner expects a group for each confidence rather than each level, and would sort on disk.
        cursor.execute("SET LOCAL enable_sort = off")
        rows: list[Any] = list(alike.annotate(**thumbs()).order_by())
    return [Cell(tally=Tally(row.pop("positive"), row.pop("negative")), **row) for row in rows]


def thumbs() -> dict[str, Count]:
    """The aggregates that make a `Tally`."""
    return {"positive": Count("value", filter=Q(value=UP)), "negative": Count("value", filter=Q(value=DOWN))}


def total(cells: Iterable[Cell]) -> Tally:
    tallies = [cell.tally for cell in cells]
    return Tally(sum(each.positive for each in tallies), sum(each.negative for each in tallies))


def grouped(cells: Iterable[Cell], key: Callable[[Cell], Key]) -> dict[Key, list[Cell]]:
    groups: defaultdict[Key, list[Cell]] = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return groups


def by(cells: Iterable[Cell], key: Callable[[Cell], Key]) -> dict[Key, Tally]:
    return {value: total(group) for value, group in grouped(cells, key).items()}


def _level(field: str) -> Case:
    return Case(
        When(**{f"{field}__gte": HIGH_CONFIDENCE}, then=Value("high")),
        When(**{f"{field}__gte": LOW_CONFIDENCE}, then=Value("medium")),
        default=Value("low"),
    )

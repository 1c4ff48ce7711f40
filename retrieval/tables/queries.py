"""The closed query. It is data: columns are numbers, and texts reach the database only as parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any, Self

from retrieval.tables.columns import Column, ColumnKind
from retrieval.tables.keys import key_of

MOST_CONDITIONS = 12
MOST_VALUES = 50
MOST_LISTED = 1000
_LONGEST_VALUE = 1200


class Comparison(StrEnum):
    EQUAL = "equal"  # to any of the values
    CONTAINS = "contains"  # all the words of any of the values
    OVER = "over"  # for a date, after
    UNDER = "under"  # for a date, before
    AT_LEAST = "at_least"
    AT_MOST = "at_most"
    BETWEEN = "between"  # two values, both included
    EMPTY = "empty"


class Action(StrEnum):
    LIST = "list"
    COUNT = "count"  # of rows, or of the column's different values
    SUM = "sum"
    AVERAGE = "average"
    LEAST = "least"
    GREATEST = "greatest"


class Period(StrEnum):
    YEAR = "year"
    MONTH = "month"


class BadQuery(ValueError):
    pass


@dataclass(frozen=True)
class Condition:
    column: int
    test: Comparison
    values: tuple[str, ...] = ()  # texts, numbers as the column writes them ("12.5"), or ISO dates
    negated: bool = False

    def numbers(self, column: Column) -> list[Decimal]:
        try:
            if column.kind is ColumnKind.DATE:
                return [Decimal(date.fromisoformat(value).toordinal()) for value in self.values]
            numbers = list(map(Decimal, self.values))
        except (ValueError, ArithmeticError) as error:
            raise BadQuery("A value is not of its column's type.") from error
        if not all(number.is_finite() and abs(number.adjusted()) < 24 for number in numbers):
            raise BadQuery("A number is out of range.")
        return numbers


@dataclass(frozen=True)
class Query:
    action: Action = Action.LIST
    column: int | None = None  # what is counted, added or ranked; a list of it has its different values
    conditions: tuple[Condition, ...] = ()
    group_by: int | None = None
    period: Period | None = None  # of the dates that are grouped
    # Keeps the first N rows or groups: by `column` for LEAST and GREATEST, else by the result or in order.
    first: int | None = None
    from_end: bool = False  # the last rows of a list, or the smallest groups
    shown: tuple[int, ...] = ()  # the columns that were asked for

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        conditions = tuple(
            Condition(each["column"], Comparison(each["test"]), tuple(each["values"]), each["negated"])
            for each in data["conditions"]
        )
        period = data["period"] and Period(data["period"])
        typed = {"action": Action(data["action"]), "period": period, "shown": tuple(data["shown"])}
        return cls(**{**data, **typed, "conditions": conditions})

    def as_data(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def seeks_extreme(self) -> bool:
        return self.action in (Action.LEAST, Action.GREATEST)

    @property
    def computed_from(self) -> list[int]:
        """The columns that decide the result."""
        used = [*(each.column for each in self.conditions), self.group_by, self.column]
        return [each for each in dict.fromkeys(used) if each is not None]

    @property
    def grouped(self) -> int:
        """The column whose different values are the result's lines, where it has such lines."""
        return (self.column or 0) if self.group_by is None else self.group_by

    def check(self, columns: Sequence[Column]) -> None:
        """Raises BadQuery unless it makes sense for these columns."""
        if not all(type(n) is int and 0 <= n < len(columns) for n in (*self.computed_from, *self.shown)):
            raise BadQuery("It names a column that the table lacks.")
        if len(self.conditions) > MOST_CONDITIONS or not (
            self.first is None or 0 < self.first <= MOST_LISTED
        ):
            raise BadQuery("It is too large.")
        for condition in self.conditions:
            _check(condition, columns[condition.column])
        measured = columns[self.column] if self.column is not None else Column("")
        if self.action in (Action.SUM, Action.AVERAGE) and not measured.has_figures:
            raise BadQuery("Only figures can be added.")
        if self.action in (Action.LEAST, Action.GREATEST) and measured.kind is ColumnKind.TEXT:
            raise BadQuery("Only figures and dates can be ranked.")
        if self.group_by is not None and self.action is Action.LIST:
            raise BadQuery("A group needs something to compute.")
        if self.first and self.group_by is None and self.action in (Action.COUNT, Action.SUM, Action.AVERAGE):
            raise BadQuery("Only rows and groups can be cut short.")
        if self.period and (self.group_by is None or columns[self.group_by].kind is not ColumnKind.DATE):
            raise BadQuery("Only dates have periods.")


def _check(condition: Condition, column: Column) -> None:
    test, values = condition.test, condition.values
    several = range(1, MOST_VALUES + 1)
    counts = {
        Comparison.EQUAL: several,
        Comparison.CONTAINS: several,
        Comparison.BETWEEN: [2],
        Comparison.EMPTY: [0],
    }
    if len(values) not in counts.get(test, [1]) or any(len(value) > _LONGEST_VALUE for value in values):
        raise BadQuery("A condition has the wrong number of values.")
    if column.kind is not ColumnKind.TEXT and test is not Comparison.CONTAINS:
        condition.numbers(column)
    elif (
        test not in (Comparison.EQUAL, Comparison.CONTAINS, Comparison.EMPTY)
        or column.kind is not ColumnKind.TEXT
    ):
        raise BadQuery("A condition does not suit its column's type.")
    elif not all(map(key_of, values)):
        raise BadQuery("A text has no word.")

"""Running a query over a table's current rows, through the ORM. The caller checks who may read it."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any

from django.db.models import Aggregate, Avg, Count, F, Max, Min, Q, QuerySet, Sum
from django.db.models.functions import Substr

from retrieval.models import Table, TableRow
from retrieval.tables.columns import ColumnKind
from retrieval.tables.keys import key_of, pieces
from retrieval.tables.queries import MOST_LISTED, Action, Comparison, Condition, Period, Query

_NAMED_UNREAD = 5
_LOOKUPS = {
    Comparison.OVER: "gt",
    Comparison.UNDER: "lt",
    Comparison.AT_LEAST: "gte",
    Comparison.AT_MOST: "lte",
}
_AGGREGATES = {Action.SUM: Sum, Action.AVERAGE: Avg, Action.LEAST: Min, Action.GREATEST: Max}
_PERIOD_LENGTHS = {Period.YEAR: len("2025"), Period.MONTH: len("2025-01")}


@dataclass(frozen=True)
class Group:
    name: str
    value: Decimal | None
    rows: int


@dataclass(frozen=True)
class Unread:
    """Cells that would have counted, had they been figures or dates."""

    column: int
    count: int
    first: list[TableRow]


@dataclass(frozen=True)
class Result:
    matching: int  # rows that meet the conditions
    rows: QuerySet[TableRow]  # those that the result rests on, in its order
    count: int  # of `rows`
    value: Decimal | None = None
    groups: list[Group] = field(default_factory=list)
    group_count: int = 0
    unread: list[Unread] = field(default_factory=list)
    empty: int = 0  # matching rows with nothing in the column that is added or ranked


class Rows:
    """A table's rows as they stand now: corrected, and without what was withheld or lost a conflict."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def current(self) -> QuerySet[TableRow]:
        return self._stored.exclude(_any(self._retired.values()))

    @cached_property
    def records(self) -> QuerySet[TableRow]:
        return self.current.filter(is_total=False)

    @cached_property
    def left_out(self) -> int:
        """How many records are retired with nothing in their place."""
        if not self._retired:
            return 0
        retired = self._stored.filter(_any(self._retired.values()), is_total=False).exclude(end=0)
        return retired.exclude(start__in=self.current.filter(end=0).values("start")).count()

    @property
    def has_corrections(self) -> bool:
        return bool(self._retired)

    @property
    def _stored(self) -> QuerySet[TableRow]:
        return TableRow.objects.of_tenant(self.table.site_id).filter(table=self.table)

    @cached_property
    def _retired(self) -> dict[tuple[int, int], Q]:
        chunks = self.table.document.chunks.filter(published=True).exclude(retired_sentences={})
        # A long row is several sentences, and is found by where it stands.
        return {
            (chunk.pk, number): Q(chunk=chunk, sentence=number)
            if hasattr(chunk, "born_of")
            else Q(start__lt=chunk.start + sentence.end, end__gt=chunk.start + sentence.start)
            for chunk in chunks.select_related("born_of")
            for number, sentence in enumerate(chunk.sentences)
            if number in chunk.retired
        }

    def meeting(self, conditions: Iterable[Condition]) -> QuerySet[TableRow]:
        return self.records.filter(*map(self._test, conditions))

    def run(self, query: Query) -> Result:
        """Raises BadQuery."""
        query.check(self.table.columns)
        rows, column = self.meeting(query.conditions).order_by("start", "pk"), query.column
        figures: dict[str, Any] = {"matching": Count("*"), "value": _aggregate(query)}
        if query.action in _AGGREGATES:
            figures |= {"read": Count(f"numbers__{column}"), "empty": Count("pk", filter=_is_empty(column))}
        found = rows.aggregate(**figures)
        matching, value, groups, group_count = found["matching"], found["value"], list[Group](), 0
        count = found.get("read", matching)
        if query.action in _AGGREGATES:
            rows = rows.filter(**{f"numbers__{column}__isnull": False})
        if query.group_by is not None or (query.action is Action.LIST and column is not None):
            groups, group_count = self._groups(query)
        elif query.seeks_extreme and count:
            rows = _ranked(rows, query)
            count = rows.count()
        elif query.action is Action.LIST and query.first:
            kept = (rows.reverse() if query.from_end else rows)[: query.first]
            rows, count = rows.filter(pk__in=kept.values("pk")), min(count, query.first)
        value = None if value is None else Decimal(value)
        return Result(
            matching, rows, count, value, groups, group_count, self._unread(query), found.get("empty", 0)
        )

    def _test(self, condition: Condition) -> Q:
        n, test = condition.column, condition.test
        column = self.table.columns[n]
        if test is Comparison.EMPTY:
            met = _is_empty(n)
        elif test is Comparison.CONTAINS:
            met = _any(Q(*(has_one_of(n, keys) for keys in pieces(value))) for value in condition.values)
        elif column.kind is ColumnKind.TEXT:
            met = Q(**{f"keys__{n}__in": list(map(key_of, condition.values))})
        else:
            numbers = condition.numbers(column)
            lookup = _LOOKUPS.get(test) or ("range" if test is Comparison.BETWEEN else "in")
            met = Q(**{f"numbers__{n}__{lookup}": numbers[0] if test in _LOOKUPS else numbers})
            # A cell that can't be read meets no comparison, negated or not.
            return Q(**{f"numbers__{n}__isnull": False}) & (~met if condition.negated else met)
        return ~met if condition.negated else met

    def _groups(self, query: Query) -> tuple[list[Group], int]:
        n = query.grouped
        key = Substr(f"keys__{n}", 2, _PERIOD_LENGTHS[query.period]) if query.period else F(f"keys__{n}")
        rows = self.meeting(query.conditions)
        if query.period:
            rows = rows.filter(**{f"numbers__{n}__isnull": False})
        grouped = rows.values(key=key).annotate(
            name=Min(f"cells__{n}"), value=_aggregate(query), rows=Count("*"), place=Min(f"numbers__{n}")
        )
        is_rising = query.from_end or query.action is Action.LEAST
        by_value = F("value").asc(nulls_last=True) if is_rising else F("value").desc(nulls_last=True)
        is_series = self.table.columns[n].kind is not ColumnKind.TEXT and not query.first
        order = F("place").asc() if is_series else by_value
        groups = [
            Group(
                each["key" if query.period else "name"],
                None if each["value"] is None else Decimal(each["value"]),
                each["rows"],
            )
            for each in grouped.order_by(order, "key")[:MOST_LISTED]
        ]
        if query.first and groups:  # a tie for the last place is kept whole
            last = groups[: query.first][-1].value
            groups = [each for place, each in enumerate(groups) if place < query.first or each.value == last]
        return groups, len(groups) if len(groups) < MOST_LISTED else grouped.count()

    def _unread(self, query: Query) -> list[Unread]:
        used = {each.column for each in query.conditions if each.test is not Comparison.EMPTY}
        for n, is_read in ((query.column, query.action in _AGGREGATES), (query.group_by, query.period)):
            used |= {n} if is_read and n is not None else set()
        unread = []
        for n in sorted(n for n in used if self.table.columns[n].kind is not ColumnKind.TEXT):
            others = self.meeting(each for each in query.conditions if each.column != n)
            cells = others.filter(~_is_empty(n), **{f"numbers__{n}__isnull": True}).order_by("start")
            if count := cells.count():
                unread.append(Unread(n, count, list(cells[:_NAMED_UNREAD])))
        return unread


def has_one_of(column: int, keys: Iterable[str]) -> Q:
    return _any(Q(**{f"keys__{column}__contains": key}) for key in sorted(keys))


def _is_empty(column: int | None) -> Q:
    return Q(**{f"keys__{column}": ""})


def _any(alternatives: Iterable[Q]) -> Q:
    return reduce(operator.or_, alternatives, Q(pk__in=[]))


def _aggregate(query: Query) -> Aggregate:
    if query.action in _AGGREGATES:
        return _AGGREGATES[query.action](f"numbers__{query.column}")
    if query.action is Action.COUNT and query.column is not None:
        return Count(f"keys__{query.column}", distinct=True, filter=~_is_empty(query.column))
    return Count("*")


def _ranked(rows: QuerySet[TableRow], query: Query) -> QuerySet[TableRow]:
    """The first rows by the column, with all that tie for the last place."""
    number, is_rising = f"numbers__{query.column}", query.action is Action.LEAST
    ranked = rows.order_by(F(number).asc() if is_rising else F(number).desc(), "start")
    *_, last = ranked.values_list(number, flat=True)[: query.first or 1]
    return ranked.filter(**{f"{number}__{'lte' if is_rising else 'gte'}": last})

"""A figure or a date of the question, as a condition on the column that it is about."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from decimal import Decimal

from assistant.answer.tables import grammar
from assistant.answer.tables.choices import Unclear, as_measure, best_column, dated, usual_date
from assistant.answer.tables.links import ALIKE, RELATED, SAME, Links
from assistant.answer.tables.wording import Bounded
from retrieval.tables.columns import Column, ColumnKind
from retrieval.tables.keys import key_of
from retrieval.tables.queries import Comparison, Condition
from retrieval.text.literals import Date, Kind, Quantity
from retrieval.text.literals.dates import FULL_MONTHS, SHORT_MONTHS
from retrieval.text.literals.units import UNITS
from retrieval.text.periods import Period
from retrieval.text.words import fold

_MIRRORED = {Comparison.OVER: Comparison.UNDER, Comparison.AT_LEAST: Comparison.AT_MOST}
_MIRRORED |= {other: one for one, other in _MIRRORED.items()}
_YEARS_AROUND = 10
_NUMERIC_DAY = re.compile(r"\b\d\d?[/-]\d\d?(?:[/-]\d{2,4})?$")


def condition_for(links: Links, bound: Bounded, free: Collection[int]) -> Condition | None:
    """Returns None if no column suits. The words at `free` may name one. Raises Unclear."""
    first = bound.values[0]
    if isinstance(first, Quantity):
        return _on_figures(links, bound, free)
    years = [
        each.year for each in bound.values if isinstance(each, Date) and each.year and len(each.parts) == 1
    ]
    if bound.comparison and len(years) == len(bound.values) and _are_amounts(links, bound, years):
        return _on_figures(links, replace(bound, values=tuple(map(Quantity, years))), free)
    return _on_dates(links, bound, free)


def _are_amounts(links: Links, bound: Bounded, years: list[int]) -> bool:
    """Whether 2000 is a figure here, and no year: by how it is compared, or as no date is near that year."""
    if grammar.TEMPORAL.search(fold(bound.text)):
        return False
    columns = [links.view.columns[n] for n in dated(links) if n not in links.view.masked]
    spans = [
        [
            int(end or 1) if each.has_years else date.fromordinal(int(end or 1)).year
            for end in (each.least, each.greatest)
        ]
        for each in columns
    ]
    is_near = any(
        low - _YEARS_AROUND <= year <= high + _YEARS_AROUND for low, high in spans for year in years
    )
    return bound.comparison is not Comparison.BETWEEN or not is_near


def _nearest(links: Links, bound: Bounded, free: Collection[int]) -> list[int]:
    """The free words on this side of the figures before and after it, if any of them names a column."""
    others = [
        each.places for each in links.wording.bounds if each.is_firm or isinstance(each.values[0], Date)
    ]
    since = max((own[-1] for own in others if own[-1] < bound.places[0]), default=-1)
    is_last = not any(own[0] > bound.places[-1] for own in others)
    own = [n for n in free if since < n and (is_last or n < bound.places[0])]
    return (
        own if any(links.strength(n, column) >= ALIKE for n in own for column in dated(links)) else list(free)
    )


def _on_figures(links: Links, bound: Bounded, free: Collection[int]) -> Condition | None:
    quantities = [each for each in bound.values if isinstance(each, Quantity)]
    unit, columns = quantities[-1].unit, links.view.columns
    words = [*free, *bound.places]  # "more than 3 days" names its column itself
    speaks_of_money = any(links.wording.chance(n, "amount", "unit_price") >= ALIKE for n in words)
    scores = {}
    for n in (n for n in links.view.filled if columns[n].has_figures and _suits(quantities[-1], columns[n])):
        score = links.score(n, words, bound.places)
        if not bound.is_firm:  # "round 2" and "3 bedrooms" need their column beside them
            beside = [p for p in words if -3 <= p - bound.places[0] <= len(bound.places)]
            beside = [p for p in beside if not links.wording.between(p, bound.places[0])]
            is_within = n in links.view.masked or (columns[n].least or 0) <= quantities[0].number <= (
                columns[n].greatest or 0
            )
            least = (
                ALIKE
                if is_within and (not bound.text.isalpha() or not quantities[0].number)
                else RELATED
                if is_within
                else SAME
            )
            score = (
                links.score(n, beside, bound.places)
                if any(links.strength(p, n) >= least for p in beside)
                else -1
            )
            score += 0.2 * (score > 0 and links.strength(bound.places[-1] + 1, n) >= ALIKE)
        elif links.is_code(n):
            beside = [p for p in free if -3 <= p - bound.places[0] < 0 or p == bound.places[-1] + 1]
            is_named = unit.kind is Kind.NUMBER and any(links.strength(p, n) >= RELATED for p in beside)
            score = score if is_named else -1
        else:
            score = as_measure(links, n, words, bound.places) + links.money(n) * (unit.kind is Kind.MONEY)
            score -= (
                0.6
                * links.money(n)
                * (unit.kind is Kind.NUMBER and not speaks_of_money and abs(quantities[-1].number) < 20)
            )
            # A limit beyond all of a column's figures is likelier meant for another.
            score -= 0.3 * (
                n not in links.view.masked
                and not (columns[n].least or 0)
                <= abs(quantities[-1].number) / columns[n].scale
                <= (columns[n].greatest or 0)
            )
            score += (columns[n].kind is ColumnKind.SHARE) * (unit.kind is Kind.PERCENT)
        if score > -1:
            scores[n] = score
    if (column := best_column(links, scores)) is None:
        return None
    values = tuple(f"{_in_unit_of(each, columns[column]).normalize():f}" for each in quantities)
    test = bound.comparison or Comparison.EQUAL
    if columns[column].is_outflow and all(each.number > 0 for each in quantities):
        return Condition(column, _MIRRORED.get(test, test), tuple(f"-{each}" for each in reversed(values)))
    return Condition(column, test, values)


def _suits(quantity: Quantity, column: Column) -> bool:
    kind = quantity.unit.kind
    if kind is Kind.NUMBER or not column.unit:
        return True
    if kind is Kind.MONEY:  # "$" is the sign of many a currency
        return column.kind is ColumnKind.MONEY and quantity.unit.base in (column.unit, "USD")
    return column.unit in UNITS and UNITS[column.unit].base == quantity.unit.base


def _in_unit_of(quantity: Quantity, column: Column) -> Decimal:
    number = quantity.number
    if quantity.unit.kind in (Kind.MEASURE, Kind.DURATION) and (own := UNITS.get(column.unit)):
        number = quantity.amount / own.factor - own.offset
    if quantity.unit.kind is Kind.PERCENT and (column.greatest or 0) <= 1 and column.places > 1:
        number /= 100
    return Decimal(f"{number:.15g}") / column.scale


def _on_dates(links: Links, bound: Bounded, free: Collection[int]) -> Condition | None:
    dates, columns = [each for each in bound.values if isinstance(each, Date)], links.view.columns
    is_year = all(each.parts.keys() == {"year"} for each in dates)
    suited = [n for n in dated(links) if is_year or columns[n].kind is ColumnKind.DATE]
    words = _nearest(links, bound, free)
    column = best_column(
        links, {n: 2 * links.score(n, words, bound.places) + usual_date(links, n) for n in suited}
    )
    if column is None:
        return _on_months(links, dates[0]) if bound.comparison is None else None
    typed, wording = columns[column], links.wording
    if column in links.view.masked:  # no more is worked out, since its range would show
        return Condition(column, Comparison.EMPTY)
    # "Bought in 2024" names some event, and none of several dates is of that.
    events = [
        n
        for n in words
        if wording.chance_of_sort(n, "when") >= ALIKE and wording.is_verb(n) and not wording.is_idle(n)
    ]
    is_named = (
        any(links.strength(n, column) >= ALIKE for n in words)
        or links.meaning(column).of("date", "year") >= ALIKE
    )
    if events and len(suited) > 1 and not is_named:
        raise Unclear(*suited)
    if typed.kind is not ColumnKind.DATE:
        return Condition(
            column, bound.comparison or Comparison.EQUAL, tuple(str(each.year) for each in dates)
        )
    # An English question may have its day first, as its table does.
    is_numeric = _NUMERIC_DAY.search(bound.text) and not re.search(r"\d{4}-", bound.text)
    may_swap = is_numeric and all(0 < (each.day or 0) <= 12 for each in dates)
    if may_swap and links.wording.language == "en" and typed.day_first:
        dates = [replace(each, day=each.month, month=each.day) for each in dates]
    first, last = _days(Period(dates[0], dates[-1]), typed)
    if first > last:  # no such day
        return None
    if bound.comparison in (Comparison.OVER, Comparison.AT_MOST):
        return Condition(column, bound.comparison, (last.isoformat(),))
    if bound.comparison in (Comparison.UNDER, Comparison.AT_LEAST):
        return Condition(column, bound.comparison, (first.isoformat(),))
    if first == last:
        return Condition(column, Comparison.EQUAL, (first.isoformat(),))
    return Condition(column, Comparison.BETWEEN, (first.isoformat(), last.isoformat()))


def _days(period: Period, column: Column) -> tuple[date, date]:
    """The period's first and last day. With no year, it must fall in just one of the column's years."""
    least, greatest = (date.fromordinal(int(each or 1)) for each in (column.least, column.greatest))
    readings = sorted(
        {period.days(year) for year in range(least.year, min(greatest.year, least.year + 300) + 1)}
    )
    within = [(first, last) for first, last in readings if first <= greatest and least <= last]
    is_guess = len(readings) > 1 or not (period.start and period.start.year)
    if (
        len(within) > 1
        or not (within or len(readings) == 1)
        or (is_guess and within and within[0][0].year < least.year)
    ):
        raise Unclear
    return (within or readings)[0]


def _on_months(links: Links, given: Date) -> Condition | None:
    """A month where the table has a column of months, by number or by name."""
    if not given.month or given.day:
        return None
    names = {f" {name} " for name, number in (FULL_MONTHS | SHORT_MONTHS).items() if number == given.month}
    for n in (n for n in links.view.filled if n not in links.view.masked):
        typed = links.view.columns[n]
        if cells := [cell for cell in typed.categories if key_of(cell) in names]:
            return Condition(n, Comparison.EQUAL, tuple(cells))
        if typed.has_integers and (typed.greatest or 0) <= 12 and links.meaning(n).of("month") > ALIKE:
            return Condition(n, Comparison.EQUAL, (str(given.month),))
    return None

"""Figures and dates that no source states, and that follow from those it does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import combinations, islice, permutations

from dateutil.relativedelta import relativedelta

from retrieval.text.literals import Bound, Date, Kind, Literal, Quantity, Time, supports
from retrieval.text.literals.units import DAY, MINUTE, MONTH, UNITS
from retrieval.text.literals.values import NO_UNIT
from retrieval.text.patterns import any_word
from retrieval.text.words import fold

# Some pair of figures gives almost any small number, so the claim must say that it computes.
ADDS = re.compile(
    any_word(
        r"""total\w* sums? together combined altogether in_all overall adds?_up comes?_to both
        som\w+ junt[oa]s ao_todo conjunto ambos ambas"""
    )
)
_SUBTRACTS = re.compile(
    any_word(
        r"""than differ\w+ ahead behind margin exceed\w* gap left remain\w* short sav\w+ extra more less fewer
        (?:rose|fell|grew|dropped|increased|decreased|up|down|cut|raised)_(?:\w+_){0,3}?by
        a_mais a_menos (?:mais|menos|maior|menor)_(?:\w+_){0,3}?que diferenca rest\w+ falt\w+ sobr[ao]\w*
        a_frente atras margem vantagem super(?:a|ou)
        econom\w+ aument\w+ subiu caiu reduz\w+"""
    )
)
_SPANS = re.compile(
    any_word(
        r"""by apart between last\w+ took later earlier after before than
        entre dur\w+ depois antes apos lev\w+ adia\w+ atras\w+ antecip\w+"""
    )
)
BACKWARDS = re.compile(any_word(r"before prior earlier advance ago antes antecedencia anterior\w*"))
COMPARES = re.compile(
    any_word(r"than most least best worst \w{3,}est mais menos maior(?:es)? menor(?:es)? superior inferior")
)
_MOST_OPERANDS, _MOST_TERMS, _MOST_COMPARED = 10, 4, 4
_LEAP_YEAR = 2000  # stands in where no year is given


@dataclass(frozen=True)
class Mention:
    literal: Literal
    counts_back: bool = field(default=False, kw_only=True)  # as in "ten days before"
    passage: int | None = None  # None for what the asker said, and for the day of a message or meeting


@dataclass(frozen=True)
class Computation:
    """The arithmetic is right. The checker judges whether these are the operands that the claim means."""

    text: str
    operands: tuple[Mention, ...]
    meaning: str = ""  # in words, with whose figures they are: a model loses track of bare ones


def derive(wanted: Literal, mentions: Sequence[Mention], statement: str) -> Computation | None:
    """Finds how `wanted` follows from the mentions, preferring the first of them."""
    folded = fold(statement)
    if isinstance(wanted.value, Date):
        return next(_shifted_dates(wanted, mentions), None)
    if not isinstance(wanted.value, Quantity):
        return None
    alike = list(islice((m for m in mentions if amount_in(m.literal, wanted) is not None), _MOST_OPERANDS))
    ways = []
    if _SUBTRACTS.search(folded):
        ways.append(_differences(wanted, alike))
    if _SPANS.search(folded):
        ways.append(_spans(wanted, mentions))
    if ADDS.search(folded):
        groups = (group for size in range(2, _MOST_TERMS + 1) for group in combinations(alike, size))
        ways += [filter(None, (_total(wanted, group) for group in [*groups, alike]))]
        ways += [_products(wanted, alike, mentions)]
    return next((found for way in ways for found in way), None)


def amount_in(literal: Literal, like: Literal) -> float | None:
    """Returns the literal's amount in the unit of `like`, or None if they measure different things."""
    value, other = literal.value, like.value
    if not (isinstance(value, Quantity) and isinstance(other, Quantity)) or value.version or other.version:
        return None
    if value.unit == NO_UNIT and (other.unit == NO_UNIT or not value.counted):  # a cell under its header
        return value.number
    return value.amount / other.unit.factor if value.unit.base == other.unit.base else None


def _total(wanted: Literal, terms: Sequence[Mention]) -> Computation | None:
    amounts = [amount for each in terms if (amount := amount_in(each.literal, wanted)) is not None]
    return giving(wanted, sum(amounts), " + ", terms) if len(amounts) == len(terms) > 1 else None


def is_count(literal: Literal) -> bool:
    value = literal.value
    return (
        isinstance(value, Quantity)
        and literal.kind is Kind.NUMBER
        and bool(value.counted)
        and value.number > 1
    )


def count(wanted: Literal, items: Sequence[str], passages: Sequence[int]) -> Computation:
    text = f"count({', '.join(_few(items))}) = {wanted.text}"
    return Computation(text, tuple(Mention(wanted, number) for number in passages))


def size_of(literal: Literal) -> float | None:
    """A number by which literals of one kind are ordered."""
    if isinstance(literal.value, Quantity):
        return literal.value.amount
    return day.toordinal() if (day := _day(literal)) else None


def are_alike(mentions: Sequence[Mention]) -> bool:
    """Whether their sizes can be compared: one currency or measure, one period, and no version."""
    values = [each.literal.value for each in mentions]
    kinds = {(each.unit.base, each.period) if isinstance(each, Quantity) else None for each in values}
    return len(kinds) == 1 and not any(isinstance(each, Quantity) and each.version for each in values)


def in_order(mentions: Sequence[Mention]) -> Computation | None:
    """Orders the first few figures of the first kind that has two, the largest or latest first."""
    kinds: dict[object, dict[float, Mention]] = {}
    for each in mentions:
        if (size := size_of(each.literal)) is not None:
            value = each.literal.value
            kind = value.unit.base if isinstance(value, Quantity) else Kind.DATE
            kinds.setdefault(kind, {}).setdefault(size, each)
    for sizes in kinds.values():
        if len(sizes) > 1:
            ordered = tuple(sizes[size] for size in sorted(list(sizes)[:_MOST_COMPARED], reverse=True))
            return Computation(" > ".join(each.literal.text for each in ordered), ordered)
    return None


def _few(texts: Sequence[str]) -> Sequence[str]:
    return texts if len(texts) <= _MOST_OPERANDS else [*texts[: _MOST_OPERANDS - 1], "…"]


def giving(wanted: Literal, result: float, sign: str, operands: Sequence[Mention]) -> Computation | None:
    assert isinstance(wanted.value, Quantity)
    exact = replace(wanted, text="", value=replace(wanted.value, number=round(result, 6), bound=Bound.EXACT))
    if not supports(exact, wanted):
        return None
    return Computation(
        f"{sign.join(_few([each.literal.text for each in operands]))} = {wanted.text}", tuple(operands)
    )


def _differences(wanted: Literal, alike: Sequence[Mention]) -> Iterator[Computation]:
    for pair in permutations(alike, 2):
        larger, smaller = (amount_in(each.literal, wanted) or 0 for each in pair)
        if larger > smaller and (found := giving(wanted, larger - smaller, " - ", pair)):
            yield found


def _products(
    wanted: Literal, alike: Sequence[Mention], mentions: Sequence[Mention]
) -> Iterator[Computation]:
    for times in mentions[:_MOST_OPERANDS]:
        if isinstance(times.literal.value, Quantity) and times.literal.kind in (Kind.NUMBER, Kind.DURATION):
            for each in (each for each in alike if each is not times):
                result = times.literal.value.number * (amount_in(each.literal, wanted) or 0)
                if found := giving(wanted, result, " × ", [times, each]):
                    yield found


def _spans(wanted: Literal, mentions: Sequence[Mention]) -> Iterator[Computation]:
    """Yields the pairs of dates, or of times, that lie `wanted` apart."""
    if (
        wanted.kind is not Kind.DURATION
        or not isinstance(wanted.value, Quantity)
        or wanted.value.calendar == "business"
    ):
        return
    moments = [each for each in mentions if each.literal.kind in (Kind.DATE, Kind.TIME)][:_MOST_OPERANDS]
    for pair in permutations(moments, 2):
        for seconds in _seconds_between(pair[1].literal, pair[0].literal, wanted.value):
            if seconds > 0 and (found := giving(wanted, seconds / wanted.value.unit.factor, " - ", pair)):
                yield found


def _seconds_between(earlier: Literal, later: Literal, like: Quantity) -> list[float]:
    start, end = earlier.value, later.value
    if isinstance(start, Time) and isinstance(end, Time):
        return [MINUTE * (min(end.minutes) - min(start.minutes))]
    if not (isinstance(start, Date) and isinstance(end, Date)):
        return []
    first, last = _day(earlier, end.year), _day(later, start.year)
    if not (first and last):
        years = (
            (end.year or 0) - (start.year or 0) if start.parts.keys() == end.parts.keys() == {"year"} else 0
        )
        return [years * UNITS["year"].factor]
    if like.unit.factor < MONTH:
        return [DAY * (last - first).days]
    apart = relativedelta(last, first)
    return [] if apart.days else [MONTH * (12 * apart.years + apart.months)]


def _shifted_dates(wanted: Literal, mentions: Sequence[Mention]) -> Iterator[Computation]:
    assert isinstance(wanted.value, Date)
    if not (target := _day(wanted)):
        return
    starts = [(each, day) for each in mentions if (day := _day(each.literal, wanted.value.year))]
    for length in mentions[:_MOST_OPERANDS]:
        value = length.literal.value
        if (
            not (isinstance(value, Quantity) and value.unit.kind is Kind.DURATION)
            or value.calendar == "business"
        ):
            continue
        months, days = divmod(value.amount, MONTH) if value.unit.factor >= MONTH else (0, value.amount)
        sign, factor = ("-", -1) if length.counts_back else ("+", 1)
        for start, day in starts[:_MOST_OPERANDS]:
            try:
                result = day + factor * relativedelta(months=int(months)) + factor * timedelta(seconds=days)
            except (OverflowError, ValueError):
                continue
            if result.replace(year=target.year if wanted.value.year is None else result.year) == target:
                worked = f"{start.literal.text} {sign} {length.literal.text} = {wanted.text}"
                meaning = "" if length.counts_back else f"So that time ends on {wanted.text}."
                yield Computation(worked, (start, length), meaning)


def _day(literal: Literal, usual_year: int | None = None) -> date | None:
    value = literal.value
    if not (isinstance(value, Date) and value.day and value.month):
        return None
    try:
        return date(value.year or usual_year or _LEAP_YEAR, value.month, value.day)
    except ValueError:
        return None

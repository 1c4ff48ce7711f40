"""The figures and dates of a question, each with the words that compare with it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from assistant.answer.tables import grammar
from retrieval.tables.queries import Comparison
from retrieval.text.literals import Date, Kind, Literal, Quantity, extract
from retrieval.text.literals.numbers import ORDINALS
from retrieval.text.periods import with_months_marked

_RELATIVE = re.compile(
    r"\b(?:(?P<now>today|hoje)|(?P<step>this|last|next|[dn]?es[st]e|proximo) (?P<unit>year|month|ano|mes)"
    r"|(?P<unidade>ano|mes) (?P<passo>passado|que vem)"
    r"|(?P<way>next|last|past|proximos|ultimos) (?P<days>\d{1,3}) "
    r"(?P<length>days|dias|weeks|semanas|months|meses|years|anos))\b"
)


_DAYS_IN = {"w": 7, "s": 7, "m": 30.44, "y": 365.25, "a": 365.25}  # by the unit's first letter
_DECADE = re.compile(r"(?:(?<=decada de )|\b(?=\d{4}s))((?:19|20)\d0)s?\b")
_STEPS = {
    "last": -1,
    "passado": -1,
    "past": -1,
    "ultimos": -1,
    "next": 1,
    "proximo": 1,
    "proximos": 1,
    "que vem": 1,
}


_Found = tuple[int, int, Comparison | None, tuple[Quantity | Date, ...]]


def figures_in(text: str, folded: str, language: str, today: date) -> Iterator[_Found]:
    relative = [(*found.span(), _relative(found, today)) for found in _RELATIVE.finditer(folded)]
    for decade in _DECADE.finditer(folded):
        relative.append((*decade.span(), (Date(int(decade[1])), Date(int(decade[1]) + 9))))
    written = [
        (each.start, each.end, (each.value,))
        for each in extract(with_months_marked(text), language)
        if isinstance(each.value, Quantity | Date) and _is_value(each, folded)
        if not any(start < each.end and each.start < end for start, end, _ in relative)
    ]
    found, last = sorted([*relative, *written], key=lambda each: each[0]), 0
    while found:
        start, end, values = found.pop(0)
        comparison, start = _comparison(folded, last, start)
        if comparison is None and isinstance(values[0], Date) and folded.endswith(" by ", 0, start):
            comparison, start = Comparison.AT_MOST, start - len("by ")
        if comparison is None and folded.startswith("+", end):
            comparison = Comparison.AT_LEAST
        joint = grammar.RANGE_JOINT.fullmatch(folded, end, found[0][0]) if found else None
        if joint and (comparison is Comparison.BETWEEN or joint[0].strip() not in grammar.JOINS):
            _, end, (*_, high) = found.pop(0)
            values = _as_range(values[0], high)
        elif comparison is Comparison.BETWEEN:
            comparison = None
        for after, pattern in grammar.COMPARISONS_AFTER:
            if trailing := pattern.match(folded, end):
                comparison, end = after, trailing.end()
        yield start, end, Comparison.BETWEEN if len(values) > 1 else comparison, values
        last = end


def _is_value(literal: Literal, folded: str) -> bool:
    if isinstance(literal.value, Date):
        return literal.value.weekday is None
    is_compared = _comparison(folded, 0, literal.start)[0] is not None
    is_in_code = re.match(r"[-/]\w", folded[literal.end :]) or re.search(r"\w[-/]$", folded[: literal.start])
    is_article = folded[literal.start : literal.end] in ("one", "um", "uma") or literal.kind is Kind.DURATION
    is_loose = literal.loose and (is_article or folded[literal.start : literal.end] in ORDINALS)
    return is_compared or literal.kind is Kind.MONEY or not (is_loose or is_in_code)


def _comparison(folded: str, since: int, start: int) -> tuple[Comparison | None, int]:
    before = folded[:start].rstrip()
    for sign, comparison in grammar.SIGNS.items():
        if before.endswith(sign):
            return comparison, start
    for comparison, pattern in grammar.COMPARISONS:
        if found := pattern.search(f"{before} ", max(since, start - 60)):
            return comparison, found.start()
    return None, start


def _as_range(low: Quantity | Date, high: Quantity | Date) -> tuple[Quantity | Date, ...]:
    """Gives the first end what it leaves to the second, as in "between 1 and 15 March"."""
    if isinstance(high, Date) and isinstance(low, Quantity) and high.day and 1 <= low.number <= 31:
        low = Date(day=int(low.number), month=high.month)
    if isinstance(high, Date) and isinstance(low, Date):
        return replace(low, year=low.year or high.year), high
    ends = (Quantity(each.year or 0) if isinstance(each, Date) else each for each in (low, high))
    return tuple(sorted(ends, key=lambda each: each.number))


def _relative(found: re.Match[str], today: date) -> tuple[Quantity | Date, ...]:
    step = _STEPS.get(found["step"] or found["passo"] or found["way"], 0)
    if found["now"] or found["days"]:
        days = sorted(
            {
                today,
                today
                + timedelta(
                    round(step * int(found["days"] or 0) * _DAYS_IN.get((found["length"] or "")[:1], 1))
                ),
            }
        )
        return tuple(Date(day.year, day.month, day.day) for day in days)
    if (found["unit"] or found["unidade"]) in ("year", "ano"):
        return (Date(today.year + step),)
    year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
    return (Date(year, month + 1),)

"""The time that a question names: a day, a month, "since May", "the last meeting"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from retrieval.text.document_kinds import MEETING, MINUTES
from retrieval.text.literals import Date, Literal, extract
from retrieval.text.meetings import MAIL
from retrieval.text.patterns import accents_optional

_OCCASION = rf"(?:{MEETING}|{MINUTES}|{MAIL}|reunião|reuniões|sessão)"
_UNIT = r"(?!week|month|year|quarter|minute|day)"
# Each pattern gives the place of a meeting in its series, counted as in a list.
_PLACES = {
    -2: rf"\b(?:pen[uú]ltim[oa]|second[ -](?:to[ -])?last)(?= {_OCCASION})",
    -1: rf"\b(?:last|latest|most recent|previous)(?= {_UNIT}(?:[\w'’-]+ ){{0,4}}{_OCCASION})"
    rf"|\b[uú]ltim[oa](?= {_OCCASION}| vez)|\b(?:mais recente|passada)\b|\blast(?= (?:meet|met|time)\b)",
    0: rf"\b(?:first|primeir[oa])(?= (?:\w+ )?{_OCCASION})",
}
_DAYS_AGO = {r"today['’]s|de hoje": 0, r"(?:de )?anteontem": 2, r"yesterday(?:['’]s)?|(?:de )?ontem": 1}
_THIS_WEEK, _LAST_WEEK = r"this week|[dn]?est[ae] semana", r"last week|(?:[dn]a )?semana passada"
_THIS_MONTH, _LAST_MONTH = r"this month|[dn]?este mês", r"last month|(?:[dn]o )?mês passado"
_LEAD = r"(?: (?:the|o|dia|o dia|mês de))? $"
_SINCE = re.compile(rf"\b(?:since|after|desde|a partir d[eo]|depois d[eo]|após){_LEAD}", re.IGNORECASE)
_UNTIL = re.compile(rf"\b(?:before|until|antes d[eo]|até){_LEAD}", re.IGNORECASE)
_ON = re.compile(r"\b(?:(?:on|in|of|from|at|between|em|de|d[oa]|n[oa]|entre|the|dia) )+$", re.IGNORECASE)
_MONTH_IN_LOWER_CASE = re.compile(
    r"(?:(?<=\bin )|(?<=\bof )|(?<=\bthe )|(?<=\bsince )|(?<=\band )|(?<=\d ))(?:may|march)\b"
    r"|\b(?:may|march|mar)(?= \d)"
)
_SHORT_DAY = re.compile(r"(?<![\w/])(\d\d?)/(\d\d?)(?![\w/])")


@dataclass(frozen=True)
class Period:
    """From `start` to `end`, both included. Either may be open, and may lack its year or day."""

    start: Date | None
    end: Date | None

    @property
    def is_day(self) -> bool:
        return bool(self.start and self.start.day and self.start == self.end)

    def days(self, year: int) -> tuple[date, date]:
        """The first and last day, taking `year` where none was given."""
        year = next((each.year for each in (self.end, self.start) if each and each.year), year)
        first = _bounds(self.start, year)[0] if self.start else date.min
        last = _bounds(self.end, year)[1] if self.end else date.max
        if first > last and self.start and not self.start.year:  # "between November and February"
            first = _bounds(self.start, year - 1)[0]
        return first, last

    def swapped(self) -> "Period | None":
        """The other reading of a day such as 05/06."""
        if not (self.start and self.is_day and (self.start.day or 0) <= 12):
            return None
        other = replace(self.start, day=self.start.month, month=self.start.day)
        return Period(other, other)


@dataclass(frozen=True)
class When:
    rest: str  # the question without these words
    period: Period | None = None
    place: int | None = None  # -1 for the last
    is_numeric: bool = False  # its day and month are both numbers, so they may be the other way round


def read_when(question: str, language: str, today: date) -> When:
    for wording, first, last in _relative(today):
        if found := re.search(rf"\b(?:{accents_optional(wording)})(?:['’]s)?\b", question, re.IGNORECASE):
            ends = (Date(each.year, each.month, each.day) for each in (first, last))
            return When(_without(question, *found.span()), Period(*ends))
    place = None
    if re.search(rf"{_OCCASION}|\b(?:meet|met|reuni\w+)\b", question, re.IGNORECASE):
        for number, pattern in _PLACES.items():
            if found := re.search(pattern, question, re.IGNORECASE):
                question, place = _without(question, *found.span()), number
                break
    text = _SHORT_DAY.sub(lambda found: f"{found[1]:0>2}/{found[2]:0>2}", question)
    text = _MONTH_IN_LOWER_CASE.sub(lambda found: found[0].title(), re.sub(r"\bmarco\b", "março", text))
    dates = [(each, each.value) for each in extract(text, language) if isinstance(each.value, Date)]
    dates = [(each, value) for each, value in dates if value.month or value.quarter or value.half]
    return _dated(text, dates, place) if dates else When(question, place=place)


def _dated(text: str, dates: list[tuple[Literal, Date]], place: int | None) -> When:
    (first, start), (last, end) = dates[0], dates[-1]
    before, period = text[: first.start], Period(start, end)
    if len(dates) > 1:
        lead = _ON.search(before)
    elif lead := _SINCE.search(before):
        period = Period(start, None)
    elif lead := _UNTIL.search(before):
        period = Period(None, end)
    else:
        lead = _ON.search(before)
    rest = _without(text, lead.start() if lead else first.start, last.end)
    return When(rest, period, place, bool(re.match(r"\d\d?[/.-]\d", first.text)))


def _relative(today: date) -> Iterator[tuple[str, date, date]]:
    for wording, days in _DAYS_AGO.items():
        yield wording, today - timedelta(days), today - timedelta(days)
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    yield _THIS_WEEK, monday, today
    yield _LAST_WEEK, monday - timedelta(7), monday - timedelta(1)
    yield _THIS_MONTH, first, today
    yield _LAST_MONTH, (first - timedelta(1)).replace(day=1), first - timedelta(1)


def _bounds(given: Date, year: int) -> tuple[date, date]:
    year = given.year or year
    months = 1 if given.month else 3 if given.quarter else 6
    last = months * (given.month or given.quarter or given.half or 1)
    length = monthrange(year, last)[1]
    # A day that the month lacks, such as 30 February, gives a period with no day in it.
    if given.day and given.day > length:
        return date.max, date.min
    return date(year, last - months + 1, given.day or 1), date(year, last, given.day or length)


def _without(text: str, start: int, end: int) -> str:
    return re.sub(r" (?=[?,.])", "", " ".join(f"{text[:start]} {text[end:]}".split()))

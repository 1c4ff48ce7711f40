"""The time that a question names: a day, a month, "since May", "the last meeting"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from retrieval.text.document_kinds import MEETING, MINUTES
from retrieval.text.literals import Date, Literal, extract
from retrieval.text.literals.numbers import CARDINALS
from retrieval.text.meetings import MAIL
from retrieval.text.patterns import accents_optional
from retrieval.text.words import words

_OCCASION = rf"(?:{MEETING}|{MINUTES}|{MAIL}|reunião|reuniões|sessão)"
_UNIT = r"(?!week|month|year|quarter|minute|day)"
_COUNTS = {word: value for word, value in CARDINALS.items() if 1 < value <= 10} | {
    str(value): value for value in range(2, 11)
}
_COUNT = rf"(?: (?:{accents_optional('|'.join([*_COUNTS, 'três']))})\b)?"
# Each pattern gives the place of a meeting in its series, counted as in a list.
_PLACES = {
    -2: rf"\b(?:pen[uú]ltim[oa]|second[ -](?:to[ -])?last)(?= {_OCCASION})"
    rf"|\b(?:before (?:the )?last|antes da [uú]ltima)(?= {_OCCASION}| one|\W*$)",
    -1: rf"\b(?:last|latest|most recent|previous){_COUNT}(?= {_UNIT}(?:[\w'’-]+ ){{0,4}}{_OCCASION})"
    rf"|{_COUNT} ?\b[uú]ltim[oa]s?{_COUNT}(?= {_OCCASION}| vez)|\b(?:mais recente|passada)\b"
    r"|\blast(?= (?:meet|met|time)\b)",
    0: rf"\b(?:first|primeir[oa]s?){_COUNT}(?= (?:\w+ )?{_OCCASION})",
}
_DAYS_AGO = {r"today['’]s|de hoje": 0, r"(?:de )?anteontem": 2, r"yesterday(?:['’]s)?|(?:de )?ontem": 1}
_THIS_WEEK, _LAST_WEEK = r"this week|[dn]?est[ae] semana", r"last week|(?:[dn]a )?semana passada"
_THIS_MONTH, _LAST_MONTH = r"this month|[dn]?este mês", r"last month|(?:[dn]o )?mês passado"
_LEAD = r"(?: (?:the|o|dia|o dia|mês de))? $"
_SINCE = re.compile(rf"\b(?:since|after|desde|a partir d[eo]|depois d[eo]|após){_LEAD}", re.IGNORECASE)
_UNTIL = re.compile(rf"\b(?:before|until|antes d[eo]|até){_LEAD}", re.IGNORECASE)
_EXCLUDES = re.compile("after|before|antes|depois|após", re.IGNORECASE)
_JOINT = re.compile(r"(?: \w+)?(?: (?:and|to|until|through|e|a|até) | ?[-–] ?)(?:\w+ ){0,3}", re.IGNORECASE)
_TOPIC = re.compile(r"\b(?:about|regarding|concerning|sobre|a respeito)\b", re.IGNORECASE)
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
    excludes: bool = False  # the one end that it has, as in "after May"

    @property
    def is_day(self) -> bool:
        return bool(self.start and self.start.day and self.start == self.end)

    def days(self, year: int) -> tuple[date, date]:
        """The first and last day, taking `year` where none was given."""
        year = next((each.year for each in (self.end, self.start) if each and each.year), year)
        first = _bounds(self.start, year)[0] if self.start else date.min
        last = _bounds(self.end, year)[1] if self.end else date.max
        if self.excludes and self.start and first != date.max:
            return _bounds(self.start, year)[1] + timedelta(1), last
        if self.excludes and self.end and last != date.min:
            return first, _bounds(self.end, year)[0] - timedelta(1)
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
    count: int = 1  # 2 in "the last two meetings"


def read_when(question: str, language: str, today: date) -> When:
    for wording, first, last in _relative(today):
        if found := re.search(rf"\b(?:{accents_optional(wording)})(?:['’]s)?\b", question, re.IGNORECASE):
            start, end = (Date(each.year, each.month, each.day) for each in (first, last))
            return When(_without(question, *found.span()), Period(start, end))
    place, count = None, 1
    if re.search(rf"{_OCCASION}|\b(?:meet|met|reuni\w+)\b", question, re.IGNORECASE):
        for number, pattern in _PLACES.items():
            if found := re.search(pattern, question, re.IGNORECASE):
                question, place = _without(question, *found.span()), number
                count = max(_COUNTS.get(word, 1) for word in words(found[0]))
                break
    text = _SHORT_DAY.sub(lambda found: f"{found[1]:0>2}/{found[2]:0>2}", question)
    text = with_months_marked(text)
    dates = [(each, each.value) for each in extract(text, language) if isinstance(each.value, Date)]
    dates = [(each, value) for each, value in dates if _may_select(text, each, value)]
    return replace(_dated(text, dates) if dates else When(question), place=place, count=count)


def with_months_marked(question: str) -> str:
    """Gives "may", "march" and "marco" the capital or cedilla that a hasty asker leaves out of a month."""
    return _MONTH_IN_LOWER_CASE.sub(lambda found: found[0].title(), re.sub(r"\bmarco\b", "março", question))


def _may_select(text: str, written: Literal, given: Date) -> bool:
    """In "the last meeting about the June event", the date belongs to the topic."""
    before = text[: written.start]
    if not (given.month or given.quarter or given.half):
        return bool(given.year and re.search(rf"{_OCCASION} (?:of|in|de|em) $", before, re.IGNORECASE))
    head, *topic = _TOPIC.split(before, 1)
    if not topic or re.search(_OCCASION, topic[0] + text[written.end :], re.IGNORECASE):
        return True
    return not (re.search(_OCCASION, head, re.IGNORECASE) or before.endswith(" the "))


def _dated(text: str, dates: list[tuple[Literal, Date]]) -> When:
    first, start = dates[0]
    is_range = len(dates) > 1 and _JOINT.fullmatch(text, first.end, dates[1][0].start)
    if len(dates) > 1 and not is_range:  # the one that follows "meeting of", or else the first
        naming = (
            each for each in dates if re.search(rf"{_OCCASION}(?: \w+){{0,2}} $", text[: each[0].start])
        )
        first, start = next(naming, dates[0])
    last, end = dates[1] if is_range else (first, start)
    before, period = text[: first.start], Period(start, end)
    if not is_range and (lead := _SINCE.search(before)):
        period = Period(start, None, bool(_EXCLUDES.match(lead[0])))
    elif not is_range and (lead := _UNTIL.search(before)):
        period = Period(None, end, bool(_EXCLUDES.match(lead[0])))
    else:
        lead = _ON.search(before)
    rest = _without(text, lead.start() if lead else first.start, last.end)
    return When(rest, period, is_numeric=bool(re.match(r"\d\d?[/.-]\d", first.text)))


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
    months = 1 if given.month else 3 if given.quarter else 6 if given.half else 12
    last = months * (given.month or given.quarter or given.half or 1)
    length = monthrange(year, last)[1]
    # A day that the month lacks, such as 30 February, gives a period with no day in it.
    if given.day and given.day > length:
        return date.max, date.min
    return date(year, last - months + 1, given.day or 1), date(year, last, given.day or length)


def _without(text: str, start: int, end: int) -> str:
    return re.sub(r" (?=[?,.])", "", " ".join(f"{text[:start]} {text[end:]}".split()))

"""Dates, quarters and days of the week."""

import re

from retrieval.text.literals.numbers import CARDINALS, ORDINALS
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.values import Date, Kind
from retrieval.text.patterns import any_of


def _numbered(*calendars: str, first: int) -> dict[str, int]:
    return {name: number for names in calendars for number, name in enumerate(names.split(), first)}


FULL_MONTHS = _numbered(
    "january february march april may june july august september october november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    first=1,
)
SHORT_MONTHS = _numbered(
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "jan fev mar abr mai jun jul ago set out nov dez",
    first=1,
)
_MONTHS = FULL_MONTHS | SHORT_MONTHS | {"sept": 9}
WEEKDAYS = _numbered(
    "monday tuesday wednesday thursday friday saturday sunday",
    "segunda terca quarta quinta sexta sabado domingo",
    first=0,
)
_DAY_WORDS = {word: day for word, day in (CARDINALS | ORDINALS).items() if 0 < day <= 30}
_DAY_WORDS |= {f"vinte e {word}": 20 + day for word, day in CARDINALS.items() if 0 < day < 10}

_MONTH = rf"(?P<month>{any_of(_MONTHS)})\b\.?"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|°|o\b)?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_AND_YEAR = rf"(?:(?:,? (?:de |of )?|[/-]){_YEAR})?"
_SHORT_YEAR = r"(?P<year>(?:19|20)?\d\d)\b"
_RANK = rf"(?:[1-4](?:st|nd|rd|th|°|o)?|{any_of(ORDINALS)})"
_START, _END = r"(?<![\w/.,-])", r"(?![\w/]|[.,-]\d)"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"{_START}{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t(?=\d)|{_END})",
        rf"{_START}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{{4}}"
        rf"|(?<!\.)\d\d){_END}",
        rf"{_START}(?P<month>0[1-9]|1[0-2])/{_YEAR}{_END}",
        rf"{_START}(?P<first>\d\d)/(?P<second>\d\d){_END}",
        rf"{_START}(?:(?P<from_day>\d\d?)(?:-| (?:a|e|to|and) ))?{_DAY}(?: de | of "
        rf"|[ /-]){_MONTH}{_AND_YEAR}",
        rf"\b(?P<day>{any_of(_DAY_WORDS)}) (?:de|of) {_MONTH}{_AND_YEAR}",
        rf"\b{_MONTH} (?:the )?(?:(?P<from_day>\d\d?)(?:-| to | and ))?{_DAY}(?![\w%:]|[.,]\d){_AND_YEAR}",
        rf"\b{_MONTH}(?:,? (?:de |of )?|[/-]){_YEAR}",
        rf"\b{_MONTH}/{_SHORT_YEAR}",
        rf"\b[qt](?P<quarter>[1-4])(?:(?: of | de |[ /-]){_YEAR}|\b)",
        rf"\b(?P<quarter>[1-4])[tq] ?/?{_SHORT_YEAR}",
        rf"\b(?P<quarter>{_RANK})[ -](?:quarter|trimestre)\b{_AND_YEAR}",
        rf"\b(?P<half>{_RANK}) (?:semestre|half(?= of (?:the year|\d{{4}})))\b{_AND_YEAR}",
        rf"\b(?P<half>[12])s{_SHORT_YEAR}",
        rf"\bh(?P<half>[12]) {_YEAR}",
        rf"\b(?P<month>{any_of(FULL_MONTHS)})\b",
        rf"\b(?P<weekday>{any_of(WEEKDAYS)})s?(?P<feira>[- ]feiras?)?\b",
    )
]
_ANY_MONTH = re.compile(rf"{any_of(_MONTHS)}\b")
_ANY_SIGN = re.compile(rf"\d|quarter|trimestre|semestre|half|{any_of(WEEKDAYS)}")
_TWO_YEARS = re.compile(rf"{_START}{_YEAR}[-/](?P<next>\d\d){_END}")  # a financial or school year: 2016-17
_ORDINAL_OR_DAY = re.compile(r"$|[,.;:)]| (?:a|as|e|ou|ate|de manha|passada|que vem|d[ao]s?)\b")
_VERB_OR_MONTH = {"may", "march", "mar", "set", "out", "ago", "dez"}


def read_dates(scanner: Scanner) -> None:
    # Most sentences have no date, and these two searches spare them twenty.
    has_month = _ANY_MONTH.search(scanner.folded)
    if not (has_month or _ANY_SIGN.search(scanner.folded)):
        return
    for pattern in _PATTERNS:
        if not has_month and _MONTH in pattern.pattern:
            continue
        for found in scanner.find(pattern):
            if not (date := _date(scanner, found)):
                continue
            start, end = found.start(), found.start() + len(found[0].rstrip("."))
            if from_day := found.groupdict().get("from_day"):
                scanner.take(Kind.DATE, found.span("from_day"), Date(date.year, date.month, int(from_day)))
                start = found.start("day")
            scanner.take(Kind.DATE, (start, end), date)
    for found in scanner.find(_TWO_YEARS):
        if (year := int(found["year"]) + 1) % 100 == int(found["next"]):
            scanner.take(Kind.DATE, found.span("next"), Date(year=year))


def _date(scanner: Scanner, found: re.Match[str]) -> Date | None:
    written = {name: part for name, part in found.groupdict().items() if part}
    if "weekday" in written:
        weekday = WEEKDAYS[written["weekday"]]
        is_ordinal = weekday < 5 and written["weekday"].endswith("a") and "feira" not in written
        if is_ordinal and not _ORDINAL_OR_DAY.match(scanner.folded, found.end()):
            return None  # an ordinal, as in "segunda via" (second copy)
        return Date(weekday=weekday)
    if "month" in written and not _is_month(scanner, found):
        return None
    parts: dict[str, int] = {
        name: _number(written[name])
        for name in ("year", "month", "day", "quarter", "half")
        if name in written
    }
    if "first" in written:
        first, second = int(written["first"]), int(written["second"])
        if (usual := scanner.conventions.day_first) is None:
            usual = scanner.language == "pt" or written.get("mark") == "."
        day_first = first > 12 or (second <= 12 and usual)
        parts["day"], parts["month"] = (first, second) if day_first else (second, first)
    if parts.get("year", 100) < 100:
        parts["year"] += 2000 if parts["year"] < 70 else 1900
    highest = {"month": 12, "day": 31, "quarter": 4, "half": 2}
    return Date(**parts) if all(1 <= parts.get(name, 1) <= top for name, top in highest.items()) else None


def _is_month(scanner: Scanner, found: re.Match[str]) -> bool:
    """Whether the match names a month, since "May", "march", "out" and "Marco" are other words too."""
    month, as_written = found["month"], scanner.text[slice(*found.span("month"))]
    alone = found[0] == month
    if month == "marco":
        return not alone or "ç" in as_written.lower()
    if month == "janeiro":
        return not scanner.before(found.start("month")).endswith("rio de ")
    if month not in _VERB_OR_MONTH:
        return True
    if alone:
        return as_written.istitle() and bool(re.search(r"[a-z,] $|-$", scanner.before(found.start())))
    if month in ("may", "march", "mar") and as_written[0].isupper():
        return True
    has_day = found.groupdict().get("day") and found.start("day") < found.start("month")
    return "/" in found[0] or (scanner.language == "pt" and bool(has_day or found.groupdict().get("year")))


def _number(part: str) -> int:
    digits = re.match(r"\d+", part)
    return int(digits[0]) if digits else _MONTHS.get(part) or _DAY_WORDS[part]

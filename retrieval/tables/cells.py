"""One cell read as a figure or a date. What is ambiguous in a cell is settled by its column."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from retrieval.readers.base import Exact
from retrieval.text.literals.dates import FULL_MONTHS, SHORT_MONTHS, WEEKDAYS
from retrieval.text.literals.units import CURRENCY_SIGNS, UNITS
from retrieval.text.patterns import any_of
from retrieval.text.words import fold

_LONGEST = 48
_MOST_DIGITS = 20
_YEARS_AHEAD = 20  # a year of two digits that is further off is of the last century
_FOOTNOTE = re.compile(r"(?<=[\d%)])[*†⁰¹²³⁴-⁹]+$")
_SIGN = any_of(CURRENCY_SIGNS)
_FIGURE = re.compile(
    rf"(?P<open>[-−+(]?) ?(?P<before>{_SIGN})? ?(?P<inner>[-−(]?) ?"
    r"(?P<digits>\d[\d.,' ]*?|[.,]\d+)(?P<power>e[+-]\d\d)? ?(?P<scale>k|m|mn|bn|mil|million)??"
    rf" ?(?P<after>{_SIGN}|{any_of(UNITS)})? ?(?P<close>[-)]?)"
)
_SCALES = {"k": 3, "mil": 3, "m": 6, "mn": 6, "million": 6, "bn": 9}
_SPELLINGS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{3}}\1)*\d{{3}})(?:[{mark}]\d+)?",
    )
    for mark, group in (".,", ",.")
}
_MONTHS = FULL_MONTHS | SHORT_MONTHS | {"sept": 9}
_MONTH = rf"(?P<month>{any_of(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|o)?"
_YEAR = r"(?P<year>(?:1[6-9]|2[01])?\d\d)"
_FULL_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_GAP = r"(?: de |,? |[-/.])"
_CLOCK = re.compile(r"(?:t|,? (?:as |at |- )?)\d\d?[:h]\d\d[\d:.]* ?(?:[ap]m)? ?(?:z|utc|[+-][\d:]{2,5})?$")
_WEEKDAY = re.compile(rf"^(?:{any_of(WEEKDAYS)}(?:-feira)?|mon|tue|wed|thu|fri|sat|sun),? ")
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_FULL_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
        rf"{_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
        rf"{_MONTH} {_DAY},? {_FULL_YEAR}",
        rf"{_FULL_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_MONTH}{_GAP}{_FULL_YEAR}",
        rf"{_MONTH}/{_YEAR}",
        rf"(?P<month>\d\d)/{_FULL_YEAR}",
        rf"{_FULL_YEAR}-(?P<month>\d\d)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    )
]


@dataclass(frozen=True)
class Figure:
    values: dict[str, Decimal]  # by decimal mark; "1.234" has both, and they differ
    unit: str  # a currency's code, "%", or a unit as written
    places: dict[str, int]  # decimal places shown


def read_figure(cell: str) -> Figure | None:
    said = _FOOTNOTE.sub("", cell).replace("º", "°")
    found = _FIGURE.fullmatch(fold(said)) if len(cell) <= _LONGEST else None
    if not found or sum(map(str.isdigit, cell)) > _MOST_DIGITS:
        return None
    signs = found["open"] + found["inner"] + found["close"]
    if signs.count("(") != signs.count(")"):
        return None
    written, scale = found["before"] or found["after"] or "", found["scale"]
    if found["after"] == "m" and (found["before"] or said.endswith("M")):  # millions, and not metres
        written, scale = found["before"] or "", "m"
    power = int((found["power"] or "e0")[1:]) + _SCALES.get(scale, 0)
    values, places = {}, {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(found["digits"]) and abs(power) < _MOST_DIGITS:
            whole, _, fraction = found["digits"].partition(mark)
            value = Decimal(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}").scaleb(power)
            values[mark], places[mark] = -value if signs.strip("+") else value, len(fraction)
    unit = CURRENCY_SIGNS[written].base if written in CURRENCY_SIGNS else written
    return Figure(_exactly(cell, values, unit), unit, places) if values else None


def _exactly(cell: str, values: dict[str, Decimal], unit: str) -> dict[str, Decimal]:
    """Takes the file's own value, unless the format changed it by more than rounding, as to thousands."""
    if not (isinstance(cell, Exact) and isinstance(cell.value, Decimal)):
        return values
    own = cell.value * (100 if unit == "%" else 1)
    for scaled in (own, own / 1000, own / 10**6):
        if marks := [mark for mark, value in values.items() if abs(value - scaled) <= Decimal("0.5")]:
            return dict.fromkeys(marks, scaled)
    return values


def read_date(cell: str) -> dict[bool, date]:
    """Returns the date by whether its day comes first. 03/04/2025 has two that differ; no date has none."""
    if isinstance(cell, Exact) and isinstance(cell.value, date):
        return dict.fromkeys((True, False), cell.value)
    if len(cell) > _LONGEST:
        return {}
    text = _WEEKDAY.sub("", _CLOCK.sub("", fold(cell)))
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not found:
        return {}
    written, year = found.groupdict(), int(found["year"])
    year += 0 if year > 99 else 2000 if 2000 + year <= date.today().year + _YEARS_AHEAD else 1900
    if "first" in written:
        first, second = int(found["first"]), int(found["second"])
        readings = {True: (second, first), False: (first, second)}
    else:
        month = _MONTHS.get(found["month"]) or int(found["month"])
        readings = dict.fromkeys((True, False), (month, int(written.get("day", 1))))
    dates = {}
    for day_first, (month, day) in readings.items():
        with suppress(ValueError):
            dates[day_first] = date(year, month, day)
    return dates

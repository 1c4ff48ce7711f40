"""Times of day, and durations that are written like them."""

import re

from retrieval.text.literals.bounds import read_bound
from retrieval.text.literals.numbers import CARDINALS
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.units import HOUR, MINUTE, UNITS
from retrieval.text.literals.values import Kind, Quantity, Time
from retrieval.text.patterns import any_of

_NOON = 12 * 60
_HOUR_WORDS = any_of(word for word, hour in CARDINALS.items() if 0 < hour <= 12)
_MINUTE_WORDS = {"meia": 30, "thirty": 30, "trinta": 30, "quinze": 15, "fifteen": 15, "forty-five": 45}
_PART_OF_DAY = (
    r"[ap]\.m\b\.?|[ap]m\b|da (?:manha|tarde|noite|madrugada)|in the (?:morning|afternoon|evening)|at night"
)
_TIME = re.compile(
    rf"(?<![\w:.,$])(?P<hour>2[0-4]|[01]?\d|{_HOUR_WORDS})"
    r"(?:(?P<mark>[:h])(?P<minute>[0-5]\d)(?::[0-5]\d|min|h)?|(?P<hours>h| ?hs?\b| horas?| o'clock))?"
    rf"(?: (?:e )?(?P<spelled>{any_of(_MINUTE_WORDS)})\b(?! minut))?(?: ?(?P<part>{_PART_OF_DAY}))?(?![\w])"
)
_NAMED = re.compile(r"\b(?:(?P<noon>noon|midday|meio-dia)|midnight|meia-noite)(?P<half> e meia)?\b")
_CLOCK_BEFORE = re.compile(r"(?:\bàs|\bdas|\bà|\b(?:até|após|desde|entre) as) $", re.IGNORECASE)
_CLOCK_AFTER = re.compile(r"(?: (?:as|a|e|to|and) | ?- ?)\d\d?(?::\d\d|h\d\d)?(?P<part> ?[ap]\.?m\b|h\b)?")
_HOURS_AND_MINUTES = re.compile(r"(?<![\w:.,$])(\d{1,3})h([0-5]\d)(min|m)?(?!\w)")
_LASTS = re.compile(
    r"\b(?:dur(?:a|am|ou|aram|ara|ante|acao|ation)|lev(?:a|am|ou)|demor(?:a|am|ou)|last(?:s|ed)|takes?|took):?"
    r" (?:(?:e|foi|de|of|is|was|cerca|about|ate|up to|total|media) ){0,3}$"
)


def read_times(scanner: Scanner) -> None:
    for found in scanner.find(_HOURS_AND_MINUTES):
        before = scanner.before(found.start(), 70)
        if int(found[1]) > 24 or found[3] == "m" or _LASTS.search(before):
            bound = read_bound(before, scanner.folded[found.end() : found.end() + 40], scanner.language)
            lasting = Quantity(60 * int(found[1]) + int(found[2]), UNITS["min"], bound)
            scanner.take(Kind.DURATION, found.span(), lasting)
    for found in scanner.find(_NAMED):
        minutes = (_NOON if found["noon"] else 0) + (30 if found["half"] else 0)
        scanner.take(Kind.TIME, found.span(), Time(frozenset([minutes])))
    for found in scanner.find(_TIME):
        if _is_time(scanner, found):
            scanner.take(Kind.TIME, found.span(), Time(_readings(scanner, found), _duration(scanner, found)))


def _duration(scanner: Scanner, found: re.Match[str]) -> int | None:
    """The seconds that it stands for if it is no time of day. "Às 1h30" can only be one."""
    if found["part"] or not (found["mark"] == "h" or "h" in (found["hours"] or "")):
        return None
    if found["mark"] and _CLOCK_BEFORE.search(scanner.text[max(0, found.start() - 10) : found.start()]):
        return None
    hours = int(found["hour"]) if found["hour"].isdigit() else CARDINALS[found["hour"]]
    return HOUR * hours + MINUTE * int(found["minute"] or _MINUTE_WORDS.get(found["spelled"], 0))


def _is_time(scanner: Scanner, found: re.Match[str]) -> bool:
    if found["part"] or found["mark"] or found["hours"] == " o'clock":
        return True
    until = _CLOCK_AFTER.match(scanner.folded, found.end())
    if until and until["part"] and (found["hours"] or until["part"] != "h"):
        return True  # "9 to 5 pm", "8h-17h"
    announced = _CLOCK_BEFORE.search(scanner.text[max(0, found.start() - 10) : found.start()])
    ends_phrase = re.match(
        r"$|[,.;](?!\d)| (?:as|e|de|do|em)\b", scanner.folded[found.end() : found.end() + 5]
    )
    return bool(announced and (found["hours"] or found["spelled"] or ends_phrase))


def _readings(scanner: Scanner, found: re.Match[str]) -> frozenset[int]:
    hour = int(found["hour"]) if found["hour"].isdigit() else CARDINALS[found["hour"]]
    minutes = 60 * hour + int(found["minute"] or _MINUTE_WORDS.get(found["spelled"], 0))
    if part := found["part"]:
        is_morning = re.match(r"a\.?m|da ma|in the m", part) or (
            hour == 12 and part.endswith(("noite", "night"))
        )
        return frozenset([minutes % _NOON + (0 if is_morning else _NOON)])
    on_long_clock = found["hour"].isdigit() and (scanner.language == "pt" or found["hour"][0] == "0")
    if hour > 12 or on_long_clock:
        return frozenset([minutes % (2 * _NOON)])
    return frozenset([minutes % _NOON, minutes % _NOON + _NOON])

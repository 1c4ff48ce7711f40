"""Numbers with what they measure: amounts, shares, durations, rates and ranges."""

import re
from dataclasses import dataclass, replace

from retrieval.text.literals.bounds import read_bound
from retrieval.text.literals.context import accounting_span, flow_of, scaled, version_of
from retrieval.text.literals.numbers import AND_A_HALF, NUMBER_START, ORDINALS, read_number
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.units import CURRENCY_SIGNS, DEGREES, FREQUENCIES, PERIODS, UNITS
from retrieval.text.literals.values import NO_UNIT, Bound, Date, Kind, Quantity, Unit
from retrieval.text.patterns import any_of
from retrieval.text.words import STOP_WORDS, stem

_CURRENCY = re.compile(rf"(?:(?<![a-z])|(?=[$€£]))({any_of(CURRENCY_SIGNS)}) {{0,2}}[-(]?$")
UNIT = re.compile(
    r"[ -]?(?:de )?(?:(business|working|calendar|consecutive)[ -]|(?:more|additional|full) )?"
    rf"({any_of(UNITS)})(?:(?<![a-z0-9])|(?![a-z0-9]))(?: (uteis|util|corridos?|consecutivos)\b)?"
)
_RATE = re.compile(
    rf"(?: [a-z]+){{0,2}}?(?:(?: ?/ ?| (?:per|an?|each|every|por|ao|a cada) )({any_of(PERIODS)})"
    rf"| ({any_of(FREQUENCIES)}))\b"
)
_FREQUENCY = re.compile(rf"\b{any_of(FREQUENCIES)}\b")
_RATE_BEFORE = re.compile(rf"\b({any_of(FREQUENCIES)}):? (?:[a-z]+:? ){{0,5}}$")
_ORDINAL = re.compile(rf"\b{any_of(ORDINALS)}\b")
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th)\b")
_MINUS = re.compile(r"(?:(?:^|[\s(:=])-|\bminus |\bnegative )$")
_BELOW_ZERO = re.compile(r" (?:negativos?|below zero|abaixo de zero)\b")
_NEXT_WORD = re.compile(r"[ -]([a-z]+)")
_RANGE_JOINT = re.compile(r" ?- ?|-? (?:to|a|ate|and|e|or|ou|para) ")
_SUM_JOINT = re.compile(r",? (?:and |e )?")
_LARGEST_LOOSE_COUNT = 10
_YEARS = range(1500, 2200)
_PERCENT = UNITS["%"]
_SIGNED = (Kind.NUMBER, Kind.MONEY, Kind.PERCENT)


@dataclass(frozen=True)
class _Figure:
    start: int
    end: int
    quantity: Quantity
    scale: int


def read_quantities(scanner: Scanner) -> None:
    text = scanner.unread()
    figures: list[_Figure] = []
    position = 0
    while found := NUMBER_START.search(text, position):
        figure = _read(scanner, text, found.start(), figures[-1].end if figures else 0)
        position = max(found.end(), figure.end if figure else 0)
        if figure:
            figures[-1:] = _joined(scanner, figures[-1], figure) if figures else [figure]
    last_version_end = None
    for figure in figures:
        if version := version_of(scanner, figure.start, figure.end, last_version_end):
            figure = replace(figure, quantity=replace(figure.quantity, version=version, counted=""))
            last_version_end = figure.end
        _take(scanner, figure)
    for found in scanner.find(_FREQUENCY):
        period = Quantity(FREQUENCIES[found[0]], UNITS["second"])
        scanner.take(Kind.DURATION, found.span(), period, loose=True)
    for found in scanner.find(_ORDINAL):
        rank = Quantity(ORDINALS[found[0]], counted=_counted(scanner, found.end()))
        scanner.take(Kind.NUMBER, found.span(), rank, loose=True)


def _read(scanner: Scanner, text: str, start: int, earliest: int) -> _Figure | None:
    sign = _CURRENCY.search(text, max(earliest, start - 7), start) if not text[start].isalpha() else None
    unit = CURRENCY_SIGNS[sign[1]] if sign else NO_UNIT
    number = read_number(text, start, _decimal_mark(scanner, unit, text[start : start + 4]), money=bool(sign))
    if number is None:
        return None
    value, end, written, calendar = number.value, number.end, text[start : number.end], ""
    end = _past_repetition(text, end, value)
    if sign:
        start = sign.start()
        if sign[0].endswith("(") and text.startswith(")", end):  # "R$ (73.400)" is never an aside
            value, end = -value, end + 1
    elif (named := UNIT.match(text, end)) and _is_unit(scanner, written, named):
        unit, end = UNITS[named[2]], named.end()
        if days := named[1] or named[3]:
            calendar = "business" if days in ("business", "working", "uteis", "util") else "calendar"
        if half := AND_A_HALF.match(text, end):
            value, end = value + 0.5, half.end()
    elif written in ("a", "an", "meio", "meia"):
        return None
    elif number.is_share and not written[0].isdigit():
        value, unit = 100 * value, _PERCENT
    elif ending := _ORDINAL_ENDING.match(text, end) or (named and named[0] == "°" and named):
        end = ending.end()

    before = text[max(earliest, start - 10) : start]
    if below_zero := _BELOW_ZERO.match(text, end):
        value, end = -value, below_zero.end()
    elif (minus := _MINUS.search(before)) and _can_be_negative(scanner, start - len(minus[0].lstrip(" (:="))):
        value, start = -value, start - len(minus[0].lstrip(" \n(:="))
    elif sign and sign[0].endswith("-"):
        value = -value
    around = scanner.before(start, 70), scanner.folded[end : end + 40]
    counted = _counted(scanner, end) if unit is NO_UNIT else ""
    bound = read_bound(*around, scanner.language)
    quantity = Quantity(value, unit, bound, _period(*around, unit), calendar, counted)
    return _Figure(start, end, quantity, number.scale)


def _past_repetition(text: str, end: int, value: float) -> int:
    """Returns `end` moved past a repetition of the number in brackets, as in "30 (trinta) dias"."""
    if text.startswith(" (", end) and NUMBER_START.match(text, end + 2):
        again = read_number(text, end + 2, ",")
        if again and again.value == value and text.startswith(")", again.end):
            return again.end + 1
    return end


def _decimal_mark(scanner: Scanner, unit: Unit, digits: str) -> str:
    """Picks the decimal mark by currency, else by language: "R$ 1.500" and "$1,500" are always thousands."""
    if unit.base == "BRL" and "." in digits:
        return ","
    if unit.base in ("USD", "GBP") and "," in digits:
        return "."
    return "," if scanner.language == "pt" else "."


def _is_unit(scanner: Scanner, number: str, unit: re.Match[str]) -> bool:
    name = unit[2]
    if name == "°":
        return scanner.language != "pt" and scanner.text[unit.end() - 1] != "ª"  # 3º is an ordinal
    if number[-1].isdigit():
        return name != "ha" or scanner.text[unit.start(2) : unit.end(2)] == "ha"
    if number in ("a", "an"):
        is_rate = re.search(r"\b(?:once|twice|times) $", scanner.before(unit.start() - len(number)))
        return (
            scanner.language == "en"
            and not is_rate
            and len(name) > 2
            and name not in ("second", "real", "degree")
        )
    return len(name) > 2 or name in ("kg", "km", "cm", "%")


def _can_be_negative(scanner: Scanner, dash: int) -> bool:
    """Whether the dash can be a minus sign. After a digit, as in "10 -15", it marks a range."""
    return not scanner.before(dash, 3).rstrip()[-1:].isdigit()


def _period(before: str, after: str, unit: Unit) -> float | None:
    if (rate := _RATE.match(after)) and not re.match(r" (?:and|or|e|ou)\b", after):
        return PERIODS[rate[1]] if rate[1] else FREQUENCIES[rate[2]]
    earlier = _RATE_BEFORE.search(before) if unit.kind is Kind.MONEY else None
    return FREQUENCIES[earlier[1]] if earlier else None


def _counted(scanner: Scanner, end: int) -> str:
    word = _NEXT_WORD.match(scanner.folded, end)
    return stem(word[1], scanner.language) if word and word[1] not in STOP_WORDS[scanner.language] else ""


def _joined(scanner: Scanner, first: _Figure, second: _Figure) -> list[_Figure]:
    """Merges two adjacent figures into a sum ("1 hour and 30 minutes"), or marks them as a range's ends.

    Figures that are neither are returned unchanged.
    """
    between = scanner.folded[first.end : second.start]
    low, high = first.quantity, second.quantity
    written = scanner.folded[second.start : second.end]
    if low.unit is not NO_UNIT and re.fullmatch(r"(?:[a-z]* )*(?:an?|por) [a-z]+", between + written):
        return [first]  # the period of a rate: "$5 a month"
    opening = scanner.before(first.start, 10)
    is_between = opening.endswith(("between ", "entre "))
    same_measure = low.unit.base == high.unit.base or high.unit.base == "any currency"
    smaller = same_measure and low.unit.factor > high.unit.factor and high.amount < low.unit.factor
    if smaller and not is_between and _SUM_JOINT.fullmatch(between):
        total = replace(low, number=low.number + high.amount / low.unit.factor, period=high.period)
        return [replace(first, end=second.end, quantity=total)]
    if not _RANGE_JOINT.fullmatch(between) or (between in (" and ", " e ") and not is_between):
        return [first, second]
    if first.scale == 1 and low.number * second.scale <= high.number * (1 if is_between else 10):
        low = replace(low, number=low.number * second.scale)
    if low.unit is NO_UNIT or (low.unit is DEGREES and high.unit.base == DEGREES.base):
        low = replace(low, unit=high.unit, calendar=high.calendar, counted=high.counted)
    elif high.unit is NO_UNIT and low.unit.kind is Kind.MONEY:
        high = replace(high, unit=low.unit, counted="")
    low = replace(low, period=low.period or high.period)
    is_change = between in (" para ", " or ", " ou ") or (between == " to " and opening.endswith("from "))
    if not is_change and low.unit.base == high.unit.base and low.amount < high.amount:
        low, high = replace(low, bound=Bound.AT_LEAST), replace(high, bound=Bound.AT_MOST)
    return [replace(first, quantity=low), replace(second, quantity=high)]


def _take(scanner: Scanner, figure: _Figure) -> None:
    quantity, span = figure.quantity, (figure.start, figure.end)
    written = scanner.folded[figure.start : figure.end]
    is_year = quantity.unit is NO_UNIT and bool(re.fullmatch(r"\d{4}", written)) and int(written) in _YEARS
    if quantity.unit.kind in _SIGNED and re.search(r"\d", written):
        if not is_year and (bracketed := accounting_span(scanner, *span)):
            quantity, span = replace(quantity, number=-abs(quantity.number)), bracketed
        if figure.scale == 1 and not quantity.version and not _ORDINAL_ENDING.search(written):
            quantity = scaled(scanner, span, quantity, may_be_year=is_year)
        quantity = replace(quantity, flow=flow_of(scanner, *span))
    if is_year and quantity.printed is None:
        scanner.take(Kind.DATE, span, Date(year=int(written)))
        return
    small_count = quantity.unit is NO_UNIT and written.isalpha() and quantity.number <= _LARGEST_LOOSE_COUNT
    idiom = written in ("half", "metade", "um dia", "one day") or written.startswith(("a ", "an "))
    scanner.take(quantity.unit.kind, span, quantity, loose=small_count or idiom)

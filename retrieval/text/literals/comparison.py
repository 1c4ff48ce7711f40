"""Comparing literals by value."""

import math
import re
from dataclasses import replace

from retrieval.text.literals.units import DAY, DEGREES, YEAR
from retrieval.text.literals.values import NO_UNIT, Bound, Date, Flow, Kind, Literal, Quantity, Time

_CONVERSION_ERROR = 0.02
_DEGREE_ERROR = 0.6
_ESTIMATE_ERROR = 0.05
_ROUNDED_DOWN = 1.25  # "over 100" is a fair report of 120, and not of 500
_SHORTEST_TELEPHONE = 8
_POUNDS = re.compile(r"(?i)\b(?:pound|libra)s?\b")  # a weight, or money


def supports(source: Literal, claim: Literal) -> bool:
    """Whether `source` says all that `claim` does: "5 May 2024" supports "May 2024", and not the reverse."""
    match source.value, claim.value:
        case Quantity() as said, Quantity() as claimed:
            return _terms_agree(said, claimed) and _figure_follows(source.text, said, claim.text, claimed)
        case Date() as said, Date() as claimed:
            as_written = source.text == claim.text and "/" in claim.text
            return as_written or claimed.parts.items() <= _implied_parts(said).items()
        case Time() as said, Time() as claimed:
            return bool(said.minutes & claimed.minutes)
        case str() as said, str() as claimed:
            return source.kind is claim.kind and _spelling_follows(said, claimed, claim.kind)
    return bool(_other_readings(source) & _other_readings(claim))


def label_keys(literal: Literal) -> set[object]:
    """Keys for an index. What supports a name has all of its keys, and what supports a code has one."""
    if not isinstance(literal.value, str):
        return {*_other_readings(literal)}
    if literal.kind is Kind.NAME:
        return {*literal.value.split()}
    return {literal.value.removeprefix("v")[-_SHORTEST_TELEPHONE:], *_other_readings(literal)}


def same_value(first: Literal, second: Literal) -> bool:
    """Whether they are two spellings of one thing, such as "24 meses" and "two years"."""
    return comparable(first, second) and supports(first, second) and supports(second, first)


def comparable(first: Literal, second: Literal) -> bool:
    """Whether one could stand in the other's place: two prices, two weights, two codes of one series."""
    if first.kind is not second.kind:
        return False
    match first.value, second.value:
        case Quantity() as one, Quantity() as other:
            if first.kind is Kind.NUMBER:
                return one.counted == other.counted or not (one.counted and other.counted)
            return first.kind is not Kind.MEASURE or one.unit.base == other.unit.base
        case Date() as one, Date() as other:
            return bool(_implied_parts(one).keys() & _implied_parts(other).keys())
        case str() as one, str() as other if first.kind is Kind.CODE:
            return re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)
    return True


def conflicts(first: Literal, second: Literal) -> bool:
    """Whether the two values are incompatible. The caller must check that they describe the same thing."""
    if not comparable(first, second) or supports(first, second) or supports(second, first):
        return False
    if isinstance(first.value, Date) and isinstance(second.value, Date):
        one, other = _implied_parts(first.value), _implied_parts(second.value)
        return any(one[part] != other[part] for part in one.keys() & other.keys())
    return True


def _terms_agree(said: Quantity, claimed: Quantity) -> bool:
    if said.period and claimed.period and said.period != claimed.period:
        return False
    if claimed.calendar and claimed.calendar != (said.calendar or "calendar"):
        return False
    if {said.flow, claimed.flow} == {Flow.GAIN, Flow.LOSS} and min(said.number, claimed.number) > 0:
        return False
    return said.bound.side * claimed.bound.side >= 0


def _figure_follows(source: str, said: Quantity, claim: str, claimed: Quantity) -> bool:
    if source == claim and (said.unit == claimed.unit or said.printed is not None):
        return True
    if (said.version or claimed.version) and all(re.fullmatch(r"\d+\.\d+", each) for each in (source, claim)):
        return _as_version(source) == _as_version(claim)
    if (said.unit.base, claimed.unit.base) == ("GBP", "kg") and _POUNDS.search(claim):
        return math.isclose(said.number, claimed.number)
    if said.number < 0 < claimed.number and claimed.flow in (Flow.LOSS, Flow.OUT):
        said = replace(said, number=-said.number, printed=said.printed and -said.printed)
    elif claimed.number < 0 < said.number and said.flow is Flow.LOSS:
        claimed = replace(claimed, number=-claimed.number)
    # Only a bare number repeats a scaled cell: "$820" is not 820 thousand dollars.
    repeats = claimed.unit is NO_UNIT and claimed.number == said.printed
    return repeats or _amount_follows(said, claimed)


def _as_version(written: str) -> str:
    return written.removeprefix("v").removesuffix(".0")


def _amount_follows(said: Quantity, claimed: Quantity) -> bool:
    units = {said.unit, claimed.unit}
    bases = {unit.base for unit in units}
    if NO_UNIT in units or (DEGREES in units and len(bases) == 1):
        # A bare number may be a cell whose unit is in the header, but not if a counted noun follows it.
        if len(units) > 1 and Kind.MEASURE not in (said.unit.kind, claimed.unit.kind) and said.counted:
            return False
        had, wanted = said.number, claimed.number
    elif len(bases) == 1 or ("any currency" in bases and said.unit.kind is claimed.unit.kind):
        had, wanted = said.amount, claimed.amount
    else:
        return False
    if math.isclose(had, wanted, rel_tol=1e-12):
        return True
    if len(bases) > 1:
        return False
    if bases == {"second"} and math.isclose(max(had, wanted) / (365 * DAY), min(had, wanted) / YEAR):
        return max(unit.factor for unit in units) == YEAR and min(unit.factor for unit in units) == DAY
    if {unit.system for unit in units} == {"", "imperial"}:
        slack = _DEGREE_ERROR if bases == {DEGREES.base} else 0
        return math.isclose(had, wanted, rel_tol=_CONVERSION_ERROR, abs_tol=slack)
    return not said.bound.side and _rounds(had, wanted, claimed.bound)


def _rounds(had: float, wanted: float, bound: Bound) -> bool:
    if bound is Bound.OVER:
        return wanted < had <= wanted * _ROUNDED_DOWN
    if bound is Bound.UNDER:
        return had < wanted <= had * _ROUNDED_DOWN
    # "4.98 million" may become "about 5 million"; "about 5.03 million" is a new figure.
    is_rounder = len(f"{wanted:.6f}".replace(".", "").strip("0")) < len(
        f"{had:.6f}".replace(".", "").strip("0")
    )
    return bound is Bound.ABOUT and is_rounder and math.isclose(had, wanted, rel_tol=_ESTIMATE_ERROR)


def _implied_parts(date: Date) -> dict[str, int]:
    parts = date.parts
    if date.month:
        parts["quarter"] = (date.month + 2) // 3
    if "quarter" in parts:
        parts["half"] = (parts["quarter"] + 1) // 2
    return parts


def _spelling_follows(said: str, claimed: str, kind: Kind) -> bool:
    if kind is Kind.NAME:
        return set(claimed.split()) <= set(said.split())
    if kind is Kind.LINK:
        return claimed in (said, said.partition("/")[0])
    if re.fullmatch(r"v?\d+(?:\.\d+)+", said):
        return said.removeprefix("v") == claimed.removeprefix("v")
    without_area_code = claimed.isdigit() and len(claimed) >= _SHORTEST_TELEPHONE and said.endswith(claimed)
    return said == claimed or without_area_code


def _other_readings(literal: Literal) -> set[tuple[str, float]]:
    """Returns (unit, value) readings for comparing across kinds: "2000" may be a year or a count."""
    match literal.value:
        case Date(year=year, day=day, month=month):
            alone = year if literal.value == Date(year=year) else day if month else None
            return {("number", alone)} if alone else set()
        case Time(duration=int() as duration):
            return {("second", duration)}
        case Quantity(version=version) if version:
            return {(f"version {version}", 0)}
        case Quantity(unit=unit, counted=counted) as quantity if not counted or quantity.number > 31:
            return {(unit.base or "number", round(quantity.amount, 6))}
        case str() as code if literal.kind is Kind.CODE and re.fullmatch(r"v\d+\.\d+", code):
            return {(f"version {_as_version(code)}", 0)}
        case str() as code if literal.kind is Kind.CODE and code.isdecimal() and len(code) < 16:
            return {("number", int(code))}
    return set()

"""What a document settles once for all its figures: the order of its dates and the scale of its amounts."""

import re
from collections.abc import Iterable

from retrieval.text.literals.units import CURRENCY_SIGNS, UNITS
from retrieval.text.literals.values import Conventions, Kind, Unit
from retrieval.text.patterns import any_of
from retrieval.text.words import fold

_NUMERIC_DATE = re.compile(
    r"(?<![\w/.,-])(?:(\d\d?)(?:/(\d\d?)/(?:[12]\d)?\d\d|([-.])(\d\d?)\3[12]\d{3})|(\d\d)/(\d\d))"
    r"(?![\w/]|[.,-]\d)"
)
_CURRENCIES = CURRENCY_SIGNS | {
    name: unit for name, unit in UNITS.items() if unit.kind is Kind.MONEY and unit.factor == 1
}
_CURRENCY = rf"(?<![a-z]){any_of(_CURRENCIES)}(?:(?<![a-z])|(?![a-z]))"
_SCALES = {
    name: scale
    for names, scale in {
        "thousand thousands mil milhar milhares k 000 000s": 10**3,
        "million millions milhao milhoes mi m mm mn": 10**6,
        "billion billions bilhao bilhoes bi bn": 10**9,
    }.items()
    for name in names.split()
}
_SCALE = re.compile(
    rf"(?P<opening>\b(?:in|em) |\(|)(?:(?P<before>{_CURRENCY}),? ?(?:in |em |x ?)?)?"
    rf"(?P<mark>['’]?)(?<![a-z\d.,])(?P<scale>{any_of(_SCALES)})\b"
    rf"(?:,? (?:of |de )?(?:u\.s\. )?(?P<after>{_CURRENCY}))?"
    # Anything else would make it prose: "in thousands of homes".
    r"(?= ?(?:$|[).,;:|*_\]—–-]|(?:except|exceto|unless|salvo)\b))"
)
_OF_FIGURES = re.compile(
    r"\b(?:figures|amounts|values|numbers|expressed|stated|valores|cifras|montantes|numeros|express[oa]s)\b"
)
_AFTER_A_NUMBER = re.compile(r"(?:\d|\b(?:an?|one|two|um|dois|few|several|of|de)) ?$")
_LABELLED_FIGURE = re.compile(r": [^a-z\d]{0,3}(?:[a-z]{1,3}\W{1,3})?(?!000)\d")
_LONGEST_NOTE = 200


def conventions_of(text: str, language: str) -> Conventions:
    """Reads a text's conventions. Where it gives two orders or two scales, neither is taken."""
    stated = {scale for line in text.splitlines() if (scale := _scale_of_line(line))}
    scales, currencies = {scale for scale, _ in stated}, {unit for _, unit in stated if unit}
    day_first = order_of_dates([text], language)
    if len(scales) != 1 or len(currencies) > 1:
        return Conventions(day_first)
    return Conventions(day_first, scales.pop(), next(iter(currencies), None))


def order_of_dates(texts: Iterable[str], language: str) -> bool | None:
    """Whether the dates that can be read only one way put the day first. None unless they all agree."""
    whole: set[bool] = set()
    yearless: set[bool] = set()
    for text in texts:
        for found in _NUMERIC_DATE.finditer(text):
            first, second = int(found[1] or found[5]), int(found[2] or found[4] or found[6])
            if not 1 <= min(first, second) <= 12 < max(first, second) <= 31:
                continue
            if found[1]:
                whole.add(first > 12)
            elif first > 12 or language == "en":  # in Portuguese, 03/25 is March 2025
                yearless.add(first > 12)
    orders = whole or yearless  # 15/10 may be a score, so it never outweighs a whole date
    return orders.pop() if len(orders) == 1 else None


def scale_of_label(label: str) -> tuple[int, Unit | None] | None:
    """The scale and currency in a folded header, such as "revenue (usd thousands)"."""
    found = _statement(label)
    return _scale(found) if found else None


def _scale_of_line(line: str) -> tuple[int, Unit | None] | None:
    if len(line) > _LONGEST_NOTE:
        return None
    line = fold(line).strip()
    # A column's header speaks only for its column.
    if line.strip("| ").count("|") or "\t" in line or _LABELLED_FIGURE.search(line):
        return None
    if not (found := _statement(line)):
        return None
    before = line[: found.start()]
    is_apart = re.search(r"^\W*$|[(\[,:.—–-] ?$", before) or found["opening"] == "("
    is_title = (found["before"] or found["after"]) and not line.endswith(".")
    return _scale(found) if is_apart or is_title or _OF_FIGURES.search(before) else None


def _statement(text: str) -> re.Match[str] | None:
    for found in _SCALE.finditer(text):
        scale, has_currency = found["scale"], found["before"] or found["after"]
        if not found["opening"] and not found["before"] and _AFTER_A_NUMBER.search(text[: found.start()]):
            continue  # an amount: "5 million dollars"
        if scale.startswith("000"):
            is_stated = has_currency or found["mark"] or found["opening"]
        else:  # "Length (m)" is in metres
            is_stated = has_currency or (found["opening"] and len(scale) > 2)
        if is_stated:
            return found
    return None


def _scale(found: re.Match[str]) -> tuple[int, Unit | None]:
    return _SCALES[found["scale"]], _CURRENCIES.get(found["before"] or found["after"])

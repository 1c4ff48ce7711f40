"""Phone numbers have no check digit: their shape or their label must tell them from other numbers."""

import re
from collections.abc import Iterator

import phonenumbers

from defense.personal.kinds import DataType
from defense.personal.labels import SOMETHING_ELSE, label_of

_NUMBER = re.compile(
    r"(?<![\w+/-])(?<!\d[.,:])(?P<number>(?:\(?\+ ?\d{1,3}\)?[ .-]?)?(?:(?:\d{1,3}[ .-])?\(\d{1,4}\)[ .-]?)?"
    r"\d(?:[ .-]?\d){5,14})(?: ?(?:x|ext\.? ?)\d{1,5})?(?![\w%@]|[.,:-]\d)"
)
_NATIONAL_SHAPES = {
    "BR": re.compile(
        r"\(0?\d\d\)[ -]?(?:9[ .]?)?\d{4}[ .-]?\d{4}|0?\d\d[ -](?:9[ .]?\d{4}[ -]?|\d{4}-)\d{4}"
    ),
    "US": re.compile(r"(?:1[ .-])?(?:\(\d{3}\)[ -]?\d{3}[ .-]|\d{3}([.-])\d{3}\1)\d{4}"),
}
_NEEDS_NO_AREA = re.compile(r"9\d{4}-\d{4}|0[38]00[ .-]\d{2,3}[ .-]?\d{4}")
_DATE_OR_AMOUNT = re.compile(
    r"(?:(?:19|20)\d\d([.-])[01]\d\1[0-3]\d|[0-3]?\d([.-])[0-3]?\d\2(?:19|20)\d\d)(?: \d\d?)?"
    r"|(?:19|20)\d\d[ -](?:19|20)\d\d|\d{1,3}(?:\.\d{3})+(?:-\d\d?)?|\d+\.\d\d?|\d{5}-\d{3}"
    r"|\d{3}-\d\d-\d{4}"
)


def phone_numbers(text: str) -> Iterator[tuple[int, int]]:
    for match in _NUMBER.finditer(text):
        if _is_phone(match["number"], label_of(text, *match.span())):
            yield match.span()


def _is_phone(number: str, label: str) -> bool:
    if _DATE_OR_AMOUNT.fullmatch(number.lstrip("+")) or sum(map(str.isdigit, number)) < 7:
        return False
    if label == DataType.PHONE_NUMBER:
        return True
    if "+" in number:
        return _is_possible(number, None)
    if label == SOMETHING_ELSE:
        return False
    return bool(_NEEDS_NO_AREA.fullmatch(number)) or any(
        shape.fullmatch(number) and _is_possible(number, region) for region, shape in _NATIONAL_SHAPES.items()
    )


def _is_possible(number: str, region: str | None) -> bool:
    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False

"""A cell's value as its number format shows it. Separators and month names follow the sheet's language."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from babel.dates import format_datetime
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from retrieval.readers.base import repaired

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S)
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_SWAPPED = str.maketrans(",.", ".,")
# These formats vary with the computer's locale. English gets year first, which is unambiguous.
_REGIONAL = {"mm-dd-yy": "", "m/d/yy h:mm": " hh:mm"}
_DATE_FIELDS = {"yy": "yy", "yyyy": "yyyy", "d": "d", "dd": "dd", "ddd": "EEE", "dddd": "EEEE", "am/pm": "a"}
_DATE_FIELDS |= {"y": "yy", "yyy": "yyyy", "s": "s", "ss": "ss"}


def shown(value: object, code: str, language: str) -> str:
    if isinstance(value, bool):
        return (("FALSO", "VERDADEIRO") if language == "pt" else ("FALSE", "TRUE"))[value]
    if isinstance(value, int | float):
        if _is_date(code) and 0 <= value < 2_958_466:
            return shown(from_excel(value), code, language)
        return _number(
            Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value), code, language
        )
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        text = f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}"
        return f"{text}:{seconds:02}" if "s" in code.lower() else text
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    if isinstance(value, date):
        text = format_datetime(value, _date_pattern(code, language), locale=language)
        return re.sub(r"(?<=[a-zá]{3})\.", "", text)  # Excel abbreviates with no full stop
    return "" if value is None else " ".join(repaired(str(value)).split())


_is_date = lru_cache(maxsize=1000)(is_date_format)


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in '"\\_*[':
        return {'"': token[1:-1], "\\": token[1], "[": ""}.get(token[0], " ")
    return token


def _number(value: Decimal, code: str, language: str) -> str:
    sections = _sections(code)
    index = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens = sections[index]
    # Formats with conditions, fractions or exponents fall back to the plain value.
    if re.search(r"\[[<>=]|[?#]/|[eE][+-]", code) or "@" in tokens or not tokens:
        tokens, index = ["General"], 0
    places = [i for i, token in enumerate(tokens) if token in _DIGITS or token.lower() == "general"]
    literals = [_literal(token) for token in tokens]
    if not places or value == 0 and "-" in literals and set(tokens) & set(_DIGITS) == {"?"}:
        return "".join(text for text in literals if text != "?").strip()
    first, last = places[0] - (tokens[places[0] - 1] == "." and places[0] > 0), places[-1] + 1
    size = abs(value) * 100 ** tokens.count("%")
    while tokens[last : last + 1] == [","]:  # in thousands
        size, last = size / 1000, last + 1
    before, after = "".join(literals[:first]), "".join(literals[last:])
    # A loss shown only by its colour would otherwise read as a gain.
    sign = "-" if value < 0 and not (index == 1 and re.search("[-(−]", before + after)) else ""
    return " ".join(f"{sign}{before.lstrip()}{_digits(size, tokens[first:last], language)}{after}".split())


def _digits(size: Decimal, tokens: list[str], language: str) -> str:
    if tokens[0].lower() == "general":
        text = f"{size.normalize(_EXACT):f}"
    elif set(tokens) <= {*_DIGITS, ",", "."}:
        whole, _, decimals = "".join(tokens).partition(".")
        decimals = decimals.replace(",", "")
        rounded = _EXACT.quantize(size, Decimal(1).scaleb(-len(decimals)))
        integer, _, fraction = format(rounded, ",f" if "," in whole else "f").partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        text = integer.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")
    elif "." in tokens:
        return _digits(size, [token for token in tokens if token in (*_DIGITS, ".")], language)
    else:
        return _masked(str(_EXACT.quantize(size, Decimal(1))), tokens)
    return text.translate(_SWAPPED) if language == "pt" else text


def _masked(digits: str, tokens: list[str]) -> str:
    """Digits set into a pattern from the right, as in a CPF or a postcode."""
    remaining, parts = list(digits), []
    for token in reversed(tokens):
        if token in _DIGITS:
            parts.append(remaining.pop() if remaining else "0" * (token == "0"))
        else:
            parts.append(_literal(token))
    return "".join(remaining + parts[::-1])


@lru_cache(maxsize=1000)
def _date_pattern(code: str, language: str) -> str:
    if code in _REGIONAL or not _is_date(code):
        code = ("dd/mm/yyyy" if language == "pt" else "yyyy-mm-dd") + _REGIONAL.get(code, "")
    tokens = _sections(code)[0]
    fields = [(i, token[0].lower()) for i, token in enumerate(tokens) if token[0].lower() in "ymdhs"]
    around = zip([(0, ""), *fields], fields, [*fields[1:], (0, "")], strict=False)
    minutes = {i for (_, before), (i, _), (_, after) in around if before == "h" or after == "s"}
    parts = []
    for i, token in enumerate(tokens):
        low = token.lower()
        if low[0] == "m":
            parts.append(low[:2] if i in minutes else low[:5].upper())
        elif low[0] == "h":
            parts.append(low[:2] if "am/pm" in code.lower() else low[:2].upper())
        else:
            parts.append(_DATE_FIELDS.get(low) or re.sub("[A-Za-z]+", r"'\g<0>'", _literal(token)))
    return "".join(parts).replace("''", "")

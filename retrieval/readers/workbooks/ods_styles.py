"""The styles of an OpenDocument spreadsheet, with number formats put into Excel's notation."""

import re
from collections.abc import Iterator

from lxml.etree import _Element

_MOST_PARENTS = 20
_MOST_DIGITS = 30
_BY_SIGN = re.compile(r"value\(\)(?:>=?|<|=)0")
_SHORT_DATE = re.compile("(?:dd?mm?|mm?dd?)y+(h+m+)?")
_FIELDS = {"day": "d", "month": "m", "year": "yy", "hours": "h", "minutes": "m", "seconds": "s"}
_FIXED = {"am-pm": "AM/PM", "text-content": "@", "fraction": "General", "scientific-number": "General"}


def local_name(name: object) -> str:
    return str(name).rpartition("}")[2]


def attributes(element: _Element) -> dict[str, str]:
    """By local name, since LibreOffice writes new ones in a namespace of its own until they are standard."""
    return {local_name(name): str(value) for name, value in element.items()}


class Styles:
    def __init__(self) -> None:
        self._stated: dict[tuple[str, str], dict[str, str]] = {}
        self._inherited: dict[tuple[str, str], dict[str, str]] = {}
        self._formats: dict[str, tuple[str, list[dict[str, str]]]] = {}
        self._cells: dict[str, tuple[str, bool, bool]] = {}

    def add(self, styles: _Element) -> None:
        for style in styles.iterchildren("{*}*"):
            stated = attributes(style)
            if local_name(style.tag) == "style":
                for properties in style.iterchildren("{*}text-properties", "{*}table-properties"):
                    stated |= attributes(properties)
                self._stated[stated.get("family", ""), stated.get("name", "")] = stated
            elif "name" in stated:
                conditions = [attributes(each) for each in style.iterchildren("{*}map")]
                self._formats[stated["name"]] = _section(style), conditions[:3]

    def of(self, family: str, name: str) -> dict[str, str]:
        if (family, name) not in self._inherited:
            found: dict[str, str] = {}
            parent = name
            for _ in range(_MOST_PARENTS):
                stated = self._stated.get((family, parent), {})
                found = stated | found
                if not (parent := stated.get("parent-style-name", "")):
                    break
            self._inherited[family, name] = found
        return self._inherited[family, name]

    def is_struck(self, family: str, name: str, otherwise: bool = False) -> bool:
        style = self.of(family, name)
        line = style.get("text-line-through-style") or style.get("text-line-through-type")
        return line != "none" if line else otherwise

    def of_cell(self, name: str) -> tuple[str, bool, bool]:
        """The number format, if there is one, and whether the cell is bold and whether struck out."""
        if name not in self._cells:
            style = self.of("table-cell", name)
            bold = style.get("font-weight") in ("bold", "600", "700", "800", "900")
            code = self._code(style.get("data-style-name", ""))
            self._cells[name] = code, bold, self.is_struck("table-cell", name)
        return self._cells[name]

    def _code(self, name: str) -> str:
        """Each condition names the format of some values, and the style itself has that of the others."""
        last, conditions = self._formats.get(name, ("", []))
        if not all(_BY_SIGN.fullmatch(each.get("condition", "").replace(" ", "")) for each in conditions):
            return ""
        sections = [self._formats.get(each.get("apply-style-name", ""), ("", []))[0] for each in conditions]
        if last == "@" and sections:
            return ";".join(sections)
        if [each["condition"].replace(" ", "") for each in conditions] == ["value()<0"]:
            return f"{last};{sections[0]}"
        return ";".join([*sections, last])


def _section(style: _Element) -> str:
    stated = attributes(style)
    code = "".join(_tokens(style, stated.get("truncate-on-overflow") == "false"))
    fields = re.sub(r'"[^"]*"', "", code)
    if stated.get("automatic-order") == "true" and (date := _SHORT_DATE.fullmatch(fields)):
        return "m/d/yy h:mm" if date[1] else "mm-dd-yy"  # Excel's codes for the computer's own order
    return code


def _tokens(style: _Element, is_duration: bool) -> Iterator[str]:
    for part in style.iterchildren("{*}*"):
        kind, stated, text = local_name(part.tag), attributes(part), part.text or ""
        is_long = stated.get("style") == "long"
        if kind == "number":
            yield _number(part)
        elif kind == "text" and local_name(style.tag) == "percentage-style":
            yield "%".join(map(_quoted, text.split("%")))
        elif kind in ("text", "currency-symbol", "fill-character"):
            yield _quoted(" " if kind == "fill-character" else text)
        elif kind == "day-of-week" or stated.get("textual") == "true":
            yield kind[0] * (3 + is_long)
        elif kind in _FIELDS:
            field = _FIELDS[kind] * (1 + is_long)
            yield f"[{field}]" if is_duration else field
            is_duration = False
        else:
            yield _FIXED.get(kind, "")


def _quoted(text: str) -> str:
    return '\\"'.join(f'"{piece}"' if piece else "" for piece in text.split('"'))


def _number(number: _Element) -> str:
    stated = attributes(number)

    def count(name: str, default: int = 0) -> int:
        return min(int(stated.get(name, default)), _MOST_DIGITS)

    inserts = [(attributes(each), each.text or "") for each in number.iterchildren("{*}embedded-text")]
    is_grouped = stated.get("grouping") == "true"
    if "decimal-places" not in stated and not (inserts or is_grouped) and count("min-integer-digits") < 2:
        return "General"
    digits = list("0" * (count("min-integer-digits") - count("max-blank-integer-digits")) or "?")
    texts = {min(int(at.get("position", 0)), _MOST_DIGITS): text for at, text in inserts}
    digits[:0] = "#" * (max(texts, default=0) + 1 - len(digits))
    whole = "".join(digit + _quoted(texts.get(len(digits) - n, "")) for n, digit in enumerate(digits, 1))
    places = count("decimal-places")
    fixed = count("min-decimal-places", 0 if stated.get("decimal-replacement") == "" else places)
    decimals = "." + ("0" * fixed).ljust(places, "#") if places else ""
    thousands = "," * (stated.get("display-factor", "").partition(".")[0].count("0") // 3)
    return "#," * is_grouped + whole + decimals + thousands

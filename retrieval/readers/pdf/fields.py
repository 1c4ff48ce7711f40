"""A program that prints a PDF's form fields as JSON, a line a page: `fields.py FILE MEMORY_MB`.

It reads their values, since what a field draws may be missing or out of date. It runs alone and under limits,
as `text_layer.py` does.
"""

import json
import re
import resource
import signal
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfinterp import PDFContentParser
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, dict_value, int_value, list_value, num_value, resolve1
from pdfminer.psexceptions import PSEOF
from pdfminer.psparser import PSLiteral, literal_name
from pdfminer.utils import decode_text

SECONDS_A_PAGE = 20
_MOST_PARENTS = 32
_UNSEEN = 2 | 32  # the flags Hidden and NoView
_PASSWORD, _RADIO, _PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16
_PROMPT = re.compile(r"\W*(?:$|(?:please )?(?:select|choose|selecione|escolha)\b)", re.I)

Entries = Mapping[str, Any]


def text_of(value: Any) -> str:
    value = resolve1(value)
    if isinstance(value, PSLiteral):
        return literal_name(value)
    if isinstance(value, PDFStream):
        value = value.get_data()
    if isinstance(value, bytes):
        return value[3:].decode(errors="replace") if value[:3] == b"\xef\xbb\xbf" else decode_text(value)
    return str(value) if isinstance(value, int | float) else ""


def with_inherited(widget: dict[str, Any]) -> Entries:
    family = [widget]
    while len(family) < _MOST_PARENTS and (parent := dict_value(family[-1].get("Parent"))):
        family.append(parent)
    return ChainMap(*family)


def appearance_of(field: Entries) -> Any:
    return resolve1(dict_value(field.get("AP")).get("N"))


def is_ticked(field: Entries) -> bool:
    value, drawn = text_of(field.get("V")), text_of(field.get("AS"))
    states = appearance_of(field)
    own = set(states) - {"Off"} if isinstance(states, dict) else set()
    if not value:
        return drawn not in ("", "Off")
    if value == "Off" or value in own:
        return value != "Off"
    siblings = list_value(field.get("Kids"))
    if len(siblings) < 2 and not own and not int_value(field.get("Ff")) & _RADIO:
        return value.lower() not in ("no", "false", "0")
    if any(value in dict_value(appearance_of(dict_value(sibling))) for sibling in siblings):
        return False
    return drawn not in ("", "Off")  # the value names no state


def chosen(field: Entries) -> str:
    """The labels of a list's chosen options, whose values may be only codes."""
    options = [list_value(option) or [option] for option in list_value(field.get("Opt"))]
    labels = {text_of(option[0]): text_of(option[-1]) for option in options}
    value = resolve1(field.get("V"))
    values = map(text_of, value if isinstance(value, list) else [value])
    prompt = next((label for label in list(labels.values())[:1] if _PROMPT.match(label)), "")
    return ", ".join(label for each in values if (label := labels.get(each, each)) not in ("", prompt))


def drawn_text(field: Entries) -> str:
    """What the field draws, if it does so in a font with ordinary codes."""
    strings: list[bytes] = []
    if isinstance(stream := appearance_of(field), PDFStream):
        with suppress(PSEOF):
            parser = PDFContentParser([stream])
            while True:
                token = parser.nextobject()[1]
                parts = token if isinstance(token, list) else [token]
                strings.append(b"".join(part for part in parts if isinstance(part, bytes)))
    text = decode_text(b" ".join(filter(None, strings)))
    return text if text.isprintable() else ""


def is_format_of(drawn: str, value: str) -> bool:
    """Whether the drawn text is the value in its format, as "R$ 1.234,50" is 1234.5."""
    digits = re.sub(r"\D", "", drawn).lstrip("0")
    if not re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", value):
        return bool(digits) and digits == re.sub(r"\D", "", value).lstrip("0")
    decimals = re.search(r"[.,](\d\d?)\D*$", drawn)
    number = abs(float(value)) * (100 if "%" in drawn else 1)
    rounded = f"{number:.{len(decimals[1]) if decimals else 0}f}"
    is_masked = "-" in drawn[1:] and digits == value.lstrip("0")
    return bool(drawn) and (is_masked or digits == rounded.replace(".", "").lstrip("0"))


def typed(field: Entries) -> str:
    if "V" not in field:
        return drawn_text(field)
    value = text_of(field["V"])
    is_formatted = "F" in dict_value(field.get("AA"))
    return drawn if is_formatted and is_format_of(drawn := drawn_text(field), value) else value


def fields_of(page: PDFPage) -> Iterator[dict[str, Any]]:
    for widget in map(dict_value, list_value(page.annots)):
        corners = [num_value(each) for each in list_value(widget.get("Rect"))]
        if text_of(widget.get("Subtype")) != "Widget" or int_value(widget.get("F")) & _UNSEEN:
            continue
        field = with_inherited(widget)
        kind, flags = text_of(field.get("FT")), int_value(field.get("Ff"))
        if len(corners) != 4 or kind not in ("Tx", "Ch", "Btn") or flags & _PUSH_BUTTON:
            continue
        if kind == "Btn":
            text = "☒" if is_ticked(field) else "☐"
        else:
            text = chosen(field) if kind == "Ch" else "" if flags & _PASSWORD else typed(field)
        (left, right), (bottom, top) = sorted(corners[::2]), sorted(corners[1::2])
        if left < right and bottom < top:  # one with no size holds data for scripts
            yield {"text": text.replace("\0", ""), "box": (left, bottom, right, top)}


def main(path: str, megabytes: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes) * 2**20,) * 2)
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
    with Path(path).open("rb") as file:
        for page in PDFPage.create_pages(PDFDocument(PDFParser(file))):
            signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
            print(json.dumps({"fields": list(fields_of(page))}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

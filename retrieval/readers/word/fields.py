"""Rewriting a part of a Word file so that its fields and content controls hold just what they show."""

import re
from dataclasses import dataclass, field

from lxml.etree import SubElement, _Element

from retrieval.readers.word.equations import fraction, inline, root
from retrieval.readers.word.numbering import W, is_on, value
from retrieval.readers.word.paragraphs import is_prompt
from retrieval.readers.word.symbols import UNKNOWN, box, shown

_W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_SHOWN = (f"{W}t", f"{W}sym", _MATH_TEXT)
_SYMBOL = re.compile(r"SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})\b", re.I)
_FONT = re.compile(r'\\f\s*(?:"([^"]*)"|(\S+))')
_SWITCH = re.compile(r"\\([fr])\s*\(([^()]*)\)", re.I)


@dataclass
class _Field:
    start: _Element
    code: list[str] = field(default_factory=list)
    inside: list[_Element] = field(default_factory=list)  # the text of its code, and later of its result
    has_result: bool = False


def settle_fields(part: _Element) -> None:
    for control in list(part.iter(f"{W}sdt")):
        _settle_control(control)
    for simple in list(part.iter(f"{W}fldSimple")):
        if text := computed(simple.get(f"{W}instr", "")):
            _erase(list(simple.iter(*_SHOWN)))
            SubElement(SubElement(simple, f"{W}r"), f"{W}t").text = text
    opened: list[_Field] = []
    for node in list(part.iter(f"{W}fldChar", f"{W}instrText", *_SHOWN)):
        step = node.get(f"{W}fldCharType")
        if step == "begin":
            opened.append(_Field(node))
        elif not opened:
            continue
        elif step == "separate" and not opened[-1].has_result:
            _erase(opened[-1].inside)  # the results of fields within the code, such as both arms of an IF
            opened[-1].has_result = True
        elif step == "end":
            closed = opened.pop()
            _close(closed)
            if opened and not opened[-1].has_result:
                _erase(closed.inside)
        elif node.tag == f"{W}instrText":
            opened[-1].code.append(node.text or "")
        elif step is None:
            opened[-1].inside.append(node)


def computed(code: str) -> str:
    """What a field shows that saves no result: a symbol, or an equation from before Word 2007."""
    code = code.strip()
    if symbol := _SYMBOL.match(code):
        font = _FONT.search(code)
        place = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return character(place, font[1] or font[2] or "" if font else "")
    if code[:3].upper() not in ("EQ ", "EQ\\"):
        return ""
    text = _SWITCH.sub(_switch, code[2:]).strip()
    return UNKNOWN if "\\" in text else inline(text)


def character(place: int, font: str) -> str:
    is_valid = 0x20 <= place < 0xD800 or 0xE000 <= place < 0xFFFE or 0xFFFF < place < 0x110000
    return shown(chr(place), font) if is_valid else UNKNOWN


def chosen(entries: list[str], index: int) -> str:
    entry = entries[index] if 0 <= index < len(entries) else ""
    return "" if is_prompt(entry) else entry


def _switch(match: re.Match[str]) -> str:
    first, separator, second = match[2].partition(";" if ";" in match[2] else ",")
    if match[1].lower() == "f":
        return f" {fraction(first, second)}"
    return root(second, first) if separator else root(first, "")


def _close(closed: _Field) -> None:
    tick, choice = (closed.start.find(f"{W}ffData/{W}{kind}") for kind in ("checkBox", "ddList"))
    code = "".join(closed.code)
    if tick is not None:
        text = box(is_on(tick, "checked" if value(tick, "checked") else "default"))
    elif choice is not None:
        entries = [entry.get(f"{W}val", "") for entry in choice.iter(f"{W}listEntry")]
        index = value(choice, "result") or value(choice, "default")
        text = chosen(entries, int(index) if index.isdecimal() else 0)
    elif not (text := computed(code)):
        is_unfilled = "FORMTEXT" in code and is_prompt("".join(node.text or "" for node in closed.inside))
        if closed.has_result and not is_unfilled:
            return
    _erase(closed.inside)
    _write(closed.start, text)
    closed.inside.append(closed.start)


def _settle_control(control: _Element) -> None:
    texts = list(control.iter(*_SHOWN))
    if (tick := control.find(f"{W}sdtPr/{_W14}checkbox")) is not None:
        state = tick.find(f"{_W14}checked")
        mark = box(state is not None and state.get(f"{_W14}val", "1") in ("1", "true", "on"))
        if not texts and (content := control.find(f"{W}sdtContent")) is not None:
            texts = [SubElement(SubElement(next(content.iter(f"{W}p"), content), f"{W}r"), f"{W}t")]
        if texts:
            _write(texts[0], mark + (texts[0].text or "").strip()[1:])
    elif is_on(control, "sdtPr/showingPlcHdr") or is_prompt("".join(node.text or "" for node in texts)):
        _erase(texts)  # its cells stay, or their neighbours would move under other headers


def _write(node: _Element, text: str) -> None:
    node.clear()
    node.tag, node.text = f"{W}t", text


def _erase(nodes: list[_Element]) -> None:
    while nodes:
        _write(nodes.pop(), "")

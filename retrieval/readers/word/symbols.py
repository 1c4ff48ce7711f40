"""Symbol fonts, which draw "≤" where the file holds "£" or a private code point."""

import re
from dataclasses import replace
from functools import lru_cache

from django.utils.translation import gettext as _

from retrieval.readers.base import Reading

UNKNOWN = "\ufffd"
_PRIVATE = 0xF000  # Word adds it to a symbol's place in its font
_PRIVATE_SYMBOL = re.compile("[\uf020-\uf0ff]")

# Each string gives the symbols from that place on. Every marked box is ☒, and every empty one ☐.
_FONTS = {
    "symbol": {
        0x21: "!∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾",
        0x61: "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~",
        0xA1: "ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
        0xF1: "⟩∫",
    },
    "wingdings": {
        0x21: "✏✂✂👓🔔📖🕯☎✆✉✉",
        0x3F: "✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚐✈☼💧❄",
        0x6C: "●○■☐☐☐☐♦♦◆❖♦☒",
        0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
        0x9E: "·•▪○○○◉◎○▪☐✦✦★",
        0xD5: "⌫⌦←➢↑↓←→↑↓←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕",
        0xFB: "✗✓☒☒",
    },
    "wingdings 2": {0x27: "☎", 0x2A: "☐", 0x4F: "✗✓☒☒☒☒", 0x95: "·••●○○○○◉◉▪▪■■☐☐☐☐"},
    "wingdings 3": {0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓", 0x70: "▲▼△▽◀▶◁▷", 0x7D: "▶"},
    "webdings": {0x33: "◀▶▲▼", 0x3C: "■●", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"},
}
_SAME_AS = {"symbolmt": "symbol", "symbol mt": "symbol", "standard symbols ps": "symbol"}
# Pasted lists keep these bullets and lose their font.
_BULLETS = {"\uf0b7": "•", "\uf0a7": "▪", "\uf0d8": "➢", "\uf0fc": "✓"}


def shown(text: str, font: str) -> str:
    """The text as this font draws it."""
    if table := _table(font):
        return text.translate(table)
    return _PRIVATE_SYMBOL.sub(lambda match: _BULLETS.get(match[0], UNKNOWN), text)


def is_symbol_font(font: str) -> bool:
    return bool(_table(font))


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def with_symbol_warning(reading: Reading) -> Reading:
    if not any(UNKNOWN in block.text for block in reading.blocks):
        return reading
    warning = _("Some symbols could not be read, and are shown as %(mark)s.") % {"mark": UNKNOWN}
    return replace(reading, warning=f"{reading.warning} {warning}".strip())


@lru_cache(maxsize=256)
def _table(font: str) -> dict[int, str]:
    name = font.strip("'\" ").lower()
    rows = _FONTS.get(_SAME_AS.get(name, name))
    if rows is None:
        return {}
    places = {start + step: symbol for start, row in rows.items() for step, symbol in enumerate(row)}
    table = {_PRIVATE + place: places.get(place, UNKNOWN) for place in range(0x21, 0x100)}
    for place, symbol in places.items():
        table[place] = symbol
        if typed := bytes([place]).decode("cp1252", "ignore"):
            table[ord(typed)] = symbol
    unknown = {place: UNKNOWN for place in range(0x21, 0x100) if place not in places}
    return table | unknown | {0xA0: " ", _PRIVATE + 0x20: " "}

"""Tick boxes that are printed on the page: as characters of symbol fonts, or as marks in drawn frames."""

import re
from collections.abc import Sequence
from typing import Any

from retrieval.readers.pdf.geometry import Box

Word = dict[str, Any]


def _by_code(codes: str, symbols: str) -> dict[str, str]:
    """A symbol font's characters come by their codes, or moved among Unicode's private characters."""
    pairs = list(zip(codes, symbols, strict=True))
    return {chr(base + ord(code)): symbol for code, symbol in pairs for base in (0, 0xF000)}


_FONTS = {
    "wingdings2": _by_code("OPQRST£*\x99\x9c", "✗✓☒☒☒☒☐☐○◉"),
    "wingdings3": {},
    # Without an encoding of its own, the code of "¨" comes as "¤".
    "wingdings": _by_code("¨opqrxýþûü¡¤l", "☐☐□□□☒☒☒✗✓○◉●") | {"¤": "☐"},
    "dingbats": _by_code("345678opqrlmnuH", "✓✔✗✗✗✘□□□□●○■◆★"),
}
_TICKED, _EMPTY = set("☒☑⊠🗹🗷"), set("☐□❏❐❑❒◻▢○❍◯")
_CHECKS, _CROSSES = set("✓✔"), set("✕✖✗✘")
_MARKS = _CHECKS | _CROSSES | set("Xx×●•■◆★")
_MOST_BOXES = 1000  # more is a drawing


def with_ticks(words: list[Word], frames: Sequence[Box]) -> list[Word]:
    """The words, with each box as one word, ☒ or ☐. Bullets of the same shapes stay as they are."""
    symbols = [(word, symbol) for word in words if (symbol := _symbol(word))]
    if not symbols or len(symbols) > _MOST_BOXES:
        return words
    frames = frames if len(frames) <= _MOST_BOXES else []
    empty = [(word, Box(*word["box"])) for word, symbol in symbols if symbol in _EMPTY]
    marked: list[Box] = []
    for word, symbol in symbols:
        mark = Box(*word["box"])
        if symbol in _TICKED:
            word["text"] = "☒"
        elif symbol in _MARKS:
            if under := next((other for other, box in empty if box.holds(mark)), None):
                word["text"], under["text"] = "☒", ""
            elif frame := next((frame for frame in frames if _is_marked(frame, mark)), None):
                word.update(text="☒", box=(frame.left, frame.top, frame.right, frame.bottom))
                marked.append(frame)
    _read_bare_symbols([(word, symbol) for word, symbol in symbols if word["text"]])
    return [word for word in words if word["text"]] + _unmarked(frames, marked, words)


def _symbol(word: Word) -> str:
    symbol: str = word["text"]
    if "code" in word:
        font = re.sub(r"[\W_]", "", word["font"])
        codes = next((codes for name, codes in _FONTS.items() if name in font), {})
        symbol = codes.get(word["code"], symbol if symbol > "\xff" else "")
    return symbol if any(symbol in kind for kind in (_TICKED, _EMPTY, _MARKS, {"◉"})) else ""


def _is_marked(frame: Box, mark: Box) -> bool:
    width = frame.right - frame.left
    return frame.holds(mark) and abs(frame.centre - mark.centre) < width / 4 and mark.right < frame.right + 2


def _read_bare_symbols(symbols: list[tuple[Word, str]]) -> None:
    """Tells boxes from bullets, and from a table's ✓ for yes and ✗ for no, by what else the page has."""
    bare = {symbol for word, symbol in symbols if word["text"] != "☒"}
    squares = [Box(*word["box"]) for word, symbol in symbols if symbol in _EMPTY and symbol not in "○❍◯"]
    for word, symbol in symbols:
        mark = Box(*word["box"])
        # A bullet of another level has another indent.
        in_line = any(box.shares_width_with(mark) or box.top < mark.middle < box.bottom for box in squares)
        is_field_mark = symbol == "✔" and "dingbats" in word["font"] and not bare & _CROSSES
        is_chosen = symbol == "◉" and bare & _EMPTY or symbol == "●" and "❍" in bare
        is_only_mark = symbol in _CHECKS and not bare & _CROSSES or symbol in _CROSSES and not bare & _CHECKS
        if is_field_mark or is_chosen or is_only_mark and in_line:
            word["text"] = "☒"
        elif symbol in _CHECKS | _CROSSES and word["text"] != "☒":
            word["text"] = symbol
    has_ticked = any(word["text"] == "☒" for word, _ in symbols)
    for word, symbol in symbols:
        if symbol == "☐" or symbol in _EMPTY and has_ticked:
            word["text"] = "☐"


def _unmarked(frames: Sequence[Box], marked: list[Box], words: list[Word]) -> list[Word]:
    """Empty frames of the size of one with a mark. Any other may be an ornament."""
    widths = {round(frame.right - frame.left) for frame in marked}
    alike = [frame for frame in frames if round(frame.right - frame.left) in widths]
    taken = [Box(*word["box"]) for word in words] if alike else []
    found = []
    for frame in alike:
        if not any(frame.holds(box) for box in taken):
            taken.append(frame)
            box = frame.left, frame.top, frame.right, frame.bottom
            found.append({"text": "☐", "box": box, "size": frame.bottom - frame.top})
    return found

"""RTF's syntax: groups, control words and text."""

import re
from collections.abc import Iterator
from typing import Literal

from striprtf.striprtf import PATTERN

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, Unreadable

Token = tuple[Literal["{", "}", "word", "bytes"], str, int | None]

_PLAIN = re.compile(r"[^\\{}\x00-\x08\x0a-\x1f]+")
_NESTING = re.compile(r"[{}]|\\(?:bin(\d{1,10}) ?|[\\{}])")
_DEEPEST = 256  # as for XML


class Tokens:
    def __init__(self, data: bytes) -> None:
        limits.check_tags(data.count(b"\\") + data.count(b"{"))
        self._text = data.decode("latin-1")  # one character a byte: each font declares its own code page
        self._at = self._text.find("{\\rtf", 0, 100)
        self._depth = 0

    def __iter__(self) -> Iterator[Token]:
        """Ends where the outermost group does, so a file that ends sooner was cut off."""
        size = 0
        while self._at >= 0 and self._depth < _DEEPEST:
            plain = _PLAIN.match(self._text, self._at)
            if not (match := plain or PATTERN.match(self._text, self._at)):
                break
            size, self._at = size + match.end() - self._at, match.end()
            if size > 2**20:
                limits.check_markup(size)
            if plain:
                yield "bytes", plain[0], None
                continue
            word, number, escaped, symbol, brace, _ = match.groups()
            if word == "bin":
                self._at += max(int(number or 0), 0)
            elif escaped or symbol in ("\\", "{", "}"):  # any of them may be half of a character
                yield "bytes", symbol or chr(int(escaped, 16)), None
            elif word or symbol:
                yield "word", word or symbol, int(number) if number else None
            elif brace:
                self._depth += 1 if brace == "{" else -1
                yield "{" if brace == "{" else "}", "", None
                if not self._depth:
                    return
        raise Unreadable(DAMAGED)

    def skip_group(self) -> None:
        """Jumps to the brace that closes this group, without reading a picture digit by digit."""
        depth = 1
        while match := _NESTING.search(self._text, self._at):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if not depth:
                self._at = match.start()
                return
            self._at = match.end() + int(match[1] or 0)
        raise Unreadable(DAMAGED)

"""A text whose characters are each read once, by the first kind of literal that takes them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from retrieval.text.literals.values import NO_CONVENTIONS, Conventions, Date, Kind, Literal, Quantity, Time

_KEPT = {"º": "°", "ª": "°", "−": "-", "–": "-", "‑": "-", "’": "'", "″": '"', "”": '"'}


class Scanner:
    def __init__(self, text: str, language: str, conventions: Conventions = NO_CONVENTIONS) -> None:
        self.text, self.language, self.conventions = text, language, conventions
        self.folded = "".join(map(_fold, text))
        self.literals: list[Literal] = []
        self._left, self._unread = list(self.folded), self.folded

    def unread(self) -> str:
        """The folded text, with what was taken struck out."""
        self._unread = self._unread or "".join(self._left)
        return self._unread

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.unread())

    def before(self, position: int, length: int = 40) -> str:
        return self.folded[max(0, position - length) : position]

    def take(
        self, kind: Kind, span: tuple[int, int], value: Quantity | Date | Time | str, *, loose: bool = False
    ) -> None:
        start, end = span
        self.literals.append(Literal(kind, self.text[start:end], start, end, value, loose))
        self._left[start:end], self._unread = "\0" * (end - start), ""


@lru_cache(maxsize=4096)
def _fold(char: str) -> str:
    """Folds to exactly one character, so offsets stay valid: lower case, no accent, digits as 0 to 9."""
    if char in _KEPT:
        return _KEPT[char]
    if char.isdecimal():
        return str(int(char))
    if char.isspace():
        return "\n" if char == "\n" else " "
    return char if char in "½¼¾⅓⅔" else unicodedata.normalize("NFKD", char)[0].lower()[0]

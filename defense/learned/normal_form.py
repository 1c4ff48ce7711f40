"""Text as the patterns read it, with the way back to offsets in what was written."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from retrieval.text.words import fold

# Cyrillic and Greek letters that pass for Latin ones, and typographic punctuation.
_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝһӏαβεηικνορτυχɡı‘’´`“”«»–—", "abekmhopctyxijsdqwhlabenikvoptuxgi''''\"\"\"\"--"
)
_DRAWN_LETTER = re.compile(r"(?:SMALL CAPITAL|(?:SQUARED|CIRCLED) LATIN CAPITAL LETTER|SYMBOL LETTER) (\w)$")
_TAGS = range(0xE0020, 0xE007F)  # invisible copies of ASCII, which language models do read
_INVISIBLE = ("Cf", "Mn", "Me", "Cc", "Cs")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"


@dataclass(frozen=True)
class Normalised:
    text: str
    origins: Sequence[int]  # for each character, the offset of the one that it came from

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end - 1] + 1


def normalise(text: str) -> Normalised:
    """Lowers the case, drops accents and invisible characters, maps look-alikes and collapses spaces."""
    letters: list[str] = []
    origins: list[int] = []
    for offset, written in enumerate(text):
        for letter in plain(written):
            if letter != " " or (letters and letters[-1] != " "):
                letters.append(letter)
                origins.append(offset)
    return Normalised("".join(letters), origins)


@lru_cache(maxsize=4096)
def plain(character: str) -> str:
    if character.isspace():
        return " "
    if ord(character) in _TAGS:
        return chr(ord(character) - 0xE0000).lower()
    if unicodedata.category(character) in _INVISIBLE or character in _BLANK_LETTERS:
        return ""
    if drawn := _DRAWN_LETTER.search(unicodedata.name(character, "")):
        return drawn[1].lower()
    return fold(character.translate(_LOOK_ALIKES)).translate(_LOOK_ALIKES)

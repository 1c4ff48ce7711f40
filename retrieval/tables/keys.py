"""Cells as they are compared: without case, accents, punctuation or leading zeros."""

import re
from collections.abc import Sequence

from retrieval.readers.base import row_text
from retrieval.text.words import fold

LONGEST_WORD = 64
_PART = re.compile(r"\d+|[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-zà-ÿ]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z])")
_ORDINAL = re.compile(r"(?<=\d)(?:[ºª°]|(?:st|nd|rd|th)\b)")
_NUMERO_SIGN = re.compile(r"\b(?:n\.? ?[º°]|nr\b|nro\b|num\b)", re.IGNORECASE)
_NUMBER_SIGN = re.compile(r"#|\bno\.?$|^no\.", re.IGNORECASE)
SIGNED = re.compile(
    r"\b(?:[A-Za-z]{1,2}(?:\+\+?|#)|[A-Z]{1,2}-)(?![\w+#-]| \d)"
)  # a grade, a blood type, C++
_SIGNS = str.maketrans({"+": " plus ", "-": " minus ", "#": " sharp "})
_TICKS = str.maketrans(dict.fromkeys("✓✔☑☒✅", " yes ") | dict.fromkeys("✗✘❌☐", " no "))
_PLURALS = (("", "s"), ("", "es"), ("y", "ies"), ("ao", "oes"), ("ao", "aes"), ("l", "is"), ("m", "ns"))
_SHORTEST_STEM = 2
_CONTEXT = 80


def parts(text: str) -> list[str]:
    """The runs of letters and of digits, so that "EQ-0507", "eq 507" and "EQ507" agree."""
    plain = SIGNED.sub(lambda found: found[0].translate(_SIGNS), _ORDINAL.sub("", text)).translate(_TICKS)
    return [part.lstrip("0") or "0" for part in _PART.findall(fold(plain))]


def key_of(text: str) -> str:
    """The parts with a space around each, or "" if there are none."""
    found = parts(text)
    return f" {' '.join(found)} " if found else ""


def as_spoken(name: str) -> str:
    """A column's name with its words apart and "Nº" written out, where it is "dueDate" or "nº_nota"."""
    apart = _CAMEL.sub(" ", _ORDINAL.sub("", name)).replace("_", " ")
    return _NUMBER_SIGN.sub("number ", _NUMERO_SIGN.sub("número ", apart))


def forms(word: str) -> set[str]:
    """The folded word in the singular and the plural of either language. Some are not words, and harmless."""
    found = {word}
    for one, many in _PLURALS if word.isalpha() else ():
        for ending, other in ((one, many), (many, one)):
            root = word.removesuffix(ending)
            if word.endswith(ending) and len(root) > _SHORTEST_STEM - bool(one):
                found.add(root + other)
    return found


def pieces(phrase: str) -> list[set[str]]:
    """For each word of the phrase, the keys of which a cell that contains it must have one."""
    keys = filter(None, (key_of(piece).strip() for piece in phrase.split()))
    return [{f" {form} " for form in forms(key)} for key in keys]


def before_cell(names: Sequence[str], cells: Sequence[str], column: int) -> str:
    """The row's text that leads up to a cell. Some personal data is known only by what stands before it."""
    return row_text(list(names[: column + 1]), [*cells[:column], "-"])[-_CONTEXT:-1]

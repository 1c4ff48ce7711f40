"""Cells as they are compared: without case, accents, punctuation or leading zeros."""

import re

from retrieval.text.words import fold

LONGEST_WORD = 64
_PART = re.compile(r"\d+|[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-zà-ÿ]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z])")
_ORDINAL = re.compile(r"(?<=\d)(?:[ºª°]|(?:st|nd|rd|th)\b)")
_NUMERO_SIGN = re.compile(r"\b(?:n\.? ?[º°]|nr\b|nro\b|num\b)", re.IGNORECASE)
_NUMBER_SIGN = re.compile(r"#|\bno\.?$|^no\.", re.IGNORECASE)
_PLURALS = (("", "s"), ("", "es"), ("y", "ies"), ("ao", "oes"), ("ao", "aes"), ("l", "is"), ("m", "ns"))
_SHORTEST_STEM = 2


def parts(text: str) -> list[str]:
    """The runs of letters and of digits, so that "EQ-0507", "eq 507" and "EQ507" agree."""
    return [part.lstrip("0") or "0" for part in _PART.findall(fold(_ORDINAL.sub("", text)))]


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

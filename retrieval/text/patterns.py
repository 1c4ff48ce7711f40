"""Building regular expressions from lists of words."""

import re
from collections.abc import Iterable

from retrieval.text.words import fold


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of these literal phrases, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) + ")"


def any_word(alternatives: str) -> str:
    """A group of whole words. Alternatives are split by white space, and `_` is a space inside one."""
    return r"\b(?:" + "|".join(alternatives.split()).replace("_", " ") + r")\b"


def accents_optional(pattern: str) -> str:
    """Makes each accented letter also match its folded form. The pattern may have none inside a [class]."""
    return re.sub(r"[^\x00-\x7f]", lambda letter: f"[{letter[0]}{fold(letter[0])}]", pattern)

"""Whether a text knows a name."""

import re
from collections.abc import Sequence
from functools import cached_property

from retrieval.text.literals import Literal
from retrieval.text.words import FUNCTION_WORDS, stems, words


class Vocabulary:
    def __init__(self, wordings: Sequence[tuple[str, str]]) -> None:
        """Takes texts, each with its language."""
        self._wordings = wordings
        self._words = frozenset(word for text, _ in wordings for word in words(text))

    def unknown_words(self, name: Literal) -> list[str]:
        """The words of the name that no text has, in any case or number, or as initials."""
        own = name_words(name)
        if len(own) > 1 and "".join(own) in self._words:  # a handle: @anareis
            return []
        unknown = [word for word in own if self._words.isdisjoint(_numbers_of(word))]
        if len(own) > 1 and unknown and "".join(word[0] for word in own).upper() in self._acronyms:
            return []
        return [word for word in unknown if not (word.upper() in name.text and word in self._initials)]

    @cached_property
    def _initials(self) -> frozenset[str]:
        """The initials of every two to four content words in a row, since "HR" may be "human resources"."""
        rows = ("".join(term[0] for term in stems(*each)) for each in self._wordings)
        return frozenset(row[at : at + size] for row in rows for at in range(len(row)) for size in (2, 3, 4))

    @cached_property
    def _acronyms(self) -> frozenset[str]:
        return frozenset(found for text, _ in self._wordings for found in re.findall(r"\b[A-Z]{2,6}\b", text))


def name_words(name: Literal) -> list[str]:
    return [word for word in words(name.text) if word not in FUNCTION_WORDS]


def _numbers_of(word: str) -> list[str]:
    """The word in the singular and the plural."""
    return [word, f"{word}s", f"{word}es", word.removesuffix("s"), word.removesuffix("es")]

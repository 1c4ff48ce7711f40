"""What a proper name looks like, and when two spellings are one name."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from retrieval.text.words import words

OF = r"(?:d[aeo]s?|of)"
PARTICLE = rf"(?:{OF}|di|del|der|la|van|von)"  # stands in lower case inside a name
TITLES = frozenset(["mr", "mrs", "ms", "dr", "dra", "sr", "sra", "prof"])

_INSIDE_SENTENCE = re.compile(r"(?<=[a-zà-ÿ,] )[A-ZÀ-Ý]\w+")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;|\n•*#>]|\s-)[\s\"“'‘(\0]*$|[\"“‘(]$")
_AFTER_TITLE = re.compile(rf"\b(?:{'|'.join(sorted(TITLES))})\. $")
_ALIKE = 0.7


def name_pattern(most_words: int) -> str:
    """A pattern for a run of capitalized words, such as "Ana de Souza"."""
    word = r"[A-ZÀ-Ý][^\W\d]*"
    return rf"{word}(?:\.? (?:d[aeo]s? )?{word}){{0,{most_words - 1}}}"


def is_joining_word(word: str) -> bool:
    """Whether the word can join two parts of a name or a noun phrase."""
    return bool(re.fullmatch(OF, word))


def capitalized_inside_sentences(text: str) -> list[str]:
    return _INSIDE_SENTENCE.findall(text)


def opens_sentence(text: str, position: int) -> bool:
    """Whether a capital at this position may be there only because a sentence starts."""
    before = text[max(0, position - 8) : position]
    return bool(_OPENS_SENTENCE.search(before)) and not _AFTER_TITLE.search(before.lower())


def looks_translated(word: str, text: str) -> bool:
    """Whether the text has something near the folded word, as "Rome" is near "Roma"."""
    known = set(words(text))
    return word in known or bool(get_close_matches(word, known, 1, _ALIKE))


def is_misspelling(name: str, others: Iterable[str]) -> bool:
    """Whether a typed name is spelled nearly like one of `others`. It is stricter than `looks_translated`."""
    pairs = _letter_pairs(name)
    return len(name) > 4 and any(
        other[0] == name[0]
        and 2 * len(pairs & (theirs := _letter_pairs(other))) >= _ALIKE * (len(pairs) + len(theirs))
        for other in others
    )


def _letter_pairs(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[n : n + 2] for n in range(len(padded) - 1)}

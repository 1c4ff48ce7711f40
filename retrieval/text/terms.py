"""The terms of the keyword index: stems in the text's language, and codes exactly as they are."""

import re
from collections import Counter
from dataclasses import dataclass

from retrieval.text.language import LANGUAGES
from retrieval.text.words import content_words, fold, stem

_LONGEST_TERM = 64
_JOINED = re.compile(r"[a-z0-9]+(?:(?:[-./_]|(?<=\d),(?=\d))[a-z0-9]+)*")
_DASH = re.compile(r"[\u2010-\u2013]")


@dataclass(frozen=True)
class Keyword:
    """A word or code of a query, with the term that stands for it in each language."""

    text: str
    terms: frozenset[str]


def codes(text: str) -> list[str]:
    """What has a digit in it, without its punctuation: `PPR-9087` and `ppr9087` are one code."""
    found = _JOINED.findall(_DASH.sub("-", fold(text)))
    return [re.sub(r"[\W_]", "", token) for token in found if any(map(str.isdigit, token))]


def index_terms(text: str, language: str) -> Counter[str]:
    from_words = Counter(_term(word, language) for word in content_words(text, language))
    return from_words | Counter(code[:_LONGEST_TERM] for code in codes(text))


def keywords(query: str, language: str) -> list[Keyword]:
    found = {
        frozenset(_term(word, other) for other in LANGUAGES): word
        for word in [*content_words(query, language), *codes(query)]
    }
    return [Keyword(word, terms) for terms, word in found.items()]


def _term(word: str, language: str) -> str:
    return (f"{language}:{stem(word, language)}" if word.isalpha() else word)[:_LONGEST_TERM]

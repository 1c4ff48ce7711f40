"""The terms of the keyword index: stems in the text's language, and codes exactly as they are."""

import re
from collections import Counter
from dataclasses import dataclass

from retrieval.text.language import LANGUAGES
from retrieval.text.words import content_words, fold, stem

_LONGEST_TERM = 64
_WIDEST_PADDING = 12
_JOINED = re.compile(r"[a-z0-9]+(?:(?:[-./_]|(?<=\d),(?=\d))[a-z0-9]+)*")
_SPACED_CODE = re.compile(r"\b(?!USD|BRL|EUR|GBP)([A-Z]{2,5}) (?!(?:19|20)\d\d\b)(?=\d{3,}(?![.,]?\d))")
_DASH = re.compile(r"[\u2010-\u2013]")


@dataclass(frozen=True)
class Keyword:
    """A word or code of a query, with the term that stands for it in each language."""

    text: str
    terms: frozenset[str]


def codes(text: str) -> list[str]:
    """Returns the tokens that have a digit, without punctuation: `PPR-9087` and `ppr9087` are one code."""
    return [_bare(token) for token in _tokens(text) if any(map(str.isdigit, token))]


def identifiers(text: str) -> list[str]:
    """The codes that name one thing, such as a contract or a company: not an amount, a date or "CO2"."""
    return [_bare(token) for token in _tokens(text) if _is_identifier(token)]


def _tokens(text: str) -> list[str]:
    return _JOINED.findall(_DASH.sub("-", fold(_SPACED_CODE.sub(r"\1-", text))))


def _bare(token: str) -> str:
    return re.sub(r"[\W_]", "", token)


def _is_identifier(token: str) -> bool:
    digits = sum(map(str.isdigit, token))
    return digits >= 3 if token[0].isalpha() else digits >= 9 and not token.endswith("000")


def index_terms(text: str, language: str) -> Counter[str]:
    from_words = Counter(_term(word, language) for word in content_words(text, language))
    return from_words | Counter(code[:_LONGEST_TERM] for code in codes(text))


def keywords(query: str, language: str) -> list[Keyword]:
    found = {
        frozenset(_term(word, other) for other in LANGUAGES): word
        for word in [*content_words(query, language), *codes(query)]
    }
    return [Keyword(word, terms | _with_other_zeros(word)) for terms, word in found.items()]


def _with_other_zeros(word: str) -> set[str]:
    """Returns a long number's zero-padded spellings, so that 4512 finds 0004512. A short one gets none."""
    number = word.lstrip("0")
    if not (word.isdecimal() and (len(number) >= 4 or len(word) >= 5) and number):
        return set()
    return {number.zfill(width) for width in range(len(number), _WIDEST_PADDING + 1)}


def _term(word: str, language: str) -> str:
    return (f"{language}:{stem(word, language)}" if word.isalpha() else word)[:_LONGEST_TERM]

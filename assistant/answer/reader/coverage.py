"""How much of a question a passage speaks of, allowing for other words and the other language."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

import inference
from assistant.answer.evidence.question import Asked
from retrieval.masks import MASK
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from retrieval.text.literals import Date, Kind, extract
from retrieval.text.names import capitalized_inside_sentences, is_misspelling
from retrieval.text.words import FUNCTION_WORDS, fold, words

_WORD = re.compile(r"[^\W\d_]{2,}")
# Typical cosines between single words: unrelated ones, and translations or synonyms.
UNRELATED, SAME_MEANING = 0.72, 0.90


@dataclass(frozen=True)
class Gaps:
    """The particulars of a question that a passage lacks."""

    names: frozenset[str]
    codes: frozenset[str]
    dates: tuple[Date, ...]
    figures: frozenset[str]


def likeness(asked: Asked, text: str, terms: set[str]) -> np.ndarray:
    """For each keyword, from 0 to 1, how nearly the text has it. `terms` are the text's index terms."""
    keywords = asked.query.keywords
    scores = np.array([float(bool(keyword.terms & terms)) for keyword in keywords])
    spelled = {fold(word): word for word in _WORD.findall(asked.query.text.lower())}
    absent = [n for n, keyword in enumerate(keywords) if not scores[n] and keyword.text in spelled]
    others = _content_words(text)
    if absent and others:
        vectors = inference.embed([*(spelled[keywords[n].text] for n in absent), *others])
        nearest = (vectors[: len(absent)] @ vectors[len(absent) :].T).max(axis=1)
        scores[absent] = np.clip((nearest - UNRELATED) / (SAME_MEANING - UNRELATED), 0, 1)
    return scores


def gaps(asked: Asked, found: Found, hit: Hit) -> Gaps:
    text = f"{hit.chunk.context}\n{hit.chunk.text}"
    lacking = {keyword.text for keyword in asked.query.keywords if not keyword.terms & hit.terms}
    names = {name for name in lacking & _names(asked, found) if not is_misspelling(name, words(text))}
    # "Room 4" is not "room 3". Years and days of the month are judged as dates.
    in_dates = {str(part) for date in asked.dates for part in date.parts.values()}
    figures = {word for word in lacking if word.isdecimal() and word.lstrip("0") not in in_dates}
    codes = frozenset(code for code in asked.codes & lacking if not _has_number_of(code, text))
    return Gaps(frozenset(names), codes, _dates_lacking(asked, hit, text), frozenset(figures))


def has_translation(asked: Asked, name: str, hit: Hit) -> bool:
    """Whether a passage in the other language translates the name. An acronym is assumed to be there."""
    if hit.chunk.language == asked.query.language:
        return False
    place = [keyword.text for keyword in asked.query.keywords].index(name)
    is_acronym = name.upper() in asked.query.text
    return is_acronym or bool(
        likeness(asked, f"{hit.chunk.context}\n{hit.chunk.text}", hit.terms)[place] > 0.7
    )


def has_expected_kind(asked: Asked, text: str, language: str) -> bool:
    """Whether the text has the kind of thing asked for, beyond what the question itself says."""
    said = set(words(asked.query.text))
    return (bool(asked.expects) and MASK in text) or any(
        literal.kind in asked.expects and not said.issuperset(words(literal.text))
        for literal in extract(text, language)
    )


@lru_cache(maxsize=8)
def _always_capitalized(text: str) -> frozenset[str]:
    capitalized = frozenset(map(fold, capitalized_inside_sentences(text)))
    return capitalized - {fold(word) for word in _WORD.findall(text) if word.islower()}


def always_capitalized(found: Found) -> frozenset[str]:
    return _always_capitalized("\n".join(sorted(hit.chunk.text for hit in found.hits)))


def _names(asked: Asked, found: Found) -> frozenset[str]:
    """Returns the words that count as names: the question's, and those the passages always capitalize."""
    return (always_capitalized(found) | asked.names) - asked.in_passing


def _has_number_of(code: str, text: str) -> bool:
    """Whether the text spells the code another way: "invoice 4512" or "#4512" for "INV-4512"."""
    if not (parts := re.fullmatch(r"([a-z]+)0*(\d{3,})", code)):
        return False
    return bool(re.search(rf"(?:\b{parts[1]}[a-z]+\.? (?:n\w{{0,5}}\.? )?|#)0*{parts[2]}(?!\w)", fold(text)))


def _dates_lacking(asked: Asked, hit: Hit, text: str) -> tuple[Date, ...]:
    if not asked.dates:
        return ()
    literals = extract(text, hit.chunk.language)
    stated = [each.value for each in literals if each.kind == Kind.DATE and isinstance(each.value, Date)]
    known = {part for date in stated for part in date.parts.items()}
    known |= {("year", int(word)) for word in words(text) if len(word) == 4 and word.isdecimal()}
    if published := hit.chunk.document.published_at:
        # Minutes seldom repeat their date, so the document's counts too; its year only if the text has none.
        own = {"year": published.year, "month": published.month, "day": published.day}
        named = {name for name, _ in known}
        known |= {(name, part) for name, part in own.items() if name != "year" or name not in named}
    return tuple(date for date in asked.dates if not known.issuperset(date.parts.items()))


def _content_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_WORD.findall(text.lower())) if fold(word) not in FUNCTION_WORDS]

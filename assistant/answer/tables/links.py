"""Which words of a question point at which of a table's columns, or at the table as a whole."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from os.path import commonprefix

from assistant.answer.tables.meanings import Meaning, meanings_of
from assistant.answer.tables.views import View
from assistant.answer.tables.wording import Wording
from retrieval.tables.columns import MOST_CATEGORIES, ColumnKind
from retrieval.tables.keys import as_spoken
from retrieval.text.literals.dates import FULL_MONTHS, WEEKDAYS
from retrieval.text.places import STATES
from retrieval.text.words import FUNCTION_WORDS, fold, stem

# How surely a word points at another: the same word, a relative or a translation, a word of like meaning.
SAME, RELATED, ALIKE, FAINT = 1.0, 0.8, 0.5, 0.3
_TRANSLATION, _OF_ONE_MEANING = 0.6, 0.46  # cosines; the lower is for words that share a meaning
_NEAR = 0.18  # brings the cosine of two words on one subject up to ALIKE
_BY_SPELLING = 0.88  # a relative by its letters is surer than one by its vector
_MOST_WORDS_ABOUT = 40
_PIECE = re.compile(r"\d+|[^\W\d_]+")
_FIGURES = ("money", "count", "measure")
_TEXTS = ("who", "where", "when", "code", "thing", "label")
_PEOPLE = ("responsible", "employee", "author", "teacher", "approver", "requester", "driver")
_PARTIES = (
    "payee",
    "recipient",
    "funder",
    "customer",
    "manufacturer",
    "department",
    "organization",
)
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){1,4}[A-Za-z]\b")
_VOWELS = re.compile("[aeiou]")


@dataclass(frozen=True)
class Named:
    """A column's name, or what is said of a table, word by word."""

    words: dict[str, str]  # as typed, by key

    @classmethod
    def of(cls, text: str, most: int | None = None) -> "Named":
        found = {fold(word).lstrip("0") or "0": word.lower() for word in _PIECE.findall(as_spoken(text))}
        kept = [(key, word) for key, word in found.items() if key not in FUNCTION_WORDS or len(found) == 1]
        return cls(dict(kept[:most]))


def likeness(word: str, other: str) -> float:
    """How surely two folded words are one, by their spelling."""
    if word == other:
        return SAME
    word, other = (each.replace("ph", "f") for each in (word, other))
    if not (word.isalpha() and other.isalpha()) or word[0] != other[0]:
        return 0
    shorter, shared = min(len(word), len(other)), len(commonprefix([word, other]))
    if shared >= max(4, shorter - 1) or (
        shared >= 3 and any(stem(word, x) == stem(other, x) for x in ("en", "pt"))
    ):
        return RELATED
    if shorter >= 5 and (shared >= 6 or SequenceMatcher(None, word, other).ratio() >= 0.8):
        return RELATED
    return 0


def is_inflection(word: str, other: str) -> bool:
    """Whether they differ by no more than an ending: "brownies" is no form of "brown"."""
    is_same_stem = any(stem(word, language) == stem(other, language) for language in ("en", "pt"))
    return bool(likeness(word, other)) and (is_same_stem or abs(len(word) - len(other)) < 3)


def abbreviates(short: str, word: str) -> bool:
    """Whether it is the word's beginning, or its consonants, as "qtd" and "rnd" are."""
    if not 2 <= len(short) <= min(4, len(word) - 2) or short[0] != word[0]:
        return False
    letters = iter(word)
    is_skeleton = not _VOWELS.search(short[1:-1] if len(short) > 3 else short[1:])
    return (len(short) > 2 and word.startswith(short)) or (
        is_skeleton and all(each in letters for each in short)
    )


class Links:
    def __init__(self, wording: Wording, view: View) -> None:
        self.wording, self.view = wording, view
        self.names = {n: Named.of(view.names[n]) for n in view.filled}
        self.leads: list[float] = []  # how far each column that was chosen led the next
        self.about = Named.of(view.about, _MOST_WORDS_ABOUT)
        # Under stacked headers, the lowest says what a column holds.
        self._spoken = {
            n: " ".join(_PIECE.findall(as_spoken(view.names[n].rpartition(" / ")[2]))) for n in view.filled
        }
        said = (word for each in (self.about, *self.names.values()) for word in each.words.values())
        self._meanings = meanings_of([*self._spoken.values(), *filter(str.isalpha, said)])

    def meaning(self, column: int) -> Meaning:
        return self._meanings[self._spoken[column]]

    @cached_property
    def to_columns(self) -> dict[int, dict[int, tuple[float, str]]]:
        """For each word's place: how surely it points at each column, and through which word of the name."""
        return {
            place: {n: link for n in self.names if (link := self._link(place, n))[0] >= FAINT}
            for place in self.wording.content
        }

    @cached_property
    def to_table(self) -> dict[int, float]:
        """For each word's place: how surely it repeats what is said of the whole table."""
        found = {place: self._to_words(place, self.about)[0] for place in self.wording.content}
        for short in self.about.words:
            found |= dict.fromkeys(spelled_out(self.wording, short), RELATED)
        codes = self.about.words.keys() & {code.lower() for code in STATES.values()}
        states = {word for name, code in STATES.items() if code.lower() in codes for word in name.split()}
        found |= {n: RELATED for n in found if self.wording.words[n].key in states and not found[n]}
        said = _PIECE.findall(fold(self.view.about))
        initials = " ".join("".join(word[0] for word in each) for each in (said, self.about.words))
        for place in self.wording.content:
            word = self.wording.words[place]
            if (
                (word.text.isupper() or not _VOWELS.search(word.key))
                and len(word.key) > 1
                and word.key in initials
            ):
                found[place] = max(found[place], RELATED)
        return found

    def spells_a_name(self, place: int) -> bool:
        return any(place in places for places in self._initials.values())

    def strength(self, place: int, column: int | None = None) -> float:
        """How surely the word points at this column, or at any."""
        links = self.to_columns.get(place, {})
        return max((link[0] for n, link in links.items() if column in (None, n)), default=0)

    def nearness_to_table(self, place: int) -> float:
        """How much the word is about the same thing as some word of the table's titles."""
        meaning = self.wording.meanings.get(place)
        said = (self._meanings[word] for word in self.about.words.values() if word.isalpha())
        if not meaning:
            return 0
        return max((max(meaning.shared_with(each), meaning.cosine(each) + _NEAR) for each in said), default=0)

    def nearness(self, place: int, column: int) -> float:
        meaning = self.wording.meanings.get(place)
        return (
            max((meaning.cosine(each) + _NEAR for each in self._words_of(column)), default=0)
            if meaning
            else 0
        )

    def is_in_many_names(self, place: int) -> bool:
        return sum(strength >= RELATED for strength, _ in self.to_columns.get(place, {}).values()) > 3

    def score(self, column: int, places: Iterable[int], near: range | None = None) -> float:
        """How well these words name the column. Each word of the name counts once; far ones count less."""
        best: dict[str, float] = {}
        for place in places:
            strength, through = self.to_columns.get(place, {}).get(column, (0, ""))
            if near:
                gap = len(self.wording.between(place, near[0] if place < near[0] else near[-1]))
                strength *= max(1 - 0.2 * gap, 0.5)
            if place in self.wording.cued or (
                self.wording.is_idle(place)
                and strength < RELATED
                and self.wording.chance(place, "amount") < ALIKE
            ):
                strength *= 0.5 if place in self.wording.cued else 0.3
            elif self.to_table.get(place, 0) >= RELATED:  # it may only say which table is meant
                strength *= 0.6
            if self.to_table.get(place, 0) >= RELATED and self.is_in_many_names(place):
                strength *= 0.2
            best[through] = max(best.get(through, 0), strength)
        named = sum(bool(through) for through in best)
        return sum(best.values()) + 0.25 * named / max(len(self.names[column].words), 1)

    def fully_named(self, column: int, places: Collection[int]) -> bool:
        links = (self.to_columns.get(place, {}).get(column, (0, "")) for place in places)
        words = self.names[column].words.keys()
        return bool(words) and words <= {through for strength, through in links if strength >= RELATED}

    def is_code(self, column: int) -> bool:
        """Whether its numbers name things, so that adding them means nothing."""
        meaning, typed = self.meaning(column), self.view.columns[column]
        if not typed.has_integers:
            return meaning.of("coordinates") > ALIKE
        least, greatest = typed.least or 0, typed.greatest or 0
        is_serial = typed.distinct == typed.filled == greatest - least + 1 > 3
        # Amounts spread over several sizes.
        is_one_length = not typed.groups_digits and least >= 1000 and greatest < 1.5 * least
        counting = max(
            [meaning.of_sort(*_FIGURES), *(each.of("amount", "quantity") for each in self._words_of(column))]
        )
        naming = max([meaning.of_sort("code", "where", "when", "label"), meaning.of("rank")])
        naming = max([naming, *(each.of("identifier") for each in self._words_of(column))])
        return (
            is_serial
            or typed.has_years
            or max(naming, (0.9 + 0.2 * (typed.distinct > 20)) * is_one_length) > max(counting, FAINT)
        )

    def money(self, column: int) -> float:
        typed = self.view.columns[column]
        if typed.kind is not ColumnKind.NUMBER or typed.unit:
            return float(typed.kind is ColumnKind.MONEY)
        meaning = self.meaning(column)
        by_word = max(
            (0.8 * each.of("amount") for each in self._words_of(column) if each.of("quantity") < ALIKE),
            default=0,
        )
        has_cents = typed.places == 2 and meaning.of_sort("measure") < ALIKE
        return max(meaning.of_sort("money"), by_word, 0.7 * has_cents)

    def _words_of(self, column: int) -> list[Meaning]:
        return [self._meanings[word] for word in self.names[column].words.values() if word.isalpha()]

    def _sorts(self, column: int) -> tuple[str, ...]:
        """What a column of its type can be about."""
        typed = self.view.columns[column]
        if typed.kind is ColumnKind.DATE:
            return ("when",)
        return (*_FIGURES, *_TEXTS) if not typed.has_figures else _TEXTS if self._codes[column] else _FIGURES

    @cached_property
    def _codes(self) -> dict[int, bool]:
        return {n: self.view.columns[n].has_figures and self.is_code(n) for n in self.names}

    def _link(self, place: int, column: int) -> tuple[float, str]:
        by_word = self._to_words(place, self.names[column])
        initials = "".join(key[0] for key in self.names[column].words if key.isalpha())
        if len(initials) > 2 and self.wording.words[place].key == initials:
            return RELATED, ""
        if place in self._initials.get(column, ()):
            return RELATED + 0.1, f"initials {place}"
        if not (meaning := self.wording.meanings.get(place)) or by_word[0] >= RELATED:
            return by_word
        meaning, own = meaning.only(*self._sorts(column)), self.meaning(column)
        words = {
            key: self._meanings[word] for key, word in self.names[column].words.items() if word.isalpha()
        }
        through_words = [(0.6 * meaning.shared_with(each), key) for key, each in words.items()]
        as_whole = max(0.75 * meaning.shared_with(own), self._by_kind(meaning, column))
        return max([by_word, (as_whole, ""), *through_words], key=lambda link: link[0])

    def _by_kind(self, meaning: Meaning, column: int) -> float:
        """How well a general word, such as "cost" or "code", suits a column whatever its name."""
        own, typed = self.meaning(column), self.view.columns[column]
        if typed.kind is ColumnKind.DATE:
            return 0.4 * meaning.of_sort("when")
        if typed.has_figures and not self._codes[column]:
            return max(
                0.52 * min(meaning.of("amount", "grant_amount", "unit_price"), self.money(column)),
                0.4 * min(meaning.of("paid", "budget", "revenue"), self.money(column)),
                0.4 * min(meaning.of_sort("count"), own.of("quantity")),
                0.6 * meaning.of("share") * (typed.kind is ColumnKind.SHARE),
            )
        is_key = typed.distinct > 0.7 * typed.filled
        return max(
            0.55
            * (meaning.of("identifier") - meaning.of("phone", "email") > ALIKE)
            * is_key
            * (typed.has_codes or typed.has_figures),
            0.4 * meaning.of("title", "description") * is_key * (not typed.has_figures),
            0.4 * meaning.of("category", "status") * (1 < typed.distinct <= MOST_CATEGORIES),
            0.4 * min(meaning.of(*_PEOPLE), own.of(*_PEOPLE)),
            0.4
            * min(
                meaning.of(*_PARTIES),
                own.of(*_PARTIES, "employee"),
                1 - meaning.of("responsible", "approver"),
            ),
            *(0.4 * min(meaning.of_sort(sort), own.of_sort(sort)) for sort in ("where", "thing")),
        )

    @cached_property
    def _initials(self) -> dict[int, list[int]]:
        """The places of the words that spell out an abbreviation in each column's name."""
        found = {}
        for n, named in self.names.items():
            dotted = [each.replace(".", "").lower() for each in _DOTTED.findall(self.view.names[n])]
            shorts = [key for key in named.words if len(key) > 2 and not _VOWELS.search(key)]
            found[n] = [
                place for short in [*dotted, *shorts] for place in spelled_out(self.wording, short, False)
            ]
        return found

    def _to_words(self, place: int, named: Named) -> tuple[float, str]:
        word, meaning = self.wording.words[place], self.wording.meanings.get(place)
        if set(word.key.split()) <= named.words.keys():
            return SAME, word.key.split()[-1]
        best = (0.0, "")
        for key, typed in named.words.items():
            strength = SAME if key in word.forms else _BY_SPELLING * bool(likeness(word.key, key))
            if not strength and meaning and typed.isalpha():
                other = self._meanings[typed]
                is_short = abbreviates(key, word.key) and (len(key) > 2 or meaning.shared_with(other) > 0.1)
                least = _OF_ONE_MEANING if meaning.shared_with(other) >= ALIKE else _TRANSLATION
                is_own = word.is_name or word.key in FULL_MONTHS or word.key in WEEKDAYS
                strength = (
                    RELATED
                    if (is_short and not word.is_name) or meaning.cosine(other) >= least + 0.2 * is_own
                    else 0
                )
            best = max(best, (strength, key)) if strength else best
        return best


def spelled_out(wording: Wording, short: str, as_name: bool = True) -> list[int]:
    """The places of the words that have these initials, as "Minas Gerais" has "mg"."""
    named = [n for n in wording.content if not wording.words[n].has_digit]
    initials = "".join(wording.words[n].key[0] for n in named)
    for at in (
        found.start() for found in re.finditer(f"(?={re.escape(short)})", initials) if 1 < len(short) < 6
    ):
        places = named[at : at + len(short)]
        if not as_name or all(wording.words[n].is_name for n in places):
            return places
    return []

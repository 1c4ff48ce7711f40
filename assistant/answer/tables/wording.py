"""A question as a table would hear it: its words, its figures and dates, and its cues."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from assistant.answer.tables import grammar
from assistant.answer.tables.figures import figures_in
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.meanings import IDLE, VERB, Meaning, fitted_meanings, meanings_of
from retrieval.tables.keys import SIGNED, forms, parts
from retrieval.tables.queries import Comparison
from retrieval.text.literals import Date, Kind, Quantity
from retrieval.text.literals.scanner import Scanner
from retrieval.text.words import STOP_WORDS

_WORD = re.compile(
    SIGNED.pattern
    + "|"
    + r"(?=[^\W_]*(?:[-./][^\W_]+){0,8}?(?<![-./])\d|\w*[-./]\d)"
    + r"[^\W_]+(?:(?:[-./]|(?<=\d),(?=\d))[^\W_]+)*|[^\W_]+"
)
_UNEQUAL = re.compile(" ?(?:!=|<>|≠) ?")
_ALSO_GRAMMAR = ("whats", "whos", "only", "same")
_TYPED_ORDINAL = re.compile(r"(?<=\d)[oa]\b")
_FISCAL_YEAR = re.compile(r"\bFY ?(?=(?:19|20)\d\d\b)", re.IGNORECASE)
_PLAIN_CAPITALS = re.compile(r"IDs?|[A-Z]{2,}s")
_SENTENCE_OPENS = re.compile(r"(?:^|[.!?:]\s)\W*$")


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    key: str  # its parts, joined by spaces
    is_function: bool
    is_name: bool  # it has a capital that its place does not explain

    @cached_property
    def forms(self) -> set[str]:
        return forms(self.key)

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.key))


@dataclass(frozen=True)
class Bounded:
    """A figure or a date, or a range of them, with how a cell must compare with it."""

    places: range  # of its words, with those that compare
    comparison: Comparison | None  # None if the question does not say
    values: tuple[Quantity | Date, ...]
    text: str

    @property
    def is_firm(self) -> bool:
        """Whether it can only be a quantity or a time, and not part of a name or a code."""
        value = self.values[0]
        is_plain = (
            value.unit.kind not in (Kind.MONEY, Kind.PERCENT)
            if isinstance(value, Quantity)
            else not value.day
        )
        return bool(self.comparison) or not is_plain


@dataclass(frozen=True, eq=False)
class Wording:
    text: str
    language: str
    words: list[Word]
    bounds: list[Bounded]
    cues: list[tuple[Cue, range]]

    @cached_property
    def meanings(self) -> dict[int, Meaning]:
        """By place, of the words that have one."""
        said = {n: word.text for n, word in enumerate(self.words) if not (word.is_function or word.has_digit)}
        found = meanings_of(list(said.values()))
        return {n: found[text] for n, text in said.items()}

    @cached_property
    def content(self) -> list[int]:
        return [n for n, word in enumerate(self.words) if not word.is_function]

    @cached_property
    def cued(self) -> set[int]:
        return {n for _, places in self.cues for n in places}

    def is_idle(self, place: int) -> bool:
        if self.words[place].is_name:
            return False
        return place in self.aside or (self.is_known(place) and self.chance(place, IDLE) >= 0.5)

    def is_known(self, place: int) -> bool:
        """Whether the classifier was fitted on the word. Of any other, it may say what is far from true."""
        return not fitted_meanings().known.isdisjoint(self.words[place].forms)

    def names_a_class(self, place: int) -> bool:
        """Whether it is a word such as "vehicle", which heads columns, and not such as "moped"."""
        return not fitted_meanings().heading.isdisjoint(self.words[place].forms)

    @cached_property
    def aside(self) -> set[int]:
        """The words in which the asker tells of themselves before asking: "I'm writing a report, and …"."""
        told = grammar.TELLS_OF_SELF.match(Scanner(self.text, self.language).folded)
        return {
            n for n, word in enumerate(self.words) if told and word.end <= told.end() and not word.has_digit
        }

    def chance(self, place: int, *labels: str) -> float:
        return self.meanings[place].of(*labels) if place in self.meanings else 0

    def chance_of_sort(self, place: int, *sorts: str) -> float:
        return self.meanings[place].of_sort(*sorts) if place in self.meanings else 0

    def is_counted(self, place: int) -> bool:
        """Whether it is the noun that "how many" or "which" asks about."""
        asks = (own for cue, own in self.cues if cue in (Cue.COUNT, Cue.LIST))
        return any(
            own[-1] < place and all(self.words[n].is_function for n in range(own[-1] + 1, place))
            for own in asks
        )

    def is_verb(self, place: int) -> bool:
        return self.chance(place, VERB) >= 0.5 or (
            not self.is_known(place) and self.words[place].key.endswith(("ando", "endo", "indo"))
        )

    def follows(self, place: int, *keys: str) -> bool:
        """Whether one of these words stands before it, with only articles and prepositions between."""
        for word in reversed(self.words[max(place - 3, 0) : place]):
            if word.key in keys or not word.is_function:
                return word.key in keys
        return False

    def between(self, first: int, second: int) -> list[int]:
        """The words that carry meaning between two places."""
        low, high = sorted((first, second))
        return [n for n in self.content if low < n < high and not self.is_idle(n)]

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(" ".join(word.key for word in self.words)))

    def quote(self, places: range) -> str:
        return self.text[self.words[places[0]].start : self.words[places[-1]].end]


def read_wording(text: str, language: str, today: date) -> Wording:
    text = _UNEQUAL.sub(" não " if language == "pt" else " not ", _FISCAL_YEAR.sub("fiscal year ", text))
    text = _TYPED_ORDINAL.sub("º", text) if language == "pt" else text
    words = [_word(found, language) for found in _WORD.finditer(text)]
    folded = Scanner(text, language).folded

    def places(start: int, end: int) -> range:
        inside = [n for n, word in enumerate(words) if word.start < end and start < word.end]
        return range(inside[0], inside[-1] + 1) if inside else range(0)

    bounds = [
        Bounded(places(start, end), comparison, values, text[start:end])
        for start, end, comparison, values in figures_in(text, folded, language, today)
    ]
    taken = {n for each in bounds if each.is_firm for n in each.places}
    cues, plain = [], re.sub(r"[^\w]", " ", folded)
    for cue, pattern in grammar.CUES:
        for found in pattern.finditer(plain):
            if (own := places(*found.span())) and taken.isdisjoint(own):
                taken.update(own)
                cues.append((cue, own))
    return Wording(text, language, words, bounds, sorted(cues, key=lambda each: each[1].start))


def _word(found: re.Match[str], language: str) -> Word:
    text, key = found[0], " ".join(parts(found[0]))
    opens = bool(_SENTENCE_OPENS.search(found.string[max(found.start() - 8, 0) : found.start()]))
    is_name = (
        text != text.lower() and not found.string.isupper() and (not opens or text[1:] != text[1:].lower())
    )
    is_name &= not _PLAIN_CAPITALS.fullmatch(text)
    is_grammar = (
        key in STOP_WORDS[language] or key in _ALSO_GRAMMAR or (len(key) < 2 and key.isalpha()) or not key
    )
    return Word(
        text, *found.span(), key, is_grammar and not (is_name and text.isupper() and text != "I"), is_name
    )

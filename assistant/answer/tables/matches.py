"""Words of a question that pick out some cells."""

from dataclasses import dataclass
from functools import cached_property

from assistant.answer.tables import grammar
from assistant.answer.tables.links import ALIKE, FAINT, RELATED, SAME, Links
from retrieval.tables.columns import MOST_CATEGORIES
from retrieval.tables.queries import Condition
from retrieval.text.words import FUNCTION_WORDS

_SURELY = 0.65
_PROSE_WORDS = 6
_KINDS = ("who", "where", "thing", "label", "code", "money", "measure", "count")


@dataclass(frozen=True)
class Cell:
    text: str
    key: str
    rows: int = 0

    @cached_property
    def words(self) -> list[str]:
        return self.key.split()

    @cached_property
    def content(self) -> set[str]:
        kept = {word for word in self.words if word not in FUNCTION_WORDS or word == "nao" or len(word) == 1}
        return kept | set(self.words[-1:]) | (self.negator - {"no"})

    @property
    def negator(self) -> set[str]:
        return set(self.words[:1]) & grammar.NEGATORS


@dataclass(frozen=True)
class Match:
    places: range
    condition: Condition
    score: float
    is_whole: bool  # the question has all of a cell
    is_guess: bool = False  # in other words, abbreviated or misspelled
    is_soft: bool = False  # a common word in part of some cells, which it may be by chance
    is_everywhere: bool = False  # it is in nearly every row, and so only says which table is meant
    lead: float = 1  # of its score, over that of the same words in another column
    also: tuple[str, ...] = ()  # longer cells that have the same words, and are not counted


def is_grammar(links: Links, place: int) -> bool:
    """Whether the word shapes the question, or says which table is meant."""
    wording = links.wording
    is_firm = any(each.is_firm and place in each.places for each in wording.bounds)
    is_set = (
        is_firm
        or bool(grammar.COMPARES.fullmatch(wording.words[place].key))
        or place in wording.cued
        or links.spells_a_name(place)
        or wording.words[place].key in FUNCTION_WORDS
        and not wording.words[place].text.isupper()
    )
    return is_set or links.to_table[place] >= RELATED or wording.is_idle(place)


def has_another_job(links: Links, place: int) -> bool:
    """Whether the word is grammar or names a column, and so is seldom all that picks out some cells."""
    wording = links.wording
    least = SAME if wording.words[place].is_name else ALIKE if wording.is_verb(place) else _SURELY
    return is_grammar(links, place) or links.strength(place) >= least


def is_generic(links: Links, place: int) -> bool:
    """Whether it is a word for a kind of row or column, such as "companies", which a cell has by chance."""
    wording = links.wording
    if wording.words[place].is_name:
        return False
    is_for_all = wording.follows(place, *grammar.EVERY) and (
        links.strength(place) > 0 or wording.chance_of_sort(place, "measure") > ALIKE
    )
    beside = (n for n in wording.content if 0 < abs(n - place) < 3 and not wording.between(n, place))
    is_of_the_title = any(links.to_table[n] >= RELATED and wording.words[n].is_name for n in beside)
    if is_of_the_title and wording.chance_of_sort(place, "who", "where") >= FAINT:  # "the Ohio government"
        return True
    is_class = (
        wording.names_a_class(place) or wording.chance_of_sort(place, "who", "label", "code") >= _SURELY
    )
    return is_for_all or (
        is_class and wording.is_known(place) and wording.chance_of_sort(place, *_KINDS) >= _SURELY
    )


def naming(links: Links, column: int, span: range) -> float:
    """How well the words beside the span name the column, as "ward" does in "ward 5"."""
    content = links.wording.content
    beside = [n for n in content if span[0] - 3 <= n < span[0]][-1:] + [
        n for n in content if n == span[-1] + 1
    ]
    strength = max((links.strength(n, column) for n in beside), default=0)
    return 0.8 * strength if strength >= ALIKE else 0


def is_category(links: Links, column: int) -> bool:
    """Whether it has a few values, each in several rows."""
    typed = links.view.columns[column]
    return 1 < typed.distinct <= min(MOST_CATEGORIES, 0.7 * typed.filled)


def has_prose(links: Links, column: int) -> bool:
    return links.view.columns[column].mean_words >= _PROSE_WORDS

"""Finding the words of a question among a table's cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from django.db.models import Case, Count, F, Min, Q, Value, When
from django.db.models.functions import Length

from assistant.answer.tables.cell_phrases import Phrase
from assistant.answer.tables.links import ALIKE, Links, likeness
from assistant.answer.tables.matches import (
    Cell,
    Match,
    has_another_job,
    has_prose,
    is_generic,
    is_grammar,
    naming,
)
from assistant.answer.tables.meanings import NARROWING
from assistant.answer.tables.near_values import in_other_words
from retrieval.models import TableWord
from retrieval.tables.columns import ColumnKind
from retrieval.tables.engine import has_one_of
from retrieval.tables.queries import Comparison, Condition

_MOST_FETCHED = 300
_LONGEST_RUN = 10
_SHARED_BEGINNING = 5


def find_values(links: Links) -> list[Match]:
    """Returns matches that share no word, in the question's order."""
    finder = _Finder(links)
    exact = _best_apart(match for column in finder.having for match in finder.in_column(column))
    # "Tasmania" is a word of some club's name, but all of the state "TAS".
    sure = {place for match in exact if match.is_whole or len(match.places) > 1 for place in match.places}
    near = in_other_words(links, sure, {place for match in exact for place in match.places})
    return sorted(_best_apart([*exact, *near]), key=lambda match: match.places.start)


def _best_apart(matches: Iterable[Match]) -> list[Match]:
    chosen: list[Match] = []
    for match in sorted(matches, key=lambda each: -each.score):
        taken = [n for n, other in enumerate(chosen) if not set(match.places).isdisjoint(other.places)]
        for n in (n for n in taken if chosen[n].condition.column != match.condition.column):
            chosen[n] = replace(chosen[n], lead=min(chosen[n].lead, chosen[n].score - match.score))
        chosen += [match] * (not taken)
    return chosen


class _Finder:
    def __init__(self, links: Links) -> None:
        self.links, self.wording, self.view = links, links.wording, links.view
        self.words = self.wording.words

    @cached_property
    def having(self) -> dict[int, dict[int, set[str]]]:
        """For each open column, the spellings that it has of the word at each place."""
        compared = {n for each in self.wording.bounds if each.comparison for n in each.places}
        places = [n for n in self.wording.content if n not in compared]
        known = self._known(
            Q(word__in={part for n in places for form in self.words[n].forms for part in form.split()})
        )
        having: dict[int, dict[int, set[str]]] = defaultdict(dict)
        for column, words in known.items():
            for n in places:
                if any(set(form.split()) <= words for form in self.words[n].forms):
                    having[column][n] = self.words[n].forms
        lacking = [n for n in places if not any(n in each for each in having.values()) and self._may_vary(n)]
        beginnings = Q(
            *(Q(word__startswith=self.words[n].key[:_SHARED_BEGINNING]) for n in lacking), _connector=Q.OR
        )
        for column, words in self._known(beginnings).items() if lacking else ():
            for n in lacking if self.links.meaning(column).of_sort("who") < ALIKE else ():
                if alike := sorted(
                    word
                    for word in words
                    if likeness(self.words[n].key, word) and abs(len(word) - len(self.words[n].key)) < 3
                ):
                    having[column][n] = {alike[0]}
        return having

    def _may_vary(self, place: int) -> bool:
        """Whether another ending is still this word. In a name, it is another name."""
        word = self.words[place]
        is_plain = word.key.isalpha() and not word.is_name and len(word.key) >= _SHARED_BEGINNING
        is_noun = not self.wording.is_verb(place) or self.wording.chance(place, NARROWING) >= ALIKE
        return (
            is_plain and is_noun and not (has_another_job(self.links, place) or is_generic(self.links, place))
        )

    def _known(self, where: Q) -> dict[int, set[str]]:
        stored = TableWord.objects.of_tenant(self.view.table.site_id).filter(
            where, table=self.view.table, column__gte=0
        )
        known = defaultdict(set)
        for column, word in (
            stored.exclude(column__in=self.view.masked).order_by("column").values_list("column", "word")
        ):
            known[column].add(word)
        return {column: words for column, words in known.items() if column in self.view.filled}

    def in_column(self, column: int) -> Iterator[Match]:
        having, typed = self.having[column], self.view.columns[column]
        if typed.kind is not ColumnKind.TEXT:
            yield from self._as_number(column)
            return
        is_prose = has_prose(self.links, column)
        cells = self._cells(column, [n for n in having if not (is_prose and is_grammar(self.links, n))])
        for start in range(len(self.words)) if cells else ():
            for end in range(start + 1, min(start + _LONGEST_RUN, len(self.words)) + 1):
                run = [n for n in range(start, end) if not self.words[n].is_function]
                if not set(run) <= having.keys():
                    break
                if run and (match := Phrase(self.links, column, range(start, end), having).among(cells)):
                    yield match

    def _cells(self, column: int, needed: Sequence[int]) -> list[Cell]:
        """The different cells that have a needed word, those with the most of the question first."""
        if not needed:
            return []
        keys = {n: [f" {form} " for form in forms] for n, forms in self.having[column].items()}
        rows = self.view.rows.records.filter(has_one_of(column, {key for n in needed for key in keys[n]}))
        found = rows.values(key=F(f"keys__{column}")).annotate(text=Min(f"cells__{column}"), rows=Count("*"))
        if self.view.columns[column].distinct > _MOST_FETCHED:
            shared = (Case(When(has_one_of(column, each), then=1), default=0) for each in keys.values())
            found = found.order_by(sum(shared, Value(0)).desc(), Length("key"), "key")
        return sorted((Cell(**each) for each in found[:_MOST_FETCHED]), key=lambda cell: cell.key)

    def _as_number(self, column: int) -> Iterator[Match]:
        """A long number may be a code by itself. A short one is left to the comparisons."""
        for place in self.having[column]:
            key, span = self.words[place].key, range(place, place + 1)
            is_year = len(key) == 4 and key.startswith(("19", "20"))
            is_code = len(key) > 4 or (len(key) > 2 and not is_year and self.links.is_code(column))
            if key.isdecimal() and is_code and not is_grammar(self.links, place):
                yield Match(
                    span,
                    Condition(column, Comparison.EQUAL, (key,)),
                    2 + naming(self.links, column, span),
                    True,
                )

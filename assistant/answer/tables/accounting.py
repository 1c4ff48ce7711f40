"""Whether each word of a question is accounted for by its query. One that is not may change the answer."""

import re

from assistant.answer.tables import grammar
from assistant.answer.tables.choices import measures
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, FAINT, RELATED, SAME, likeness
from assistant.answer.tables.matches import is_generic
from assistant.answer.tables.meanings import NARROWING, OTHER
from assistant.answer.tables.reading import Reading
from retrieval.tables.keys import parts
from retrieval.tables.queries import Action, Query
from retrieval.text.words import FUNCTION_WORDS

_LOGICAL = (Cue.NOT, Cue.WITHOUT, Cue.BLANK, Cue.NEGATIVE, Cue.UNSUPPORTED)
_FEW_ROWS = 3
_PARTICIPLE = re.compile(r"(?:ed|[ai]d[oa]s?)$")


class Accounts:
    """Sorts the words that set no condition into the `unknown`, and the `doubtful` that seem harmless."""

    def __init__(self, reading: Reading, query: Query) -> None:
        self.reading, self.query = reading, query
        self.links, self.wording = reading.links, reading.links.wording
        left = [n for n in reading.free if not self._is_explained(n)]
        rows = self.links.view.rows.meeting(query.conditions)[: _FEW_ROWS + 1]
        few = list(rows) if query.conditions and (left or reading.cues(Cue.SHARE)) else []
        self.picked = few if len(few) <= _FEW_ROWS else []
        left = [n for n in left if not self._is_in_the_rows(n)]
        self.doubtful = [n for n in left if self._seems_harmless(n)]
        logical = reading.cues(*_LOGICAL, *[Cue.SHARE] * (len(self.picked) != 1))
        self.unknown = {*left, *(n for own in logical for n in own)} - set(self.doubtful)

    @property
    def _shows_rows(self) -> bool:
        query = self.query
        return query.action in (Action.LEAST, Action.GREATEST) or (
            query.action is Action.LIST and bool(query.conditions)
        )

    def _is_explained(self, place: int) -> bool:
        links, wording = self.links, self.wording
        if (
            place in wording.cued
            or links.to_table[place] >= RELATED
            or (wording.words[place].key in FUNCTION_WORDS and not wording.words[place].text.isupper())
        ):
            return True
        if place in self.reading.named:  # the column that has it in its name must be in use
            used = [*self.query.computed_from, *self.query.shown[: 2 * self._shows_rows]]
            return not wording.words[place].has_digit or any(links.strength(place, n) >= SAME for n in used)
        linked, word = links.strength(place), wording.words[place]
        if word.is_name or place not in wording.meanings or grammar.COMPARES.fullmatch(word.key):
            return linked >= RELATED
        if wording.is_idle(place) or any(links.strength(place, n) >= ALIKE for n in self.query.computed_from):
            return True
        if wording.chance(place, NARROWING) >= ALIKE:
            return linked >= RELATED and self._shows_rows and not self.reading.cues(Cue.LIST)
        # "How many expired?" names a column, and needs a condition on it.
        return linked >= ALIKE and (
            not wording.is_verb(place) or bool(self.query.conditions) or self._shows_rows
        )

    def _is_in_the_rows(self, place: int) -> bool:
        """Whether the few rows picked, or the cells that picked them, have the word in some form."""
        view, key = self.links.view, self.wording.words[place].key
        said = [value for each in self.query.conditions if not each.negated for value in each.values]
        cells = (" ".join(row.keys[n] for n in view.filled if n not in view.masked) for row in self.picked)

        def has(text: str) -> bool:
            return any(likeness(key, word) or (len(key) > 2 and word.startswith(key)) for word in parts(text))

        return not self.wording.words[place].has_digit and (
            any(map(has, said)) or bool(self.picked) and all(map(has, cells))
        )

    def _seems_harmless(self, place: int) -> bool:
        links, wording, query = self.links, self.wording, self.query
        word = wording.words[place]
        if word.is_name or place not in wording.meanings or grammar.COMPARES.fullmatch(word.key):
            return False
        if wording.follows(place, *grammar.EVERY) and word.key.endswith("s") and is_generic(links, place):
            return True
        narrows, linked = wording.chance(place, NARROWING) >= ALIKE, links.strength(place)
        if wording.is_verb(place):
            return self._only_links(place, narrows)
        if self._qualifies(place) or (self._has_found_the_cell and not narrows):
            return True
        if narrows:
            return False
        if (
            len(self.picked) == 1 and query.action is Action.LIST
        ):  # it is what is asked of the row, so a faint link must be the best
            linked = max((links.strength(place, n) for n in query.shown[:2]), default=0)
        is_row_noun = (
            wording.chance_of_sort(place, "thing") >= ALIKE and not self.picked and self._is_of_this_table
        )
        return (
            linked >= FAINT
            or links.nearness_to_table(place) >= ALIKE
            or (is_row_noun and query.action is not Action.LIST)
        )

    def _only_links(self, verb: int, narrows: bool) -> bool:
        """Whether the verb only joins the rows to a value, as in "signed in 2024" and "went to Reno"."""
        wording, query = self.wording, self.query
        starts = [own[0] for own, _ in self.reading.placed]
        leads_to_value = any(start > verb and not wording.between(verb, start) for start in starts)
        if self.links.strength(verb) < FAINT:  # "embargoed" may be all that picks the rows out
            is_active = not wording.follows(verb, *grammar.COPULAS) and not _PARTICIPLE.search(
                wording.words[verb].key
            )
            is_computed = query.action is not Action.LIST or leads_to_value
            return (
                is_active
                and is_computed
                and bool(query.conditions)
                and wording.chance(verb, NARROWING, OTHER) < ALIKE
            )
        if narrows or wording.follows(verb, *grammar.COPULAS):
            return leads_to_value
        return bool(query.conditions) or query.column is not None

    def _qualifies(self, place: int) -> bool:
        """Whether it only adds to the name of a column in use, as "regional" does to "office"."""
        links, wording, query = self.links, self.wording, self.query
        beside = [n for n in wording.content if 0 < abs(n - place) < 3 and not wording.between(n, place)]
        used = [*query.computed_from, *query.shown[:1]]
        if any(
            links.to_table[n] < RELATED and links.strength(n, column) >= RELATED
            for n in beside
            for column in used
        ):
            return (
                bool(self.picked)
                or wording.chance(place, NARROWING, OTHER) < ALIKE
                or self._is_by_the_measure(beside)
            )
        # What a figure counts: "over 1000 pupils".
        counts = [
            n for n in query.computed_from if links.view.columns[n].has_figures and links.money(n) < ALIKE
        ]
        if counts and wording.chance_of_sort(place, "count") >= ALIKE:
            return not any(links.strength(place, n) >= ALIKE for n in measures(links))
        is_after_figure = any(
            place - 1 in each.places
            for each in wording.bounds
            if each.places[0] in self.reading.used | self.reading.named
        )
        is_of_title = any(
            links.to_table[n] >= RELATED and wording.words[n].is_name for n in beside
        ) and not self._is_counted(place)
        return wording.chance(place, NARROWING) < ALIKE and (
            is_after_figure or (is_of_title and is_generic(links, place))
        )

    @property
    def _has_found_the_cell(self) -> bool:
        """Whether one row is picked and another word names the column, so that the answer is that cell."""
        links, asked = self.links, self.query.shown[:1] if len(self.picked) == 1 else ()
        return any(
            links.strength(n, column) >= RELATED > links.to_table[n]
            for n in self.reading.free
            for column in asked
            if column not in self.reading.filtered
        )

    def _is_by_the_measure(self, beside: list[int]) -> bool:
        column = self.query.column
        return (
            column is not None
            and self._shows_rows
            and any(self.links.strength(n, column) >= SAME for n in beside)
        )

    def _is_counted(self, place: int) -> bool:
        return any(own[-1] + 1 == place for own in self.reading.cues(Cue.COUNT))

    @property
    def _is_of_this_table(self) -> bool:
        is_named = any(self.links.to_table[n] >= RELATED for n in self.wording.content)
        return is_named or any(each.is_whole and not each.is_guess for each in self.reading.matches)

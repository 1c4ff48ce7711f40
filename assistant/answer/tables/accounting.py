"""Whether each word of a question is accounted for by its query. One that is not may change the answer."""

import re
from functools import cached_property

from assistant.answer.tables import grammar
from assistant.answer.tables.choices import labels, measures
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, FAINT, RELATED, SAME, likeness
from assistant.answer.tables.matches import is_generic
from assistant.answer.tables.meanings import NARROWING, OTHER
from assistant.answer.tables.reading import Reading
from retrieval.models import TableRow
from retrieval.tables.keys import parts
from retrieval.tables.queries import Action, Query
from retrieval.text.words import FUNCTION_WORDS

_LOGICAL = (Cue.NOT, Cue.WITHOUT, Cue.BLANK, Cue.NEGATIVE, Cue.POSITIVE, Cue.ZERO, Cue.UNSUPPORTED)
_FEW_ROWS = 3
_PARTICIPLE = re.compile(r"(?:ed|[ai]d[oa]s?)$")
_WITHIN = ("in", "at", "from", "em", "no", "na")


class Accounts:
    """Sorts the words that set no condition into the `unknown`, and the `doubtful` that seem harmless."""

    def __init__(self, reading: Reading, query: Query) -> None:
        self.reading, self.query = reading, query
        self.links, self.wording = reading.links, reading.links.wording
        left = [n for n in reading.free if not (self._is_explained(n) or self._is_in_the_rows(n))]
        self.doubtful = [n for n in left if n in reading.dropped or self._seems_harmless(n)]
        shares = [own for own in reading.cues(Cue.SHARE) if len(self._picked) != 1]
        logical = (n for own in [*reading.cues(*_LOGICAL), *shares] for n in own)
        self.unknown = {*left, *logical, *reading.unsaid_alternatives} - set(self.doubtful)

    @cached_property
    def _picked(self) -> list[TableRow]:
        """The rows that the conditions pick, if they are few."""
        conditions = self.query.conditions
        rows = list(self.links.view.rows.meeting(conditions)[: _FEW_ROWS + 1]) if conditions else []
        return rows if len(rows) <= _FEW_ROWS else []

    @property
    def _shows_rows(self) -> bool:
        is_filtered = self.query.action is Action.LIST and bool(self.query.conditions)
        return is_filtered or self.query.seeks_extreme

    def _is_explained(self, place: int) -> bool:
        links, wording, word = self.links, self.wording, self.wording.words[place]
        if (
            place in wording.cued
            or links.to_table[place] >= RELATED
            or (word.key in FUNCTION_WORDS and not word.text.isupper())
        ):
            return True
        if place in self.reading.named:  # the column that has it in its name must be in use
            used = [*self.query.computed_from, *self.query.shown[: 2 * self._shows_rows]]
            return not word.has_digit or any(links.strength(place, n) >= SAME for n in used)
        linked = links.strength(place)
        if word.key in ("under", "over") and not wording.follows(
            place, *grammar.COPULAS
        ):  # as in "filed under Travel"
            return (
                place + 1 < len(wording.words)
                and wording.words[place + 1].key not in ("a", "an")
                and not wording.words[place + 1].has_digit
            )
        if self._is_particular(place):
            return linked >= RELATED
        if self._is_predicate(place):
            return any(links.strength(place, n) >= ALIKE for n in self.reading.filtered)
        if wording.is_idle(place) or any(
            links.strength(place, n) >= ALIKE
            for n in self.query.computed_from
            if n not in self.reading.filtered or not self._may_be_a_value(place)
        ):
            return True
        if wording.chance(place, NARROWING) >= ALIKE:
            return linked >= RELATED and self._shows_rows and not self.reading.cues(Cue.LIST)
        if self._names_a_condition(place):
            return False
        if wording.is_verb(place):  # "how many expired?" names a column, and needs a condition on it
            return linked >= ALIKE and (bool(self.query.conditions) or self._shows_rows)
        return linked >= RELATED or (linked >= ALIKE and not self._may_be_a_value(place))

    def _names_a_condition(self, place: int) -> bool:
        """Whether a word of a count names a column that the count ignores: "how many had a discount?"."""
        wording, query = self.wording, self.query
        is_first = not any(
            n < place and not wording.is_idle(n) and n not in wording.cued for n in wording.content
        )
        is_head = is_first or wording.is_counted(place) or wording.is_counted(place - 1)
        if query.action is not Action.COUNT or query.group_by is not None or is_head:
            return False
        if query.conditions:
            unused = (n for n in measures(self.links) if n not in query.computed_from)
            return any(self.links.strength(place, n) >= RELATED for n in unused)
        return self.links.strength(place) >= ALIKE

    def _is_particular(self, place: int) -> bool:
        """A name, a figure or a comparison, which never goes without saying."""
        word = self.wording.words[place]
        return (
            word.is_name or place not in self.wording.meanings or bool(grammar.COMPARES.fullmatch(word.key))
        )

    def _may_be_a_value(self, place: int) -> bool:
        """Whether it is a thing that a column lists, as "mopeds" is for "Vehicle", yet in no cell."""
        links, wording = self.links, self.wording
        if wording.is_verb(place) or wording.names_a_class(place) or links.strength(place) >= RELATED:
            return False
        if not wording.is_known(place):
            return True
        listing = (
            n for n in labels(links) if links.view.columns[n].distinct < 0.7 * links.view.columns[n].filled
        )
        is_listed = any(links.strength(place, n) >= ALIKE for n in listing)
        return is_listed and wording.chance_of_sort(place, "thing", "where") >= ALIKE

    def _is_in_the_rows(self, place: int) -> bool:
        """Whether the few rows picked, or the cells that picked them, have the word in some form."""
        view, word = self.links.view, self.wording.words[place]

        def has(text: str) -> bool:
            return any(
                likeness(word.key, each) or (len(word.key) > 2 and each.startswith(word.key))
                for each in parts(text)
            )

        said = [value for each in self.query.conditions if not each.negated for value in each.values]
        rows = [" ".join(row.keys[n] for n in view.filled if n not in view.masked) for row in self._picked]
        return not word.has_digit and (any(map(has, said)) or (bool(rows) and all(map(has, rows))))

    def _seems_harmless(self, place: int) -> bool:
        links, wording, query = self.links, self.wording, self.query
        if self._is_particular(place) or self._names_a_condition(place) or self._is_predicate(place):
            return False
        narrows = wording.chance(place, NARROWING) >= ALIKE
        if narrows and query.action is Action.COUNT and not query.conditions:
            return False
        is_of_subject = (
            max(
                [
                    links.nearness_to_table(place),
                    *(
                        links.nearness(place, n)
                        for n in [*query.computed_from, *query.shown[:1]]
                        if n in measures(links)
                    ),
                ]
            )
            >= ALIKE
        )
        if wording.follows(place, *grammar.EVERY) and is_generic(links, place):
            return True
        if not narrows and (self._names_the_rows(place) or self._is_what_is_listed(place)):
            return True
        if wording.is_verb(place):
            return self._only_links(place, narrows) or (is_of_subject and not narrows)
        if any(links.nearness(place, n) >= ALIKE + 0.1 for n in query.computed_from if n in measures(links)):
            return True
        if self._qualifies(place) or (self._has_found_the_cell and not narrows):
            return True
        if narrows or self._may_be_a_value(place):
            return (
                not narrows
                and links.nearness_to_table(place) >= ALIKE
                and not wording.follows(place, *_WITHIN)
                and not links.strength(place)
            )
        # Of one row it is what is asked, so its faint link must be the best.
        shown = query.shown[:2] if len(self._picked) == 1 and query.action is Action.LIST else links.names
        return (
            any(links.strength(place, n) >= FAINT for n in shown) or links.nearness_to_table(place) >= ALIKE
        )

    def _is_predicate(self, place: int) -> bool:
        """Whether it is what the question says of the rows, as in "how many in Elko are broken?"."""
        wording, query = self.wording, self.query
        is_last = place == wording.content[-1]
        is_of_rows = query.column is None and not (query.action is Action.LIST and query.shown)
        is_state = wording.is_verb(place) and wording.follows(place, *grammar.COPULAS)
        return is_last and is_of_rows and is_state and not grammar.ON_RECORD.match(wording.words[place].key)

    def _names_the_rows(self, place: int) -> bool:
        """Whether it is a word such as "requests" or "parts", in a question that is plainly of this table."""
        wording = self.wording
        is_named = any(self.links.to_table[n] >= RELATED for n in wording.content)
        is_of_this_table = is_named or any(
            not each.is_soft and not each.is_guess for each in self.reading.matches
        )
        is_asked = len(self._picked) == 1 and self.query.action is Action.LIST
        is_noun = (
            wording.chance_of_sort(place, "thing") >= ALIKE
            or wording.chance(place, "invoice", "process", "contract") >= ALIKE
        )
        is_plain = wording.is_known(place) and not (
            self._may_be_a_value(place) or wording.follows(place, *grammar.COPULAS)
        )
        return is_noun and is_plain and is_of_this_table and not is_asked

    def _is_what_is_listed(self, place: int) -> bool:
        """Whether it is the class of the rows that other words pick, as in "which towns go to Leeds"."""
        wording = self.wording
        is_class = (
            wording.is_known(place)
            and is_generic(self.links, place)
            and wording.words[place].key.endswith("s")
        )
        is_listed = (
            self.query.action is Action.LIST and bool(self.query.conditions) and len(self._picked) != 1
        )
        return (
            is_listed
            and is_class
            and wording.is_counted(place)
            and wording.chance_of_sort(place, "who", "where", "thing") >= ALIKE
        )

    def _only_links(self, verb: int, narrows: bool) -> bool:
        """Whether the verb only joins the rows to a value, as in "signed in 2024" and "went to Reno"."""
        wording, query = self.wording, self.query
        leads_to_value = any(
            own[0] > verb and not wording.between(verb, own[0]) for own, _ in self.reading.placed
        )
        is_state = wording.follows(verb, *grammar.COPULAS) and not wording.words[verb].key.endswith(
            ("ndo", "ing")
        )
        is_measured = query.column is not None and (
            self.reading.cues(Cue.HOW_MUCH)
            or any(self.links.strength(n, query.column) >= FAINT for n in self.reading.free)
        )
        has_object = bool(is_measured or (query.conditions and not query.seeks_extreme))
        if self.links.strength(verb) < FAINT:  # "embargoed" may be all that picks the rows out
            is_active = not (is_state or _PARTICIPLE.search(wording.words[verb].key))
            has_subject = any(
                self.links.strength(n) >= ALIKE
                for n in self.reading.free
                if n < verb and not wording.is_verb(n)
            )
            is_asked = query.action is Action.LIST and not (
                leads_to_value or has_subject or self._has_found_the_cell
            )
            return (
                is_active
                and has_object
                and not is_asked
                and not narrows
                and (leads_to_value or wording.chance(verb, OTHER) < ALIKE or query.column is not None)
            )
        is_of_the_figure = any(
            self.links.strength(verb, n) >= FAINT for n in [query.column, *query.shown[:1]] if n is not None
        )
        return (leads_to_value or is_of_the_figure) if narrows or is_state else has_object

    def _qualifies(self, place: int) -> bool:
        """Whether it only adds to a figure or a column's or table's name, as "regional" to "office"."""
        links, wording, query = self.links, self.wording, self.query
        beside = [n for n in wording.content if 0 < abs(n - place) < 3 and not wording.between(n, place)]
        used = [*query.computed_from, *query.shown[:1]]
        is_plain = (
            wording.is_known(place)
            and wording.chance(place, NARROWING, OTHER) < ALIKE
            and not self._may_be_a_value(place)
        )
        if any(links.to_table[n] < RELATED <= links.strength(n, column) for n in beside for column in used):
            is_by_the_rank = (
                query.column is not None
                and self._shows_rows
                and any(links.strength(n, query.column) >= SAME and abs(n - place) == 1 for n in beside)
            )
            return is_plain or is_by_the_rank or bool(self._picked)
        # What a figure counts: "over 1000 pupils".
        counts = any(
            links.view.columns[n].has_figures and links.money(n) < ALIKE for n in query.computed_from
        )
        if counts and wording.chance_of_sort(place, "count") >= ALIKE:
            return not any(links.strength(place, n) >= ALIKE for n in measures(links))
        taken = self.reading.used | self.reading.named
        is_after_figure = any(place - 1 in each.places for each in wording.bounds if each.places[0] in taken)
        is_counted = wording.is_counted(place)
        is_of_title = (
            any(links.to_table[n] >= RELATED and wording.words[n].is_name for n in beside) and not is_counted
        )
        return is_plain and (is_after_figure or (is_of_title and is_generic(links, place)))

    @property
    def _has_found_the_cell(self) -> bool:
        """Whether one row is picked and another word names the column, so that the answer is that cell."""
        links, asked = self.links, [n for n in self.query.shown[:1] if n not in self.reading.filtered]
        is_named = any(
            links.strength(n, column) >= RELATED > links.to_table[n]
            for n in self.reading.free
            for column in asked
        )
        return is_named and len(self._picked) == 1

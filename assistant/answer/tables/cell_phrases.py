"""Whether some words of a question, taken together, pick out cells of one column."""

import re
from collections.abc import Mapping, Sequence, Set

from assistant.answer.tables import grammar
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, RELATED, SAME, Links
from assistant.answer.tables.matches import (
    Cell,
    Match,
    has_another_job,
    has_prose,
    is_generic,
    is_grammar,
    naming,
)
from assistant.answer.tables.meanings import NARROWING, OTHER
from retrieval.tables.columns import MOST_CATEGORIES
from retrieval.tables.queries import MOST_VALUES, Comparison, Condition

_EVERY_ROW, _MANY_ROWS = 0.9, 0.1
_SHORTEST_CODE = 5


class Phrase:
    def __init__(self, links: Links, column: int, span: range, forms: Mapping[int, Set[str]]) -> None:
        """`forms` are the spellings that the column has of the word at each place."""
        self.links, self.wording, self.words = links, links.wording, links.wording.words
        self.column, self.typed, self.span, self.forms = column, links.view.columns[column], span, forms
        self.run = [n for n in span if not self.words[n].is_function]
        self.is_prose, self.is_few = has_prose(links, column), self.typed.distinct <= MOST_CATEGORIES
        self.is_named = naming(links, column, span) > 0

    def among(self, cells: Sequence[Cell]) -> Match | None:
        run, span = self.run, self.span
        having = [c for c in cells if all(any(f" {form} " in c.key for form in self.forms[n]) for n in run)]
        said = {
            part for n in span for form in self.forms.get(n, self.words[n].forms) for part in form.split()
        }
        titled = {
            form for n, link in self.links.to_table.items() if link >= SAME for form in self.words[n].forms
        }
        as_typed = f" {' '.join(self.words[n].key for n in span)} "
        exact = [c for c in having if c.key == as_typed]
        whole = exact or [c for c in having if c.content <= said | titled]
        denied = [c for c in having if c.negator and c.content <= said | c.negator]
        if (
            denied and not whole and (denial := self._denial(within=2))
        ):  # "hasn't been started": "Not started"
            condition = Condition(self.column, Comparison.EQUAL, (denied[0].text,))
            return Match(range(denial[0], span.stop), condition, len(run) + 2, is_whole=True)
        longer = [c for c in having if c not in whole and not c.negator - said]
        has_loose_ends = not exact and (span[0] not in run or span[-1] not in run)
        is_in_order = any(as_typed in c.key for c in having)
        if not (whole or longer) or has_loose_ends or (not is_in_order and self._is_scattered(bool(whole))):
            return None
        is_all = bool(whole) and not (longer and self.is_prose and len(run) < 3)
        meant = whole if is_all else [*whole, *longer]
        if not (self._picks_whole() if whole else self._picks_part(meant)):
            return None
        is_listed = is_all or (self.is_few and len(meant) < len(having))
        return Match(
            span,
            self._condition(meant, is_listed),
            self._score(meant, bool(whole)),
            is_whole=bool(whole),
            is_guess=any(self.words[n].key not in self.forms[n] for n in run),
            is_soft=not whole and not any(self.words[n].is_name or self.words[n].has_digit for n in run),
            is_everywhere=self._share(meant) >= _EVERY_ROW and not (whole and self.typed.distinct > 1),
            also=tuple(c.text for c in longer) if is_all else (),
        )

    def _condition(self, meant: Sequence[Cell], is_listed: bool) -> Condition:
        if is_listed:
            return Condition(self.column, Comparison.EQUAL, tuple(c.text for c in meant[:MOST_VALUES]))
        spellings = (
            self.words[n].text if self.words[n].key in self.forms[n] else min(self.forms[n]) for n in self.run
        )
        return Condition(self.column, Comparison.CONTAINS, (" ".join(spellings),))

    def _score(self, meant: Sequence[Cell], is_whole: bool) -> float:
        links, typed, run = self.links, self.typed, self.run
        vague = [
            n
            for n in run
            if self.is_prose and not is_whole and (is_generic(links, n) or has_another_job(links, n))
        ]
        titled = [n for n in run if links.to_table[n] >= SAME and not self.words[n].is_name]
        length = len(run) + 0.05 * len(self.span) - 0.7 * len({*vague, *titled})
        covered = min(max(len(run) / len(c.content) for c in meant), 1)
        is_out_of_place = typed.has_codes and not any(self.words[n].has_digit for n in run)
        is_key = is_whole and typed.distinct > 0.9 * typed.filled
        of_column = 0.2 * (self.is_few - self.is_prose) - 0.3 * is_out_of_place + 0.1 * is_key
        fit = 0.6 * is_whole + 0.5 * covered + 0.5 * self._share(meant)
        return length + fit + of_column + naming(links, self.column, self.span)

    def _share(self, cells: Sequence[Cell]) -> float:
        return sum(c.rows for c in cells) / max(self.links.view.table.row_count, 1)

    def _is_scattered(self, is_whole: bool) -> bool:
        """Whether its words stand so far apart that a cell may have them all by chance."""
        is_joined = any(self.words[n].key in grammar.JOINS for n in self.span)
        return is_joined or (self.is_prose and not is_whole and len(self.span) > len(self.run) + 2)

    def _denial(self, within: int) -> range | None:
        denials = (own for cue, own in self.wording.cues if cue is Cue.NOT)
        return next((own for own in denials if 0 < self.span[0] - own[-1] <= within), None)

    def _is_telling(self, place: int) -> bool:
        return not (has_another_job(self.links, place) or is_generic(self.links, place))

    def _names_another(self) -> bool:
        others = (n for n in self.links.names if n != self.column)
        return any(self.links.fully_named(n, self.run) for n in others) or all(
            map(self.links.spells_a_name, self.run)
        )

    def _picks_whole(self) -> bool:
        links, wording, run = self.links, self.wording, self.run
        if any(map(self._is_telling, run)):
            return True
        if self._names_another():
            return False
        # A status such as "Purchased" or "Done" is otherwise a word that says little.
        is_grammatical = not run[0] or (wording.is_idle(run[0]) and wording.is_counted(run[0]))
        is_free = not any(n in wording.cued or links.to_table[n] >= SAME for n in run)
        if self.typed.distinct > 1 and is_free and not is_grammatical:
            return True
        if all(links.to_table[n] >= RELATED for n in run):
            return self.typed.distinct > 1 and (self.is_named or bool(self._denial(within=5)))
        return self.is_named or len(run) > 1 or self.words[run[0]].is_name or not is_grammar(links, run[0])

    def _picks_part(self, meant: Sequence[Cell]) -> bool:
        links, wording, run, first = self.links, self.wording, self.run, self.run[0]
        if any(
            is_grammar(links, n) and (self.is_prose or not self.words[n].is_name) for n in (first, run[-1])
        ):
            return False
        opens = all(c.words[0] in self.forms[first] for c in meant)
        # "How many routes" is not about the few cells that have "route" somewhere.
        if (
            len(run) == 1
            and not opens
            and wording.is_counted(first)
            and links.nearness_to_table(first) >= ALIKE
        ):
            return False
        figures = {n for each in wording.bounds for n in each.places}
        if all(n in figures or links.to_table[n] >= SAME for n in run) and not figures.isdisjoint(run):
            return self._picks_by_figure()
        if any(self._is_telling(n) and not self._is_plain_verb(n) for n in run):
            return True
        if (
            self._names_another()
            or links.fully_named(self.column, run)
            or all(is_grammar(links, n) for n in run)
        ):
            return False
        if sum(not is_grammar(links, n) or self.words[n].has_digit for n in run) > 1:
            return True
        # A general word picks rows where it opens their cells, as "Hospital" does in a list of buildings.
        is_common = not self.is_prose and (self.is_few or self._share(meant) >= _MANY_ROWS)
        return (
            opens
            and is_common
            and not wording.follows(first, *grammar.EVERY)
            and max(map(links.strength, run)) < RELATED
        )

    def _picks_by_figure(self) -> bool:
        """A short figure is in many a code, and a year in many a name."""
        first, is_year = self.run[0], re.fullmatch(r"(?:19|20)\d\d", self.words[self.run[-1]].key)
        if is_year and self.wording.follows(self.run[-1], "in", "em", "of", "de"):
            return False
        follows_title = self.links.to_table.get(first - 1, 0) >= RELATED or len(self.run) > 1
        return (
            self.is_named
            or (follows_title and self.typed.has_codes)
            or len(self.words[first].key) >= _SHORTEST_CODE
        )

    def _is_plain_verb(self, place: int) -> bool:
        """Long texts have most verbs somewhere."""
        is_plain = self.wording.chance(place, NARROWING, OTHER) < ALIKE and not self.words[place].is_name
        return self.is_prose and is_plain and self.wording.is_verb(place)

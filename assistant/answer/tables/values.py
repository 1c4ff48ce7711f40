"""Finding the words of a question among a table's cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from django.db.models import Case, Count, F, Min, Q, Value, When
from django.db.models.functions import Length

from assistant.answer.tables import grammar
from assistant.answer.tables.links import ALIKE, RELATED, SAME, Links, likeness
from assistant.answer.tables.matches import Cell, Match, has_another_job, is_generic, is_grammar, naming
from assistant.answer.tables.meanings import NARROWING, OTHER
from assistant.answer.tables.near_values import in_other_words
from retrieval.models import TableWord
from retrieval.tables.columns import MOST_CATEGORIES, ColumnKind
from retrieval.tables.engine import has_one_of
from retrieval.tables.queries import MOST_VALUES, Comparison, Condition

_MOST_FETCHED = 300
_LONGEST_RUN = 10
_PROSE_WORDS = 6
_EVERY_ROW, _MANY_ROWS = 0.9, 0.1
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
        if all(set(match.places).isdisjoint(other.places) for other in chosen):
            chosen.append(match)
    return chosen


class _Finder:
    def __init__(self, links: Links) -> None:
        self.links, self.wording, self.view = links, links.wording, links.view
        self.words = self.wording.words
        self.figures = {n for each in self.wording.bounds for n in each.places}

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
        is_prose = typed.mean_words >= _PROSE_WORDS
        cells = self._cells(column, [n for n in having if not (is_prose and is_grammar(self.links, n))])
        for start in range(len(self.words)) if cells else ():
            for end in range(start + 1, min(start + _LONGEST_RUN, len(self.words)) + 1):
                run = [n for n in range(start, end) if not self.words[n].is_function]
                if not set(run) <= having.keys():
                    break
                if run and (match := self._match(column, range(start, end), run, cells)):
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

    def _match(self, column: int, span: range, run: list[int], cells: list[Cell]) -> Match | None:
        typed, forms = self.view.columns[column], self.having[column]
        having = [c for c in cells if all(any(f" {form} " in c.key for form in forms[n]) for n in run)]
        said = {part for n in span for form in forms.get(n, self.words[n].forms) for part in form.split()}
        typed_key = f" {' '.join(self.words[n].key for n in span)} "
        exact = [c for c in having if c.key == typed_key]
        titled = {
            form for n, link in self.links.to_table.items() if link >= SAME for form in self.words[n].forms
        }
        whole = exact or [c for c in having if c.content <= said | titled]
        denial = next(
            (own for cue, own in self.wording.cues if cue is grammar.Cue.NOT and 0 < span[0] - own[-1] < 3),
            None,
        )
        denied = [c for c in having if c.negator and c.content <= said | c.negator]
        if denial and denied and not whole:  # "hasn't been started" is the cell "Not started"
            return Match(
                range(denial[0], span.stop),
                Condition(column, Comparison.EQUAL, (denied[0].text,)),
                len(run) + 2,
                True,
            )
        longer = [c for c in having if c not in whole and not c.negator - said]
        if not (whole or longer) or (not exact and (span[0] not in run or span[-1] not in run)):
            return None
        is_prose, is_category = typed.mean_words >= _PROSE_WORDS, typed.distinct <= MOST_CATEGORIES
        if not any(typed_key in c.key for c in having) and self._is_scattered(
            span, run, is_prose and not whole
        ):
            return None
        is_all = bool(whole) and not (longer and is_prose and len(run) < 3)
        meant = whole if is_all else [*whole, *longer]
        share = sum(c.rows for c in meant) / max(self.view.table.row_count, 1)
        if not whole and any(
            is_grammar(self.links, n) and (is_prose or not self.words[n].is_name) for n in (run[0], run[-1])
        ):
            return None
        opens = all(c.words[0] in forms[run[0]] for c in meant)
        # "How many routes" is not about the few cells that have "route" somewhere.
        if (
            len(run) == 1
            and not (whole or opens)
            and self.wording.is_counted(run[0])
            and self.links.nearness_to_table(run[0]) >= ALIKE
        ):
            return None
        if not self._may_pick(column, span, run, bool(whole), meant, share):
            return None
        spellings = (self.words[n].text if self.words[n].key in forms[n] else min(forms[n]) for n in run)
        condition = Condition(column, Comparison.CONTAINS, (" ".join(spellings),))
        if is_all or (is_category and len(meant) < len(having)):
            condition = Condition(column, Comparison.EQUAL, tuple(c.text for c in meant[:MOST_VALUES]))
        vague = sum(is_generic(self.links, n) or has_another_job(self.links, n) for n in run) * (
            is_prose and not whole
        )
        covered = min(max(len(run) / len(c.content) for c in meant), 1)
        score = (
            len(run) + 0.05 * len(span) + 0.6 * bool(whole) + 0.5 * covered + naming(self.links, column, span)
        )
        return Match(
            span,
            condition,
            score
            - 0.3 * (typed.has_codes and not any(self.words[n].has_digit for n in run))
            + 0.2 * is_category
            + 0.5 * share
            - 0.7 * vague
            - 0.2 * is_prose,
            is_whole=bool(whole),
            is_guess=any(self.words[n].key not in forms[n] for n in run),
            is_soft=not whole and not any(self.words[n].is_name or self.words[n].has_digit for n in run),
            is_everywhere=share >= _EVERY_ROW and not (whole and typed.distinct > 1),
            also=tuple(c.text for c in longer) if is_all else (),
        )

    def _is_scattered(self, span: range, run: list[int], is_prose: bool) -> bool:
        """Whether its words stand so far apart that a cell may have them all by chance."""
        return any(self.words[n].key in grammar.JOINS for n in span) or (
            is_prose and len(span) > len(run) + 2
        )

    def _may_pick(
        self, column: int, span: range, run: list[int], is_whole: bool, meant: list[Cell], share: float
    ) -> bool:
        links, is_named = self.links, naming(self.links, column, span) > 0
        if (
            not is_whole
            and len(run) > 1
            and all(n in self.figures or links.to_table[n] >= SAME for n in run)
            and not self.view.columns[column].has_codes
        ):
            return False
        if set(run) <= self.figures and not (is_whole or is_named):
            follows_title = (
                run[0]
                and links.to_table.get(run[0] - 1, 0) >= RELATED
                and self.view.columns[column].has_codes
            )
            return bool(follows_title) or len(self.words[run[0]].key) > 4  # a short figure is in many a code
        is_prose = self.view.columns[column].mean_words >= _PROSE_WORDS and not is_whole
        plain = [
            n
            for n in run
            if not (
                is_prose
                and self.wording.is_verb(n)
                and not self.words[n].is_name
                and self.wording.chance(n, NARROWING, OTHER) < ALIKE
            )
        ]
        if any(not (has_another_job(links, n) or is_generic(links, n)) for n in plain):
            return True
        if any(
            links.fully_named(other, run) for other in links.names if other != column or not is_whole
        ) or all(map(links.spells_a_name, run)):
            return False
        is_varied = self.view.columns[column].distinct > 1
        # A status such as "Purchased" or "Done" is otherwise a word that says little.
        if (
            is_whole
            and is_varied
            and run[0]
            and not (self.wording.is_idle(run[0]) and self.wording.is_counted(run[0]))
            and not any(n in self.wording.cued or links.to_table[n] >= SAME for n in run)
        ):
            return True
        if all(links.to_table[n] >= RELATED for n in run):
            return is_whole and self.view.columns[column].distinct > 1 and (is_named or self._is_denied(span))
        if all(is_grammar(links, n) for n in run):
            return is_whole and (is_named or len(run) > 1 or self.words[run[0]].is_name)
        if is_whole or len([n for n in run if not is_grammar(links, n) or self.words[n].has_digit]) > 1:
            return True
        if self.view.columns[column].mean_words >= _PROSE_WORDS:
            return False
        # A general word picks rows where it opens their cells, as "Hospital" does in a list of buildings.
        opens = all(c.words[0] in self.having[column][run[0]] for c in meant)
        is_common = share >= _MANY_ROWS or self.view.columns[column].distinct <= MOST_CATEGORIES
        is_for_all = self.wording.follows(run[0], *grammar.EVERY)
        return opens and is_common and not is_for_all and max(map(links.strength, run)) < RELATED

    def _is_denied(self, span: range) -> bool:
        return any(cue is grammar.Cue.NOT and 0 < span[0] - own[-1] < 6 for cue, own in self.wording.cues)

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

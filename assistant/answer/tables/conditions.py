"""The conditions that a question sets on a table's rows."""

from dataclasses import replace

from assistant.answer.tables import grammar
from assistant.answer.tables.bounds import condition_for
from assistant.answer.tables.choices import as_measure, best_column, labels, measures, usual_measure
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, FAINT, RELATED, SAME
from assistant.answer.tables.matches import Match
from assistant.answer.tables.reading import Reading
from assistant.answer.tables.values import find_values
from assistant.answer.tables.wording import Bounded
from retrieval.tables.columns import Column, ColumnKind
from retrieval.tables.keys import key_of
from retrieval.tables.queries import MOST_LISTED, Comparison, Condition
from retrieval.text.literals import Date, Kind, Quantity

_RANKS = (Cue.GREATEST, Cue.LEAST, Cue.MOST, Cue.FEWEST, Cue.FIRST, Cue.LAST)
_LONG_TEXT = 6  # words
_SIGNS = {Cue.NEGATIVE: Comparison.UNDER, Cue.ZERO: Comparison.EQUAL, Cue.POSITIVE: Comparison.OVER}
_REACH = 4  # words from a negation to the column that it is about


def read_conditions(reading: Reading) -> None:
    """Raises Unclear."""
    wording = reading.links.wording
    _take_cues_in_names(reading)
    for bound in wording.bounds:
        if reading.first is None and (count := _how_many_first(reading, bound)):
            reading.first = count
            reading.used.update(bound.places)
    reading.matches = [
        each
        for each in find_values(reading.links)
        if reading.used.isdisjoint(each.places) or len(each.places) > 1
    ]
    for match in reading.matches:
        if reading.first and not reading.used.isdisjoint(match.places):  # the figure was part of a name
            reading.first = None
        reading.used.update(match.places)
        if not (match.is_everywhere or _is_only_included(reading, match.places[0])):
            reading.add(match.places, match.condition)
    for bound in wording.bounds:
        if reading.used.isdisjoint(bound.places):
            _take_bound(reading, bound)
    _take_flags(reading)
    _take_signs(reading)
    _take_possessions(reading)
    _take_negations(reading)
    _drop_chance_matches(reading)


def _drop_chance_matches(reading: Reading) -> None:
    """Where no row has all the values, drops a common word found in long texts or beside a whole cell."""
    view, firm = reading.links.view, {each.condition.column for each in reading.matches if not each.is_soft}
    soft = [
        (each.places, each.condition)
        for each in reading.matches
        if each.is_soft and len(each.places) == 1 and (each.places, each.condition) in reading.placed
        if each.condition.column in firm or (len(reading.placed) > 1 and _may_be_chance(reading, each))
    ]
    if soft and not view.rows.meeting(reading.conditions).exists():
        reading.placed = [each for each in reading.placed if each not in soft]
        reading.dropped.update(places[0] for places, _ in soft)
        reading.used -= reading.dropped


def _may_be_chance(reading: Reading, match: Match) -> bool:
    links, place = reading.links, match.places[0]
    is_of_title = any(links.to_table.get(n, 0) >= RELATED for n in (place - 1, place + 1))
    return is_of_title or links.view.columns[match.condition.column].mean_words >= _LONG_TEXT


def _take_possessions(reading: Reading) -> None:
    """In "how many had a discount", a column of figures that is named must not be zero."""
    links, wording = reading.links, reading.links.wording
    counting = reading.cues(Cue.COUNT)
    verbs = [
        n
        for n, word in enumerate(wording.words)
        if counting and n > counting[0][-1] + 1 and word.key in grammar.POSSESSING
    ]
    if not verbs or reading.cues(Cue.NOT, Cue.WITHOUT, Cue.SUM, Cue.AVERAGE, Cue.EACH):
        return
    head, after = counting[0][-1] + 1, [n for n in reading.free if verbs[0] < n <= verbs[0] + _REACH + 1]
    columns = [n for n in measures(links) if n not in reading.filtered and links.view.columns[n].least == 0]
    named = [
        n
        for n in columns
        if any(links.strength(place, n) >= RELATED > links.to_table[place] for place in after)
    ]
    if named and not any(
        links.strength(head, n) >= ALIKE for n in measures(links) if links.to_table.get(head, 0) < RELATED
    ):
        column = max(named, key=lambda n: as_measure(links, n, after, counting[0]))
        reading.add(range(after[0], after[0] + 1), Condition(column, Comparison.OVER, ("0",)))


def _is_only_included(reading: Reading, place: int) -> bool:
    """Whether a value is named as one of all the rows, as in "every state and DC" or "including Reno"."""
    wording = reading.links.wording
    is_added = (
        not reading.placed
        and wording.follows(place, "and", "e")
        and wording.follows(place - 2, *grammar.EVERY)
    )
    before = {word.key for word in wording.words[max(place - 4, 0) : place]}
    return is_added or (
        not before.isdisjoint(grammar.INCLUDING) and before.isdisjoint({*grammar.ONLY, *grammar.NEGATORS})
    )


def _take_cues_in_names(reading: Reading) -> None:
    """Sets aside the cues that are words of a column's name, as in "last calibrated"."""
    links = reading.links
    for own in reading.cues(*_RANKS, Cue.AVERAGE, Cue.UNSUPPORTED):
        said = [n for n in own if n in links.wording.content]
        beside = [n for n in reading.free if n not in own and not links.wording.between(n, own[0])]
        for column in links.names if said else ():
            has_cue = all(links.strength(n, column) >= SAME for n in said)
            if has_cue and any(links.strength(n, column) >= RELATED for n in beside):
                reading.named.update(own)


def _how_many_first(reading: Reading, bound: Bounded) -> int | None:
    """The 3 of "the 3 largest" or "top 3"."""
    value, start, wording = bound.values[0], bound.places[0], reading.links.wording
    if bound.is_firm or not isinstance(value, Quantity) or value.unit.kind is not Kind.NUMBER:
        return None
    is_led = (
        not start
        or wording.words[start - 1].is_function
        or start - 1 in wording.cued
        or wording.is_idle(start - 1)
    )
    is_ranked = any(own[-1] == start - 1 or own[0] > start for own in reading.cues(*_RANKS))
    is_count = (
        value.number == int(value.number)
        and 0 < value.number <= MOST_LISTED
        and wording.words[start].text.isalnum()
    )
    is_ordinal = wording.words[start].has_digit and not wording.words[start].text.isdecimal()
    return int(value.number) if is_led and is_ranked and is_count and not is_ordinal else None


def _take_bound(reading: Reading, bound: Bounded) -> None:
    links, value = reading.links, bound.values[0]
    words = links.wording.words
    own = [
        n
        for n in bound.places
        if n in links.wording.content and (words[n].has_digit or n > bound.places[0] or not bound.comparison)
    ]
    is_in_a_name = all(links.strength(n) >= (SAME if words[n].has_digit else RELATED) for n in own)
    if own and is_in_a_name and (isinstance(value, Date) or not bound.is_firm):  # as in "Staff 2010"
        reading.named.update(bound.places)
        return
    in_title = [n for n in own if links.to_table[n] >= RELATED]
    # "The 2024 budget" and "payments over 250" may be the table's own name.
    is_title = own and in_title == own and (bound.comparison is None or isinstance(value, Quantity))
    if is_title and not (isinstance(value, Date) and _may_be_dated(reading, bound)):
        reading.used.update(bound.places)
    elif _counts_rows(reading, bound):
        return
    elif (
        not bound.comparison
        and bound.text.isalpha()
        and isinstance(value, Quantity)
        and links.wording.follows(bound.places[0], *grammar.DETERMINERS)
    ):
        reading.dropped.update(bound.places)  # "the two lines" picks no row
    elif condition := condition_for(links, bound, [n for n in reading.free if n not in bound.places]):
        reading.add(bound.places, condition)
        is_month_alone = links.view.columns[condition.column].kind is not ColumnKind.DATE
        if isinstance(value, Date) and value.year and value.month and is_month_alone:
            if of_year := condition_for(links, replace(bound, values=(Date(value.year),)), reading.free):
                reading.add(bound.places, of_year)
            elif not in_title:
                reading.used.difference_update(bound.places)


def _counts_rows(reading: Reading, bound: Bounded) -> bool:
    """Whether it compares a number of rows, as "more than 3 orders" does, which a query can't."""
    links, noun, value = reading.links, bound.places[-1] + 1, bound.values[0]
    if not (
        isinstance(value, Quantity)
        and value.unit.kind is Kind.NUMBER
        and bound.comparison
        and noun in links.wording.meanings
    ):
        return False
    as_rows = max([links.to_table[noun], *(links.strength(noun, n) for n in labels(links))])
    as_figure = max(
        (
            links.strength(n, column)
            for n in reading.free
            for column in links.names
            if links.view.columns[column].has_figures and links.money(column) < ALIKE
        ),
        default=0,
    )
    return as_rows >= ALIKE and as_figure < FAINT and links.wording.words[noun].key.endswith("s")


def _may_be_dated(reading: Reading, bound: Bounded) -> bool:
    """Whether the table has several years, or a word before the date points at a column of dates."""
    links, start = reading.links, bound.places[0]
    columns = {n: links.view.columns[n] for n in links.view.filled}
    if any(
        each.has_years and each.distinct > 1 and links.meaning(n).of("year") > ALIKE
        for n, each in columns.items()
    ):
        return True
    beside = [n for n in reading.free if n < start and not links.wording.between(n, start)]
    dates = [n for n, each in columns.items() if each.kind is ColumnKind.DATE]
    return any(links.strength(place, n) >= ALIKE for place in beside for n in dates)


def _yes_of(column: Column) -> list[str]:
    """The cells that say yes, if the column is one of yes and no."""
    if column.has_integers and (column.least, column.greatest) == (0, 1):
        return ["1"]
    flags = [cell for cell in column.categories if key_of(cell).strip() in grammar.YES | grammar.NO]
    return [
        cell
        for cell in flags
        if key_of(cell).strip() in grammar.YES and len(flags) >= 0.6 * len(column.categories)
    ]


def _take_flags(reading: Reading) -> None:
    """A column of yes and no, once named, means its yes."""
    links, view = reading.links, reading.links.view
    for column in (n for n in view.filled if n not in view.masked | reading.filtered):
        naming = [n for n in reading.free if links.strength(n, column) >= max(RELATED, links.strength(n))]
        is_asked = any(
            links.wording.follows(n, "have", "has", "with", "tem", "com", "sem", "possuem") for n in naming
        )
        if not (is_asked or any(links.to_table[n] < RELATED for n in naming)) or not (
            yes := _yes_of(view.columns[column])
        ):
            continue
        rivals = (other for other in view.filled if any(links.strength(n, other) >= RELATED for n in naming))
        if links.score(column, reading.free) >= max(links.score(other, reading.free) for other in rivals):
            reading.add(range(naming[0], naming[0] + 1), Condition(column, Comparison.EQUAL, tuple(yes)))
            reading.used.update(naming)
            reading.flags.add(column)


def _take_signs(reading: Reading) -> None:
    links = reading.links
    signs = [(own, test) for cue, test in _SIGNS.items() for own in reading.cues(cue)]
    for own, test in signs:
        scores = {n: links.score(n, reading.free, own) + usual_measure(links, n) for n in measures(links)}
        if (signed := best_column(links, scores)) is not None:
            reading.add(
                own,
                Condition(signed, test, ("0",)),
            )


def _take_negations(reading: Reading) -> None:
    links, wording = reading.links, reading.links.wording
    for own in reading.cues(Cue.NOT, Cue.WITHOUT, Cue.BLANK):
        if not reading.used.isdisjoint(own):
            continue
        is_blank = own in reading.cues(Cue.BLANK)
        # "Não tem nenhum" denies once.
        denial = {n for other in reading.cues(Cue.WITHOUT) if 0 <= other[0] - own[0] <= 3 for n in other} | {
            *own
        }
        following = (each for each in reading.placed if each[0][0] > own[-1])
        nearest = min(following, key=lambda each: each[0][0], default=None)
        named = _column_near(reading, own, either_side=is_blank)
        between = (
            [n for n in wording.between(max(denial), nearest[0][0]) if not wording.is_verb(n)]
            if nearest
            else []
        )
        if nearest and not is_blank and all(links.strength(n, nearest[1].column) >= ALIKE for n in between):
            reading.placed[reading.placed.index(nearest)] = (nearest[0], replace(nearest[1], negated=True))
            reading.used.update(() if _asks_who_has_none(reading, own, nearest[1].column) else denial)
        elif named is not None and (own not in reading.cues(Cue.NOT) or _says_lacks(reading, own)):
            typed = links.view.columns[named]
            # In a column with no gaps, to have none is to have zero.
            is_zero = named in measures(links) and typed.filled == links.view.table.row_count and not is_blank
            reading.add(
                own, Condition(named, *((Comparison.EQUAL, ("0",)) if is_zero else (Comparison.EMPTY,)))
            )
            reading.used.update(denial)


def _says_lacks(reading: Reading, negation: range) -> bool:
    """Whether "not" goes on with "have" or "yet", and so says that a cell is empty."""
    words, end = reading.links.wording.words, negation[-1]
    has = any(word.key in grammar.HAVING for word in words[negation[0] : end + 3])
    return has or any(reading.links.strength(n) >= RELATED for n in range(end + 1, end + 3))


def _asks_who_has_none(reading: Reading, negation: range, column: int) -> bool:
    """A query can't ask "Which sites have no pump?", which is about all of a site's rows at once."""
    links, words = reading.links, reading.links.wording.words
    has = negation in reading.cues(Cue.WITHOUT) or any(
        word.key in grammar.HAVING for word in words[negation[0] : negation[-1] + 3]
    )
    before = [n for n in reading.free if n < negation[0] and n not in links.wording.cued][:1]
    repeated = (
        n
        for n in labels(links)
        if n != column and links.view.columns[n].distinct < 0.7 * links.view.columns[n].filled
    )
    return has and any(links.strength(place, n) >= RELATED for n in repeated for place in before)


def _column_near(reading: Reading, cue: range, either_side: bool) -> int | None:
    links = reading.links
    near = [
        n for n in reading.free if n not in cue and cue[0] - _REACH * either_side <= n <= cue[-1] + _REACH + 2
    ]
    named = [n for n in links.names if any(links.strength(place, n) >= ALIKE for place in near)]
    # Of two columns alike, the one with gaps is meant.
    gaps = {n: 0.05 * (1 - links.view.columns[n].filled / links.view.table.row_count) for n in named}
    return max(named, key=lambda n: links.score(n, near, cue) + gaps[n], default=None)

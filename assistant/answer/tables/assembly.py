"""Putting a query together from what was read of a question, and from the query that it follows up."""

from dataclasses import replace

from assistant.answer.tables import grammar
from assistant.answer.tables.actions import asked_columns
from assistant.answer.tables.choices import Unsuited, measures
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, RELATED
from assistant.answer.tables.reading import Reading, either
from retrieval.tables.columns import ColumnKind
from retrieval.tables.queries import Action, Comparison, Condition, Query

_ADDING = (Action.COUNT, Action.SUM, Action.AVERAGE)
_ASKING = ("what", "qual", "que", "how", "como")


def assembled(reading: Reading, own: Query | None, before: Query | None) -> Query:
    """`own` has the action that the question names, if it names one. Raises Unsuited."""
    asked = asked_columns(reading)
    query = (
        _refined(reading, own, before, asked)
        if before
        else replace(own or Query(), conditions=reading.conditions)
    )
    query = replace(query, shown=tuple(dict.fromkeys([*query.shown, *asked])))
    if query.action is not Action.LIST or query.first or reading.cues(Cue.LIST, Cue.WHO):
        return query
    return _as_yes_or_no(reading, query) or _as_sum(reading, query) or query


def _refined(reading: Reading, own: Query | None, before: Query, asked: list[int]) -> Query:
    links, wording = reading.links, reading.links.wording
    keys, everything = {word.key for word in wording.words}, range(len(wording.words))
    is_among_them = wording.says(grammar.AMONG_THEM)
    is_cut = before.first or before.seeks_extreme
    if (
        is_cut
        and is_among_them
        and (reading.placed or (own and own.action in _ADDING and (before.first or 1) > 1))
    ):
        raise Unsuited(everything)  # a query filters first and ranks last
    freed = {
        n
        for n in links.names
        for place in reading.free
        if wording.follows(place, *grammar.EVERY) and links.strength(place, n) >= RELATED
    }
    freed &= {each.column for each in before.conditions}
    says_more = (
        reading.placed
        or reading.first
        or own
        or freed
        or reading.cues(Cue.LIST, Cue.WHO, Cue.WHEN, Cue.WHERE)
    )
    if not says_more and (
        keys & grammar.ONLY
        or not any(links.strength(n, column) >= ALIKE for n in reading.free for column in asked)
    ):
        raise Unsuited(everything)
    conditions = [each for each in before.conditions if each.column not in freed]
    for new in reading.conditions:
        conditions = _with(conditions, new, bool(keys & grammar.TOO), is_among_them)
    wants_rows = not freed and (not reading.placed or reading.cues(Cue.LIST, Cue.WHO))
    figures = [
        n for n in asked[:1] if n in measures(links) and before.column in measures(links) and not is_cut
    ]
    if own is None and figures and not reading.cues(Cue.LIST, Cue.WHO):  # "and the interest?"
        own = replace(before, column=figures[0])
    elif own is None or (own.action is Action.LIST and is_cut):
        own = (
            Query()
            if wants_rows and before.action in _ADDING and not before.first
            else replace(before, first=reading.first or before.first)
        )
    elif before.group_by is not None and before.first and own.seeks_extreme:  # "and the fewest?"
        own = replace(before, from_end=own.action is Action.LEAST)
    return replace(own, conditions=tuple(conditions), shown=() if asked and not freed else own.shown)


def _with(conditions: list[Condition], new: Condition, adds: bool, narrows: bool) -> list[Condition]:
    """A new value of a column takes the old one's place, unless it is added to it or narrows it."""
    old = [each for each in conditions if each.column == new.column]
    others = [each for each in conditions if each not in old]
    if adds and len(old) == 1 and (both := either(old[0], new)):
        return [*others, both]
    is_opposite = any(replace(each, negated=new.negated) == new for each in old)
    return [*conditions, new] if (narrows or new.negated) and not is_opposite else [*others, new]


def _as_yes_or_no(reading: Reading, query: Query) -> Query | None:
    """The question "Is T-104 in use?" asks for that row's cell, whichever it has."""
    view, wording = reading.links.view, reading.links.wording
    is_open = reading.cues(Cue.WHEN, Cue.WHERE, Cue.HOW_MUCH) or any(
        word.key in _ASKING for word in wording.words
    )
    named = (
        each
        for each in query.conditions
        if each.test in (Comparison.EQUAL, Comparison.CONTAINS) and not each.negated
    )
    for key in (
        each for each in named if view.columns[each.column].distinct > 0.9 * view.columns[each.column].filled
    ):
        asked = [each.column for each in query.conditions if each is not key and each.column != key.column]
        if (
            len(asked) == 1
            and (asked[0] in reading.flags or not (is_open or query.shown))
            and view.rows.meeting([key])[:2].count() == 1
        ):
            return Query(conditions=(key,), shown=tuple(dict.fromkeys([*asked, *query.shown])))
    return None


def _as_sum(reading: Reading, query: Query) -> Query | None:
    """The amount asked for of several rows is told with their sum."""
    links = reading.links
    figures = [n for n in query.shown[:2] if n in measures(links)]
    is_of_all = any(word.key in ("whole", "entire", "inteiro", "inteira") for word in links.wording.words)
    if not (figures and (query.conditions or is_of_all)):
        return None
    column = figures[0]
    typed, naming = (
        links.view.columns[column],
        [n for n in reading.free if links.strength(n, column) >= ALIKE],
    )
    is_one = any(
        links.wording.chance(n, "amount") >= ALIKE > links.wording.chance(n, "unit_price")
        and not links.wording.words[n].key.endswith("s")
        for n in naming
    )
    is_one &= column == query.shown[0] or any(map(links.wording.is_verb, naming))
    adds_up = links.money(column) >= ALIKE and not typed.is_rate and typed.kind is not ColumnKind.SHARE
    return (
        replace(query, action=Action.SUM, column=column)
        if is_one and adds_up and column not in reading.filtered
        else None
    )

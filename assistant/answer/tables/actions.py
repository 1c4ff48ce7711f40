"""What a question wants done with the rows: listed, counted, added or grouped."""

from dataclasses import replace

from assistant.answer.tables import grammar
from assistant.answer.tables.choices import Unsuited, dated, labels, measures, usual_date
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, FAINT, RELATED
from assistant.answer.tables.measured import counted_figure, head_after, measure_at, words_after
from assistant.answer.tables.rankings import ranking
from assistant.answer.tables.reading import Reading
from retrieval.tables.columns import MOST_CATEGORIES, ColumnKind
from retrieval.tables.queries import Action, Comparison, Period, Query

_SORTS = {Cue.WHO: "who", Cue.WHERE: "where", Cue.WHEN: "when"}
_SURELY = 0.65


def read_action(reading: Reading) -> Query | None:
    """Returns None if the question names no action, and so asks for rows. Raises Unclear or Unsuited."""
    group_by, period = _grouping(reading)
    if group_by is None and (ranked := ranking(reading)):
        return ranked
    query = _computation(reading, is_grouped=group_by is not None)
    if query is None or query.action is Action.LIST:
        return query
    if group_by is not None and (ranked := ranking(reading, by_rows=True)):
        if ranked.action is Action.LIST or ranked.first:
            raise Unsuited(range(len(reading.links.wording.words)))
        query = ranked
    return replace(query, group_by=reading.listed if group_by is None else group_by, period=period)


def _grouping(reading: Reading) -> tuple[int | None, Period | None]:
    links, columns = reading.links, reading.links.view.columns
    computes = reading.cues(Cue.COUNT, Cue.SUM, Cue.HOW_MUCH, Cue.AVERAGE, Cue.EACH)
    for cue in reversed(
        reading.cues(Cue.EACH, Cue.BY) if computes else reading.cues(Cue.BY)[-1:] * (not reading.placed)
    ):
        for match in reading.matches:  # "by ministry", where every cell is "Ministry of …"
            if (
                match.is_everywhere
                and match.places[0] == cue[-1] + 1
                and columns[match.condition.column].distinct > 1
            ):
                return match.condition.column, None
        following = [n for n in words_after(reading, cue) if n <= cue[-1] + 3]
        if not following or any(cue[-1] < n < following[0] for n in reading.used):
            continue
        # "Cost per unit" may be a column's own name.
        named = (
            n for n in measures(links) if len(links.names[n].words) > 1 and links.fully_named(n, reading.free)
        )
        if any(links.strength(following[0], n) >= RELATED for n in named):
            continue
        if cue in reading.cues(Cue.BY) and _is_no_grouping(reading, cue, following[0]):
            continue
        least = ALIKE if cue in reading.cues(Cue.BY) else FAINT
        small = [
            n for n in measures(links) if columns[n].has_integers and columns[n].distinct <= MOST_CATEGORIES
        ]
        scores = {
            n: links.score(n, following, cue)
            - 0.5 * (columns[n].distinct in (1, columns[n].filled))
            - 0.1 * columns[n].has_figures
            for n in [*labels(links), *small]
            if any(links.strength(place, n) >= (RELATED if n in small else least) for place in following[:2])
        }
        period = next(
            filter(None, (grammar.PERIODS.get(links.wording.words[n].key) for n in following)), None
        )
        dates = [n for n in dated(links) if columns[n].kind is ColumnKind.DATE]
        if period and dates and max(scores.values(), default=0) < _SURELY:
            scores = {n: links.score(n, reading.free) + usual_date(links, n) for n in dates}
        else:
            period = None
        if scores:
            column = max(scores, key=scores.__getitem__)
            reading.used.update(n for n in following if period or links.strength(n, column) >= FAINT)
            for n in (
                n for n in reading.free if links.wording.follows(n, "and", "e") and n <= following[-1] + 3
            ):
                if any(links.strength(n, other) >= RELATED for other in labels(links)):  # a second column
                    raise Unsuited(range(n, n + 1))
            return column, period
    return None, None


def _is_no_grouping(reading: Reading, cue: range, following: int) -> bool:
    """Whether "by" names who does something, or what the rows are ranked by."""
    links, wording = reading.links, reading.links.wording
    by_figure = max((links.strength(following, n) for n in measures(links)), default=0) >= FAINT
    is_ranked = reading.first and (
        by_figure or any(own[0] == cue[-1] + 1 for own in reading.cues(Cue.COUNT, Cue.SUM))
    )
    verb = cue[0] - 1
    is_agent = (
        wording.language == "en"
        and wording.is_verb(verb)
        and not grammar.GROUPS.match(wording.words[verb].key)
    )
    return bool(is_ranked) or (is_agent and links.strength(verb) < ALIKE)


def _computation(reading: Reading, is_grouped: bool) -> Query | None:
    links = reading.links
    named = max((links.score(n, reading.free) for n in measures(links)), default=0)
    for cue in reading.cues(Cue.AVERAGE):
        return Query(Action.AVERAGE, measure_at(reading, cue))
    for cue in reading.cues(Cue.COUNT):
        # A sum tells its number of rows, and so answers "how many, and what do they cost?".
        if named >= ALIKE and reading.cues(Cue.HOW_MUCH, Cue.SUM) and _asks_again(reading, cue):
            break
        if not reading.cues(Cue.DISTINCT) and (column := counted_figure(reading, cue)) is not None:
            return Query(Action.SUM, column)
        return _count(reading, cue)
    for cue in reading.cues(Cue.SUM, Cue.HOW_MUCH):
        has_money = any(links.money(n) >= FAINT for n in measures(links))
        if not reading.cues(Cue.HOW_MUCH) and _totals_rows(reading, cue, named, has_money):
            return _count(reading, cue)
        is_only = len(measures(links)) == 1 and (
            reading.cues(Cue.SUM) or links.meaning(measures(links)[0]).of_sort("count") < ALIKE
        )
        if not (has_money or is_only) and named < FAINT:
            raise Unsuited(cue)
        column = measure_at(reading, cue)
        is_rate = links.view.columns[column].kind is ColumnKind.SHARE or links.meaning(column).of(
            "unit_price", "score", "age"
        ) >= _SURELY > links.meaning(column).of("amount")
        return Query(shown=(column,)) if is_rate and not reading.cues(Cue.SUM) else Query(Action.SUM, column)
    if not is_grouped:
        return None
    return (
        Query(Action.SUM, measure_at(reading, range(1)))
        if named >= ALIKE or _asks_for_a_figure(reading)
        else Query(Action.COUNT)
    )


def _asks_for_a_figure(reading: Reading) -> bool:
    wording = reading.links.wording
    nouns = (
        n
        for n in reading.free
        if n not in wording.cued and wording.chance_of_sort(n, "thing", "code") < ALIKE
    )
    return any(
        reading.links.strength(n, column) >= ALIKE for n in nouns for column in measures(reading.links)
    )


def _asks_again(reading: Reading, cue: range) -> bool:
    words = [word.key for word in reading.links.wording.words[cue[-1] :]]
    return any(
        one in ("and", "e") and other in ("what", "how", "qual", "quanto")
        for one, other in zip(words, words[1:], strict=False)
    )


def _totals_rows(reading: Reading, cue: range, named: float, has_money: bool) -> bool:
    """Whether "total" counts the rows, as in "total de escolas"."""
    wording, head = reading.links.wording, head_after(reading, cue)[:1]
    is_of_things = head and wording.follows(head[0], "de", "of") and wording.words[head[0]].key.endswith("s")
    return not measures(reading.links) or bool(is_of_things and named < ALIKE and not has_money)


def _count(reading: Reading, cue: range) -> Query:
    """Counts the rows, or the different values of the column that is named, as in "how many suppliers"."""
    links, columns, wording = reading.links, reading.links.view.columns, reading.links.wording
    distinct, head = reading.cues(Cue.DISTINCT), head_after(reading, cue)
    open_ones = [n for n in labels(links) if n not in reading.filtered]
    if distinct:
        head += head_after(reading, distinct[0])
        named = [n for n in open_ones if any(links.strength(place, n) >= FAINT for place in head)]
        if not named and wording.words[distinct[0][0]].key not in ("types", "kinds", "tipos"):
            raise Unsuited(distinct[0])
    else:
        own = [n for n in head[:1] if links.to_table[n] < RELATED]
        # People, seats or hours are not rows, unless a column names them.
        if (
            own
            and wording.chance_of_sort(own[0], "count", "measure") >= _SURELY
            and links.strength(own[0]) < ALIKE
            and not wording.is_idle(own[0])
            and wording.chance_of_sort(own[0], "thing") < ALIKE
        ):
            raise Unsuited(range(own[0], own[0] + 1))
        names_rows = any(links.strength(place, n) >= ALIKE for place in head[:1] for n in reading.filtered)
        if (
            _picks_one_by_name(reading)
            and not names_rows
            and len(reading.links.view.rows.meeting(reading.conditions)[:2]) == 1
        ):
            raise Unsuited(range(head[0], head[0] + 1) if head else cue)
        repeated = (n for n in open_ones if columns[n].distinct < columns[n].filled)
        kinds = (n for n in repeated if links.meaning(n).of_sort("who", "where", "label") > ALIKE)
        named = [
            n
            for n in kinds
            if any(links.strength(place, n) >= _SURELY or _are_people(reading, place, n) for place in own)
        ]
        # In "how many vans", each van may have several rows.
        heads = (
            each.condition for each in reading.matches if each.places[0] == cue[-1] + 1 and not each.is_whole
        )
        named += [
            each.column
            for each in heads
            if columns[each.column].distinct < 0.5 * columns[each.column].filled
            and columns[each.column].has_codes
        ]
    return Query(
        Action.COUNT,
        max(named, key=lambda n: links.score(n, head) - 0.1 * columns[n].has_figures, default=None),
    )


def _are_people(reading: Reading, place: int, column: int) -> bool:
    is_people = reading.links.wording.words[place].key in ("people", "pessoas")
    return (
        is_people and reading.links.meaning(column).of("responsible", "employee", "driver", "author") >= ALIKE
    )


def _picks_one_by_name(reading: Reading) -> bool:
    """Whether a value names a single row. A count of it is 1, so some other number was asked for."""
    columns = reading.links.view.columns
    return any(
        each.test is Comparison.EQUAL
        and len(each.values) == 1
        and not each.negated
        and columns[each.column].kind is ColumnKind.TEXT
        and columns[each.column].distinct > max(0.9 * columns[each.column].filled, 2)
        for each in reading.conditions
    )


def asked_columns(reading: Reading) -> list[int]:
    """The columns that the remaining words ask to see, the likeliest first."""
    links, columns = reading.links, reading.links.view.columns
    # In "the price of item PX-7", "item" only says what the value is.
    before_values = {own[0] - 1 for own, _ in reading.placed}
    asking = [n for n in reading.free if n not in before_values]
    scores = {n: max(links.score(n, asking), 0.6 * links.score(n, reading.free)) for n in links.names}
    for cue, sort in _SORTS.items():
        for n in scores if reading.cues(cue) else ():
            scores[n] += 0.8 * max(
                links.meaning(n).of_sort(sort), sort == "when" and columns[n].kind is ColumnKind.DATE
            )
    for n in reading.filtered:
        scores[n] *= 0.5
    return sorted((n for n, score in scores.items() if score >= FAINT), key=lambda n: -scores[n])

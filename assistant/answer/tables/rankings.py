"""A question for the least, the greatest, the first or the last: of the rows, or of groups of them."""

from dataclasses import replace

from assistant.answer.tables import grammar
from assistant.answer.tables.choices import Unsuited, best_column, dated, labels, measures, usual_date
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, FAINT, RELATED, SAME
from assistant.answer.tables.measured import counted_figure, measure_at, words_after
from assistant.answer.tables.reading import Reading
from retrieval.tables.columns import ColumnKind
from retrieval.tables.queries import Action, Query

_SURELY = 0.65
_IN_ORDER = ("first", "last", "primeir", "ultim")
_OF_ONE_ROW = ("expensive", "costly", "caro", "cara", "caros", "caras", "valuable", "valioso", "valiosa")


def ranking(reading: Reading, by_rows: bool = False) -> Query | None:
    """Raises Unclear or Unsuited. With `by_rows`, groups are not ranked."""
    highest, lowest = reading.cues(Cue.GREATEST, Cue.MOST), reading.cues(Cue.LEAST, Cue.FEWEST)
    words = reading.links.wording.words
    if lowest and any(words[own[0]].key != "top" for own in highest):  # both ends at once
        raise Unsuited(max(highest[0], lowest[0], key=min))
    for cue in reading.cues(Cue.COMMONEST, Cue.RAREST):
        if by_rows or (subject := _subject(reading, cue)) is None:
            raise Unsuited(cue)
        return Query(
            Action.COUNT, group_by=subject, first=reading.first or 1, from_end=cue in reading.cues(Cue.RAREST)
        )
    for cue in sorted([*highest, *lowest], key=min)[-1:]:
        return _by_size(reading, cue, by_rows)
    for cue in reading.cues(Cue.FIRST, Cue.LAST):
        # "First sold in 2020" filters, and ranks nothing.
        if not (
            reading.links.wording.is_verb(cue[-1] + 1 if cue[-1] + 1 < len(words) else 0)
            and not reading.filtered.isdisjoint(dated(reading.links))
        ):
            return _by_time(reading, cue)
    return None


def _by_size(reading: Reading, cue: range, by_rows: bool) -> Query:
    links, is_least = reading.links, bool(reading.cues(Cue.LEAST, Cue.FEWEST))
    if not by_rows and (by_group := _of_groups(reading, cue)):
        is_outflow = by_group.column is not None and links.view.columns[by_group.column].is_outflow
        return replace(by_group, first=reading.first or 1, from_end=is_least != is_outflow)
    if (reading.first or 1) > 1 and (
        adding := [own for own in reading.cues(Cue.SUM, Cue.AVERAGE) if own[0] < cue[0]]
    ):
        raise Unsuited(adding[0])  # the sum of the first few
    following = words_after(reading, cue)
    is_plural = following[:1] == [cue[-1] + 1] and links.wording.words[following[0]].key.endswith("s")
    if (
        is_plural
        and cue in reading.cues(Cue.MOST, Cue.FEWEST)
        and links.wording.words[following[0]].key not in _OF_ONE_ROW
        and max(links.score(n, following) for n in measures(links) or [*links.names]) < FAINT
    ):
        raise Unsuited(range(following[0], following[0] + 1))  # it counts rows, and nothing groups them
    if following and links.wording.chance(following[0], "date", "year") >= _SURELY and dated(links):
        column = best_column(links, {n: links.score(n, following) for n in dated(links)}) or 0
    else:
        column = measure_at(reading, cue)
    is_least ^= links.view.columns[column].is_outflow and links.money(column) >= ALIKE
    return Query(Action.LEAST if is_least else Action.GREATEST, column, first=reading.first)


def _by_time(reading: Reading, cue: range) -> Query:
    links, is_last = reading.links, cue in reading.cues(Cue.LAST)
    ages = [n for n in measures(links) if links.meaning(n).of("age") > _SURELY]
    if ages and any(links.wording.chance(n, "age") > ALIKE for n in cue):
        return Query(Action.LEAST if is_last else Action.GREATEST, ages[0], first=reading.first)
    scores = {
        n: links.score(n, reading.free, cue) + usual_date(links, n) + 0.3 * (n in reading.filtered)
        for n in dated(links)
    }
    if (column := best_column(links, scores)) is not None:
        is_of_age = any(links.wording.chance(n, "age") > ALIKE for n in cue)
        if is_of_age and links.score(column, reading.free) < ALIKE < links.meaning(column).of(
            "end", "update_date"
        ):
            raise Unsuited(cue)
        return Query(Action.GREATEST if is_last else Action.LEAST, column, first=reading.first)
    if not links.wording.words[cue[-1]].key.startswith(_IN_ORDER):
        raise Unsuited(cue)
    return Query(first=reading.first or 1, from_end=is_last)


def _of_groups(reading: Reading, cue: range) -> Query | None:
    """Reads "which supplier has the most orders", where a supplier has several rows."""
    links, columns, wording = reading.links, reading.links.view.columns, reading.links.wording
    if by_period := _of_periods(reading, cue):
        return by_period
    subject = _subject(reading, cue)
    if (
        subject is None
        or reading.cues(Cue.SINGLE)
        or columns[subject].distinct > 0.9 * columns[subject].filled
    ):
        return None
    if reading.cues(Cue.AVERAGE):
        return Query(Action.AVERAGE, measure_at(reading, cue), group_by=subject)
    counting, adding = reading.cues(Cue.COUNT), reading.cues(Cue.SUM)
    if not (counting or adding or cue in reading.cues(Cue.MOST, Cue.FEWEST)):
        return None
    lead = (counting or [cue])[0]
    head = lead[-1] + 1 if lead[-1] + 1 in wording.content else None
    key = "" if head is None else wording.words[head].key
    if key in _OF_ONE_ROW and not adding:
        return None
    is_money = head is not None and wording.chance(head, "amount", "grant_amount") > _SURELY
    if head is not None and (counting or key.endswith("s")):
        if (column := counted_figure(reading, lead)) is not None:
            return Query(Action.SUM, column, group_by=subject)
        if counting or not is_money or wording.chance_of_sort(head, "thing", "code") >= ALIKE:
            return Query(Action.COUNT, group_by=subject)
    if (
        head is not None
        and wording.chance(head, "narrowing") >= ALIKE
        and not wording.is_verb(head)
        and links.strength(head) < SAME
    ):
        return None
    if max((links.score(n, reading.free) for n in measures(links)), default=0) < FAINT and not adding:
        return Query(Action.COUNT, group_by=subject)
    column = measure_at(reading, cue)
    return None if columns[column].kind is ColumnKind.SHARE else Query(Action.SUM, column, group_by=subject)


def _of_periods(reading: Reading, cue: range) -> Query | None:
    """Reads "which month had the most orders", where the table has dates and no months."""
    links, wording = reading.links, reading.links.wording
    dates = [n for n in dated(links) if links.view.columns[n].kind is ColumnKind.DATE]
    asked = [n for n in reading.free if n < cue[0] and wording.words[n].key in grammar.PERIODS]
    is_of_all = (
        cue in reading.cues(Cue.MOST, Cue.FEWEST)
        and wording.words[min(cue[-1] + 1, len(wording.words) - 1)].key not in _OF_ONE_ROW
    )
    if not (asked and dates and is_of_all) or any(
        links.strength(asked[0], n) >= RELATED for n in labels(links)
    ):
        return None
    reading.used.add(asked[0])
    column = best_column(links, {n: links.score(n, reading.free) + usual_date(links, n) for n in dates})
    period = grammar.PERIODS[wording.words[asked[0]].key]
    if max((links.score(n, reading.free) for n in measures(links)), default=0) >= ALIKE:
        return Query(Action.SUM, measure_at(reading, cue), group_by=column, period=period)
    return Query(Action.COUNT, group_by=column, period=period)


def _subject(reading: Reading, cue: range) -> int | None:
    """The column that the question asks for before its superlative, or just after it in "top 3 suppliers"."""
    links, wording = reading.links, reading.links.wording
    open_ones = [n for n in labels(links) if n not in reading.filtered and links.view.columns[n].distinct > 1]
    if any(own[0] < 2 or wording.words[own[0]].key != "whose" for own in reading.cues(Cue.WHO)):
        scores = {
            n: links.score(n, reading.free) + who
            for n in open_ones
            if (who := links.meaning(n).of_sort("who")) > ALIKE
        }
    else:
        before = [n for n in reading.free if n < cue[0] and n not in wording.cued and not wording.is_idle(n)]
        asked = before[:2] or words_after(reading, cue)[:1]
        least = RELATED if asked and links.to_table[asked[0]] >= RELATED else ALIKE
        named = (n for n in open_ones if asked and links.strength(asked[0], n) >= least)
        scores = {n: links.score(n, asked) - 0.1 * links.view.columns[n].has_figures for n in named}
    return max(scores, key=scores.__getitem__, default=None)

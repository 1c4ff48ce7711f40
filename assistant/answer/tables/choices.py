"""Choosing among the columns that a question's words leave open."""

from collections.abc import Collection

from assistant.answer.tables.links import ALIKE, FAINT, RELATED, SAME, Links
from retrieval.tables.columns import ColumnKind
from retrieval.tables.keys import parts

_SURELY = 0.65
_TOO_CLOSE = 0.03
_EACH = frozenset(["each", "unit", "unitario", "unitaria", "apiece", "cada"])


class Unclear(Exception):
    """The question could mean any of these columns, or with none, it does not say which year."""

    def __init__(self, *columns: int) -> None:
        self.columns = columns


class Unsuited(Exception):
    """The table has no column for what the words at these places ask."""

    def __init__(self, places: range) -> None:
        self.places = places


def best_column(links: Links, scores: dict[int, float]) -> int | None:
    """Notes how far the best leads. Raises Unclear where several columns are as likely."""
    if not scores:
        return None
    likely = [n for n, score in scores.items() if score > max(scores.values()) - _TOO_CLOSE]
    if len(likely) > 1:
        raise Unclear(*likely)
    best, *others = sorted(scores.values(), reverse=True)
    links.leads += [best - each for each in others[:1]]
    return likely[0]


def measures(links: Links) -> list[int]:
    return [n for n in links.view.filled if links.view.columns[n].has_figures and not links.is_code(n)]


def usual_measure(links: Links, column: int) -> float:
    """How likely the column is to be meant when a question names none: the row's whole amount."""
    meaning, typed, wording = links.meaning(column), links.view.columns[column], links.wording
    words = links.names[column].words
    is_each = typed.is_rate or not {*_EACH, "per", "por"}.isdisjoint(parts(typed.name))
    named = [
        n
        for n in wording.content
        if n and wording.words[n - 1].key in ("per", "por") and links.strength(n, column) >= RELATED
    ]
    asks_each = bool(named) or any(word.key in _EACH for word in wording.words)
    whole = (
        0.08 * meaning.of("amount")
        + 0.1 * ("total" in words)
        - 0.15 * meaning.of("balance", "freight", "tax")
    )
    # A column that repeats its figures is of a group of rows, and one with many gaps is of a few.
    spread = 0.15 * typed.distinct / max(links.view.table.row_count, 1) - 0.3 * (typed.distinct < 2)
    return (
        0.2 * links.money(column)
        + whole
        + spread
        + is_each * (0.5 if asks_each else -0.7 * (len(_monies(links)) > 1))
    )


def _monies(links: Links) -> list[int]:
    return [n for n in measures(links) if links.money(n) >= ALIKE]


def as_measure(links: Links, column: int, places: Collection[int], near: range) -> float:
    """How likely these words are to mean the column's figures."""
    wording, is_share = links.wording, links.view.columns[column].kind is ColumnKind.SHARE
    # In "the price of a report", the column "Report" is meant, although another is called "Price".
    is_named = any(
        links.strength(n, column) >= RELATED
        and (links.to_table[n] < RELATED or links.fully_named(column, [n]))
        for n in places
        if wording.chance(n, "amount", "unit_price", "quantity", "share") < ALIKE
        if n not in wording.cued and not links.is_in_many_names(n)
    )
    has_figure = any(
        wording.words[n].has_digit and n not in near and links.strength(n, column) >= SAME for n in places
    )
    # Asked for money, a count will not do, and a share is meant only where it is named.
    asks_money = any(wording.chance(n, "amount") >= _SURELY for n in places)
    asks_share = "%" in wording.text or any(wording.chance(n, "share", "progress") >= ALIKE for n in places)
    is_other = (asks_money and links.money(column) < FAINT) + 2 * (is_share and not asks_share)
    unsuited = is_other * (bool(_monies(links)) and not is_named)
    return (
        links.score(column, places, near)
        + usual_measure(links, column)
        + 0.5 * (is_named + has_figure - unsuited)
    )


def dated(links: Links) -> list[int]:
    columns = links.view.columns
    return [n for n in links.view.filled if columns[n].kind is ColumnKind.DATE or _is_year(links, n)]


def _is_year(links: Links, column: int) -> bool:
    typed = links.view.columns[column]
    return typed.has_years and (
        links.meaning(column).of_sort("when") > FAINT or typed.distinct < typed.filled / 2
    )


def usual_date(links: Links, column: int) -> float:
    meaning, place = links.meaning(column), dated(links).index(column)
    is_late = meaning.of("end", "update_date", "birth_date")
    return 0.15 * meaning.of("date", "year") - 0.1 * is_late - 0.05 * place * (place < 2) - 0.1 * (place > 1)


def labels(links: Links) -> list[int]:
    """The columns that name or classify a row."""
    figures = measures(links)
    return [
        n for n in links.view.filled if n not in figures and links.view.columns[n].kind is not ColumnKind.DATE
    ]

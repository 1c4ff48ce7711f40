"""A query's result as an answer's data: its sentence, its rows, and what the reader must be told."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from babel.dates import format_date

from assistant.answer.evidence.scope import Scope
from assistant.answer.tables.plain_words import Teller
from assistant.answer.tables.plans import Plan
from assistant.answer.tables.views import View
from assistant.answer.types.blocks import Computed, ComputedRow
from assistant.answer.types.phrases import say
from retrieval.masks import MASK
from retrieval.models import Chunk, TableRow
from retrieval.tables.columns import ColumnKind
from retrieval.tables.engine import Group, Result
from retrieval.tables.queries import Action, Query
from retrieval.text.words import shortened
from trust.links.ties import visible_ties

MOST_ROWS = 25
_MOST_GROUPS = 40
_MOST_COLUMNS, _WHOLE_ROWS = 9, 3
_LONGEST_CELL, _LONGEST_ASKED = 120, 1000
_ROUNDING = Decimal("0.51")


def simplest(query: Query, result: Result, view: View) -> Query:
    """The query that says the same more plainly: one row needs no sum, and many are told by their values."""
    is_added = query.action in (Action.SUM, Action.AVERAGE) and query.group_by is None
    if is_added and result.matching == result.count == 1 and query.column is not None:
        return Query(conditions=query.conditions, shown=(query.column, *query.shown))
    if query.action is Action.LIST and result.count > MOST_ROWS and query.shown and not query.first:
        asked = view.columns[query.shown[0]]
        if (
            asked.kind is ColumnKind.TEXT
            and asked.distinct < asked.filled / 2
            and query.shown[0] not in view.masked
        ):
            return replace(query, column=query.shown[0])
    return query


def as_computed(scope: Scope, plan: Plan, result: Result) -> Computed | None:
    """Returns None if the rows have just gone, with their version."""
    view, query, teller = plan.view, plan.query, Teller(plan.view, plan.wording.language)
    is_listed = not result.groups and (
        query.action not in (Action.COUNT, Action.SUM, Action.AVERAGE) or result.count <= MOST_ROWS
    )
    rows = list(result.rows[: MOST_ROWS if is_listed else 1])
    if query.seeks_extreme and is_listed and result.matching <= _WHOLE_ROWS:
        # "Which cost more, A or B?" wants to see both.
        are_named = any(len(each.values) == result.matching for each in query.conditions)
        rows += [row for row in view.rows.meeting(query.conditions) if are_named and row not in rows]
    chunks = {
        chunk.pk: chunk
        for chunk in replace(scope, trust_threshold=0).chunks(pk__in={row.chunk_id for row in rows})
    }
    if not rows or any(row.chunk_id not in chunks for row in rows):
        return None
    if result.groups:
        header = [view.names[query.grouped]]
        header += [teller.heading(query)] * _has_own_value(query) + [teller.say("rows_heading")]
        lines = [_group(teller, query, each) for each in result.groups[:_MOST_GROUPS]]
        shown, count = [ComputedRow(cells) for cells in lines], result.group_count
    else:
        columns = _columns_shown(view, query, rows) if is_listed else []
        header = [view.names[n] + teller.scale(n) for n in columns]
        ties = (tie for each in visible_ties(scope.viewer, chunks.keys()).values() for tie in each)
        disputed = {tie.ours.key for tie in ties if tie.is_open_conflict}
        shown = [
            ComputedRow(
                _cells(view, row, columns, columns if len(rows) <= _WHOLE_ROWS else query.shown[:2]),
                chunks[row.chunk_id],
                row.sentence,
                (row.chunk_id, row.sentence) in disputed,
            )
            for row in rows
            if is_listed
        ]
        count = result.count if is_listed else 0
    notes = list(_notes(teller, plan, result))
    if len(shown) < count:
        notes.insert(0, teller.say("some_shown", shown=len(shown), count=count))
    if any(MASK in cell for row in shown for cell in row.cells):
        notes.append(say("masked" if view.opening.partial else "personal_data_masked", teller.language))
    return Computed(
        title=view.title,
        sentence=_sentence(teller, query, result, rows),
        header=header,
        rows=shown,
        first=ComputedRow((), chunks[rows[0].chunk_id], rows[0].sentence),
        work={"table": view.table.pk, "query": query.as_data(), "rows": result.count},
        notes=notes,
        is_partial=len(shown) < count or bool(view.rows.left_out),
    )


def _sentence(teller: Teller, query: Query, result: Result, rows: Sequence[TableRow]) -> str:
    view, count = teller.view, teller.rows(result.count)
    if result.groups:
        if (
            query.action in (Action.SUM, Action.AVERAGE)
            and query.column is not None
            and not query.first
            and result.value is not None
        ):
            return f"{teller.query(query)}: {teller.figure(result.value, query.column)} ({count})"
        if query.first != 1 or len(result.groups) > 1:
            return f"{teller.query(query)}: {count}"
        name, value, *_ = _group(teller, query, result.groups[0])
        return f"{teller.query(query)}: {name} ({value})"
    if query.action is Action.LIST and result.count == 1 and query.shown and not query.first:
        n = query.shown[0]
        cell = shortened(view.cell(rows[0], n), _LONGEST_ASKED)
        return (
            f"{teller.query(query, view.names[n])}: {cell + teller.scale(n) if cell else teller.say('blank')}"
        )
    if query.action is Action.LIST or (query.column is None) or ((query.first or 1) > 1):
        return f"{teller.query(query)}: {result.count if query.column is None else count}"
    if query.action is Action.COUNT:
        return f"{teller.query(query)}: {result.value} ({count})"
    figure = teller.figure(result.value or Decimal(), query.column)
    is_ranked = query.seeks_extreme
    if not is_ranked or result.count > 1:
        return f"{teller.query(query)}: {figure} ({count})"
    naming = [
        n
        for n in [*query.shown[:1], *view.filled]
        if view.columns[n].kind is ColumnKind.TEXT and n not in view.masked and rows[0].cells[n]
    ]
    return f"{teller.query(query)}: {figure}" + "".join(
        f" ({shortened(view.cell(rows[0], n), _LONGEST_CELL)})" for n in naming[:1]
    )


def _has_own_value(query: Query) -> bool:
    return query.column is not None and query.action is not Action.LIST


def _group(teller: Teller, query: Query, group: Group) -> list[str]:
    name = shortened(teller.view.text(group.name, query.grouped), _LONGEST_CELL) or teller.say("blank")
    if query.column is None or not _has_own_value(query):
        return [name, str(group.rows)]
    is_figure = query.action is not Action.COUNT and group.value is not None
    value = teller.figure(group.value or Decimal(), query.column) if is_figure else str(group.value or "")
    return [name, value, str(group.rows)]


def _columns_shown(view: View, query: Query, rows: Sequence[TableRow]) -> list[int]:
    """Those asked for and used, then those that best tell the rows apart, in the table's order."""
    filled = [n for n in view.filled if n not in view.masked and any(row.cells[n] for row in rows)]

    def telling(n: int) -> tuple[bool, float]:
        typed = view.columns[n]
        is_label = typed.kind is ColumnKind.TEXT and not any("://" in row.cells[n] for row in rows[:3])
        return n == filled[0], typed.distinct / view.table.row_count + 0.5 * is_label

    wanted = [*query.shown[:3], *query.computed_from, *sorted(filled, key=telling, reverse=True)]
    most = _MOST_COLUMNS * (3 if len(rows) <= _WHOLE_ROWS else 1)
    return sorted([n for n in dict.fromkeys(wanted) if n in filled][:most])


def _cells(view: View, row: TableRow, columns: Sequence[int], whole: Sequence[int]) -> list[str]:
    """The cells of the `whole` columns may have the answer at their end, so they are cut much later."""
    return [shortened(view.cell(row, n), _LONGEST_ASKED if n in whole else _LONGEST_CELL) for n in columns]


def _notes(teller: Teller, plan: Plan, result: Result) -> Iterator[str]:
    view, query = plan.view, plan.query
    for unread in result.unread:
        n = unread.column
        places = Chunk.unscoped.in_bulk({row.chunk_id for row in unread.first})
        cells = [
            _placed(teller, view.mask(row.cells[n]), places.get(row.chunk_id), row) for row in unread.first
        ]
        named = ", ".join([*cells, *["…"] * (unread.count > len(cells))])
        name = "unread_date" if view.columns[n].kind is ColumnKind.DATE else "unread"
        yield teller.say(name, column=view.names[n], rows=teller.rows(unread.count), cells=named)
    if result.empty and query.column is not None:
        yield teller.say("no_value", column=view.names[query.column], rows=teller.rows(result.empty))
    if (warning := view.opening.document.warning) and (query.action is not Action.LIST or result.count > 1):
        yield teller.say("warning", warning=warning)
    if view.rows.left_out:
        yield teller.say("left_out", rows=teller.rows(view.rows.left_out))
    for n in query.computed_from:
        if (cell := view.columns[n].guessed) and (number := view.columns[n].number(cell)) is not None:
            plain = f"{number.normalize():f}".replace(".", "," if teller.language == "pt" else ".")
            value = plain if view.columns[n].has_figures else _in_full(int(number), teller.language)
            yield teller.say("guessed", cell=cell, column=view.names[n], value=value)
    for match in (each for each in plan.matches if each.also and each.condition in query.conditions):
        n = match.condition.column
        values = [f"“{shortened(view.text(each, n), _LONGEST_CELL)}”" for each in match.also[:3]]
        yield teller.say(
            "also", column=view.names[n], values=", ".join(values + ["…"] * (len(match.also) > 3))
        )
    if view.rows.has_corrections and view.rows.meeting(query.conditions).filter(end=0).exists():
        yield teller.say("corrected")
    if (
        query.action is Action.SUM
        and query.column is not None
        and not query.conditions
        and result.value is not None
    ):
        stated = [
            each
            for row in view.rows.current.filter(is_total=True)[:2]
            if (each := row.numbers[query.column]) is not None
        ]
        if len(stated) == 1 and abs(stated[0] - result.value) > _ROUNDING:
            yield teller.say(
                "stated_total", column=view.names[query.column], value=teller.figure(stated[0], query.column)
            )


def _in_full(ordinal: int, language: str) -> str:
    return format_date(date.fromordinal(ordinal), "long", language)


def _placed(teller: Teller, cell: str, chunk: Chunk | None, row: TableRow) -> str:
    place = chunk.sentences[row.sentence].location if chunk else {}
    number, cell = place.get("row") or place.get("line"), shortened(cell, 40)
    return teller.say("at_row", cell=cell, row=number) if number else f"“{cell}”"

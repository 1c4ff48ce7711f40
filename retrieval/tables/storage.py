"""Storing a document's tables, each row tied to the sentence that has it as text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from django.db import connection

from retrieval.models import Chunk, Document, Table, TableRow, TableWord
from retrieval.readers.base import Exact
from retrieval.tables.columns import Column, ColumnKind, typed_columns
from retrieval.tables.grids import Grid
from retrieval.tables.keys import LONGEST_WORD, as_spoken, key_of
from retrieval.tables.totals import total_rows
from retrieval.text.patterns import any_of

HEADER = -1
# The personal data in a text, as (start, end, kind). What counts as such is a higher layer's choice.
PersonalFinder = Callable[[str], Sequence[tuple[int, int, str]]]

_MAY_BE_PERSONAL = re.compile(r"@|(?:\d\W{0,2}){7}|\d\.\d+\.\d+\.\d|\w:\w+:")
_LONG_NUMBER = re.compile(r"\S+@\S+|\d(?:\W{0,2}\d){8,}")
_SAMPLED = 200


def store_tables(
    document: Document, grids: Sequence[Grid], chunks: Sequence[Chunk], find_personal: PersonalFinder
) -> None:
    """Replaces the document's tables. `chunks` are the version's own, in order. Call it in a transaction."""
    document.tables.all().delete()
    ends = [chunk.end for chunk in chunks]
    for grid in grids:
        places = [_place(chunks[bisect_right(ends, start)], start) for start, *_ in grid.rows]
        _store(document, grid, places, find_personal)


def _place(chunk: Chunk, start: int) -> tuple[Chunk, int]:
    return chunk, bisect_right(chunk.sentence_spans, start - chunk.start, key=lambda span: span["end"])


def _store(document: Document, grid: Grid, places: list[tuple[Chunk, int]], find: PersonalFinder) -> None:
    opening, first = places[0]
    above = " ".join([document.title, *opening.headings, *opening.wording(range(first))[-3:]])
    columns, numbers = _typed(grid, grid.cells, above)
    if totals := total_rows(columns, grid.cells, numbers):
        records = [row for index, row in enumerate(grid.cells) if index not in totals]
        columns, numbers = _typed(grid, records or grid.cells, above)
    withheld = {
        index for index, (chunk, n) in enumerate(places) if chunk.retired_sentences and n in chunk.retired
    }
    keys = []
    for n, cells in enumerate(zip(*grid.cells, strict=True)):
        columns[n] = _less_private(columns[n], cells, {cells[index] for index in withheld}, find)
        keys.append(_keys(columns[n], cells, [row[n] for row in numbers], find))
    table = Table.objects.create(
        site_id=document.site_id,
        document=document,
        opening=opening,
        start=grid.rows[0][0],
        end=grid.rows[-1][1],
        language=grid.language,
        described=list(map(asdict, columns)),
        row_count=len(grid.rows) - len(totals),
    )
    rows = zip(places, grid.rows, grid.cells, zip(*keys, strict=True), numbers, strict=True)
    _copy(
        "retrieval_tablerow",
        'site_id, table_id, chunk_id, sentence, start, "end", is_total, cells, keys, numbers',
        (
            (
                table.site_id,
                table.pk,
                chunk.pk,
                n,
                start,
                end,
                index in totals,
                [*map(str, cells)],
                [*own],
                figures,
            )
            for index, ((chunk, n), (start, end, _), cells, own, figures) in enumerate(rows)
        ),
    )
    words = {(HEADER, word) for name in grid.names for word in key_of(as_spoken(name)).split()}
    for n, of_column in enumerate(keys):
        words |= _words(n, columns[n], of_column)
    _copy(
        "retrieval_tableword",
        'site_id, table_id, "column", word',
        ((table.site_id, table.pk, n, word) for n, word in words if len(word) <= LONGEST_WORD),
    )


def _typed(grid: Grid, among: list[list[str]], above: str) -> tuple[list[Column], list[list[Decimal | None]]]:
    """Returns the columns, typed by the rows in `among`, and the numbers of every row."""
    columns = typed_columns(grid.names, list(zip(*among, strict=True)), above, grid.language)
    numbers = [
        _numbers(column, cells) for column, cells in zip(columns, zip(*grid.cells, strict=True), strict=True)
    ]
    return columns, list(map(list, zip(*numbers, strict=True)))


def _numbers(column: Column, cells: Sequence[str]) -> list[Decimal | None]:
    remembered = cache(column.number)  # two exact cells may look alike and differ
    return [column.number(cell) if isinstance(cell, Exact) else remembered(cell) for cell in cells]


def _less_private(column: Column, cells: Sequence[str], withheld: set[str], find: PersonalFinder) -> Column:
    """Notes a column of personal data, and keeps personal and withheld texts out of its categories."""
    sample = list(dict.fromkeys(filter(None, cells)))[:_SAMPLED] if column.kind is not ColumnKind.DATE else []
    kinds = Counter(
        kind
        for cell in sample
        for start, end, kind in _personal(column, cell, find)
        if end - start > len(cell) / 2
    )
    is_personal = kinds.total() >= len(sample) / 2
    categories = [
        cell for cell in column.categories if cell not in withheld and not _personal(column, cell, find)
    ]
    return replace(column, personal=sorted(map(str, kinds)) if is_personal else [], categories=categories)


def _personal(column: Column, cell: str, find: PersonalFinder) -> list[tuple[int, int, str]]:
    if not _MAY_BE_PERSONAL.search(cell):
        return []
    label = f"{column.name}: "  # some kinds are known only by it
    found = find(label + cell)
    return [(start - len(label), end - len(label), kind) for start, end, kind in found if start >= len(label)]


def _keys(
    column: Column, cells: Sequence[str], numbers: Sequence[Decimal | None], find: PersonalFinder
) -> list[str]:
    @cache
    def of_text(cell: str) -> str:
        # A filter could spell out a masked value digit by digit. A whole column of them is refused instead.
        for start, end, _ in [] if column.personal else reversed(_personal(column, cell, find)):
            cell = f"{cell[:start]} █ {cell[end:]}"
        return key_of(cell) or (" █ " if "█" in cell else "")

    def of_number(number: Decimal) -> str:
        if column.kind is ColumnKind.DATE:
            return f" {date.fromordinal(int(number))} "
        return f" {number.normalize():f} "

    return [
        of_text(cell) if number is None else of_number(number)
        for cell, number in zip(cells, numbers, strict=True)
    ]


def _words(number: int, column: Column, keys: Iterable[str]) -> set[tuple[int, str]]:
    is_searched = column.kind is ColumnKind.TEXT or column.has_integers
    return {(number, word) for key in set(keys) for word in key.split()} if is_searched else set()


def _copy(table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    cursor: Any
    with connection.cursor() as cursor, connection.wrap_database_errors:  # noqa: SIM117
        with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def store_corrected(corrected: Chunk, original: Chunk, replaced: Sequence[int]) -> None:
    """Adds the rows of a correction to the table of the rows that it replaces, unless they are there."""
    before = list(
        original.table_rows.filter(sentence__in=replaced).select_related("table").order_by("sentence")
    )
    if not before or corrected.table_rows.exists():
        return
    table, rows = before[0].table, list[TableRow]()
    for sentence, text in enumerate(corrected.wording(range(len(corrected.sentences)))):
        former = before[min(len(rows), len(before) - 1)]
        if cells := _cells_in(text, table.columns, former.cells):
            numbers = [
                number if cell == old else column.number(cell)
                for column, cell, old, number in zip(
                    table.columns, cells, former.cells, former.numbers, strict=True
                )
            ]
            keys = [
                former.keys[n]
                if cells[n] == former.cells[n]
                else _keys(column, [cells[n]], [numbers[n]], _long_numbers)[0]
                for n, column in enumerate(table.columns)
            ]
            place = {"chunk": corrected, "sentence": sentence, "start": former.start, "end": 0}
            values = {"cells": cells, "keys": keys, "numbers": numbers}
            rows.append(
                TableRow(site_id=table.site_id, table=table, is_total=former.is_total, **place, **values)
            )
    TableRow.objects.bulk_create(rows)
    words = {
        each for row in rows for n, key in enumerate(row.keys) for each in _words(n, table.columns[n], [key])
    }
    TableWord.objects.bulk_create(
        (TableWord(site_id=table.site_id, table=table, column=n, word=w[:LONGEST_WORD]) for n, w in words),
        ignore_conflicts=True,
    )


def _long_numbers(text: str) -> list[tuple[int, int, str]]:
    """Stands in for the finder of personal data, which corrections can't reach: whatever may be such."""
    return [(*found.span(), "") for found in _LONG_NUMBER.finditer(text)]


def _cells_in(text: str, columns: Sequence[Column], former: Sequence[str]) -> list[str] | None:
    """Reads "Name: value; Name: value" back into cells. A cell that has no name there stays as it was."""
    names = [column.name for column in columns]
    _, *named = re.split(rf"(?:^|; )({any_of(filter(None, names))}): ", text)
    if not named:
        return None
    cells = [cell if cell in text else "" for cell in former]
    unset = list(range(len(names)))
    for name, value in zip(named[::2], named[1::2], strict=True):
        for n in [n for n in unset if names[n] == name][:1]:
            unset.remove(n)
            cells[n] = former[n] if f"{value};".startswith(f"{former[n]};") else value
    return cells

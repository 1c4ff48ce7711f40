"""Storing a document's tables, each row tied to the sentence that has it as text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cache
from hashlib import sha256
from typing import Any

from django.db import connection
from django.utils.crypto import salted_hmac

from retrieval.models import Chunk, Document, Table
from retrieval.readers.base import Exact
from retrieval.tables.columns import Column, ColumnKind, typed_columns
from retrieval.tables.grids import Grid
from retrieval.tables.keys import LONGEST_WORD, as_spoken, before_cell, key_of
from retrieval.tables.totals import rates, total_rows

HEADER = -1
# The personal data in a text, as (start, end, kind). What counts as such is a higher layer's choice.
Spans = Sequence[tuple[int, int, str]]


@dataclass(frozen=True)
class PersonalData:
    find: Callable[[str], Spans]
    secret: Collection[
        str
    ]  # the kinds that stay out of the keys; the others mask their column where restricted


_MAY_BE_PERSONAL = re.compile(r"@|(?:\d\W{0,2}){7}|\d\.\d+\.\d+\.\d|\w:\w+:")


def store_tables(
    document: Document, grids: Sequence[Grid], chunks: Sequence[Chunk], personal: PersonalData
) -> None:
    """Replaces the document's tables. `chunks` are the version's own, in order. Call it in a transaction."""
    document.tables.all().delete()
    ends = [chunk.end for chunk in chunks]
    for grid in grids:
        places = [_place(chunks[bisect_right(ends, start)], start) for start, *_ in grid.rows]
        _store(document, grid, places, personal)


def _place(chunk: Chunk, start: int) -> tuple[Chunk, int]:
    return chunk, bisect_right(chunk.sentence_spans, start - chunk.start, key=lambda span: span["end"])


def _store(document: Document, grid: Grid, places: list[tuple[Chunk, int]], private: PersonalData) -> None:
    opening, first = places[0]
    above = " ".join([document.title, *opening.headings, *opening.wording(range(first))[-3:]])
    columns, numbers = _typed(grid, grid.cells, above)
    if totals := total_rows(columns, grid.cells, numbers):
        records = [row for index, row in enumerate(grid.cells) if index not in totals]
        columns, numbers = _typed(grid, records or grid.cells, above)
    for n in rates(columns, numbers):
        columns[n] = replace(columns[n], is_rate=True)
    withheld = {
        index for index, (chunk, n) in enumerate(places) if chunk.retired_sentences and n in chunk.retired
    }
    keys = []
    for n, cells in enumerate(zip(*grid.cells, strict=True)):
        personal = _personal(grid, n, private.find) if columns[n].kind is not ColumnKind.DATE else {}
        columns[n] = _less_private(columns[n], cells, withheld, personal, private.secret)
        secrets = {
            index: own
            for index, spans in personal.items()
            if (own := [s for s in spans if s[2] in private.secret])
        }
        is_amount = columns[n].has_figures and not columns[n].has_integers
        hidden = {} if is_amount or not set(columns[n].personal).isdisjoint(private.secret) else secrets
        for index in hidden:
            numbers[index][n] = None
        keys.append(keys_of(columns[n], cells, [row[n] for row in numbers], hidden))
    table = Table.objects.create(
        site_id=document.site_id,
        document=document,
        opening=opening,
        start=grid.rows[0][0],
        end=grid.rows[-1][1],
        language=grid.language,
        layout=sha256(repr([key_of(each.name) for each in columns]).encode()).hexdigest(),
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
    words = {(HEADER, word) for each in columns for word in key_of(as_spoken(each.name)).split()}
    for n, of_column in enumerate(keys):
        words |= words_of(n, columns[n], of_column)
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


def _personal(grid: Grid, column: int, find: Callable[[str], Spans]) -> dict[int, Spans]:
    """The personal data in a column's cells, by the row's index."""
    found = {}
    for index, row in enumerate(grid.cells):
        if _MAY_BE_PERSONAL.search(row[column]):
            before = before_cell(grid.names, row, column)
            spans = [
                (start - len(before), end - len(before), kind)
                for start, end, kind in find(before + row[column])
            ]
            found[index] = [span for span in spans if span[0] >= 0]
    return {index: spans for index, spans in found.items() if spans}


def _less_private(
    column: Column,
    cells: Sequence[str],
    withheld: set[int],
    personal: Mapping[int, Spans],
    secret: Collection[str],
) -> Column:
    """Notes a column of personal data, and keeps personal and withheld texts out of its name and values."""
    kinds = Counter(
        kind
        for index, spans in personal.items()
        for start, end, kind in spans
        if end - start > len(cells[index]) / 2
    )
    others = {
        kind for spans in personal.values() for *_, kind in spans if kind not in secret and not column.places
    }
    unlisted = {cells[index] for index in (*withheld, *personal)}
    # An instruction in a name is in every row that has a value there.
    is_planted = (
        bool(withheld)
        and column.name.count(" ") > 2
        and all(n in withheld for n, cell in enumerate(cells) if cell)
    )
    return replace(
        column,
        name="[…]" if is_planted else column.name,
        personal=sorted(map(str, others.union(kinds if kinds.total() >= column.filled / 2 else ()))),
        categories=[cell for cell in column.categories if cell not in unlisted],
    )


def keys_of(
    column: Column, cells: Sequence[str], numbers: Sequence[Decimal | None], hidden: Mapping[int, Spans]
) -> list[str]:
    of_text = cache(key_of)

    def key(index: int) -> str:
        cell, number = cells[index], numbers[index]
        if index in hidden:
            return _without(cell, hidden[index])
        if number is None:
            return of_text(cell)
        return (
            f" {date.fromordinal(int(number))} "
            if column.kind is ColumnKind.DATE
            else f" {number.normalize():f} "
        )

    return list(map(key, range(len(cells))))


def _without(cell: str, personal: Spans) -> str:
    """A key that tells personal data apart and has none of it: a filter could spell it out digit by digit."""
    digest = salted_hmac(
        "table cell", " ".join(key_of(cell[start:end]) for start, end, _ in personal), algorithm="sha256"
    )
    for start, end, _ in reversed(personal):
        cell = f"{cell[:start]} {cell[end:]}"
    return f"{key_of(cell) or ' '}█{digest.hexdigest()[:12]} "


def words_of(number: int, column: Column, keys: Iterable[str]) -> set[tuple[int, str]]:
    is_searched = column.kind is ColumnKind.TEXT or column.has_integers
    return (
        {(number, word) for key in set(keys) for word in key.split() if word[0] != "█"}
        if is_searched
        else set()
    )


def _copy(table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    cursor: Any
    with connection.cursor() as cursor, connection.wrap_database_errors:  # noqa: SIM117
        with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

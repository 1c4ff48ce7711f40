"""Finding the tables on a sheet, where titles, notes and several tables share one grid."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from django.utils.translation import gettext

from retrieval.readers.base import Block, left_out
from retrieval.readers.tables import (
    TITLE_LEVEL,
    Body,
    Row,
    could_be_header,
    header_notes,
    heads_groups,
    is_figure,
    row_block,
    split_header,
)
from retrieval.text.words import fold

_LOOK_AHEAD = 30
_LONGEST_TITLE = 120
_NO_FIGURE = re.compile(r"\W+|n/?[ad]|tb[acd]|(?:on|upon|to be|not|sob|sem|nao) .+|a \w+[aei]r")


@dataclass
class _Table(Body):
    marked: bool = False
    latest: list[Row] = field(default_factory=list)  # some of its rows, to compare others with


def sheet_blocks(rows: Iterable[Row], doubtful: list[int]) -> Iterator[Block]:
    """Yields a sheet's blocks. `rows` are the rows with text, each with its number in `location["row"]`.

    A row that was struck out is given with no cells, so that it doesn't part its table as an empty one would.
    The numbers of the rows that were taken for headers, and may be records, are added to `doubtful`.
    """
    table: _Table | None = None
    above: list[Row] = []  # lone texts that may turn out to be the next table's title
    runs = [_with_implied_merges(part) for run in _runs(rows) for part in _side_by_side(run)]
    is_list = all(row.is_banner for run in runs for row in run)
    for number, run in enumerate(runs):
        start = 0 if is_list else _table_start(run)
        above, run = above + run[:start], run[start:]
        if not run:
            continue
        if table is None or _starts_table(table, run, titled=bool(above)):
            if table and not above and _is_laid_out_alike(table, run) and not _is_plainly_header(table, run):
                doubtful.append(int(run[0].location["row"]))
            yield from table.closing() if table else ()
            yield from _titles(above)
            table, body = _opened(run, runs[number + 1] if number + 1 < len(runs) else [], is_list)
            yield from header_notes(run[: len(run) - len(body)])
            run = body
        else:
            yield from table.blocks(above)
        yield from table.blocks(run)
        table.latest = [*table.latest, *run][-_LOOK_AHEAD:]
        above = []
    yield from table.closing() if table else ()
    yield from (row_block([], row) for row in above)


def _runs(rows: Iterable[Row]) -> Iterator[list[Row]]:
    for _, run in groupby(enumerate(rows), lambda pair: int(pair[1].location["row"]) - pair[0]):
        if filled := [row for _, row in run if row.cells]:
            yield filled


def _side_by_side(run: list[Row]) -> list[list[Row]]:
    """Splits the rows into tables at each empty column, unless it is only a spacer within one table."""
    used = sorted({i for row in run for i, cell in enumerate(row.cells) if cell != ""})
    for before, after in zip(used, used[1:], strict=False):
        if after - before == 1:
            continue
        sides = [_parted(row, after) for row in run]
        left = [row for row, _ in sides if any(row.cells)]
        right = [row for _, row in sides if any(row.cells)]
        if len(left) < 2 or len(right) < 2:
            continue
        heads = [next((row for row in side if not row.is_banner), None) for side in (left, right)]
        if heads[0] is None or heads[1] is None or is_figure(right[-1].filled[0]):
            continue
        uneven = (heads[0].location, left[-1].location) != (heads[1].location, right[-1].location)
        if could_be_header(heads[1]) and (uneven or heads[0].filled[0] == heads[1].filled[0]):
            return [left, *_side_by_side(right)]
    return [run]


def _parted(row: Row, column: int) -> tuple[Row, Row]:
    """The row before the column, and from it on. A note beside no text goes to the side that has some."""
    left, right = row.cells[:column], ["", *row.cells[column:]]
    on_left = [(at, note) for at, note in row.notes if any(left) and (at < column or not any(right))]
    taken = dict(on_left)
    on_right = [(at - column + 1, note) for at, note in row.notes if at not in taken]
    return replace(row, cells=left, notes=on_left), replace(row, cells=right, notes=on_right)


def _with_implied_merges(run: list[Row]) -> list[Row]:
    """Restores merged header cells, which CSV saves as a name followed by empty cells."""
    start = next((i for i, row in enumerate(run) if not row.is_banner), len(run))
    if len(run) < start + 3:
        return run
    upper, lower, values = run[start : start + 3]
    if None in upper.cells or not could_be_header(lower) or could_be_header(values):
        return run
    cells = [*upper.cells, *[""] * (len(lower.cells) - len(upper.cells))]
    first = next(i for i, cell in enumerate(cells) if cell)
    gaps = {i for i, name in enumerate(lower.cells) if name and i > first and not cells[i]}
    # Alone, the lower row would name two columns alike, or leave the first with no name.
    is_incomplete = len(set(lower.filled)) < len(lower.filled) or first == 0 and not lower.cells[0]
    # A record would have a figure where those below it do.
    names_figures = any(
        name and not _NO_FIGURE.fullmatch(fold(name)) and all(is_figure(cell or "") for cell in under)
        for name, *under in zip(*(row.cells for row in run[start + 1 : start + 5]), strict=False)
    )
    is_full = len(lower.filled) == len(cells) >= 2 * len(upper.filled)
    if (
        not gaps
        or not (is_incomplete or (is_full and names_figures))
        or any(":" in cell for cell in upper.filled)
    ):
        return run
    merged = [None if i in gaps else cell for i, cell in enumerate(cells)]
    return [*run[:start], replace(upper, cells=merged, marked=True), *run[start + 1 :]]


def _table_start(run: list[Row]) -> int:
    """The index of the table's first row, past its title and narrow lines such as "Issued on | 3 March"."""
    start = next((i for i, row in enumerate(run) if not row.is_banner or heads_groups(row)), len(run))
    ahead = run[start : start + _LOOK_AHEAD]
    width = max(map(_width, ahead), default=0)
    for offset, row in enumerate(ahead[:-1]):
        if _width(row) == width or len(row.filled) > 2:
            has_values = not all(below.is_banner for below in ahead[offset + 1 :])
            is_header = has_values and could_be_header(row, ahead[offset + 1 :])
            is_header = is_header and row.marked >= ahead[0].marked
            return start + offset if is_header else start
    return start


def _width(row: Row) -> int:
    return max(i for i, cell in enumerate(row.cells) if cell != "") + 1


def _starts_table(table: _Table, run: list[Row], titled: bool) -> bool:
    """Whether the rows after an empty one start a new table rather than continue this one."""
    first = run[0]
    if table.last is None:
        return False
    if not table.headers or _width(first) > len(table.headers) + 1:
        return True
    if len(run) < 2 or not could_be_header(first):
        narrower = len(table.headers) > 2 and max(map(_width, run)) <= 2
        return narrower and (titled or first.filled[0].endswith(":"))
    if not titled and _is_laid_out_alike(table, run) and _is_plainly_record(table, run):
        return False
    retyped = any(
        cell and len(cell) > 3 and is_figure(other or "")
        for neighbour in (table.last, run[1])
        for cell, other in zip(first.cells, neighbour.cells, strict=False)
    )
    if table.marked:  # whoever set one header in bold sets the next too
        return first.marked or retyped
    return first.marked or retyped or titled or max(map(_width, run)) != len(table.headers)


def _is_laid_out_alike(table: _Table, run: list[Row]) -> bool:
    """Whether the rows after the first have figures and texts in the same columns as the table has."""

    def figures(rows: list[Row]) -> set[int]:
        return {n for row in rows for n, cell in enumerate(row.cells) if is_figure(cell or "")}

    is_as_wide = (
        len(run) > 1
        and _width(run[0]) > 1
        and max(map(_width, run)) <= len(table.headers)
        and not run[0].marked
    )
    return is_as_wide and figures(run[1:_LOOK_AHEAD]) == figures(table.latest)


def _is_plainly_header(table: _Table, run: list[Row]) -> bool:
    return any(cell == name for cell, name in zip(run[0].cells, table.headers, strict=False) if cell)


def _is_plainly_record(table: _Table, run: list[Row]) -> bool:
    """Whether the first row repeats a value of its column, or says in words that it has no figure."""
    first, others = run[0], [*table.latest, *run[1:_LOOK_AHEAD]]
    repeats = any(
        cell and cell == other for row in others for cell, other in zip(first.cells, row.cells, strict=False)
    )
    over_figures = [
        cell
        for cell, below in zip(first.cells, run[1].cells, strict=False)
        if cell and is_figure(below or "")
    ]
    is_unlike = any(cell[0].islower() for cell in over_figures) and not any(
        name[:1].islower() for name in table.headers
    )
    has_none = any(_NO_FIGURE.fullmatch(fold(cell)) for cell in over_figures)
    return not _is_plainly_header(table, run) and (repeats or is_unlike or has_none)


def doubtful_headers(numbers: list[int]) -> str:
    cause = gettext(
        "Rows taken as the header of a new table (if one is a record, delete the empty row above it)"
    )
    return left_out({cause: numbers})


def _opened(run: list[Row], following: list[Row], is_list: bool) -> tuple[_Table, list[Row]]:
    first = run[0]
    over_figures = all(is_figure(row.filled[0]) for row in run[1:])
    if is_list and (len(set(map(_width, run))) > 1 or not (first.marked or over_figures)):
        return _Table([]), run
    if len(run) == 1 and following and _width(first) >= max(map(_width, following)):  # an empty row under it
        headers, _ = split_header([first, *following[:_LOOK_AHEAD]], presumed=True)
        if headers and not (following[0].is_banner and not is_list):
            return _Table(headers, marked=first.marked), []
    headers, body = split_header(run, presumed=True)
    return _Table(headers, marked=first.marked), list(body)


def _titles(rows: list[Row]) -> Iterator[Block]:
    """Yields the rows above a table, the first as its heading. With no title, the heading is empty."""
    text = rows[0].filled[0] if rows and rows[0].is_banner else ""
    is_title = 0 < len(text) <= _LONGEST_TITLE and not text.endswith(".") and ": " not in text
    yield Block(text if is_title else "", "heading", rows[0].location if rows else {}, TITLE_LEVEL)
    yield from header_notes(rows[:is_title])
    yield from (row_block([], row) for row in rows[is_title:])

"""Mending a table's row that the end of a page cut in two."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from retrieval.readers.pdf.geometry import Box, Text, joined, lines
from retrieval.readers.pdf.pages import Page
from retrieval.readers.pdf.ruled import Stacks, Table, cell_text
from retrieval.readers.tables import Row, is_figure
from retrieval.text.words import FUNCTION_WORDS

_MOST_HEADER_ROWS = 3
_PADDING = 14  # points, of a ruled cell's two sides
_SENTENCE_END = re.compile(r"[.!?:;][\"”)]?$")


class _GoesOn(IntEnum):
    """Whether a cell goes on in the one under it."""

    NO = 0
    UNKNOWN = 1
    LIKELY = 2
    SURELY = 3


def mend_last_row(table: Table, page: Page) -> None:
    """Moves the rest of the table's last row, if the page opens with it, from the page to the row."""
    following = min(page.tables, key=lambda each: each.top, default=None)
    above = [text for text in page.phrases if not following or text.middle < following.top]
    if following and all(page.in_margin(text) for text in above) and _take_from_table(table, following):
        if all(row.cells in _headers(table) for row in following.rows):
            page.tables.remove(following)
    elif above:
        _take_from_lines(table, lines(above), page)


def _headers(table: Table) -> list[Sequence[str | None]]:
    return [row.cells for row in table.rows[:-1][:_MOST_HEADER_ROWS]]


def _take_from_table(table: Table, following: Table) -> bool:
    if len(table.columns) != len(following.columns) or not all(
        map(Box.shares_width_with, table.columns, following.columns)
    ):
        return False
    _part_header(table, following)
    first = next((i for i, row in enumerate(following.rows) if row.cells not in _headers(table)), None)
    if first is None:
        return False
    others = [*table.stacks[:-1], *following.stacks[first + 1 :]]
    if not _is_rest(table, following.stacks[first], others):
        return False
    _extend(table, following.stacks.pop(first))
    del following.rows[first]
    return True


def _part_header(table: Table, following: Table) -> None:
    """Some programs draw no line between the repeated header and the rest of a row."""
    row = following.rows[0]
    cells = list(zip(table.stacks[0], following.stacks[0], strict=True))
    header, rest = [own[: len(name)] for name, own in cells], [own[len(name) :] for name, own in cells]
    if any(rest) and list(map(cell_text, header)) == list(map(cell_text, table.stacks[0])):
        following.stacks[:1] = [header, rest]
        following.rows[:1] = [table.rows[0], replace(row, cells=list(map(cell_text, rest)), marked=False)]


def _take_from_lines(table: Table, found: list[list[Text]], page: Page) -> None:
    """For a table with no rules, or one whose last piece is too small to be seen as a table."""
    named = {word for stack in table.stacks[0] for line in stack for word in line.text.split()}
    start = 0
    while len(table.rows) > 1 and start < len(found) and named.issuperset(joined(found[start]).text.split()):
        start += 1
    if sum(len(line) for line in found[:start]) < 2:
        start = 0
    rest, count = _opening_cells(found[start:], table.columns)
    if not count or not _is_rest(table, rest, table.stacks[:-1]):
        return
    _extend(table, rest)
    end = start + count
    row, count = _opening_cells(found[end:], table.columns)
    if sum(map(bool, row)) > 1 and all(len(line) < 2 for line in found[end + count :][:1]):
        # One row is too little to be seen as a table.
        table.rows.append(Row(list(map(cell_text, row)), {"page": page.number}))
        table.stacks.append(row)
        end += count
    taken = {id(text) for line in found[:end] for text in line}
    page.phrases = [text for text in page.phrases if id(text) not in taken]
    if start and end < len(found) and len(found[end]) > 1:  # the header moves down to the rows that are left
        drop = found[end][0].top - found[start][0].top
        header = (text for line in found[:start] for text in line)
        page.phrases += [replace(text, top=text.top + drop, bottom=text.bottom + drop) for text in header]


def _opening_cells(found: list[list[Text]], columns: list[Box]) -> tuple[Stacks, int]:
    """The cells that the first lines make, and how many lines those are. Cells may end, but none begins."""
    stacks: Stacks = [[] for _ in columns]
    for count, line in enumerate(found):
        cells = [[text for text in line if text.shares_width_with(column)] for column in columns]
        if sum(map(len, cells)) != len(line):
            return stacks, count
        if count:
            pitch = line[0].middle - found[count - 1][0].middle
            usual = found[1][0].middle - found[0][0].middle
            begins = any(cell and len(stack) < count for cell, stack in zip(cells, stacks, strict=True))
            if begins or pitch > min(1.7 * line[0].size, usual + 0.2 * line[0].size):
                return stacks, count
        for cell, stack in zip(cells, stacks, strict=True):
            stack += [joined(cell)] if cell else []
    return stacks, len(found)


def _is_rest(table: Table, rest: Stacks, others: list[Stacks]) -> bool:
    last = table.stacks[-1]
    if len(last) != len(rest) or not any(last):
        return False
    bottom = max(stack[-1].middle for stack in last if stack)
    signs = [
        _goes_on(upper, lower, bottom, table, place, others)
        for place, (upper, lower) in enumerate(zip(last, rest, strict=True))
        if upper and lower
    ]
    if not signs or _GoesOn.NO in signs:
        return False
    if last[0] and rest[0]:  # a row's name: a new row has one too
        return signs[0] == _GoesOn.SURELY or _GoesOn.SURELY in signs[1:] and signs[0] == _GoesOn.LIKELY
    is_always_named = all(row[0] for row in others[1:] if row)
    return _GoesOn.SURELY in signs or _GoesOn.LIKELY in signs and not rest[0] and is_always_named


def _goes_on(
    upper: list[Text], lower: list[Text], bottom: float, table: Table, place: int, others: list[Stacks]
) -> _GoesOn:
    end, start = upper[-1], lower[0]
    is_alike = abs(end.size - start.size) < 0.25 * end.size and (end.bold or not start.bold)
    # A cell that ends above its neighbours had room to go on.
    if not is_alike or end.middle < bottom - 0.7 * end.size or is_figure(end.text) and is_figure(start.text):
        return _GoesOn.NO
    is_wrapped = len(upper) > 1
    starts = [row[place][0].text[0] for row in others[1:] if place < len(row) and row[place]]
    is_lower = (
        start.text[0].islower() and sum(map(str.islower, [*starts, upper[0].text[0]])) <= len(starts) / 4
    )
    if _SENTENCE_END.search(end.text) and not is_lower:
        return _GoesOn.LIKELY if is_wrapped else _GoesOn.UNKNOWN
    column = table.columns[place]
    word = (len(start.text.split()[0]) + 1) * 0.65 * start.size
    if end.right - end.left + word < column.right - column.left - _PADDING * (not table.inferred):
        return _GoesOn.LIKELY if len(upper) > 2 else _GoesOn.NO  # lines of a list, or else it has ended
    final = end.text.split()[-1]
    if is_lower or " " in end.text and (final[-1] in ",-" or final in FUNCTION_WORDS or final[-1] == "$"):
        return _GoesOn.SURELY
    return _GoesOn.LIKELY if is_wrapped or len(lower) > 1 and not table.inferred else _GoesOn.UNKNOWN


def _extend(table: Table, rest: Stacks) -> None:
    row, last = table.rows[-1], table.stacks[-1]
    # The rest is set under the row, for a row that goes on over a third page.
    drop = max(stack[-1].bottom for stack in last if stack) - min(stack[0].top for stack in rest if stack)
    for upper, lower in zip(last, rest, strict=True):
        upper += [replace(text, top=text.top + drop, bottom=text.bottom + drop) for text in lower]
    cells = [cell_text(stack) if stack else cell for cell, stack in zip(row.cells, last, strict=True)]
    table.rows[-1] = replace(row, cells=cells)

"""Tables with no ruled cells, told by the gaps that line up from one line to the next."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from retrieval.readers.pdf.geometry import MARKER, Box, Text, around, joined
from retrieval.readers.pdf.ruled import Stacks, Table, cell_text
from retrieval.readers.tables import Row, is_figure

Line = list[Text]

_WIDEST_ROW_GAP = 2.5  # times the size of the type
_MOST_LINES_BETWEEN_ROWS = 4
_HEADING_SIZE = 1.3
_LEAST_PADDING = 0.2


def lines_and_tables(lines: Sequence[Line], page: int) -> Iterator[Text | Table]:
    start = done = 0
    while start < len(lines):
        end, columns = _extent(lines, start)
        if not _is_table(lines[start:end], columns):
            start += 1
            continue
        while start > done and _interleaved(lines[start - 1], lines[start]):
            start -= 1
        yield from map(joined, lines[done:start])
        texts = [text for line in lines[start:end] for text in line]
        columns = _columns(texts)
        stacks = _cells(lines[start:end], columns)
        yield Table(*around(texts), [_row(row, page) for row in stacks], columns, stacks, inferred=True)
        start = done = end
    yield from map(joined, lines[done:])


def _interleaved(upper: Line, lower: Line) -> bool:
    """Whether two lines sit side by side at staggered heights, as those of vertically centred cells do."""
    is_beside = not any(a.shares_width_with(b) for a in upper for b in lower)
    return is_beside and lower[0].middle - upper[0].middle < 0.8 * upper[0].size


def _extent(lines: Sequence[Line], start: int) -> tuple[int, list[Box]]:
    """How far down the gaps of this line stay open, and the columns between them."""
    columns, end = _columns(lines[start]), start + 1
    if len(columns) < 2:
        return end, columns
    for index in range(start + 1, len(lines)):
        line, above = lines[index], lines[index - 1][0]
        gap = line[0].top - above.bottom
        bridges = any(sum(text.shares_width_with(column) for column in columns) > 1 for text in line)
        if bridges or gap > _WIDEST_ROW_GAP * above.size or index - end > _MOST_LINES_BETWEEN_ROWS:
            break
        if gap > 0.6 * above.size and _is_past_the_table(line, lines[start], index - start):
            break
        is_wrapped = index == end and gap < 0.6 * above.size and _reads_on(line, columns)
        if len(line) > 1 or is_wrapped or _interleaved(lines[index - 1], line):
            columns = _columns([*columns, *(text for each in lines[end : index + 1] for text in each)])
            end = index + 1
    return end, columns


def _is_past_the_table(line: Line, first: Line, rows: int) -> bool:
    """Whether the line ends the table by being a heading, a sentence or the next table's header."""
    if len(line) == 1:
        is_heading = line[0].size > _HEADING_SIZE * max(text.size for text in first)
        is_sentence = line[0].text.endswith(".") and line[0].text[0].isupper()
        return is_heading or is_sentence and line[0].left < first[0].right
    return rows > 2 and all(text.bold and not re.search(r"\d", text.text) for text in line)


def _reads_on(line: Line, columns: list[Box]) -> bool:
    return line[0].text[0].islower() or line[0].left > columns[0].right


def _columns(boxes: Sequence[Box]) -> list[Box]:
    columns: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.left):
        if columns and box.left < columns[-1].right:
            columns[-1].right = max(columns[-1].right, box.right)
        else:
            columns.append(Box(box.left, 0, box.right, 0))
    return columns


def _is_table(lines: Sequence[Line], columns: list[Box]) -> bool:
    split = [line for line in lines if len(line) > 1]
    if len(columns) < 2 or len(split) < 2:
        return False
    if len(columns) == 2 and all(MARKER.fullmatch(line[0].text) for line in split):
        return False
    if any(is_figure(text.text) for line in split for text in line):
        return True
    # Justified prose has wide spaces too, but seldom in line, and it reads on in lower case.
    return (
        sum(text.text[0].islower() for line in split for text in line[1:]) < len(split) / 2 or len(split) > 3
    )


def _cells(lines: Sequence[Line], columns: list[Box]) -> list[Stacks]:
    columns[:] = _with_headers_over_their_values(lines, columns)
    rows = _rows_by_padding(lines, columns) or _rows_by_wording(lines, columns)
    return [_stacks(row, columns) for row in rows]


def _row(stacks: Stacks, page: int) -> Row:
    bold = all(text.bold for stack in stacks for text in stack)
    texts: list[str | None] = [cell_text(stack) for stack in stacks]
    if texts[0] and not any(texts[1:]):  # the name of a group of rows
        texts[1:] = [None] * (len(texts) - 1)
    return Row(texts, {"page": page}, marked=bold)


def _stacks(lines: Sequence[Line], columns: list[Box]) -> list[list[Text]]:
    placed = zip(*(_by_column(line, columns) for line in lines), strict=True)
    return [[joined(cell) for cell in cells if cell] for cells in placed]


def _rows_by_padding(lines: Sequence[Line], columns: list[Box]) -> list[list[Line]]:
    """Groups lines into rows by the wider gaps between rows. Returns [] if the spacing doesn't tell."""
    pitches = [b.middle - a.middle for stack in _stacks(lines, columns) for a, b in pairwise(stack)]
    apart = min(pitches, default=0) + _LEAST_PADDING * lines[0][0].size
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        if line[0].middle - above[0].middle > apart:
            rows.append([])
        rows[-1].append(line)
    return rows if len(rows) > 1 and all(_is_one_row(_stacks(row, columns)) for row in rows) else []


def _is_one_row(stacks: list[list[Text]]) -> bool:
    """Whether the cells make one row, and not several closely set rows with space around the group."""
    filled = [stack for stack in stacks if stack]
    if any(sum(is_figure(line.text) for line in stack) > 1 for stack in filled):
        return False
    has_short_cell = any(len(stack) == 1 for stack in filled)
    wrapped = [line.text[0].islower() for stack in filled for line in stack[1:]]
    # A lone name at the left may be a group's, which is a row of its own.
    has_lone_name = len(stacks[0]) > 1 and stacks[0][0].bold and not stacks[0][1].bold
    return not has_lone_name and (has_short_cell or 2 * sum(wrapped) >= len(wrapped))


def _rows_by_wording(lines: Sequence[Line], columns: list[Box]) -> list[list[Line]]:
    starts = [0] + [
        i for i in range(1, len(lines)) if _starts_row(lines[i], _by_column(lines[i], columns), lines[i - 1])
    ]
    pitch = median(lines[b][0].top - lines[b - 1][0].top for b in starts[1:]) if starts[1:] else 0
    rows: dict[int, list[Line]] = {}
    for index, line in enumerate(lines):
        # A wrapped line belongs to the row above, unless the cells are centred and it hugs the next.
        owner = max(start for start in starts if start <= index)
        if index not in starts and index + 1 in starts:
            below, above = lines[index + 1][0].top - line[0].top, line[0].top - lines[index - 1][0].top
            owner = index + 1 if below < 0.75 * above and below <= pitch else owner
        rows.setdefault(owner, []).append(line)
    return list(rows.values())


def _with_headers_over_their_values(lines: Sequence[Line], columns: list[Box]) -> list[Box]:
    """Merges a left-aligned header's column with that of the right-aligned figures under it."""
    headed = [bool(cell) for cell in _by_column(lines[0], columns)]
    valued = [any(cells) for cells in zip(*(_by_column(line, columns) for line in lines[1:]), strict=True)]
    merged: list[Box] = []
    for index, column in enumerate(columns):
        if index and headed[index - 1] and not valued[index - 1] and valued[index] and not headed[index]:
            merged[-1] = Box(merged[-1].left, 0, column.right, 0)
        else:
            merged.append(column)
    return merged


def _by_column(line: Line, columns: list[Box]) -> list[list[Text]]:
    return [[text for text in line if column.left <= text.centre <= column.right] for column in columns]


def _starts_row(line: Line, cells: list[list[Text]], above: Line) -> bool:
    if any(is_figure(text.text) for text in line) and (len(line) > 1 or cells[-1]):
        return True
    if line[0].top - above[0].bottom > 0.6 * line[0].size and len(line) > 1:
        return True
    if line[0].text[0].islower() and not all(cells) or not cells[0]:
        return False
    return len(line) > 1 or line[0].bold or line[0].text.isupper() and not above[0].text.isupper()

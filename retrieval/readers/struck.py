"""What goes with struck-out text in every format: a name's row, a header's column, an item's subitems."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from retrieval.readers.base import Block
from retrieval.readers.tables import Row, heads_groups, split_header

# An amount, a date or a measure: "R$ 300 por dia", but not "3M".
_VALUE = re.compile(r"\W{0,3}(?:[A-Z]{0,3}[$€£] ?)?-?\d(?![A-Z])")
_LEFT_OVER = re.compile(r"[\s.,:;☐☒]*")


class Struck(str):
    """The empty text of a paragraph or cell that is wholly struck out."""

    was: str


def struck_text(was: str) -> Struck:
    text = Struck()
    text.was = was.strip()
    return text


def is_wholly_struck(left: str, struck: str) -> bool:
    return bool(struck.strip() and _LEFT_OVER.fullmatch(left))


def one_line(blocks: Iterable[Block]) -> str:
    texts = [block.text for block in blocks]
    return " ".join(filter(None, texts)) or next((text for text in texts if isinstance(text, Struck)), "")


def standing(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block.text, Struck)]


@dataclass
class Outline:
    """Follows a text's lists. Left in, a struck item's subitems would pass for those of the item before."""

    struck_depth: int | None = None

    def keeps(self, depth: int | None, is_struck: bool = False) -> bool:
        """Takes each paragraph in turn. `depth` is None outside a list."""
        if depth is not None and self.struck_depth is not None and depth > self.struck_depth:
            return False
        self.struck_depth = depth if is_struck else None
        return True


def is_name(text: str) -> bool:
    return not _VALUE.match(text) and any(map(str.isalpha, text))


def is_cancelled(record: Mapping[int, str], struck: Container[int]) -> bool:
    """Whether a record, given as its filled cells by column, has lost its first cell or its name.

    Left in, its price would be quoted and added with nothing to say what it is for.
    """
    names = [column for column in sorted(record) if is_name(record[column])]
    if record and min(record) in struck:
        return True
    if not names or names[0] not in struck:
        return False
    is_first = all(text.isdigit() for column, text in record.items() if column < names[0])
    return is_first or all(column in struck for column in names)


def header_size(rows: Sequence[Row]) -> int:
    """How many of the first rows are a header, judged as they were before anything was struck out."""
    if not rows or not rows[0].filled and (not rows[0].marked or any(row.marked for row in rows[1:2])):
        return 0  # a record that was cancelled whole, or a header with a new one under it
    written = [_as_written(row) for row in rows[:50]]
    return len(written) - len(split_header(written)[1])


def struck_columns(header: Iterable[Row]) -> set[int]:
    columns: set[int] = set()
    for row in header:
        is_struck = False
        for column, cell in enumerate(row.cells):
            is_struck = is_struck if cell is None else isinstance(cell, Struck)
            if is_struck:
                columns.add(column)
    return columns


def without_columns(row: Row, columns: Collection[int]) -> Row:
    if not columns:
        return row
    cells: list[str | None] = []
    places: dict[int, int] = {}
    merged: str | None = None  # a cell that goes on past its struck column
    for column, cell in enumerate(row.cells):
        merged = merged if cell is None else cell
        if column not in columns:
            places[column] = len(cells)
            cells.append(merged)
            merged = None
    notes = [(places.get(at, max(at, len(cells))), note) for at, note in row.notes if at not in columns]
    return replace(row, cells=cells, notes=notes)


def standing_rows(rows: Sequence[Row]) -> Sequence[Row]:
    """A document's table without the columns and the records whose names are struck out."""
    if not struck_columns(rows):
        return rows
    rows = [row for row in rows if _as_written(row).filled]
    written = map(_as_written, rows)
    start = next((i for i, row in enumerate(written) if not row.is_banner or heads_groups(row)), len(rows))
    end = start + header_size(rows[start:])
    columns = struck_columns(rows[start:end])
    table = [without_columns(row, columns) for row in rows[start:]]
    header = [replace(row, marked=True) for row in table[: end - start]]
    return [*rows[:start], *header, *standing_records(table[end - start :])]


def standing_records(rows: Sequence[Row]) -> Iterator[Row]:
    ends_group = False
    for index, row in enumerate(rows):
        struck = {column for column, cell in enumerate(row.cells) if isinstance(cell, Struck)}
        record = {column: cell for column, cell in enumerate(_as_written(row).cells) if cell}
        is_group_name = len(record) == 1
        # A first cell that neighbours share names their group, not the record.
        around = rows[max(index - 1, 0) : index + 2]
        is_shared = sum(other.cells[:1] == row.cells[:1] for other in around) > 1
        if is_shared and 0 not in struck and is_name(record.get(1, "")):
            record.pop(0, None)
        is_gone = is_cancelled(record, struck)
        if not is_gone:
            yield replace(row, has_struck=bool(struck), ends_group=ends_group)
        ends_group = is_gone and (ends_group or is_group_name)


def _as_written(row: Row) -> Row:
    return replace(row, cells=[cell.was if isinstance(cell, Struck) else cell for cell in row.cells])

"""Finding a table's title and headers, so that each row stands alone. Every format's tables come here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from retrieval.readers.base import Block, Location, row_text

TITLE_LEVEL = 9  # below any heading of the document
_LONGEST_HEADER = 150
_MOST_HEADER_ROWS = 3
_FIGURE = re.compile(r"[-+−(<>]?\s?(?:[A-Z]{0,3}[$€£]\s?)?[-−]?\d[\d.,:/ -]*\s?[%€)]?")
_PERIOD = re.compile(r"(?:\d\d?/)?(?:19|20)\d\d|(?:19|20)\d\d-\d\d")


@dataclass(frozen=True)
class Row:
    """`None` is a cell merged with the one on its left. `marked` is the file's own sign of a header."""

    cells: Sequence[str | None]
    location: Location = field(default_factory=dict)
    marked: bool = False

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_banner(self) -> bool:
        """One text alone on its row, such as a title or a note."""
        return len(self.filled) == 1


def is_figure(cell: str) -> bool:
    return len(cell) < 40 and bool(_FIGURE.fullmatch(cell))


def could_be_header(row: Row) -> bool:
    """Names, or the years and months that head a series."""
    figures = [cell for cell in row.filled if is_figure(cell)]
    if any(len(cell) > _LONGEST_HEADER for cell in row.filled) or row.filled[0].endswith(":"):
        return False
    is_series = len(set(figures)) == len(figures) > 1 and all(map(_PERIOD.fullmatch, figures))
    return not figures or is_series


def table_blocks(rows: Sequence[Row]) -> Iterator[Block]:
    """A table inside a document."""
    rows = [row for row in rows if row.filled]
    start = next((i for i, row in enumerate(rows) if not row.is_banner or heads_groups(row)), len(rows))
    for row in rows[:start]:
        yield Block(row.filled[0], location=row.location)
    headers, body = split_header(rows[start:])
    for row in body:
        yield row_block(headers, row)


def heads_groups(row: Row) -> bool:
    """A merged cell over some of the columns, as "2025" stands over its quarters."""
    return None in row.cells and row.cells[0] == ""


def split_header(rows: Sequence[Row], presumed: bool = False) -> tuple[list[str], Sequence[Row]]:
    """The columns' names, if the table has any, and the rows under them."""
    if len(rows) < 2 or not _has_header(rows, presumed):
        return [], rows
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1) and _subdivides(rows[count - 1], rows[count]):
        count += 1
    levels = [_spread(row.cells) for row in rows[:count]]
    columns = range(max(map(len, levels)))
    names = [[level[i] for level in levels if i < len(level) and level[i]] for i in columns]
    return [" / ".join(dict.fromkeys(parts)) for parts in names], rows[count:]


def row_block(headers: list[str], row: Row) -> Block:
    if row.is_banner and (None in row.cells or not headers):
        return Block(row.filled[0], location=row.location)
    if not headers and len(row.filled) == 2 and ": " not in row.filled[0]:
        label, value = row.filled
        return Block(f"{label.rstrip(': ')}: {value}", "row", row.location)
    if not headers:  # a form, where each label is followed by its value
        text = "".join(cell + (" " if cell.endswith(":") else "; ") for cell in row.filled)
        return Block(text.rstrip("; "), "row", row.location)
    names = list(headers)
    for column, cell in enumerate(row.cells[: len(headers)]):
        if cell is not None:
            owner = column
        elif column and headers[column] not in ("", headers[column - 1]):  # one value for several columns
            names[owner] += f", {headers[column]}"
    return Block(row_text(names, [cell or "" for cell in row.cells]), "row", row.location)


def _has_header(rows: Sequence[Row], presumed: bool) -> bool:
    first, body = rows[0], rows[1:50]
    if not first.is_banner and all(row.is_banner for row in rows[1:]):  # its names would be lost
        return False
    if first.marked and not all(row.marked for row in body):
        return True
    if not could_be_header(first):
        return False
    if presumed or max(len(row.filled) for row in rows[:50]) > 2:
        return True
    # Two columns are as often a form, whose first row ("Name | Ana") names nothing below it.
    return all(is_figure(row.filled[-1]) for row in body if not row.is_banner)


def _subdivides(upper: Row, lower: Row) -> bool:
    merged = [i for i, cell in enumerate(upper.cells) if cell is None]
    splits = any(i < len(lower.cells) and lower.cells[i] for i in merged)
    return splits and (lower.marked or could_be_header(lower))


def _spread(cells: Sequence[str | None]) -> list[str]:
    spread: list[str] = []
    for cell in cells:
        spread.append(cell if cell is not None else spread[-1] if spread else "")
    return spread

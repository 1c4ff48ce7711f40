"""Finding a table's title and headers, so that each row stands alone. Every format's tables come here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from retrieval.readers.base import Block, Cells, Header, Location, row_text

TITLE_LEVEL = 9  # below any heading of the document
_LONGEST_HEADER = 150
_LONGEST_GROUP = 60
_MOST_HEADER_ROWS = 3
_FIGURE = re.compile(r"[-+−(<>]?\s?(?:[A-Z]{0,3}[$€£]\s?)?[-−]?\d[\d.,:/ -]*\s?[%€)]?")
_PERIOD = re.compile(r"(?:\d\d?/)?(?:19|20)\d\d|(?:19|20)\d\d-\d\d")
_DAY = re.compile(r"\d\d?/\d\d?(?:/\d{2,4})?|\d{4}-\d\d-\d\d")
_UNIT = re.compile(
    r"[(\[].{1,20}[)\]]|-|(?:em |in )?(?:[A-Z]{0,3}[$€£]|BRL|USD|EUR)(?:[ /]\w+)?"
    r"|%|°C|[kmc]?[gm][²³]?|[tlh]|kWh|un(?:id)?\.?|min|dias|days|horas|hours",
    re.I,
)
_TOTAL = re.compile(r"total\b", re.I)


@dataclass(frozen=True)
class Row:
    """`None` is a cell merged with the one on its left. `marked` is the file's own sign of a header."""

    cells: Sequence[str | None]
    location: Location = field(default_factory=dict)
    marked: bool = False
    is_form: bool = False  # labels and their values, in turn
    notes: Sequence[tuple[int, str]] = ()  # each with its column
    has_struck: bool = False  # a cell of it is empty only because it was struck out
    ends_group: bool = False  # the name of a new group stood above it, and was struck out

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_banner(self) -> bool:
        """One text alone on its row, such as a title or a note."""
        return len(self.filled) == 1 and not self.has_struck


def is_figure(cell: str) -> bool:
    return len(cell) < 40 and bool(_FIGURE.fullmatch(cell))


def emphasized_row(cells: Sequence[str | None], bold: list[bool], in_head: bool) -> Row:
    """Builds a row from `bold`, one flag for each filled cell: all bold is a header, alternating a form."""
    is_form = not in_head and len(bold) > 1 and bold == [True, False] * (len(bold) // 2)
    return Row(cells, marked=in_head or all(bold), is_form=is_form and cells[0] != "")


def could_be_header(row: Row, below: Sequence[Row] = ()) -> bool:
    """Whether the row holds names, or the periods that head a series. `below` helps to judge figures."""
    filled = row.filled
    is_label = filled[0].endswith(":") and not (below and all(cell.endswith(":") for cell in filled))
    if is_label or row.is_form or any(len(cell) > _LONGEST_HEADER for cell in filled):
        return False
    figures = [cell for cell in filled if is_figure(cell)]
    if len(set(figures)) < len(figures):
        return False
    is_series = len(figures) > 1 and all(map(_PERIOD.fullmatch, figures))
    return not figures or is_series or bool(below) and _figures_name_columns(row, figures, below)


def _figures_name_columns(row: Row, figures: list[str], below: Sequence[Row]) -> bool:
    """Whether the figures are column names: a count such as 1, 2, 3, or dates over values that are not."""
    if (
        figures == list(row.cells[:1]) and len(row.filled) > 4 and len(below) > 2
    ):  # a stray one over row numbers
        columns = zip(*(each.cells[1:] for each in (row, *below[:3])), strict=False)
        return (
            sum(bool(name) and all(is_figure(cell or "") for cell in under) for name, *under in columns) > 1
        )
    if len(row.filled) < 3 or is_figure(row.cells[0] or ""):
        return False
    if len(figures) > 2 and figures == [str(number + 1) for number in range(len(figures))]:
        return True
    under = [
        cell
        for other in below[:5]
        for name, cell in zip(row.cells, other.cells, strict=False)
        if name in figures and cell
    ]
    return bool(under) and all(map(_is_time, figures)) and not any(map(_is_time, under))


def _is_time(cell: str) -> bool:
    return bool(_PERIOD.fullmatch(cell) or _DAY.fullmatch(cell))


def table_blocks(rows: Sequence[Row]) -> Iterator[Block]:
    """Yields the blocks of a table inside a document."""
    rows = [row for row in rows if row.filled]
    start = next((i for i, row in enumerate(rows) if not row.is_banner or heads_groups(row)), len(rows))
    for row in rows[:start]:
        yield Block(row.filled[0], location=row.location)
    headers, body = split_header(rows[start:])
    table = Body(headers)
    yield from table.blocks(body)
    yield from table.closing()


@dataclass
class Body:
    """The rows under one header. Those under a group's name, such as a branch's, each open with it."""

    headers: list[str]
    last: Row | None = None  # the latest row that had values
    group: str = ""
    is_grouped: bool = False
    shown: set[str] = field(default_factory=set)

    @cached_property
    def header(self) -> Header:
        return Header(self.headers)

    def closing(self) -> Iterator[Block]:
        """The names of columns with no value, which no row has shown."""
        names = [name for name in self.headers if name and name not in self.shown]
        if names:
            yield Block("; ".join(names), "header", self.last.location if self.last else {})

    def blocks(self, rows: Sequence[Row]) -> Iterator[Block]:
        names = [name for name in self.headers if name]
        for row in rows:
            text = row.filled[0]
            if row.ends_group:
                self.group = ""
            if row.filled == names:  # the header again, as on each printed page
                yield from header_notes([row])
                continue
            if row.is_banner and len(names) > 1 and row.cells[0] and not is_figure(text):
                self.is_grouped |= self.last is None and (row.marked or None in row.cells or len(names) > 2)
                is_name = len(text) <= _LONGEST_GROUP and not text.endswith(".") and ": " not in text
                self.group = text.rstrip(":") if self.is_grouped and is_name else ""
                # In a narrow table it is as likely a record with its other cells empty.
                is_record = (
                    is_name
                    and len(names) <= 3
                    and not (self.is_grouped or row.marked or None in row.cells or text.endswith(":"))
                )
                cells = Cells(self.header, [text]) if is_record else None
                yield _with_notes(Block(text, location=row.location, cells=cells), [], row)
                continue
            block = _values_block(self.headers, row)
            self.shown.update(name for name in names if name not in self.shown and name in block.text)
            # A total under the last group may be that of all.
            group = "" if _TOTAL.match(text) else self.group
            is_record = bool(names) and block.kind == "row"
            cells = Cells(self.header, [cell or "" for cell in row.cells], group) if is_record else None
            block = replace(block, text=f"{group}; {block.text}" if group else block.text, cells=cells)
            yield _with_notes(block, self.headers, row)
            self.last = row


def heads_groups(row: Row) -> bool:
    """Whether the row has a merged cell over some of the columns, as "2025" stands over its quarters."""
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
    return _with_units([" / ".join(dict.fromkeys(parts)).rstrip(":") for parts in names], rows[count:])


def _with_units(headers: list[str], body: Sequence[Row]) -> tuple[list[str], Sequence[Row]]:
    """Merges a row of units under the header into the column names."""
    first = body[0]
    if len(body) < 2 or first.cells[0] or len(first.cells) > len(headers):
        return headers, body
    if not all(map(_UNIT.fullmatch, first.filled)):
        return headers, body
    units = [(cell or "").strip("()[]-") for cell in first.cells] + [""] * (len(headers) - len(first.cells))
    return [f"{name} ({unit})" if unit else name for name, unit in zip(headers, units, strict=True)], body[1:]


def row_block(headers: list[str], row: Row) -> Block:
    return _with_notes(_values_block(headers, row), headers, row)


def _with_notes(block: Block, headers: list[str], row: Row) -> Block:
    """Adds the row's notes after its values. As a row, the block is quoted whole."""
    if not row.notes:
        return block
    names = dict(enumerate(headers or (row.cells if len(row.filled) > 2 else ())))
    notes = [f"{names[column]} / {note}" if names.get(column) else note for column, note in row.notes]
    return replace(block, text="; ".join([block.text, *notes]), kind="row")


def header_notes(rows: Sequence[Row]) -> Iterator[Block]:
    """The notes on a header or a title, each after the name that it is on."""
    for row in rows:
        names = dict(enumerate(row.cells))
        for column, note in row.notes:
            yield Block(f"{names[column]} / {note}" if names.get(column) else note, location=row.location)


def _values_block(headers: list[str], row: Row) -> Block:
    if row.is_banner and (None in row.cells or not headers):
        return Block(row.filled[0], location=row.location)
    if not headers and len(row.filled) == 2 and ": " not in row.filled[0]:
        label, value = row.filled
        return Block(f"{label.rstrip(': ')}: {value}", "row", row.location)
    if not headers:  # a form, where each label is followed by its value
        cells = row.filled
        if row.is_form:
            cells[::2] = [f"{label.rstrip(': ')}:" for label in cells[::2]]
        text = "".join(cell + (" " if cell.endswith(":") else "; ") for cell in cells)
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
    if not could_be_header(first, body):
        return False
    if presumed or max(len(row.filled) for row in rows[:50]) > 2:
        return True
    # Two columns are as often a form, whose first row ("Name | Ana") names nothing below it.
    values = [row.filled[-1] for row in body if not row.is_banner]
    shapes = {re.sub(r"\d[\d.,]*", "0", value).rstrip("s") for value in values}
    is_one_measure = len(values) > 1 and len(shapes) == 1 and "0" in shapes.pop()
    return all(map(is_figure, values)) or is_one_measure and not re.search(r"\d", first.filled[-1])


def _subdivides(upper: Row, lower: Row) -> bool:
    merged = [i for i, cell in enumerate(upper.cells) if cell is None]
    splits = any(i < len(lower.cells) and lower.cells[i] for i in merged)
    return splits and (lower.marked or could_be_header(lower))


def _spread(cells: Sequence[str | None]) -> list[str]:
    spread: list[str] = []
    for cell in cells:
        spread.append(cell if cell is not None else spread[-1] if spread else "")
    return spread

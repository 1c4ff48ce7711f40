"""OpenDocument spreadsheets. The content is streamed, since it takes several times the markup of Excel's."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO
from math import isfinite

from lxml import etree
from lxml.etree import _Element
from openpyxl.styles.numbers import is_timedelta_format

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, Reading, Unreadable
from retrieval.readers.open_document import opened_document, with_meta
from retrieval.readers.package import parse
from retrieval.readers.workbooks.cells import (
    Cell,
    Merge,
    Note,
    Run,
    Sheet,
    check_sheet_markup,
    note_text,
    rich_cell,
)
from retrieval.readers.workbooks.ods_styles import Styles, local_name
from retrieval.readers.workbooks.reading import workbook_reading

_OFFICE, _TABLE, _TEXT, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "drawing")
)
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_STREAMED = (
    f"{_OFFICE}automatic-styles",
    *(f"{_TABLE}{name}" for name in ("table", "table-column", "table-row", "shapes")),
)
_FILLED_ROW = re.compile(rb"</text:p>.*?(?:table-row>|\Z)", re.S)
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/[AD]|Err?o?:\d+")
_PLAIN_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:E[+-]?\d+)?", re.I)


def read_ods(data: bytes) -> Reading:
    with opened_document(data, streamed=("content.xml",)) as package:
        styles = Styles()
        if "styles.xml" in package.namelist():
            for common in parse(package.read("styles.xml")).iterchildren(f"{_OFFICE}styles"):
                styles.add(common)
        xml = package.read("content.xml")
        check_sheet_markup([xml], _FILLED_ROW, b"<table:table-")
        try:
            return with_meta(workbook_reading(_Content(styles).sheets(xml)), package)
        except ArithmeticError as error:  # a number or a time that no sheet can hold
            raise Unreadable(DAMAGED) from error


class _Table:
    """A sheet as far as it has been read."""

    def __init__(self, name: str, hidden: bool) -> None:
        self.rows: list[tuple[int, dict[int, Cell]]] = []
        self.sheet = Sheet(name, hidden, self.rows)
        self.next_row = 1
        self.column_ends: list[int] = []
        self.column_styles: list[str] = []

    def add_columns(self, column: _Element) -> None:
        start = self.column_ends[-1] if self.column_ends else 0
        self.column_ends.append(start + _count(column, "columns-repeated"))
        self.column_styles.append(column.get(f"{_TABLE}default-cell-style-name", ""))

    def column_style(self, column: int) -> str:
        index = bisect_right(self.column_ends, column)
        return self.column_styles[index] if index < len(self.column_styles) else ""


class _Content:
    def __init__(self, styles: Styles) -> None:
        self.styles = styles
        self.table = _Table("", hidden=True)
        self.rows = self.cells = 0

    def sheets(self, xml: bytes) -> list[Sheet]:
        sheets = []
        depth = 0  # of tables: a shape may hold one
        for event, element in etree.iterparse(
            BytesIO(xml), ("start", "end"), tag=_STREAMED, resolve_entities=False
        ):
            kind = local_name(element.tag)
            if kind == "table":
                depth += 1 if event == "start" else -1
            if event == "start":
                if kind == "table" and depth == 1:
                    self._open(element)
                    sheets += [self.table.sheet] * bool(self.table.sheet.name)
            elif depth <= (kind != "table"):
                self._read(kind, element)
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        return sheets

    def _open(self, table: _Element) -> None:
        is_sheet = next(table.iterancestors(f"{_TABLE}dde-link"), None) is None  # not a link's saved values
        style = self.styles.of("table", table.get(f"{_TABLE}style-name", ""))
        name = table.get(f"{_TABLE}name") or "Sheet"
        self.table = _Table(name if is_sheet else "", not is_sheet or style.get("display") == "false")

    def _read(self, kind: str, element: _Element) -> None:
        if kind == "automatic-styles":
            self.styles.add(element)
        elif self.table.sheet.hidden:
            return
        elif kind == "table-column":
            self.table.add_columns(element)
        elif kind == "table-row":
            self._add_row(element)
        elif kind == "shapes":
            self._add_shapes(element)

    def _add_row(self, row: _Element) -> None:
        table, height = self.table, _count(row, "rows-repeated")
        numbers = range(table.next_row, table.next_row + height)
        table.next_row += height
        cells: dict[int, Cell] = {}
        end = 0
        for element in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            start, end = end, end + _count(element, "columns-repeated")
            if not (len(element) or element.get(f"{_OFFICE}value-type") or element.get(f"{_TABLE}formula")):
                continue
            if len(element) > 1 or len(element) and element[0].tag not in _PARAGRAPHS:
                self._add_notes(element, numbers, range(start, end))
                self._add_shapes(element)
            if element.tag != f"{_TABLE}table-cell":
                continue
            style = element.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
            if not (cell := self._cell(element, style or table.column_style(start))):
                continue
            limits.check_rows(height)
            self._reserve((end - start) * height)
            cells[start] = cell
            for column in range(start + 1, end):  # a repeated cell takes each column's own style
                is_alike = style or table.column_style(column) == table.column_style(column - 1)
                cell = cell if is_alike else self._cell(element, table.column_style(column)) or cell
                cells[column] = cell
            down, across = _count(element, "rows-spanned"), _count(element, "columns-spanned")
            if down > 1 or across > 1:
                table.sheet.merges += [Merge(n, start, n + down - 1, start + across - 1) for n in numbers]
        if cells:
            self.rows += height
            limits.check_rows(self.rows, self.cells)
            table.rows += [(number, cells) for number in numbers]

    def _add_notes(self, cell: _Element, rows: range, columns: range) -> None:
        for note in cell.iterchildren(f"{_OFFICE}annotation"):
            text = note_text(self._runs(note.iter(*_PARAGRAPHS)), note.findtext("{*}creator", ""))
            self._reserve((rows.stop - rows.start) * (columns.stop - columns.start) * (1 + len(text) // 50))
            self.table.sheet.notes += [Note(row, column, text) for row in rows for column in columns]

    def _add_shapes(self, holder: _Element) -> None:
        for shape in holder.iterchildren(f"{_DRAW}*"):
            if shape.get(f"{_DRAW}display") != "none":
                self.table.sheet.boxes.append(self._runs(shape.iter(*_PARAGRAPHS)))

    def _reserve(self, cells: int) -> None:
        """Counts what a repeat stands for before it is spelled out."""
        self.cells += cells
        limits.check_rows(self.rows, self.cells)

    def _cell(self, element: _Element, style: str) -> Cell | None:
        code, bold, struck = self.styles.of_cell(style)
        runs = self._runs(element.iterchildren(*_PARAGRAPHS), struck)
        shown = " ".join("".join(text for text, _ in runs).split())
        has_formula = element.get(f"{_TABLE}formula") is not None
        value = None if has_formula and _ERROR.fullmatch(shown) else _value(element, code)
        if value is not None:
            needs_text = not code and not isinstance(value, bool) and not _PLAIN_NUMBER.fullmatch(shown)
            code = code or _usual_code(element)
            return Cell(value, code, bold, struck, shown=shown if needs_text else "")
        if shown:
            return rich_cell(runs, bold)
        if stated := element.get(f"{_OFFICE}string-value"):
            return Cell(stated, bold=bold, struck=struck)
        if has_formula and not runs and element.get(f"{_OFFICE}value-type") != "string":
            return Cell(None, bold=bold, struck=struck, uncalculated=True)
        return None

    def _runs(self, paragraphs: Iterator[_Element], struck: bool = False) -> list[Run]:
        runs: list[Run] = []
        for paragraph in paragraphs:
            waiting: list[tuple[_Element | str, bool]] = [("\n", False), (paragraph, struck)]
            while waiting:
                item, is_struck = waiting.pop()
                if isinstance(item, str):
                    runs.append((item, is_struck))
                elif str(item.tag).startswith(_TEXT) and (item is paragraph or item.tag not in _PARAGRAPHS):
                    if style := item.get(f"{_TEXT}style-name"):
                        family = "paragraph" if item is paragraph else "text"
                        is_struck = self.styles.is_struck(family, style, is_struck)
                    runs.append((_SPACES.get(str(item.tag)) or item.text or "", is_struck))
                    for child in reversed(item):
                        waiting += [(child.tail or "", is_struck), (child, is_struck)]
        return runs


def _count(element: _Element, name: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{name}", 1)), 1)


def _value(cell: _Element, code: str) -> object:
    """The cell's number, date, time or truth. None if it has none, or one that is not well written."""
    kind = cell.get(f"{_OFFICE}value-type")
    with suppress(ValueError):
        if kind in ("float", "percentage", "currency"):
            number = float(cell.get(f"{_OFFICE}value", ""))
            return number if isfinite(number) else None
        if kind == "date":
            return datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", "")).replace(tzinfo=None)
        if kind == "boolean":
            return cell.get(f"{_OFFICE}boolean-value", "").lower() in ("true", "1")
        if kind == "time" and (parts := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
            days, hours, minutes, seconds = (float(part or 0) for part in parts.groups()[1:])
            length = timedelta(days, seconds, minutes=minutes, hours=hours) * (-1 if parts[1] else 1)
            is_length = not code or parts[1] or is_timedelta_format(code)
            return length if is_length else (datetime.min + length).time()
    return None


def _usual_code(cell: _Element) -> str:
    """The format that a cell with none is shown in."""
    kind = cell.get(f"{_OFFICE}value-type", "")
    if kind == "currency":
        currency = cell.get(f"{_OFFICE}currency", "")
        return f'"{currency} "#,##0.00'
    return {"percentage": "0.##%", "time": "hh:mm:ss"}.get(kind, "General")

"""Workbooks of Excel 2003 and before."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from functools import cache
from io import BytesIO, StringIO
from typing import Any

import xlrd
from olefile import MAGIC, OleFileIO
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlrd.biffh import XL_WORKSHEET
from xlrd.formatting import std_format_strings

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, ENCRYPTED, Reading, Unreadable, decode
from retrieval.readers.properties import real_author, real_title
from retrieval.readers.workbooks.cells import (
    EMPTY_CELLS_AS_ONE,
    Cell,
    Merge,
    Note,
    Run,
    Sheet,
    note_text,
    rich_cell,
)
from retrieval.readers.workbooks.reading import workbook_reading

logger = logging.getLogger(__name__)

_EXCEL_5 = 50
_SHAPES = (2, 3, 4, 6, 9, 30)  # the kinds of object that hold free text, unlike notes and controls


class _Count:
    rows = 0
    cells = 0.0


class _Worksheet(xlrd.sheet.Sheet):
    """Keeps the texts of shapes, which xlrd drops, and only the filled cells, counting them as they come."""

    def __init__(self, book: Any, number: int, count: _Count) -> None:
        super().__init__(book, book._position, book.sheet_names()[number], number)
        self.count = count
        self.filled: dict[int, dict[int, tuple[int | None, Any, int]]] = defaultdict(dict)
        self.shape_texts: list[Any] = []
        self.in_shape = False

    def put_cell_ragged(self, row: int, column: int, kind: int | None, value: Any, style: int) -> None:
        if value == "":
            self.count.cells += 1 / EMPTY_CELLS_AS_ONE
        else:
            self.count.rows += row not in self.filled
            self.count.cells += 1
            self.filled[row][column] = (kind, value, style)
        if column % 16 == 0:
            limits.check_rows(self.count.rows, int(self.count.cells))

    def handle_obj(self, data: bytes) -> Any:
        drawn = super().handle_obj(data)
        self.in_shape = drawn is not None and drawn.type in _SHAPES
        return drawn

    def handle_txo(self, data: bytes) -> Any:
        text = super().handle_txo(data)
        if text and self.in_shape:
            self.shape_texts.append(text)
        return text


def read_xls(data: bytes) -> Reading:
    try:
        if not data.startswith(MAGIC):  # some systems export the bare records
            return workbook_reading(list(_sheets(data)))
        with OleFileIO(BytesIO(data)) as file:
            return _with_summary(workbook_reading(list(_sheets(_records(file, len(data))))), file)
    except Unreadable:
        raise
    except Exception as error:  # the libraries refuse damage with errors of many kinds
        logger.info("An old Excel file could not be read", exc_info=True)
        raise Unreadable(ENCRYPTED if "is encrypted" in str(error) else DAMAGED) from error


def _records(file: Any, file_size: int) -> bytes:
    """The workbook's stream. xlrd would find it too, but follows a looped chain of sectors for ever."""
    if file.exists("EncryptedPackage"):
        raise Unreadable(ENCRYPTED)
    if any(entry and entry.size > file_size for entry in file.direntries):
        raise Unreadable(DAMAGED)
    name = "Workbook" if file.exists("Workbook") else "Book"
    records: bytes = file.openstream(name).read()
    if len(records) < file.get_size(name):
        raise Unreadable(DAMAGED)
    return records


def _with_summary(reading: Reading, file: Any) -> Reading:
    summary = file.get_metadata()

    def text(stated: object) -> str:
        with suppress(Unreadable):
            return decode(stated) if isinstance(stated, bytes) else str(stated or "")
        return ""

    saved = summary.last_saved_time or summary.create_time
    return replace(
        reading,
        title=real_title(text(summary.title), reading.blocks),
        author=real_author(text(summary.author)),
        published_at=saved.replace(tzinfo=UTC) if saved and saved.year > 1980 else None,
    )


def _sheets(records: bytes) -> Iterator[Sheet]:
    book = xlrd.open_workbook(
        file_contents=records, logfile=StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    count = _Count()
    for number, name in enumerate(book.sheet_names()):
        if book._sheet_visibility[number]:
            yield Sheet(name, hidden=True)
            continue
        sheet = _loaded(book, number, count)
        yield Sheet(
            name,
            rows=_rows(book, sheet),
            merges=[Merge(top + 1, left, bottom, end - 1) for top, bottom, left, end in sheet.merged_cells],
            notes=[
                Note(row + 1, column, note_text(_runs(book, note.text, note.rich_text_runlist), note.author))
                for (row, column), note in sorted(sheet.cell_note_map.items())
            ],
            boxes=[_runs(book, shape.text, shape.rich_text_runlist) for shape in sheet.shape_texts],
        )


def _loaded(book: Any, number: int, count: _Count) -> _Worksheet:
    if book.biff_version >= _EXCEL_5:
        book._position = book._sh_abs_posn[number]
        book.getbof(XL_WORKSHEET)
        sheet = _Worksheet(book, number, count)
        sheet.read(book)
        return sheet
    sheet = _Worksheet(book, number, count)
    for row, cells in enumerate(book.sheet_by_index(number)):  # xlrd has read these on opening
        for column, cell in enumerate(cells):
            sheet.put_cell(row, column, cell.ctype, cell.value, cell.xf_index)
    return sheet


def _rows(book: Any, sheet: _Worksheet) -> Iterator[tuple[int, dict[int, Cell]]]:
    @cache
    def style(number: int) -> tuple[str, bool, bool]:
        if not 0 <= number < len(book.xf_list):
            return "General", False, False
        stated = book.xf_list[number]
        key = stated.format_key
        code = getattr(book.format_map.get(key), "format_str", None) or "General"
        if code == std_format_strings.get(key):  # the two libraries spell the built-in formats differently
            code = BUILTIN_FORMATS.get(key, code)
        return code, *_font(book, stated.font_index)

    for row in sorted(sheet.filled):
        cells = {}
        for column, (kind, value, style_number) in sorted(sheet.filled.pop(row).items()):
            code, bold, struck = style(style_number)
            if changes := sheet.rich_text_runlist_map.get((row, column)):
                cells[column] = rich_cell(_runs(book, value, changes, struck), bold)
            else:
                cells[column] = Cell(_value(kind, value, code, book.datemode), code, bold, struck)
        yield row + 1, cells


def _font(book: Any, number: int) -> tuple[bool, bool]:
    """Whether the font is bold, and whether it is struck out."""
    if number >= len(book.font_list):
        return False, False
    font = book.font_list[number]
    return bool(font.bold) or font.weight >= 700, bool(font.struck_out)


def _runs(book: Any, text: str, changes: Sequence[tuple[int, int]], struck: bool = False) -> list[Run]:
    """Cuts the text where its font changes. Up to the first change, it is as `struck` says."""
    starts = [(0, struck), *((start, _font(book, font)[1]) for start, font in sorted(changes))]
    units = text.encode("utf-16-le", "surrogatepass")  # the offsets count an emoji as two
    ends = [*(start for start, _ in starts[1:]), len(units)]
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "ignore"), is_struck)
        for (start, is_struck), end in zip(starts, ends, strict=True)
    ]


def _value(kind: int | None, value: Any, code: str, from_1904: bool) -> object:
    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(value, "#N/A")
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if isinstance(value, str) or not is_date_format(code):
        return value
    try:
        return from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH, is_timedelta_format(code))
    except (OverflowError, ValueError):
        return "#VALUE!"

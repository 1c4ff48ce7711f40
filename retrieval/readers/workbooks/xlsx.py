"""Excel workbooks, with each value as the sheet shows it."""

import re
import warnings
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from retrieval.readers.base import DAMAGED, Reading, Unreadable
from retrieval.readers.package import opened, with_properties
from retrieval.readers.workbooks import xlsx_notes
from retrieval.readers.workbooks.cells import Cell, Merge, Sheet, check_sheet_markup, rich_cell
from retrieval.readers.workbooks.reading import workbook_reading

_FILLED_ROW = re.compile(rb"</(?:\w+:)?(?:v|is)>.*?(?:row>|\Z)", re.S)
# Merges follow the rows, so they are read from the raw XML first.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LAST_ROW = 2**20

warnings.filterwarnings("ignore", module="openpyxl")  # about features that it would lose on saving


class _Parser(WorkSheetParser):
    """openpyxl's streaming mode gives neither rich text, nor a formula together with its result."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        cell["has_formula"] = cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None
        return cell


def read_xlsx(data: bytes) -> Reading:
    with opened(data, streamed=("xl/worksheets/", "xl/calcChain.xml")) as package:
        parts = (package.read(name) for name in package.namelist() if name.startswith("xl/worksheets/"))
        check_sheet_markup(parts, _FILLED_ROW, b"<c")
        book = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True)
        return with_properties(workbook_reading(list(_sheets(book, package))), package)


def _sheets(book: Any, package: ZipFile) -> Iterator[Sheet]:
    never_calculated = b'fullCalcOnLoad="1"' in package.read("xl/workbook.xml")
    people = xlsx_notes.people(package)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            yield Sheet(sheet.title, hidden=True)
            continue
        path = sheet._worksheet_path
        ranges = (range_boundaries(merged.decode()) for merged in _MERGED.findall(package.read(path)))
        yield Sheet(
            sheet.title,
            rows=_rows(sheet, never_calculated),
            merges=[Merge(top, left - 1, bottom, right - 1) for left, top, right, bottom in ranges],
            notes=xlsx_notes.notes(package, path, people),
            boxes=xlsx_notes.boxes(package, path),
        )


def _rows(sheet: Any, never_calculated: bool) -> Iterator[tuple[int, dict[int, Cell]]]:
    @cache
    def style(number: int) -> tuple[str, bool, bool]:
        styled = ReadOnlyCell(sheet, 1, 1, None, style_id=number)
        return styled.number_format, bool(styled.font.b), bool(styled.font.strike)

    book = sheet.parent
    no_result = (None, 0) if never_calculated else (None,)
    with sheet._get_source() as source:
        formats = book._date_formats, book._timedelta_formats
        parser = _Parser(source, sheet._shared_strings, True, book.epoch, *formats, rich_text=True)
        for number, parsed in parser.parse():
            if number > _LAST_ROW:
                raise Unreadable(DAMAGED)
            cells = {}
            for cell in parsed:
                uncalculated = cell["has_formula"] and cell["value"] in no_result
                if uncalculated or cell["value"] is not None:
                    cells[cell["column"] - 1] = _cell(
                        cell["value"], *style(cell["style_id"] or 0), uncalculated
                    )
            if cells:
                yield number, cells


def _cell(value: Any, code: str, bold: bool, struck: bool, uncalculated: bool) -> Cell:
    if isinstance(value, CellRichText):  # a run with a font of its own takes nothing from the cell's
        runs = [(run, struck) if isinstance(run, str) else (run.text, bool(run.font.strike)) for run in value]
        return rich_cell(runs, bold)
    return Cell(value, code, bold, struck, uncalculated=uncalculated)

"""Rows as an Excel workbook to download."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font

Row = Sequence[Any]

_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_NARROWEST, _WIDEST = 12, 70


class Percent(float):
    shape = "0%"


class Money(float):
    shape = "#,##0.00"


def workbook_download(file_name: str, sheets: Mapping[str, Sequence[Row]]) -> HttpResponse:
    """Each sheet's first row is its header."""
    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                _write(sheet.cell(number, column), value)
        for cells in sheet.columns:
            cells[0].font = Font(bold=True)
            longest = max(len(str(cell.value or "")) for cell in cells)
            sheet.column_dimensions[cells[0].column_letter].width = min(max(longest + 2, _NARROWEST), _WIDEST)
    response = HttpResponse(
        content_type=_TYPE, headers={"Content-Disposition": f'attachment; filename="{file_name}"'}
    )
    book.save(response)
    return response


def _write(cell: Any, value: Any) -> None:
    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
        cell.data_type = "s"  # or a question that starts with "=" would be a formula
        cell.alignment = Alignment(wrap_text=True, vertical="top")
    elif isinstance(value, Percent | Money):
        cell.value, cell.number_format = float(value), value.shape
    else:
        cell.value = value
